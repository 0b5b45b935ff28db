package dev.novuagents

import dev.novuagents.ffi.NativeTurn
import dev.novuagents.ffi.Verb
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.jsonObject

/**
 * A conversation's metadata as a turn sees it. A handler's turn starts with what Novu sent, and any other
 * turn with nothing. Changes are queued.
 */
class ConversationMetadata internal constructor(private val turn: NativeTurn) {
    /** Every value, with this turn's changes applied. */
    val current: JsonObject get() = Json.parseToJsonElement(turn.metadataJson()).jsonObject

    /** A value, with this turn's changes applied. */
    operator fun get(key: String): JsonElement? {
        Walk("$.key").visit(key)
        return turn.metadataValueJson(key)?.let(Json::parseToJsonElement)
    }

    /** Stores any JSON value but null. */
    operator fun set(key: String, value: JsonElement): Unit =
        turn.enqueue(Verb.SetValue(key, value.toCheckedText("$.value")))

    /** Stores text. */
    operator fun set(key: String, value: String): Unit = set(key, JsonPrimitive(value))

    /** Stores a number. */
    operator fun set(key: String, value: Number): Unit = set(key, JsonPrimitive(value))

    /** Stores true or false. */
    operator fun set(key: String, value: Boolean): Unit = set(key, JsonPrimitive(value))

    /** Removes a value. */
    fun delete(key: String): Unit = turn.enqueue(Verb.DeleteValue(key))

    /** Removes every value. */
    fun clear(): Unit = turn.enqueue(Verb.ClearValues)
}
