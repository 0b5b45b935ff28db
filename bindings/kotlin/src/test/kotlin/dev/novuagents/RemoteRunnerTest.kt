package dev.novuagents

import com.sun.net.httpserver.HttpExchange
import com.sun.net.httpserver.HttpServer
import kotlinx.coroutines.CompletableDeferred
import kotlinx.serialization.json.JsonElement
import java.io.IOException
import java.net.InetAddress
import java.net.InetSocketAddress
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.CountDownLatch
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFalse
import kotlin.time.Duration
import kotlin.time.Duration.Companion.milliseconds

private const val TOKEN = "t0ken-of-the-endpoint"
private const val STARTED = """{"type": "RUN_STARTED", "threadId": "t", "runId": "r"}"""
private const val FINISHED = """{"type": "RUN_FINISHED", "threadId": "t", "runId": "r"}"""

private fun text(delta: String) = """{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "$delta"}"""

private fun HttpExchange.stream(vararg events: String) {
    responseHeaders.set("Content-Type", "text/event-stream")
    sendResponseHeaders(200, 0)
    events.forEach { responseBody.write("data: $it\n\n".toByteArray()) }
    responseBody.flush()
}

class RemoteRunnerTest {
    private val inputs = CopyOnWriteArrayList<JsonElement>()
    private val failures = CopyOnWriteArrayList<NovuException>()

    /** Runs [body] with an agent whose model is behind an endpoint that does as [answer] says. */
    private inline fun Emulator.withEndpoint(
        crossinline answer: HttpExchange.() -> Unit,
        timeout: Duration? = null,
        body: () -> Unit,
    ): List<String> {
        val server = HttpServer.create(InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0)
        server.createContext("/agent") { exchange ->
            inputs += parse(exchange.requestBody.bufferedReader().readText())
            exchange.answer()
            exchange.close()
        }
        server.start()
        val url = "http://127.0.0.1:${server.address.port}/agent"
        val bridge = bridge {
            onRun(remoteRunner(url, mapOf("Authorization" to "Bearer $TOKEN"), timeout))
            onError { error, _ -> failures += error as NovuException }
        }
        try {
            return logsOf { serving(bridge::handle, body) }
        } finally {
            server.stop(0)
        }
    }

    @Test
    fun `the endpoint gets its headers and the input, and an approval resumes`() = withEmulator { novu ->
        val call = """"toolCallId": "call_1""""
        val outcome = """{"type": "interrupt", "interrupts": [{"id": "i1", "reason": "tool_call", $call}]}"""
        val runs = listOf(
            arrayOf(
                """{"type": "TOOL_CALL_CHUNK", $call, "toolCallName": "refund", "delta": "{}"}""",
                """{"type": "RUN_FINISHED", "threadId": "t", "runId": "r", "outcome": $outcome}""",
            ),
            arrayOf("""{"type": "TOOL_CALL_RESULT", $call, "content": "ok"}""", text("Done."), FINISHED),
        ).iterator()
        val headers = CopyOnWriteArrayList<String>()
        val answer: HttpExchange.() -> Unit = {
            headers += requestHeaders.getFirst("Authorization")
            stream(STARTED, *runs.next())
        }
        novu.withEndpoint(answer) {
            novu.act(say("Refund 88"))
            novu.act("""{"type": "approve"}""")
        }
        assertEquals(List(2) { "Bearer $TOKEN" }, headers)
        assertContains(inputs[0].list("messages").single()["content"].text, "Refund 88")
        val resume = """[{"interruptId": "i1", "status": "resolved", "payload": {"approved": true}}]"""
        assertEquals(parse(resume), inputs[1]["resume"])
        assertEquals("Done.", novu.texts().last())
        assertEquals(emptyList(), failures)
    }

    @Test
    fun `an endpoint that fails is asked once, and its token stays secret`() = withEmulator { novu ->
        val answers = listOf<HttpExchange.() -> Unit>(
            {
                sendResponseHeaders(401, 0)
                responseBody.write("$TOKEN has expired".toByteArray())
            },
            { stream(STARTED, text("So far")) },
            { stream("{broken") },
            { stream("""{"type": "RUN_ERROR", "message": "$TOKEN is overloaded"}""") },
        ).iterator()
        val logs = novu.withEndpoint({ answers.next()(this) }) { repeat(4) { novu.act(say("Hi")) } }
        val causes = listOf("has expired", "before RUN_FINISHED", "not JSON", "is overloaded")
        assertEquals(List(4) { ErrorKind.RUN }, failures.map { it.kind })
        failures.zip(causes) { error, cause -> assertContains(error.message, cause) }
        assertEquals(401, failures[0].status)
        assertEquals(4, inputs.size)
        assertEquals(listOf(NOTICE, "So far", NOTICE, NOTICE, NOTICE), novu.texts())
        assertFalse(TOKEN in "$logs ${failures.map { it.stackTraceToString() }}")
    }

    @Test
    fun `a silent endpoint fails the turn after the timeout`() = withEmulator { novu ->
        val ended = CountDownLatch(1)
        novu.withEndpoint({ ended.await() }, 50.milliseconds) {
            try {
                novu.act(say("Hi"))
            } finally {
                ended.countDown()
            }
        }
        assertContains(failures.single().message, "sent nothing for 50ms")
    }

    @Test
    fun `Stop closes the connection to the endpoint`() = withEmulator { novu ->
        val (thinks, closed) = CompletableDeferred<Unit>() to CompletableDeferred<Unit>()
        val stopped = CountDownLatch(1)
        val answer: HttpExchange.() -> Unit = {
            stream(STARTED)
            thinks.complete(Unit)
            stopped.await()
            // This server learns of a closed connection only by writing to it.
            try {
                while (true) responseBody.apply { write(":\n\n".toByteArray()) }.flush()
            } catch (_: IOException) {
                closed.complete(Unit)
            }
        }
        val conversation = novu.open("web_chat")
        novu.withEndpoint(answer) {
            val delivery = novu.start(say("Think hard"), conversation)
            thinks.await()
            novu.start("""{"type": "stop"}""", conversation)
            stopped.countDown()
            closed.await()
            assertEquals("aborted", novu.outcomeOf(delivery))
        }
        assertEquals(emptyList(), failures)
    }

    @Test
    fun `bad settings are refused at once, without their values`() {
        val url = "http://127.0.0.1/agent"
        val errors = listOf(
            failure { remoteRunner("127.0.0.1/agent") } to "http://",
            failure { remoteRunner(url, mapOf("Authorization: $TOKEN" to "")) } to "header's name",
            failure { remoteRunner(url, mapOf("Authorization" to "$TOKEN\nmore")) } to "line break",
            failure { remoteRunner(url, mapOf("Authorization" to "$TOKEN\ud83d")) } to "`headers`",
            failure { remoteRunner(url, timeout = Duration.ZERO) } to "timeout",
            failure { remoteRunner(url, timeout = (-1).milliseconds) } to "timeout",
        )
        for ((error, cause) in errors) {
            assertEquals(ErrorKind.CONFIG, error.kind, error.message)
            assertContains(error.message, cause)
            assertFalse(TOKEN in error.message)
        }
        assertFalse(TOKEN in remoteRunner(url, mapOf("Authorization" to TOKEN)).toString())
    }
}
