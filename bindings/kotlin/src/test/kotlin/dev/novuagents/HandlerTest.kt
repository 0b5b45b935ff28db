package dev.novuagents

import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFalse
import kotlin.test.assertSame

class HandlerTest {
    private val broken = IllegalStateException("the database is down")

    @Test
    fun `each handler gets its own event`() = withEmulator { novu ->
        val seen = mutableListOf<String>()
        fun see(what: String) = seen.plusAssign(what)
        val bridge = novu.bridge {
            onMessage { ctx ->
                see("${ctx.platform} ${ctx.conversation.status} ${ctx.message.text}")
                card { actions { button("go", "Go", value = "far") } }
            }
            onAction { ctx ->
                see("${ctx.action.actionId} ${ctx.action.value}")
                ctx.requestToolApproval(ToolCall("call-1", "refund"))
            }
            onToolApproval { ctx ->
                see("${ctx.decision.toolCall.name} ${ctx.decision.approved}")
                checkNotNull(ctx.decision.approvalMessage).edit("Denied")
            }
            onReaction { ctx -> see("${ctx.reaction.emoji.name} ${ctx.reaction.added}") }
            onMessageUpdated { ctx -> see("updated ${ctx.message.text}") }
            onMessageDeleted { ctx -> ctx.resolve() }
            onResolve { ctx -> see("end ${ctx.conversationRef.agentId}") }
        }
        val actions = listOf(
            say("Hello"),
            """{"type": "click", "target": "go"}""",
            """{"type": "deny"}""",
            """{"type": "react", "emoji": "eyes"}""",
            """{"type": "edit", "text": "Hi"}""",
            """{"type": "delete"}""",
        )
        novu.serving(bridge::handle) { actions.forEach(novu::act) }
        val expected =
            listOf("slack active Hello", "go far", "refund false", "eyes true", "updated Hi", "end $AGENT")
        assertEquals(expected, seen)
        assertContains(novu.texts(), "Denied")
    }

    @Test
    fun `a returned answer costs one request, and joins the history`() = withEmulator { novu ->
        val bridge = novu.bridge {
            onMessage { ctx -> ctx.llmMessages().joinToString("|") { "${it.role[0]}:${it.content}" } }
            onMessageUpdated { ctx -> ctx.history.first().content }
        }
        novu.serving(bridge::handle) {
            listOf(say("A"), say("B"), """{"type": "edit", "text": "C"}""").forEach(novu::act)
        }
        assertEquals(listOf("u:A", "u:A|a:u:A|u:B", "A"), novu.texts())
        assertEquals(3, novu.requests().size)
    }

    @Test
    fun `a model is told of a file with no caption`() = withEmulator { novu ->
        val bridge = novu.bridge { onMessage { ctx -> ctx.llmMessages().last().content } }
        novu.serving(bridge::handle) {
            novu.act("""{"type": "say", "attachments": [{"name": "a.pdf", "data": "AA=="}]}""")
        }
        assertEquals(listOf("[Sent a file: \"a.pdf\"]"), novu.texts())
    }

    @Test
    fun `a last expression that is not content posts nothing`() = withEmulator { novu ->
        val bridge = novu.bridge {
            onMessage { ctx ->
                when (ctx.message.text) {
                    "reply" -> ctx.reply("Once")
                    "ask" -> ctx.ask("Why?")
                    else -> 42
                }
            }
        }
        val lines =
            logsOf {
                novu.serving(bridge::handle) { listOf("reply", "ask", "?").map(::say).forEach(novu::act) }
            }
        assertEquals(listOf("Once"), novu.texts())
        assertContains(lines.single { "returned" in it }, "java.lang.Integer")
    }

    @Test
    fun `returned chunks skip null, and name the fix for what is not text`() = withEmulator { novu ->
        val bridge = novu.bridge {
            onMessage { ctx -> if (ctx.message.text == "A") sequenceOf("One ", null, "two") else flowOf(42) }
            onError { error, _ -> error.message }
        }
        logsOf { novu.serving(bridge::handle) { listOf(say("A"), say("B")).forEach(novu::act) } }
        assertEquals("One two", novu.texts()[0])
        assertContains(novu.texts()[1], "java.lang.Integer; map each chunk to its text")
    }

    @Test
    fun `an attachment downloads until its link expires`() = withEmulator { novu ->
        val bridge = novu.bridge {
            onMessage { ctx ->
                val (fresh, stale) = ctx.message.attachments
                ctx.reply(ctx.download(fresh).decodeToString())
                failure { ctx.download(stale) }.message
            }
        }
        val fresh = """{"name": "a.txt", "data": "UEFSQ0VM"}"""
        val files = """[$fresh, {"name": "b.txt", "data": "QQ==", "linkSeconds": 0}]"""
        novu.serving(bridge::handle) {
            novu.act("""{"type": "say", "text": "Here", "attachments": $files}""")
        }
        assertEquals("PARCEL", novu.texts()[0])
        assertContains(novu.texts()[1], "expired")
    }

    @Test
    fun `an exception is logged with its stack, and never sent`() = withEmulator { novu ->
        val bridge = novu.bridge { onMessage { throw broken } }
        val lines = logsOf { novu.serving(bridge::handle) { assertEquals("error", novu.act(say("Hello"))) } }
        assertContains(
            lines.single {
                it.startsWith("error")
            },
            Regex("the database is down\\s+at .*HandlerTest"),
        )
        assertFalse("database" in novu.requests().toString())
    }

    @Test
    fun `onError gets the exception itself, and may answer or suppress`() = withEmulator { novu ->
        val errors = mutableListOf<Throwable>()
        val bridge = novu.bridge {
            onMessage { ctx ->
                if (ctx.message.text ==
                    "A"
                ) {
                    throw broken
                } else {
                    withTimeout(1) { awaitCancellation() }
                }
            }
            onError { error, _ -> if (errors.add(error) && error === broken) "Try later" else SUPPRESS }
        }
        logsOf { novu.serving(bridge::handle) { listOf(say("A"), say("B")).forEach(novu::act) } }
        assertSame(broken, errors[0])
        assertEquals("TimeoutCancellationException", errors[1].javaClass.simpleName)
        assertEquals(listOf("Try later"), novu.texts())
    }

    @Test
    fun `a handler has its caller's context, and never the core's thread`() = withEmulator { novu ->
        val bridge = novu.bridge(BridgeOptions(novu.options, handlerContext = Dispatchers.Unconfined)) {
            onMessage { ctx ->
                ctx.reply("${currentCoroutineContext()[CoroutineName]?.name}")
                Thread.currentThread().name.substringBefore('-')
            }
        }
        novu.serving({
            withContext(CoroutineName("request")) { bridge.handle(it) }
        }) { novu.act(say("Hello")) }
        assertEquals(listOf("request", "DefaultDispatcher"), novu.texts())
    }

    @Test
    fun `a second handler or agent of one name is refused`() {
        assertContains(
            failure {
                agent(AGENT) { repeat(2) { onToolApproval {} } }
            }.message,
            "`onToolApproval`",
        )
        val options = BridgeOptions(ClientOptions("k", "http://127.0.0.1"))
        assertEquals(ErrorKind.CONFIG, failure { Bridge(List(2) { agent(AGENT) {} }, options) }.kind)
    }
}
