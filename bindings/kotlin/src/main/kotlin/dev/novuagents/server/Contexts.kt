// What each handler is given.

package dev.novuagents

import dev.novuagents.ffi.HandlerCall
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement

/** A handler's [Turn], and the event that started it. */
open class HandlerContext internal constructor(private val call: HandlerCall) : Turn(call.turn()) {
    internal val event = callNative { call.event() }

    /** The conversation. */
    val conversation: Conversation get() = event.conversation

    /** The user, if they are linked to a subscriber. */
    val subscriber: Subscriber? get() = event.subscriber

    /** The newest entries, oldest first. The message being delivered is among them. */
    val history: List<HistoryEntry> by lazy { call.history() }

    /** The answer to a human request, if this event carries one. */
    val humanResponse: HumanResponse? get() = event.humanResponse

    /** What was bound when the channel was connected. */
    val context: JsonElement? by lazy { call.contextJson()?.let(Json::parseToJsonElement) }

    /** The workflow message that this conversation answers. */
    val notification: WorkflowNotification? get() = event.notification

    /** Where the conversation is. */
    val platform: Platform get() = Platform(event.platform)

    /** Where on that platform. */
    val platformContext: PlatformContext get() = event.platformContext

    /**
     * Whether the user's Stop, the deadline or a forced close has cut the turn off. The handler's coroutine
     * is cancelled then, so this is for work that it handed elsewhere.
     */
    val cancelled: Boolean get() = call.isCancelled()

    /** The history's messages as a language model takes them. The one being delivered is there once, last. */
    fun llmMessages(): List<LlmMessage> = call.llmMessages().map { LlmMessage(it.role, it.content) }

    /** An attachment's bytes, up to 25 MiB. Its link lasts 15 minutes, and is not sent the secret key. */
    suspend fun download(attachment: Attachment): ByteArray {
        Walk().visit(attachment)
        return awaitNative { call.download(attachment.url) }
    }
}

/** The context of a message that was written, edited or deleted. */
class MessageContext internal constructor(call: HandlerCall) : HandlerContext(call) {
    /** The message. */
    val message: Message = checkNotNull(event.message)

    /** An edited message as it was, if the platform tells. */
    val previousMessage: Message? get() = event.previousMessage
}

/** The context of a click. */
class ActionContext internal constructor(call: HandlerCall) : HandlerContext(call) {
    /** The click. */
    val action: Action = checkNotNull(event.action)
}

/** The context of a reaction. */
class ReactionContext internal constructor(call: HandlerCall) : HandlerContext(call) {
    /** The reaction. */
    val reaction: Reaction = checkNotNull(event.reaction)
}

/** The context of a tool call that was approved or denied. */
class ToolApprovalContext internal constructor(call: HandlerCall) : HandlerContext(call) {
    /** The user's decision. */
    val decision: ToolDecision = checkNotNull(event.decision).let {
        ToolDecision(it.approved, it.toolCall, event.action?.sourceMessageId?.let(::messageHandle))
    }
}

/**
 * A user's decision on a tool call.
 *
 * @property approved Whether the call may go ahead.
 * @property toolCall The call. Its name is empty if the request has left the history that Novu sends.
 * @property approvalMessage The card that was clicked, to edit or delete, if Novu named it.
 */
@ConsistentCopyVisibility
data class ToolDecision internal constructor(
    val approved: Boolean,
    val toolCall: ToolCall,
    val approvalMessage: MessageHandle?,
)

/**
 * A message as the OpenAI and Anthropic APIs take it.
 *
 * @property role `user` or `assistant`.
 * @property content Text that is not blank.
 */
@ConsistentCopyVisibility
data class LlmMessage internal constructor(val role: String, val content: String)
