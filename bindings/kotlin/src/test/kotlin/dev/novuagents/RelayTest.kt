package dev.novuagents

import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.launch
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.put
import java.util.concurrent.CountDownLatch
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFails
import kotlin.test.assertFalse
import kotlin.test.assertNull
import kotlin.test.assertSame
import kotlin.test.assertTrue

class RelayTest {
    private fun chunk(text: String) = event("TEXT_MESSAGE_CHUNK") { put("delta", text) }

    @Test
    fun `any turn relays text and events, and gives the text and its message`() = withEmulator { novu ->
        novu.client.turn(slack) { turn ->
            val relayed = turn.relay(flowOf("One \ud83d", "\ude00", null, event("NEWER"), chunk(" two")))
            assertEquals("One 😀 two", relayed.text)
            checkNotNull(relayed.message).edit("Edited")
            assertEquals("Sequence", turn.relay(sequenceOf("Seq", chunk("uence"))).text)
            assertEquals("List", turn.relay(listOf(StringBuilder("Li"), JsonPrimitive("st"))).text)
            logsOf { assertNull(turn.relay(listOf(" ")).message) }
        }
        assertEquals(listOf("Edited", "Sequence", "List"), novu.texts())
    }

    @Test
    fun `onRun's events are relayed, and anything else is an answer`() = withEmulator { novu ->
        val button = """{"type": "button", "id": "go", "label": "Go"}"""
        val answers = listOf<suspend (RunContext) -> Any?>(
            { flowOf(chunk("Flow")) },
            { sequenceOf(chunk("Sequence")) },
            { listOf("Li", chunk("st")) },
            { JsonArray(listOf(chunk("Array"))) },
            { ctx -> ctx.relay(listOf("Once")) },
            { ctx -> "You said ${ctx.message?.text}" },
            { parse("""{"type": "card", "children": [{"type": "actions", "children": [$button]}]}""") },
            { ctx -> "You clicked ${ctx.action?.actionId} ${ctx.message}" },
        ).iterator()
        val bridge = novu.bridge { onRun { ctx -> answers.next()(ctx) } }
        val logs = logsOf {
            novu.serving(bridge::handle) {
                repeat(7) { novu.act(say("Hi")) }
                novu.act("""{"type": "click", "target": "go"}""")
            }
        }
        val (cards, texts) = novu.messages().filter { it["sender"].text == "agent" }
            .partition { it["card"] != JsonNull }
        val expected =
            listOf("Flow", "Sequence", "List", "Array", "Once", "You said Hi", "You clicked go null")
        assertEquals(expected, texts.map { it["markdown"].text })
        assertEquals(1, cards.size)
        assertEquals(emptyList(), logs.filter { "not posted" in it })
    }

    @Test
    fun `a producer's own exception is rethrown, and the text so far stays`() = withEmulator { novu ->
        val own = IllegalStateException("the provider is down")
        val events = sequence {
            yield("So far")
            throw own
        }
        novu.client.turn(slack) { turn ->
            // Coroutines in debug mode rethrow a copy, whose cause is the original.
            val error = assertFails { turn.relay(events) }
            assertSame(own, generateSequence(error) { it.cause }.last())
        }
        assertEquals(listOf("So far"), novu.texts())
    }

    @Test
    fun `a failed or broken run is an error that names the cause`() = withEmulator { novu ->
        val cases = listOf(
            Triple(event("RUN_ERROR") { put("message", "overloaded") }, ErrorKind.RUN, "overloaded"),
            Triple(event("RUN_STARTED"), ErrorKind.RUN, "before RUN_FINISHED"),
            Triple(event("TOOL_CALL_START"), ErrorKind.RUN, "toolCallId"),
            Triple(parse("""{"delta": "Hi"}"""), ErrorKind.RUN, "`type`"),
            Triple(event("CUSTOM") { put("value", Double.NaN) }, ErrorKind.VALIDATION, "event.value"),
            Triple(7, ErrorKind.VALIDATION, "java.lang.Integer"),
        )
        for ((event, kind, cause) in cases) {
            val error = failure { novu.client.turn(slack) { it.relay(listOf(event)) } }
            assertEquals(kind, error.kind, error.message)
            assertContains(error.message, cause)
        }
    }

    @Test
    fun `when Novu refuses the text, a producer in a slow tool is cancelled`() = withEmulator { novu ->
        var hasStopped = false
        val events = flow {
            try {
                emit("Let me look.")
                awaitCancellation()
            } finally {
                hasStopped = true
            }
        }
        Client(ClientOptions("wrong-key", novu.url)).use { client ->
            logsOf {
                val error = failure { client.turn(slack) { it.relay(events) } }
                assertEquals(ErrorKind.AUTHENTICATION, error.kind)
            }
        }
        assertTrue(hasStopped)
    }

    @Test
    fun `cancelling the caller cancels the producer, and the text so far stays`() = withEmulator { novu ->
        val hangs = CompletableDeferred<Unit>()
        var hasStopped = false
        val events = flow {
            try {
                emit("So far")
                hangs.complete(Unit)
                awaitCancellation()
            } finally {
                hasStopped = true
            }
        }
        novu.client.turn(slack) { turn ->
            launch { turn.relay(events) }.also { hangs.await() }.cancelAndJoin()
            assertTrue(hasStopped)
        }
        assertEquals(listOf("So far"), novu.texts())
    }

    @Test
    fun `Stop interrupts a sequence that blocks its thread`() = withEmulator { novu ->
        val (blocks, stopped) = CompletableDeferred<Unit>() to CompletableDeferred<Throwable?>()
        val events = sequence<String> {
            blocks.complete(Unit)
            runCatching { CountDownLatch(1).await() }.onFailure { stopped.complete(it) }.getOrThrow()
        }
        val conversation = novu.open("web_chat")
        novu.serving(novu.bridge { onRun { events } }::handle) {
            val delivery = novu.start(say("Search"), conversation)
            blocks.await()
            novu.start("""{"type": "stop"}""", conversation)
            assertTrue(stopped.await() is InterruptedException)
            assertEquals("aborted", novu.outcomeOf(delivery))
        }
    }

    @Test
    fun `a model's messages come in each format, with the files as asked`() = withEmulator { novu ->
        val seen = mutableMapOf<String, String>()
        val bridge = novu.bridge {
            onMessage { ctx ->
                if (ctx.message.attachments.isEmpty()) return@onMessage "A long answer. ".repeat(100)
                seen["openai"] = "${ctx.modelMessages(MessageFormat.OPENAI)}"
                seen["anthropic"] = "${ctx.modelMessages(MessageFormat.ANTHROPIC)}"
                seen["url"] = "${ctx.modelMessages(MessageFormat.OPENAI, FileMode.URL)}"
                seen["small"] = "${ctx.runInput(FileMode.NONE, maxBytes = 1000)}"
                seen["format"] = failure { ctx.modelMessages(MessageFormat("gemini")) }.message
                seen["files"] = failure { ctx.runInput(FileMode("all")) }.message
                seen["maxBytes"] = failure { ctx.runInput(maxBytes = -1) }.message
                null
            }
        }
        val picture = """{"name": "a.png", "data": "cGFyY2Vs", "mimeType": "image/png"}"""
        val look = """{"type": "say", "text": "Look", "attachments": [$picture]}"""
        novu.serving(bridge::handle) {
            novu.act(say("Hello"))
            assertEquals("completed", novu.act(look))
        }
        assertContains(seen.getValue("openai"), "data:image/png;base64,cGFyY2Vs")
        assertContains(seen.getValue("anthropic"), """"media_type":"image/png"""")
        assertContains(seen.getValue("url"), novu.url)
        assertContains(seen.getValue("openai"), "A long answer")
        val small = seen.getValue("small")
        assertEquals(CONVERSATION, parse(small)["threadId"].text)
        assertContains(small, "Look")
        assertFalse("cGFyY2Vs" in small || "A long answer" in small, small)
        assertContains(seen.getValue("format"), "ag-ui, openai or anthropic")
        assertContains(seen.getValue("files"), "inline, url or none")
        assertContains(seen.getValue("maxBytes"), "whole number")
    }

    @Test
    fun `the card schema is the command's`() {
        val command = ProcessBuilder(System.getenv("NOVU_AGENTS_BIN"), "schema", "card").start()
        assertEquals(parse(command.inputStream.bufferedReader().readText()), cardSchema())
        assertContains(cardSchema().getValue("properties").jsonObject, "children")
    }
}
