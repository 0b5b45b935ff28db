package dev.novuagents

import dev.novuagents.ffi.conversationFromJson
import dev.novuagents.ffi.conversationToJson

/** The reference as JSON text, to store or to put on a queue. Every language's package reads it. */
fun ConversationRef.toJson(): String = conversationToJson(also { Walk().visit(it) })

/**
 * Reads what [toJson] wrote.
 *
 * @throws NovuException when [json] is not a reference.
 */
fun ConversationRef.Companion.fromJson(json: String): ConversationRef =
    callNative { conversationFromJson(json.checked()) }
