package dev.novuagents

import kotlinx.coroutines.withTimeout
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import org.junit.jupiter.api.DynamicTest.dynamicTest
import org.junit.jupiter.api.TestFactory
import java.io.File
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.time.Duration.Companion.seconds

private const val FILE_BASE64 = "cGFyY2Vs"
private const val REPLY_ROUTE_NOTICE = "Something went wrong while processing your message."

class RunScenarioTest {
    @TestFactory
    fun `the shared scenarios`() = parse(File("../../tests/scenarios/runs.json").readText()).jsonArray
        .flatMap { scenario ->
            val only = scenario.jsonObject["release"]?.text
            listOf("later", "3.19").filter { only == null || it == only }.map { release ->
                dynamicTest("${scenario["name"].text} ($release)") { check(scenario.jsonObject, release) }
            }
        }

    private fun check(scenario: JsonObject, release: String) = withEmulator { novu ->
        assertEquals(200, novu.control("switches", """{"release": "$release"}""", "PATCH").statusCode())
        val talk = Talk(novu, scenario, "${scenario["name"]} on $release")
        logsOf { withTimeout(90.seconds) { talk.play() } }
        talk.checkWhatTheUserSaw(hasIngest = release == "later")
        talk.checkWhatTheModelSaw()
    }
}

private class Talk(private val novu: Emulator, private val scenario: JsonObject, private val name: String) {
    private val expect = scenario.getValue("expect")
    private val model = ScriptedModel(scenario.list("model").repeated())
    private val failures = CopyOnWriteArrayList<String>()
    private val conversation = novu.open(scenario["platform"]?.text ?: "slack")
    private var cancellations = 0

    @Volatile
    private var bridge = newBridge()

    suspend fun play() = novu.serving({ bridge.handle(it) }) {
        for (step in scenario.list("user").repeated()) {
            when {
                "restart" in step -> bridge.close().also { bridge = newBridge() }
                "hangs" in step -> novu.start(action(step), conversation).also { model.hangs.receive() }
                else -> novu.outcomeOf(novu.start(action(step), conversation))
            }
            if ("stop" in step) model.cancelled.receive().also { cancellations++ }
        }
        bridge.close()
        cancellations += generateSequence { model.cancelled.tryReceive().getOrNull() }.count()
    }

    fun checkWhatTheUserSaw(hasIngest: Boolean) {
        val state = novu.state(conversation)
        val messages = state.list("messages").filter { it["sender"].text == "agent" }
        val (notices, texts) = messages.map { it["markdown"] }.filter { it != JsonNull }
            .partition { it.text == NOTICE || REPLY_ROUTE_NOTICE in it.text }
        assertEquals(List(count("failures")) { "the provider is down" }, failures.toList(), name)
        assertEquals(count("failures"), notices.size, name)
        assertEquals(expect.list("messages"), texts.drop(count("earlierMessages")), name)
        assertEquals(count("cancellations"), cancellations, name)
        assertEquals(expect.list("tools").map { it.text }.sorted(), model.tools.sorted(), name)
        if ("steps" in expect.jsonObject && hasIngest) {
            assertEquals(expect.list("steps"), state["plan"].list("steps").map { it["name"] }, name)
        }
        if ("cards" in expect.jsonObject) {
            val cards = messages.map { it["card"] }.filter { it != JsonNull }
            assertEquals(expect.list("cards"), cards.map { it.list("children").last()["content"] }, name)
        }
    }

    fun checkWhatTheModelSaw() {
        assertEquals(emptyList(), model.unused.toList(), name)
        for ((response, messages) in model.asked) {
            val said = messages.joinToString { "${it["content"]}" }
            fun timesSaid(text: JsonElement) = said.split(text.text).size - 1
            response.list("sees").forEach { assertEquals(1, timesSaid(it), "$name: $it in $said") }
            response.list("lacks").forEach { assertEquals(0, timesSaid(it), "$name: $it in $said") }
            val sources = messages.flatMap { it.list("content") }.map { it.jsonObject["source"] }
            for (type in response.list("files")) {
                val source = parse("""{"type": "data", "value": "$FILE_BASE64", "mimeType": $type}""")
                assertContains(sources, source, name)
            }
        }
    }

    private fun count(member: String) = expect.jsonObject[member]?.text?.toInt() ?: 0

    private fun newBridge(): Bridge {
        val support = agent(AGENT, overlap = Overlap(scenario["overlap"]?.text ?: "queue")) {
            onRun(model::run)
            onError { error, _ -> failures += error.message.orEmpty() }
        }
        return Bridge(listOf(support), BridgeOptions(novu.options))
    }

    private fun action(step: JsonObject): String {
        val file = step["file"]?.let { """{"name": "file", "data": "$FILE_BASE64", "mimeType": $it}""" }
        return when {
            "say" in step -> """{"type": "say", "text": ${step["say"]}, "attachments": [${file.orEmpty()}]}"""
            "approve" in step -> """{"type": "approve", "approvalId": ${step["approve"]}}"""
            "deny" in step -> """{"type": "deny", "approvalId": ${step["deny"]}}"""
            "stop" in step -> """{"type": "stop"}"""
            else -> error("unknown step $step")
        }
    }
}
