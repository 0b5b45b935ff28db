package dev.novuagents

import dev.novuagents.ffi.HandlerCall
import dev.novuagents.ffi.HandlerKind

/** `error` is there for the error handler only. */
internal typealias Handler = suspend (call: HandlerCall, error: Throwable?) -> Any?

/**
 * The handlers of one of Novu's agents. Make one with [agent].
 *
 * @property id The agent's identifier in Novu.
 */
class Agent internal constructor(val id: String, internal val handlers: Map<HandlerKind, Handler>) {
    override fun toString(): String = "Agent(id=$id)"
}

/** Defines the agent whose identifier in Novu is [id]. */
fun agent(id: String, handlers: AgentBuilder.() -> Unit): Agent {
    Walk("id").visit(id)
    return Agent(id, AgentBuilder().apply(handlers).handlers.toMap())
}

/** Returned by [AgentBuilder.onError], it shows the user nothing in place of Novu's notice. */
data object SUPPRESS

/**
 * Collects an agent's handlers, one of each kind.
 *
 * A handler's last expression is its answer. Markdown, a [Card], a [Content] or a card's JSON becomes the
 * turn's last reply. Null, `Unit` and what a verb returned post nothing.
 */
@NovuDsl
class AgentBuilder internal constructor() {
    internal val handlers = mutableMapOf<HandlerKind, Handler>()

    /** A user wrote. */
    fun onMessage(handler: suspend (ctx: MessageContext) -> Any?): Unit =
        add(HandlerKind.ON_MESSAGE) { call, _ -> handler(MessageContext(call)) }

    /** A user clicked a button, or chose from a select. */
    fun onAction(handler: suspend (ctx: ActionContext) -> Any?): Unit =
        add(HandlerKind.ON_ACTION) { call, _ -> handler(ActionContext(call)) }

    /** A user added or removed a reaction. */
    fun onReaction(handler: suspend (ctx: ReactionContext) -> Any?): Unit =
        add(HandlerKind.ON_REACTION) { call, _ -> handler(ReactionContext(call)) }

    /** The agent resolved the conversation. Resolving it again from here does nothing. */
    fun onResolve(handler: suspend (ctx: HandlerContext) -> Any?): Unit =
        add(HandlerKind.ON_RESOLVE) { call, _ -> handler(HandlerContext(call)) }

    /** A user approved or denied a tool call. Without this handler the click goes to [onAction]. */
    fun onToolApproval(handler: suspend (ctx: ToolApprovalContext) -> Any?): Unit =
        add(HandlerKind.ON_TOOL_APPROVAL) { call, _ -> handler(ToolApprovalContext(call)) }

    /** A user edited a message. */
    fun onMessageUpdated(handler: suspend (ctx: MessageContext) -> Any?): Unit =
        add(HandlerKind.ON_MESSAGE_UPDATED) { call, _ -> handler(MessageContext(call)) }

    /** A user deleted a message. */
    fun onMessageDeleted(handler: suspend (ctx: MessageContext) -> Any?): Unit =
        add(HandlerKind.ON_MESSAGE_DELETED) { call, _ -> handler(MessageContext(call)) }

    /**
     * Another handler threw, or an effect that it queued failed. Return content to show in place of Novu's
     * notice, [SUPPRESS] to show nothing, or null to let the notice through.
     */
    fun onError(handler: suspend (error: Throwable, ctx: HandlerContext) -> Any?): Unit =
        add(HandlerKind.ON_ERROR) { call, error -> handler(checkNotNull(error), HandlerContext(call)) }

    private fun add(kind: HandlerKind, handler: Handler) {
        if (handlers.putIfAbsent(kind, handler) == null) return
        val name = kind.name.lowercase().replace(Regex("_(.)")) { it.groupValues[1].uppercase() }
        throw NovuException(ErrorKind.CONFIG, "The agent has two `$name` handlers; join them into one.")
    }
}
