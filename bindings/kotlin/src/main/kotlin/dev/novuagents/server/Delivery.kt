package dev.novuagents

import dev.novuagents.ffi.NativeDelivery
import dev.novuagents.ffi.deliveryFromJson

/**
 * What [Bridge.accept] made of a request.
 *
 * @property response Send this once the delivery is safely on the queue.
 * @property delivery The event to run, if the request was one.
 */
@ConsistentCopyVisibility
data class Accepted internal constructor(val response: BridgeResponse, val delivery: Delivery?)

/** A verified event, to put on a queue. It holds what users wrote, and no secret. */
class Delivery internal constructor(private val native: NativeDelivery) {
    /** The same for a delivery and Novu's retries of it, so a queue can drop repeats by it. */
    val id: String get() = native.id

    /** The agent that it is for. */
    val agentId: String get() = native.agentId

    /** Its conversation, by which a queue can keep turns in order. */
    val conversationId: String get() = native.conversationId

    /** The delivery as JSON text. Every language's package reads it. */
    fun toJson(): String = native.json

    override fun toString(): String = "Delivery(id=$id, agentId=$agentId)"

    /** Reads deliveries. */
    companion object {
        /**
         * Reads what [toJson] wrote. [Bridge.run] verifies it.
         *
         * @throws NovuException when [json] is not a delivery.
         */
        @JvmStatic
        fun fromJson(json: String): Delivery = Delivery(callNative { deliveryFromJson(json.wellFormed()) })
    }
}
