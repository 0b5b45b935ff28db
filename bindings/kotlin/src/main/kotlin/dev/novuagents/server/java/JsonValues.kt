package dev.novuagents.java

import dev.novuagents.Arguments
import dev.novuagents.ErrorKind
import dev.novuagents.NovuException
import dev.novuagents.Violation
import dev.novuagents.toPlain
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import java.time.Duration
import kotlin.time.toKotlinDuration

/**
 * This package takes and gives JSON as maps, lists, strings, numbers, booleans and null. A data type such as
 * `ToolCall` holds a `JsonElement`, which these convert.
 */
object JsonValues {
    /** @throws NovuException when [value] holds anything else. */
    @JvmStatic
    fun of(value: Any?): JsonElement = toJson(value, "$")

    /** A whole number is a `Long` if it fits, and any other number a `Double`. */
    @JvmStatic
    fun read(json: JsonElement?): Any? = json?.toPlain()
}

/** Far past what Novu takes, so only a cycle gets this deep. */
private const val DEPTH_LIMIT = 256

internal fun toJson(value: Any?, root: String): JsonElement {
    fun refuse(path: String, cause: String): Nothing {
        val violations = listOf(Violation("json-value", path, cause))
        throw NovuException(ErrorKind.VALIDATION, "`$path` $cause.", violations = violations)
    }

    fun convert(value: Any?, path: String, depth: Int): JsonElement = when (value) {
        null -> JsonNull

        is JsonElement -> value

        is CharSequence -> JsonPrimitive(value.toString())

        is Number -> JsonPrimitive(value)

        is Boolean -> JsonPrimitive(value)

        else if depth == DEPTH_LIMIT -> refuse(root, "holds itself, or is nested too deeply")

        is Collection<*> -> JsonArray(
            value.mapIndexed { index, item ->
                convert(
                    item,
                    "$path[$index]",
                    depth + 1,
                )
            },
        )

        is Map<*, *> -> JsonObject(
            value.entries.associate { (key, item) ->
                if (key !is String) refuse(path, "has a key that is not a String")
                key to convert(item, "$path.$key", depth + 1)
            },
        )

        else -> refuse(
            path,
            "is a ${value.javaClass.name}; give a Map, List, String, Number, Boolean or null",
        )
    }
    return convert(value, root, 0)
}

internal fun Arguments.plain(name: String, value: Any?, path: String = pathOf(name)) =
    json(name, toJson(value, path), path)

internal fun Arguments.duration(name: String, value: Duration?) = seconds(name, value?.toKotlinDuration())
