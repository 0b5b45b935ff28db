// How options cross into Rust.

package dev.novuagents

import dev.novuagents.ffi.NativeCallOptions
import dev.novuagents.ffi.NativeChatOptions
import dev.novuagents.ffi.NativeClient
import kotlin.time.Duration
import kotlin.time.DurationUnit

/** Goes into the user agent. */
internal val HOST = "kotlin/${KotlinVersion.CURRENT}"

internal fun ClientOptions.connect(logs: Logs): NativeClient {
    NovuLog.install()
    logs.followLevel()
    val options = checkingOptions { arguments(add = ::addTo) }
    if ("bearerToken" in options && bearerTokenProvider != null) {
        throw NovuException(ErrorKind.CONFIG, "Give `bearerToken` or `bearerTokenProvider`, not both.")
    }
    return callNative { NativeClient(options, HOST, bearerTokenProvider?.let(::TokenProvider), logs) }
}

internal fun ChatOptions.toNative() = checkingOptions {
    NativeChatOptions(
        http = arguments(add = ::addTo),
        conversationId = conversationId?.checked("conversationId"),
        socketUrl = socketUrl?.checked("socketUrl"),
        keepAliveSeconds = keepAlive?.toDouble(DurationUnit.SECONDS),
    )
}

/**
 * The options of one call. Give them by name.
 *
 * @param idempotencyKey The `Idempotency-Key` to send in place of a random one.
 * @param timeout How long one attempt of this call may take.
 */
class CallOptions(private val idempotencyKey: String? = null, private val timeout: Duration? = null) {
    internal fun toNative() = checkingOptions {
        NativeCallOptions(idempotencyKey?.checked("idempotencyKey"), timeout?.toDouble(DurationUnit.SECONDS))
    }
}
