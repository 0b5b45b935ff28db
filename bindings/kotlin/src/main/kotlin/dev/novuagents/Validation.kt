package dev.novuagents

import dev.novuagents.ffi.NativeRequest
import dev.novuagents.ffi.nativeValidateReply
import kotlinx.serialization.json.JsonElement

/** Everything that is wrong with a request for [Client.sendReply]. Nothing is sent. */
fun validateReply(request: ReplyRequest): List<Violation> = violations { request.toNative() }

/** Everything that is wrong with Novu's own JSON for [Client.sendReply]. Nothing is sent. */
fun validateReply(json: JsonElement): List<Violation> = violations { json.toNative() }

private fun violations(request: () -> NativeRequest): List<Violation> = try {
    callNative { nativeValidateReply(request()) }
} catch (error: NovuException) {
    error.violations.ifEmpty { throw error }
}
