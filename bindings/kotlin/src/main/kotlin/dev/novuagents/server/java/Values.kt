// Java's forms of the values that hold Kotlin's own types.

package dev.novuagents.java

import dev.novuagents.ToolCall
import java.time.Duration
import kotlin.time.toJavaDuration

/**
 * The id of what [Turn.ask] or a call like it sent to a person. A handler that returns one posts nothing.
 *
 * @property value What the answer carries as its `requestId`.
 */
@ConsistentCopyVisibility
data class RequestId internal constructor(val value: String) {
    override fun toString(): String = value
}

/** A user's decision on a tool call. */
class ToolDecision internal constructor(decision: dev.novuagents.ToolDecision, turn: Turn) {
    /** Whether the call may go ahead. */
    val isApproved: Boolean = decision.approved

    /** The call. Its name is empty if the request has left the history that Novu sends. */
    val toolCall: ToolCall = decision.toolCall

    /** The card that was clicked, to edit or delete, if Novu named it. */
    val approvalMessage: MessageHandle? = decision.approvalMessage?.let { turn.messageHandle(it.id) }
}

/** What the option `onTurnEnd` is told of a turn. Each attempt has its own. */
class TurnReport internal constructor(private val report: dev.novuagents.TurnReport) {
    /** The agent that it was for. */
    val agentId: String get() = report.agentId

    /** Its conversation. */
    val conversationId: String get() = report.conversationId

    /** Novu's id of its delivery. */
    val deliveryId: String get() = report.deliveryId

    /** Novu's name for its event, such as `onMessage`. */
    val event: String get() = report.event

    /** `completed`, `failed`, or why it was cut off: `stopped`, `interrupted`, `deadline` or `closed`. */
    val outcome: String get() = report.outcome.value

    /** 1, and one higher each time that a database store runs the delivery again. */
    val attempt: Int get() = report.attempt

    /** From the delivery's arrival to the turn's start. */
    val waited: Duration get() = report.waited.toJavaDuration()

    /** From the turn's start to its end. */
    val duration: Duration get() = report.duration.toJavaDuration()

    /** How many requests it made to Novu, with their retries. */
    val requests: Int get() = report.requests

    /** What it failed with: the handler's own exception, or a `NovuException`. */
    val error: Throwable? get() = report.error

    override fun toString(): String = report.toString()
}
