// JSON as maps, lists, strings, numbers, booleans and null.

package dev.novuagents

import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive

internal fun JsonObject.toPlain(): Map<String, Any?> = mapValues { it.value.toPlain() }

/** A whole number is a `Long` if it fits, and any other number a `Double`. */
internal fun JsonElement.toPlain(): Any? = when (this) {
    JsonNull -> null

    is JsonObject -> toPlain()

    is JsonArray -> map { it.toPlain() }

    is JsonPrimitive -> when {
        isString -> content
        else -> content.toBooleanStrictOrNull() ?: content.toLongOrNull() ?: content.toDouble()
    }
}
