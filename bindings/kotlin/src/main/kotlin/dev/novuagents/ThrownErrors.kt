package dev.novuagents

import dev.novuagents.ffi.NativeException
import dev.novuagents.ffi.NativeThrown
import kotlinx.coroutines.CancellationException
import java.util.concurrent.ExecutionException

/** What one turn's code threw. The core knows each exception by its number, and may give that back. */
internal class ThrownErrors {
    private val errors = ArrayList<Throwable>()

    fun keep(error: Throwable): NativeThrown {
        val number = synchronized(errors) {
            errors.add(error)
            errors.lastIndex
        }
        return NativeThrown(number.toULong(), traceOf(error))
    }

    fun find(number: ULong): Throwable? = synchronized(errors) { errors.getOrNull(number.toInt()) }

    /** The exception that the core's failure stands for. */
    fun restore(failure: NativeException): Throwable = when (failure) {
        is NativeException.Failed -> failure.details.toException()
        is NativeException.Thrown -> find(failure.number)
        else -> null
    } ?: bug("$failure")

    /** The same, for a caller in another coroutine, which a rethrown cancellation would end in silence. */
    fun restoreForCaller(failure: NativeException): Throwable {
        val error = restore(failure)
        return if (error is CancellationException) ExecutionException(error) else error
    }
}

internal fun traceOf(error: Throwable): String =
    runCatching { error.stackTraceToString() }.getOrDefault(error.javaClass.name).wellFormed()
