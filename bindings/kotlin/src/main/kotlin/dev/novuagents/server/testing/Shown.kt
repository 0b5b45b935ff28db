// What a test reads of a conversation.

package dev.novuagents.testing

import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.contentOrNull
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.jsonPrimitive

/** A message as the user sees it now. */
class ShownMessage internal constructor(private val json: JsonObject) {
    /** The platform's id. */
    val id: String = json.text("id")

    /** `agent` or `user`. */
    val sender: String = json.text("sender")

    /** Its text, unless it is a card. */
    val markdown: String? = json["markdown"]?.jsonPrimitive?.contentOrNull

    /** Its card, in Novu's JSON. */
    val card: JsonObject? = json["card"] as? JsonObject

    /** Each has a `filename`, `mimeType`, `size` and `url`. */
    val files: List<JsonObject> = json.getValue("files").objects()

    /** The agent's reactions to it, by emoji name. */
    val reactions: List<String> = json.getValue("reactions").jsonArray.map { it.jsonPrimitive.content }

    override fun toString(): String = "ShownMessage($json)"
}

/** A workflow that the agent has started. */
class ShownTrigger internal constructor(private val json: JsonObject) {
    /** The workflow. */
    val workflowId: String = json.text("workflowId")

    /** The recipients as they were sent, or else the conversation's subscriber. */
    val to: JsonElement = json.getValue("to")

    /** The workflow's input. */
    val payload: JsonElement = json.getValue("payload")

    override fun toString(): String = "ShownTrigger($json)"
}

internal fun JsonObject.text(name: String): String = getValue(name).jsonPrimitive.content

internal fun JsonElement.objects(): List<JsonObject> = jsonArray.map { it.jsonObject }
