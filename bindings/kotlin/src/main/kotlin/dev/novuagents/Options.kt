package dev.novuagents

import dev.novuagents.ffi.NativeCallOptions
import dev.novuagents.ffi.NativeChatOptions
import dev.novuagents.ffi.NativeClient
import dev.novuagents.ffi.NativeOptions
import kotlin.time.Duration
import kotlin.time.DurationUnit

/** Goes into the user agent. */
internal val HOST = "kotlin/${KotlinVersion.CURRENT}"

/**
 * The options of a [Client]. Give them by name; each has a default.
 *
 * @param secretKey The environment's secret key. The default is `NOVU_SECRET_KEY`.
 * @param apiUrl Where Novu is, if you host it yourself. The default is `NOVU_API_URL`, or else the US region.
 * @param region Which of Novu's clouds to use, in place of `apiUrl`.
 * @param timeout How long one attempt may take. The default is 30 seconds.
 * @param maxRetries How often a request may be resent, where that is safe. The default is 4.
 * @param resendWhenUnsure Resend even a request that may have taken effect, at the risk of posting twice.
 * @param caFile The path of a PEM file of certificates to trust in place of the system's.
 * @param bearerToken A dashboard user's token, for the management routes that Novu keeps for its dashboard.
 * @param environmentId The environment that the token acts in. The default is `NOVU_ENVIRONMENT_ID`, or else
 *   the secret key's environment, or else the only one that the token sees.
 * @param bearerTokenProvider In place of `bearerToken`, gives a fresh token before each attempt.
 */
class ClientOptions(
    private val secretKey: String? = null,
    private val apiUrl: String? = null,
    private val region: Region? = null,
    private val timeout: Duration? = null,
    private val maxRetries: Int? = null,
    private val resendWhenUnsure: Boolean = false,
    private val caFile: String? = null,
    private val bearerToken: String? = null,
    private val environmentId: String? = null,
    private val bearerTokenProvider: (suspend () -> String)? = null,
) {
    internal fun connect(): NativeClient {
        NovuLog.install()
        if (bearerToken != null && bearerTokenProvider != null) {
            throw NovuException(ErrorKind.CONFIG, "Give `bearerToken` or `bearerTokenProvider`, not both.")
        }
        val token = text("bearerToken", bearerToken)
        val tokenHost = bearerTokenProvider?.let(::TokenProvider)
        return callNative {
            NativeClient(toNative(), token, HOST, text("environmentId", environmentId), tokenHost)
        }
    }

    internal fun toNative() = NativeOptions(
        secretKey = text("secretKey", secretKey),
        apiUrl = text("apiUrl", apiUrl),
        region = text("region", region?.value),
        timeoutSeconds = timeout?.toDouble(DurationUnit.SECONDS),
        maxRetries = maxRetries?.toDouble(),
        resendWhenUnsure = resendWhenUnsure,
        caFile = text("caFile", caFile),
    )
}

/**
 * The options of a [Chat]. Give them by name; each has a default.
 *
 * @param conversationId The conversation to open. Without one, the first message starts a new one.
 * @param apiUrl Where Novu is, if you host it yourself. The default is `NOVU_API_URL`, or else the US region.
 * @param socketUrl Where its socket is. `ws` and `wss` URLs mean a plain WebSocket, others Socket.IO.
 * @param region Which of Novu's clouds to use, in place of the two URLs.
 * @param timeout How long one attempt at a request or a socket may take. The default is 30 seconds.
 * @param maxRetries How often a request may be resent. The default is 4.
 * @param keepAlive How often a plain WebSocket is pinged. The default is 25 seconds.
 * @param caFile The path of a PEM file of certificates to trust in place of the system's.
 */
class ChatOptions(
    private val conversationId: String? = null,
    apiUrl: String? = null,
    private val socketUrl: String? = null,
    region: Region? = null,
    timeout: Duration? = null,
    maxRetries: Int? = null,
    private val keepAlive: Duration? = null,
    caFile: String? = null,
) {
    private val http = ClientOptions(null, apiUrl, region, timeout, maxRetries, caFile = caFile)

    internal fun toNative() = NativeChatOptions(
        http = http.toNative(),
        conversationId = text("conversationId", conversationId),
        socketUrl = text("socketUrl", socketUrl),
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
    internal fun toNative() =
        NativeCallOptions(text("idempotencyKey", idempotencyKey), timeout?.toDouble(DurationUnit.SECONDS))
}

private fun text(option: String, value: String?): String? {
    if (value != null && value.hasLoneSurrogate()) {
        throw NovuException(ErrorKind.CONFIG, "`$option` holds half of a surrogate pair; remove it.")
    }
    return value
}
