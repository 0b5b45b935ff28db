package dev.novuagents

import dev.novuagents.ffi.Ending
import dev.novuagents.ffi.Failure
import dev.novuagents.ffi.HandlerCall
import dev.novuagents.ffi.HandlerHost
import dev.novuagents.ffi.HandlerKind
import dev.novuagents.ffi.Shown
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.ExperimentalCoroutinesApi
import kotlinx.coroutines.Job
import kotlinx.coroutines.SupervisorJob
import kotlinx.coroutines.async
import kotlinx.serialization.json.JsonElement
import kotlin.coroutines.CoroutineContext

/** Runs one delivery's handlers as coroutines. Rust calls it on the core's only thread. */
internal class DeliveryHost(private val agents: Map<String, Agent>, private val context: CoroutineContext) :
    HandlerHost {
    @Volatile
    private var running: Job? = null

    /** What the event's handler threw, for the error handler and for [Bridge.run]. */
    @Volatile
    var thrown: Throwable? = null
        private set

    @OptIn(ExperimentalCoroutinesApi::class)
    override fun start(agentId: String, kind: HandlerKind, call: HandlerCall, failure: Failure?) {
        val handler = CoroutineScope(context + SupervisorJob()).async {
            endingOf(agents.getValue(agentId).handlers.getValue(kind)(call, failure?.toException() ?: thrown))
        }
        running = handler
        // This also hears of a handler that never started, as when its dispatcher is closed.
        handler.invokeOnCompletion { error ->
            if (kind != HandlerKind.ON_ERROR) thrown = error
            call.end(if (error == null) handler.getCompleted() else Ending.Threw(traceOf(error)))
        }
    }

    override fun cancel() {
        running?.cancel()
    }
}

private fun traceOf(error: Throwable): String =
    runCatching { error.stackTraceToString() }.getOrDefault(error.javaClass.name).wellFormed()

private fun endingOf(answer: Any?): Ending = when (answer) {
    null, Unit, is MessageHandle, is RequestId -> Ending.Silent
    SUPPRESS -> Ending.Suppressed
    is CharSequence -> answered(Shown.Text(answer.toString()))
    is Card -> answered(Shown.WholeCard(answer))
    is Content.Markdown -> endingOf(answer.value)
    is Content.Card -> endingOf(answer.value)
    is JsonElement -> answered(answer.toShown())
    else -> ignored(answer)
}

private fun answered(content: Shown): Ending = Ending.Answered(content.also { Walk().visit(it) })

/** A lambda's last value is often incidental, so it is no reason to fail a turn. */
private fun ignored(answer: Any): Ending {
    val line = "a handler returned a ${answer.javaClass.name}, which was not posted; " +
        "end it with markdown, a card or null"
    NovuLog.log(LogLevel.WARN, line)
    return Ending.Silent
}
