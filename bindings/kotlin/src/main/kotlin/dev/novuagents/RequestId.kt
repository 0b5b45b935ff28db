package dev.novuagents

/**
 * The id of what [Turn.ask] or a call like it sent to a person. A handler that ends with one posts nothing.
 *
 * @property value What the answer carries as [HumanResponse.requestId].
 */
@JvmInline
value class RequestId(val value: String) {
    override fun toString(): String = value
}
