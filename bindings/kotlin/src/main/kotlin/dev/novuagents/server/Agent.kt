package dev.novuagents

/**
 * The handlers of one of Novu's agents. Make one with [agent].
 *
 * @property id The agent's identifier in Novu.
 */
class Agent internal constructor(val id: String, internal val handlers: Map<String, Handler>) {
    override fun toString(): String = "Agent(id=$id)"
}

/** Defines the agent whose identifier in Novu is [id]. */
fun agent(id: String, handlers: AgentBuilder.() -> Unit): Agent =
    Agent(id.checked("id"), AgentBuilder().apply(handlers).handlers.byName.toMap())

/** Returned by [AgentBuilder.onError], it shows the user nothing in place of Novu's notice. */
data object SUPPRESS

internal typealias Handler = suspend (Invocation) -> Any?

internal class Handlers {
    val byName = mutableMapOf<String, Handler>()

    fun add(name: String, handler: Handler) {
        if (byName.putIfAbsent(name, handler) == null) return
        throw NovuException(ErrorKind.CONFIG, "The agent has two `$name` handlers; join them into one.")
    }
}
