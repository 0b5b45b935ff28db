package dev.novuagents

import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import java.io.File
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.fail
import kotlin.time.Duration.Companion.seconds

class TurnScenarioTest {
    private val messages = mutableMapOf<String, MessageHandle>()

    @Test
    fun `the shared scenario gives its events`() = withEmulator { novu ->
        val text = File("../../tests/scenarios/turn.json").readText()
        val scenario = parse(text)
        novu.client.turn(slack, key = scenario["key"].text) { turn ->
            scenario["steps"].jsonArray.forEach { turn.step(it) }
        }
        val events = novu.events()
        val ids = events.filter { it["type"].text == "message" }.map { it["messageId"].text }.distinct()
        val expected = ids.foldIndexed(text) { index, json, id -> json.replace("{{msg:${index + 1}}}", id) }
        assertEquals(parse(expected)["events"].jsonArray.toList(), events)
    }

    private suspend fun Turn.step(step: JsonElement) {
        fun text(name: String) = step[name].text
        fun texts(name: String) = step[name].jsonArray.map { it.text }
        fun toolCall() = ToolCall(text("id"), text("name"), step["input"])
        when (text("verb")) {
            "typing" -> typing(text("status"))

            "stopTyping" -> stopTyping()

            "setMetadata" -> metadata[text("key")] = step["value"]

            "deleteMetadata" -> metadata.delete(text("key"))

            "addReaction" -> addReaction(text("messageId"), text("emoji"))

            "removeReaction" -> removeReaction(text("messageId"), text("emoji"))

            "resolve" -> resolve(text("summary"))

            "reply" -> messages[text("as")] = replyStep(step)

            "edit" -> messages.getValue(text("message")).edit(text("markdown"))

            "delete" -> messages.getValue(text("message")).delete()

            "toolStarted" -> toolStarted(toolCall())

            "requestToolApproval" -> requestToolApproval(toolCall())

            "toolResult" -> toolResult(ToolResult(text("toolCallId"), null, step["output"], text("preview")))

            "trigger" -> trigger(text("workflowId"), to = text("to"), payload = step["payload"])

            "askChoice" -> askChoice(
                text("prompt"),
                texts("options"),
                sender = text("sender"),
                ttl = text("ttlSeconds").toInt().seconds,
                requestId = text("requestId"),
            )

            "emit" -> emit(text("name"), step["data"])

            "stream" -> stream(texts("chunks"))

            else -> fail("unknown verb in $step")
        }
    }

    private suspend fun Turn.replyStep(step: JsonElement): MessageHandle {
        if ("markdown" in step.jsonObject) {
            val files = step["files"].jsonArray
                .map { OutgoingFile.fromBytes(it["filename"].text, it["text"].text.toByteArray()) }
            return reply(step["markdown"].text, files)
        }
        val card = card(title = step["cardTitle"].text) {
            text(step["cardText"].text)
            actions { button(step["buttonId"].text, step["buttonLabel"].text) }
        }
        return reply(card, quote = step["quote"].text)
    }
}
