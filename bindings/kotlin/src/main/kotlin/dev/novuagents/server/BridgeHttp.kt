// What passes between a web framework and the bridge.

package dev.novuagents

import dev.novuagents.ffi.HttpRequest
import dev.novuagents.ffi.HttpResponse
import dev.novuagents.ffi.deliveryLimit

/**
 * All that the bridge reads of an HTTP request.
 *
 * @param method Such as `POST`.
 * @param query What follows the `?`, or an empty text.
 * @param signature The [SIGNATURE_HEADER], if there is one.
 * @param body The bytes as they arrived, since the signature is over them. Read at most [READ_LIMIT].
 */
class BridgeRequest(
    private val method: String,
    private val query: String,
    private val signature: String?,
    private val body: ByteArray,
) {
    internal fun toNative(limit: Int) = HttpRequest(
        method.wellFormed(),
        query.wellFormed(),
        signature?.wellFormed(),
        body.cutJustPast(limit),
    )

    /** What a web framework needs to make one. */
    companion object {
        /** The name of the header that holds the signature. */
        const val SIGNATURE_HEADER: String = "novu-signature"

        /** One byte more than a bridge's default limit, so enough for a longer body to be refused. */
        @JvmField
        val READ_LIMIT: Int = deliveryLimit().toInt() + 1
    }
}

/** What to answer to a [BridgeRequest]. */
class BridgeResponse internal constructor(native: HttpResponse) {
    /** The HTTP status. */
    val status: Int = native.status.toInt()

    /** The headers by their lower-case names, `content-type` among them. */
    val headers: Map<String, String> = native.headers

    /** The body. */
    val body: ByteArray = native.body

    override fun toString(): String = "BridgeResponse(status=$status)"
}
