import dev.novuagents.Bridge
import dev.novuagents.BridgeOptions
import dev.novuagents.ClientOptions
import dev.novuagents.ktor.novuBridge
import io.ktor.server.cio.CIO
import io.ktor.server.engine.embeddedServer
import io.ktor.server.routing.routing
import kotlinx.coroutines.runBlocking
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.jsonArray
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.jsonPrimitive
import java.net.URI
import java.net.http.HttpClient
import java.net.http.HttpRequest
import java.net.http.HttpResponse
import kotlin.test.AfterTest
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFalse

private operator fun JsonElement.get(name: String) = jsonObject.getValue(name)

private val JsonElement.text get() = jsonPrimitive.content

/** Talks to the agent through `novu-agents emulate`, which NOVU_AGENTS_BIN names. */
class SupportAgentTest {
    private val emulator =
        ProcessBuilder(System.getenv("NOVU_AGENTS_BIN"), "emulate", "--json", "--port", "0").start()
    private val novu = Json.parseToJsonElement(emulator.inputStream.bufferedReader().readLine())
    private val conversation = "conversations/${novu["conversationId"].text}"
    private val http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()
    private val bridge =
        Bridge(listOf(helpdesk), BridgeOptions(ClientOptions(novu["secretKey"].text, novu["url"].text)))
    private val server = embeddedServer(CIO, port = 0, host = "127.0.0.1") {
        routing { novuBridge("/api/novu", bridge) }
    }

    @AfterTest
    fun stop() {
        emulator.destroyForcibly()
        server.stop(gracePeriodMillis = 0)
    }

    @Test
    fun `an approved refund is issued once`() {
        serveAt("/api/novu")
        assertEquals("Which order is it about?", act("""{"type": "say", "text": "Hello"}""").lastText)
        askAboutOrder()
        val requested = act("""{"type": "click", "target": "refund"}""").entry("toolApprovalRequest")
        for (part in listOf("\"refund-88\"", "\"refund\"", ORDER)) assertContains(requested, part)

        act("""{"type": "approve"}""")
        val state = act("""{"type": "approve", "approvalId": "refund-88"}""")
        val trigger = state["triggers"].jsonArray.single()
        assertEquals("refund-issued $ORDER", "${trigger["workflowId"].text} ${trigger["payload"]}")
        assertContains(state.entry("toolResult"), "refund-88")
        assertContains(state.entry("resolve"), "Refunded order 88")
        assertEquals("Refunded." to "resolved", state.lastText to state["status"].text)
    }

    @Test
    fun `a user denies the refund and then waits`() {
        serveAt("/api/novu/")
        askAboutOrder()
        act("""{"type": "click", "target": "Refund it"}""")
        assertEquals("No refund, then.", act("""{"type": "deny"}""").lastText)
        act("""{"type": "approve", "approvalId": "refund-88"}""")
        val state = act("""{"type": "click", "target": "I can wait"}""")
        assertEquals("Thank you for your patience." to "resolved", state.lastText to state["status"].text)
        assertEquals(0, state["triggers"].jsonArray.size)
    }

    @Test
    fun `the bridge closes with the server`() {
        serveAt("/api/novu")
        server.stop(gracePeriodMillis = 0)
        assertFalse(bridge.stats().ready)
    }

    private fun askAboutOrder() {
        val state = act("""{"type": "say", "text": "Where is order 88?"}""")
        val (streamed, card) = state["messages"].jsonArray.takeLast(2)
        assertEquals("Order **88** is two days late. Sorry about that.", streamed["markdown"].text)
        assertEquals("Order 88", card["card"]["title"].text)
        assertEquals(ORDER, state["metadata"].toString())
        assertContains(control("GET", "requests").toString(), "Looking it up")
    }

    private val JsonElement.lastText get() = this["messages"].jsonArray.last()["markdown"].text

    private fun JsonElement.entry(type: String) =
        this["history"].jsonArray.single { it["type"].text == type }.toString()

    private fun serveAt(path: String) {
        val port = runBlocking { server.start().engine.resolvedConnectors().single().port }
        control("PUT", "agents/helpdesk/bridge", """{"url": "http://127.0.0.1:$port$path"}""")
    }

    /** Acts as the user, waits for the turn's end, and gives the conversation. */
    private fun act(action: String): JsonElement {
        control("GET", "deliveries/${control("POST", "$conversation/actions", action)["id"].text}/wait")
        return control("GET", conversation)
    }

    private fun control(method: String, path: String, body: String = ""): JsonElement {
        val request = HttpRequest.newBuilder(URI("${novu["url"].text}/_emulator/$path"))
            .headers("Authorization", "ApiKey ${novu["secretKey"].text}", "Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
        val response = http.send(request.build(), HttpResponse.BodyHandlers.ofString())
        assertEquals(200, response.statusCode(), response.body())
        return Json.parseToJsonElement(response.body())
    }
}

private const val ORDER = """{"order":"88"}"""
