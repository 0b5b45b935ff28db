// What a context gives, beside Novu's own data types.

package dev.novuagents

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
