package dev.novuagents

import dev.novuagents.ffi.credentialsFromJson
import dev.novuagents.ffi.credentialsToJson

/** The credentials with their hashes as JSON text, for your server to give to its app. */
fun ChatCredentials.toJson(): String = callNative { credentialsToJson(also { Walk().visit(it) }) }

/**
 * Reads credentials that your server wrote as JSON, with any language's package.
 *
 * @throws NovuException when [json] is not credentials.
 */
fun ChatCredentials.Companion.fromJson(json: String): ChatCredentials =
    callNative { credentialsFromJson(json.checked()) }

internal fun Walk.visit(value: ChatCredentials) {
    member("agentId", value.agentId) { visit(it) }
    member("subscriberId", value.subscriberId) { visit(it) }
    member("subscriberHash", value.subscriberHash) { visit(it) }
    member("agentHash", value.agentHash) { visit(it) }
    member("context", value.context) { visit(it) }
    member("contextHash", value.contextHash) { visit(it) }
}
