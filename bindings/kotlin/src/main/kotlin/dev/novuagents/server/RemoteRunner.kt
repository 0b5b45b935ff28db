package dev.novuagents

import dev.novuagents.ffi.NativeRemoteRunner
import kotlin.time.Duration
import kotlin.time.DurationUnit

/**
 * A handler for [AgentBuilder.onRun] that posts each run's input to an AG-UI endpoint, and relays its events.
 * A request is never resent, since the endpoint may have run a tool.
 *
 * @param headers They go with each request, and never into a log or an exception.
 * @param timeout The turn fails if the endpoint sends nothing for this long. The default is two minutes.
 */
fun remoteRunner(
    url: String,
    headers: Map<String, String> = emptyMap(),
    timeout: Duration? = null,
): suspend (ctx: HandlerContext) -> Unit {
    checkingOptions {
        url.checked("url")
        (headers.keys + headers.values).forEach { it.checked("headers") }
    }
    val endpoint = callNative { NativeRemoteRunner(url, headers, timeout?.toDouble(DurationUnit.SECONDS)) }
    return { ctx -> ctx.invocation.runRemote(endpoint) }
}
