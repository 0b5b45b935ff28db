// What an operator learns of a bridge and its turns.

package dev.novuagents

import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.jsonPrimitive
import kotlin.time.Duration
import kotlin.time.Duration.Companion.seconds

/**
 * Why a turn was cut off. Later versions may add reasons.
 *
 * @property value The name that every language uses, such as `deadline`.
 */
@JvmInline
value class CancelReason(val value: String) {
    override fun toString(): String = value

    /** The known values. */
    companion object {
        /** The user pressed Stop. */
        val STOPPED: CancelReason = CancelReason("stopped")

        /** A newer message took its place. */
        val INTERRUPTED: CancelReason = CancelReason("interrupted")

        /** It ran for longer than `turnDeadline`. */
        val DEADLINE: CancelReason = CancelReason("deadline")

        /** The bridge closed, or the turn's caller left. */
        val CLOSED: CancelReason = CancelReason("closed")
    }
}

/**
 * How a turn ended. One that was cut off has the value of its [CancelReason].
 *
 * @property value The name that every language uses, such as `completed`.
 */
@JvmInline
value class TurnOutcome(val value: String) {
    override fun toString(): String = value

    /** The known values. */
    companion object {
        /** Its handler returned, and Novu took all that it sent. */
        val COMPLETED: TurnOutcome = TurnOutcome("completed")

        /** Its handler threw or something that it sent failed, whether or not `onError` answered. */
        val FAILED: TurnOutcome = TurnOutcome("failed")

        /** See [CancelReason.STOPPED]. */
        val STOPPED: TurnOutcome = TurnOutcome("stopped")

        /** See [CancelReason.INTERRUPTED]. */
        val INTERRUPTED: TurnOutcome = TurnOutcome("interrupted")

        /** See [CancelReason.DEADLINE]. */
        val DEADLINE: TurnOutcome = TurnOutcome("deadline")

        /** See [CancelReason.CLOSED]. */
        val CLOSED: TurnOutcome = TurnOutcome("closed")
    }
}

/**
 * What the option `onTurnEnd` is told of a turn. Each attempt has its own.
 *
 * @property error What it failed with: the handler's own exception, or a [NovuException].
 */
class TurnReport internal constructor(private val fields: JsonObject, val error: Throwable?) {
    /** The agent that it was for. */
    val agentId: String = field("agent_id")

    /** Its conversation. */
    val conversationId: String = field("conversation_id")

    /** Novu's id of its delivery. */
    val deliveryId: String = field("delivery_id")

    /** Novu's name for its event, such as `onMessage`. */
    val event: String = field("event")

    /** How it ended. */
    val outcome: TurnOutcome = TurnOutcome(field("outcome"))

    /** 1, and one higher each time that a database store runs the delivery again. */
    val attempt: Int = field("attempt").toInt()

    /** From the delivery's arrival to the turn's start. */
    val waited: Duration = field("waited").toDouble().seconds

    /** From the turn's start to its end. */
    val duration: Duration = field("duration").toDouble().seconds

    /** How many requests it made to Novu, with their retries. */
    val requests: Int = field("requests").toInt()

    private fun field(name: String) = fields.getValue(name).jsonPrimitive.content

    override fun toString(): String = "TurnReport(deliveryId=$deliveryId, event=$event, outcome=$outcome)"
}

/**
 * What a bridge is doing in this process.
 *
 * @property running The turns that are running.
 * @property waiting The deliveries that this process took, and that are neither running here nor finished.
 * @property ready False once the bridge is closed, and while its store is out of reach.
 */
@ConsistentCopyVisibility
data class BridgeStats internal constructor(
    val running: Int,
    val waiting: Int,
    @get:JvmName("isReady") val ready: Boolean,
)
