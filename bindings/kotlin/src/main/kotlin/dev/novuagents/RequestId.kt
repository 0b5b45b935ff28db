package dev.novuagents

/**
 * The id of a human request. A handler that ends with one posts nothing.
 *
 * @property value What the answer carries as [HumanResponse.requestId].
 */
@JvmInline
value class RequestId(val value: String) {
    override fun toString(): String = value
}
