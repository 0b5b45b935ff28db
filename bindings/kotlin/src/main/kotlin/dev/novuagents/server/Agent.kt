package dev.novuagents

import dev.novuagents.ffi.NativeAgent
import kotlin.time.Duration
import kotlin.time.DurationUnit

/**
 * The handlers of one of Novu's agents. Make one with [agent].
 *
 * @property id The agent's identifier in Novu.
 */
class Agent internal constructor(
    val id: String,
    internal val handlers: Map<String, Handler>,
    private val overlap: Overlap,
    private val quiet: Duration,
) {
    internal fun toNative() = NativeAgent(
        id,
        handlers.keys.toList(),
        overlap.value.wellFormed(),
        quiet.toDouble(DurationUnit.SECONDS),
    )

    override fun toString(): String = "Agent(id=$id)"
}

/** Defines the agent whose identifier in Novu is [id]. */
fun agent(id: String, handlers: AgentBuilder.() -> Unit): Agent =
    agent(id, Overlap.QUEUE, Duration.ZERO, handlers)

/**
 * Defines an agent with options. Give them by name.
 *
 * @param overlap What becomes of a message that arrives during a turn.
 * @param quiet Holds a message's turn until the user has paused for this long.
 */
fun agent(
    id: String,
    overlap: Overlap = Overlap.QUEUE,
    quiet: Duration = Duration.ZERO,
    handlers: AgentBuilder.() -> Unit,
): Agent = Agent(id.checked("id"), AgentBuilder().apply(handlers).handlers.byName.toMap(), overlap, quiet)

/** Returned by [AgentBuilder.onError], it keeps Novu from telling the user that the turn failed. */
data object SUPPRESS

/**
 * Runs around each handler but `onError`, in the handler's coroutine.
 *
 * `next` runs any later middleware and the handler, lets its streams end, and sends its answer. It throws if
 * any of that fails, and may be called once or not at all. The last expression is an answer, as a handler's is.
 */
typealias Middleware = suspend (ctx: HandlerContext, next: suspend () -> Unit) -> Any?

internal typealias Handler = suspend (Invocation) -> Any?

internal class Handlers {
    val byName = mutableMapOf<String, Handler>()

    fun add(name: String, handler: Handler) {
        if (byName.putIfAbsent(name, handler) == null) return
        throw NovuException(ErrorKind.CONFIG, "The agent has two `$name` handlers; join them into one.")
    }
}
