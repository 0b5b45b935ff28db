package dev.novuagents

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.launch
import java.util.concurrent.CopyOnWriteArrayList
import java.util.logging.Logger
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFails
import kotlin.test.assertNull
import kotlin.test.assertSame
import kotlin.time.Duration

class TurnTest {
    private val broken = IllegalStateException("broken")

    @Test
    fun `a keyed turn posts once and returns its value`() = withEmulator { novu ->
        for (text in listOf("First", "Second")) {
            assertEquals(7, novu.client.turn(slack, key = "job-7") { it.reply(text).let { 7 } })
        }
        assertEquals(listOf("First"), novu.texts())
    }

    @Test
    fun `a later turn edits a message through a stored reference`() = withEmulator { novu ->
        val (id, stored) = novu.client.turn(slack) { it.reply("Draft").id to it.conversationRef.toJson() }
        val expected = """{"agentId": "helpdesk", "conversationId": "$CONVERSATION", "platform": "slack"}"""
        assertEquals(parse(expected), parse(stored))
        novu.client.turn(ConversationRef.fromJson(stored)) {
            it.messageHandle(id).edit(parse("""{"type": "card", "title": "Final", "children": []}"""))
        }
        assertEquals("Final", novu.messages().single()["card"]["title"].text)
        assertEquals(ErrorKind.VALIDATION, failure { ConversationRef.fromJson("{}") }.kind)
    }

    @Test
    fun `a body that throws drops what it queued`() = withEmulator { novu ->
        val thrown = assertFails {
            novu.client.turn(slack) { turn ->
                turn.reply("Kept")
                turn.trigger("dropped")
                throw broken
            }
        }
        assertSame(broken, thrown)
        assertEquals(listOf("message"), novu.events().map { it["type"].text })
    }

    @Test
    fun `a cancelled turn drops what it queued and stops typing`() = withEmulator { novu ->
        val job = launch(Dispatchers.Default) {
            novu.client.turn(slack) { turn ->
                turn.resolve()
                turn.typing()
                awaitCancellation()
            }
        }
        novu.control("requests?waitFor=1")
        job.cancelAndJoin()
        novu.control("requests?waitFor=2")
        assertEquals(listOf("on", "off"), novu.events().map { it["state"].text })
    }

    @Test
    fun `a queued effect that fails is reported at the end`() = withEmulator { novu ->
        novu.inject("""{"type": "dropResponse"}""")
        val error = failure {
            novu.client.turn(slack) { turn ->
                turn.trigger("late-parcel")
                turn.reply("Still sent")
            }
        }
        val failed = error.failedEffects.single()
        assertEquals("trigger late-parcel unknown", "${failed.verb} ${failed.subject} ${failed.outcome}")
        assertEquals(listOf("Still sent"), novu.texts())
    }

    @Test
    fun `a verb is checked when it is called`() = withEmulator { novu ->
        val ended = novu.client.turn(slack) { turn ->
            val places = mapOf(
                "$.value" to failure { turn.metadata["score"] = Double.NaN },
                "$.markdown" to failure { turn.reply("\uD83C") },
                "$.summary" to failure { turn.resolve("\uD83C") },
                "$.to[1]" to failure { turn.tell("Done", to = listOf("ann", "\uD83C")) },
                "chunks" to failure { turn.stream(listOf("\uD83C")) },
            )
            for ((path, error) in places) assertEquals(listOf("json-value $path"), error.violations.places)
            assertEquals(ErrorKind.VALIDATION, failure { turn.reply(" ") }.kind)
            assertEquals(ErrorKind.VALIDATION, failure { turn.ask("Why?", ttl = Duration.INFINITE) }.kind)
            turn
        }
        assertEquals(ErrorKind.TURN_ENDED, failure { ended.reply("Late") }.kind)
        assertEquals(emptyList(), novu.messages())
    }

    @Test
    fun `an argument that cannot cross after a trigger does not say that nothing was applied`() =
        withEmulator { novu ->
            novu.client.turn(slack) { turn ->
                assertEquals(Outcome.NOT_APPLIED, failure { turn.metadata["score"] = Double.NaN }.outcome)
                turn.trigger("charge")
                turn.flush()
                assertEquals(Outcome.PARTIAL, failure { turn.metadata["score"] = Double.NaN }.outcome)
            }
        }

    @Test
    fun `a log handler that throws is itself logged, and fails nothing`() = withEmulator { novu ->
        val (logger, lines) = Logger.getLogger("dev.novuagents") to CopyOnWriteArrayList<String>()
        logger.setFilter { record -> !lines.add(record.message) }
        NovuLog.handler = { _, _ -> throw broken }
        try {
            val wording = ToolApprovalCard(icon = "stripe")
            novu.client.turn(slack) { it.requestToolApproval(ToolCall("1", "refund"), wording) }
        } finally {
            NovuLog.handler = null
            logger.filter = null
        }
        assertContains(lines.single { "icon" in it }, "IllegalStateException: broken")
    }

    @Test
    fun `metadata shows the turn's own changes`() = withEmulator { novu ->
        novu.client.turn(slack) { turn ->
            turn.metadata["old"] = true
            turn.metadata.clear()
            turn.metadata["order"] = 88
            assertEquals(parse("""{"order": 88}"""), turn.metadata.current)
            assertEquals(parse("88"), turn.metadata["order"])
            assertNull(turn.metadata["old"])
            turn.flush()
            assertEquals(parse("""{"order": 88}"""), novu.state()["metadata"])
        }
    }

    @Test
    fun `each human request has its kind and gives its id`() = withEmulator { novu ->
        val ids = novu.client.turn(slack) {
            listOf(it.ask("Why?"), it.askApproval(HumanCard.prompt("Go?"), listOf("ann")), it.tell("Done"))
        }
        val signals = novu.events().map { it["signal"] }
        assertEquals(listOf("ask", "approve", "tell"), signals.map { it["kind"].text })
        assertEquals(ids.map { it.value }, signals.map { it["requestId"].text })
    }

    @Test
    fun `a stream joins a character that its chunks split`() = withEmulator { novu ->
        novu.client.turn(slack) { it.stream("Done 🎉!".chunkedSequence(1)) }
        assertEquals(listOf("Done 🎉!"), novu.texts())
    }

    @Test
    fun `a producer that throws leaves its text and its exception`() = withEmulator { novu ->
        val chunks = flow {
            emit("So ")
            emit("far")
            throw broken
        }
        assertSame(broken, assertFails { novu.client.turn(slack) { it.stream(chunks) } })
        assertEquals(listOf("So far"), novu.texts())
    }

    @Test
    fun `warnings reach the log handler`() = withEmulator { novu ->
        val wording = ToolApprovalCard(icon = "stripe")
        val lines =
            logsOf { novu.client.turn(slack) { it.requestToolApproval(ToolCall("1", "refund"), wording) } }
        assertContains(lines.single { "icon" in it }, Regex("^warn "))
    }

    @Test
    fun `without ingest a turn with a key needs the option`() = withEmulator { novu ->
        novu.control("switches", """{"ingest": false}""", "PATCH")
        val linked = slack.copy(integrationIdentifier = INTEGRATION)
        val refused = failure { novu.client.turn(linked, "job") { it.reply("Refused") } }
        assertEquals(ErrorKind.NOT_FOUND, refused.kind)
        novu.client.turn(linked, "job", allowReplyRoute = true) { it.reply("Hello") }
        assertEquals(listOf("Hello"), novu.texts())
    }
}
