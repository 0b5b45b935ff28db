package dev.novuagents

import dev.novuagents.ffi.ErrorDetails
import dev.novuagents.ffi.NativeException
import dev.novuagents.ffi.NativeRequest
import kotlinx.coroutines.CoroutineDispatcher
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.withContext
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import kotlin.coroutines.ContinuationInterceptor
import kotlin.coroutines.CoroutineContext
import kotlin.time.Duration.Companion.milliseconds
import dev.novuagents.ffi.InternalException as Panic

/** Every call into Rust goes through here, which gives its errors their public form. */
internal inline fun <T> callNative(call: () -> T): T = try {
    call()
} catch (error: NativeException.Failed) {
    throw error.details.toException()
} catch (panic: Panic) {
    throw bug("${panic.message}")
}

internal fun bug(cause: String): NovuException {
    val message = "novu-agents failed unexpectedly: $cause. Please report this."
    return NovuException(ErrorKind.INTERNAL, message, Outcome.UNKNOWN)
}

/** [callNative] for a call that suspends. */
internal suspend fun <T> awaitNative(call: suspend () -> T): T {
    val context = currentCoroutineContext()
    // UniFFI starts a call before it looks for cancellation.
    context.ensureActive()
    // Without a dispatcher, as in `suspend fun main`, the caller would go on in the core's only thread.
    return callNative { if (context.isDispatched) call() else withContext(Dispatchers.Default) { call() } }
}

/** Whether a coroutine in this context leaves the thread that resumes it. */
internal val CoroutineContext.isDispatched: Boolean
    get() = (this[ContinuationInterceptor] as? CoroutineDispatcher)?.isDispatchNeeded(this) == true

internal fun ErrorDetails.toException() = NovuException(
    kind = ErrorKind(kind),
    message = message,
    outcome = Outcome(outcome),
    status = status?.toInt(),
    errorId = errorId,
    retryAfter = retryAfterMillis?.milliseconds,
    violations = violations,
    failedEffects = failedEffects.map {
        FailedEffect(it.verb, it.subject, ErrorKind(it.kind), Outcome(it.outcome), it.message)
    },
)

internal fun ReplyRequest.toNative(): NativeRequest = NativeRequest.Typed(also { Walk().visit(it) })

internal fun JsonElement.toNative(): NativeRequest = NativeRequest.Json(toCheckedText())

internal fun String.checked(root: String = "$"): String = also { Walk(root).visit(it) }

internal fun JsonElement.toCheckedText(root: String = "$"): String {
    Walk(root).visit(this)
    // toString would build a string for each level.
    return Json.encodeToString(JsonElement.serializer(), this)
}
