package dev.novuagents

import dev.novuagents.ffi.NativeCallOptions
import dev.novuagents.ffi.NativeClient
import dev.novuagents.ffi.NativeOptions
import kotlin.time.Duration
import kotlin.time.DurationUnit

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
 */
class ClientOptions(
    private val secretKey: String? = null,
    private val apiUrl: String? = null,
    private val region: Region? = null,
    private val timeout: Duration? = null,
    private val maxRetries: Int? = null,
    private val resendWhenUnsure: Boolean = false,
    private val caFile: String? = null,
) {
    internal fun connect(): NativeClient {
        NovuLog.install()
        return callNative { NativeClient(toNative(), "kotlin/${KotlinVersion.CURRENT}") }
    }

    private fun toNative() = NativeOptions(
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
