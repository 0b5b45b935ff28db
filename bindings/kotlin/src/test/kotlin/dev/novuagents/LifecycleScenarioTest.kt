package dev.novuagents

import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.SupervisorJob
import kotlinx.coroutines.async
import kotlinx.coroutines.cancel
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.withTimeoutOrNull
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.buildJsonObject
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.put
import org.junit.jupiter.api.DynamicTest.dynamicTest
import org.junit.jupiter.api.TestFactory
import java.io.File
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.assertEquals
import kotlin.test.fail
import kotlin.time.Duration.Companion.seconds

private fun JsonElement.optional(name: String) = jsonObject[name]

class LifecycleScenarioTest {
    @TestFactory
    fun `the shared scenarios`() = parse(File("../../tests/scenarios/lifecycle.json").readText()).jsonArray
        .filter { scenario ->
            scenario.optional("languages")?.jsonArray?.any { it.text == "kotlin" } != false
        }
        .flatMap { scenario ->
            scenario["in"].jsonArray.map { place ->
                dynamicTest("${scenario["name"].text} (${place.text})") { check(scenario, place.text) }
            }
        }

    private fun check(scenario: JsonElement, place: String) = withEmulator { novu ->
        // The code and what it leaves running share one thread, so the code returns before they go on.
        val background = CoroutineScope(coroutineContext + SupervisorJob())
        val run = ScenarioRun(novu, scenario, background)
        var error: Throwable? = null
        logsOf {
            withTimeout(60.seconds) {
                error =
                    runCatching { if (place == "turn") run.inTurn() else run.inHandler() }.exceptionOrNull()
            }
        }
        background.cancel()
        val expected = parse("""{"notices": 0, "triggers": 0}""").jsonObject + scenario["expect"].jsonObject
        assertEquals(JsonObject(expected), run.observed(error), "${scenario["name"]} in a $place")
        if (place == "handler") run.checkReports(error)
    }
}

private class ScenarioRun(
    private val novu: Emulator,
    private val scenario: JsonElement,
    private val background: CoroutineScope,
) {
    private val own = IllegalStateException("the code's own")
    private val options =
        ClientOptions(novu.secretKey, novu.url, timeout = time("timeoutSeconds"), maxRetries = 0)

    private val reports = CopyOnWriteArrayList<TurnReport>()

    suspend fun inTurn() {
        Client(options).use { client -> client.turn(slack) { it.steps(scenario["steps"]) } }
    }

    suspend fun inHandler() {
        val bridge = novu.bridge(
            BridgeOptions(
                options,
                time("deadlineSeconds"),
                handlerContext = background.coroutineContext,
                onTurnEnd = reports::add,
            ),
        ) {
            onMessage { it.steps(scenario["steps"]) }
            scenario.optional("onError")?.let { steps -> onError { _, ctx -> ctx.steps(steps) } }
        }
        for (steps in scenario.optional("middleware")?.jsonArray.orEmpty()) {
            bridge.use { ctx, next -> ctx.steps(steps, next) }
        }
        val delivery = checkNotNull(bridge.accept(novu.capture("Hello").single()).delivery)
        if (scenario.optional("closed") != null) bridge.close()
        bridge.run(delivery)
    }

    fun observed(error: Throwable?) = buildJsonObject {
        val (notices, messages) = novu.messages().filter { it["sender"].text == "agent" }
            .map { it["markdown"] }.partition { it.text == NOTICE }
        put("messages", parse("$messages"))
        put("notices", notices.size)
        put("triggers", novu.state()["triggers"].jsonArray.size)
        when (error) {
            null -> Unit
            own -> put("error", "thrown")
            is NovuException -> put("error", describe(error))
            else -> throw error
        }
    }

    fun checkReports(error: Throwable?) {
        if (scenario.optional("closed") != null) return assertEquals(emptyList(), reports)
        val (report, stated) = reports.single() to scenario.optional("report")
        val outcome = stated?.optional("outcome")?.text ?: if (error == null) "completed" else "failed"
        assertEquals(outcome, report.outcome.value)
        assertEquals(observed(error)["error"], observed(report.error)["error"])
        stated?.optional("requests")?.let { assertEquals(it.text.toInt(), report.requests) }
    }

    private fun describe(error: NovuException) = buildJsonObject {
        put("kind", error.kind.value)
        val expected = scenario["expect"].optional("error") as? JsonObject
        if (expected == null || "outcome" in expected) put("outcome", error.outcome.value)
    }

    private fun time(name: String) = scenario.optional(name)?.text?.toDouble()?.seconds

    private suspend fun Turn.steps(steps: JsonElement, next: (suspend () -> Unit)? = null): Any? {
        for (step in steps.jsonArray) {
            when (step["do"].text) {
                "control" -> control(step)
                "reply" -> waiting(step) { reply(step["text"].text) }
                "typing" -> waiting(step) { typing() }
                "flush" -> waiting(step) { flush() }
                "stream" -> waiting(step) { stream(producer(step["chunks"])) }
                "trigger" -> trigger(step["workflowId"].text)
                "setMetadata" -> metadata[step["key"].text] = step["value"]
                "next" -> waiting(step, checkNotNull(next))
                "setLocal" -> (this as HandlerContext).locals["kept"] = step["value"].text
                "return" -> return answer(step.jsonObject)
                "throw" -> throw own
                else -> fail("unknown step $step")
            }
        }
        return null
    }

    private fun control(step: JsonElement) {
        val response = novu.control(step["path"].text.removePrefix("/"), "${step.optional("body") ?: "{}"}")
        assertEquals(200, response.statusCode(), response.body())
    }

    private fun Turn.answer(step: JsonObject): Any? = when {
        "chunks" in step -> producer(step.getValue("chunks"))
        "ask" in step -> ask(step.getValue("ask").text)
        "local" in step -> (this as HandlerContext).locals["kept"]
        "metadataKeys" in step -> metadata.current.keys.sorted().joinToString(",")
        else -> step.getValue("text").text
    }

    private suspend fun waiting(step: JsonElement, verb: suspend () -> Any?): Any? =
        when (step.optional("wait")?.text) {
            null -> verb()
            "catch" -> runCatching { verb() }
            "briefly" -> withTimeoutOrNull(50) { verb() }
            "never" -> background.async(start = CoroutineStart.UNDISPATCHED) { verb() }
            "detached" -> background.async(start = CoroutineStart.UNDISPATCHED) { runCatching { verb() } }
            else -> fail("unknown wait in $step")
        }

    private fun Turn.producer(chunks: JsonElement) = flow {
        for (chunk in chunks.jsonArray) {
            val (kind, value) = (chunk as? JsonObject)?.toList()?.single() ?: ("text" to chunk)
            when (kind) {
                "text" -> emit(value.text)
                "units" -> emit(value.jsonArray.joinToString("") { "${Char(it.text.toInt())}" })
                "pauseMs" -> delay(value.text.toLong())
                "reply" -> reply(value.text)
                "throw" -> throw own
                else -> fail("unknown chunk $chunk")
            }
        }
    }
}
