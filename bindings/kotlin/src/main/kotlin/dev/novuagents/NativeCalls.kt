package dev.novuagents

import dev.novuagents.ffi.Failure
import dev.novuagents.ffi.NativeException
import dev.novuagents.ffi.NativeRequest
import kotlinx.coroutines.CoroutineDispatcher
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.withContext
import kotlinx.serialization.json.JsonElement
import kotlin.coroutines.ContinuationInterceptor
import kotlin.time.Duration.Companion.milliseconds
import dev.novuagents.ffi.InternalException as Panic

/** Every call into Rust goes through here, which gives its errors their public form. */
internal inline fun <T> callNative(call: () -> T): T = try {
    call()
} catch (error: NativeException.Failed) {
    throw error.failure.toException()
} catch (panic: Panic) {
    val message = "novu-agents failed unexpectedly: ${panic.message}. Please report this."
    throw NovuException(ErrorKind.API, message, Outcome.UNKNOWN)
}

/** [callNative] for a call that suspends. */
internal suspend fun <T> awaitNative(call: suspend () -> T): T {
    val context = currentCoroutineContext()
    // UniFFI starts a call before it looks for cancellation.
    context.ensureActive()
    // Without a dispatcher, as in `suspend fun main`, the caller would go on in the core's only thread.
    val dispatcher = context[ContinuationInterceptor] as? CoroutineDispatcher
    val isDispatched = dispatcher?.isDispatchNeeded(context) == true
    return callNative { if (isDispatched) call() else withContext(Dispatchers.Default) { call() } }
}

internal fun Failure.toException() = NovuException(
    kind = ErrorKind(kind),
    message = message,
    outcome = Outcome(outcome),
    status = status?.toInt(),
    errorId = errorId,
    retryAfter = retryAfterMillis?.milliseconds,
    violations = violations,
)

internal fun ReplyRequest.toNative(): NativeRequest = NativeRequest.Typed(also { Walk().visit(it) })

internal fun JsonElement.toNative(): NativeRequest = NativeRequest.Json(toCheckedText())

internal fun JsonElement.toCheckedText(): String = also { Walk().visit(it) }.toString()
