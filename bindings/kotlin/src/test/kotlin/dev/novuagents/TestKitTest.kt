package dev.novuagents

import dev.novuagents.testing.ShownMessage
import dev.novuagents.testing.TestKit
import dev.novuagents.testing.TestKitOptions
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.runBlocking
import kotlinx.serialization.json.jsonObject
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertNotEquals
import kotlin.test.assertNull

private fun withKit(
    handlers: AgentBuilder.() -> Unit,
    options: TestKitOptions = TestKitOptions(),
    body: suspend CoroutineScope.(TestKit) -> Unit,
) = TestKit(listOf(agent("shop", handlers)), options).use { runBlocking { body(it) } }

private val List<ShownMessage>.text get() = single().markdown

class TestKitTest {
    private val shop: AgentBuilder.() -> Unit = {
        onMessage { ctx ->
            ctx.metadata["file"] = ctx.message.attachments.joinToString { "${it.name} ${it.mimeType}" }
            card(title = "Order") { actions { button("refund", "Refund it") } }
        }
        onMessageUpdated { ctx -> "Now ${ctx.message.text}" }
        onReaction { ctx -> ctx.reaction.emoji.name }
        onAction { ctx -> ctx.requestToolApproval(ToolCall(ctx.deliveryId.takeLast(8), "refund")) }
        onToolApproval { ctx ->
            if (!ctx.decision.approved) return@onToolApproval "Kept"
            ctx.trigger("refunded", payload = parse("""{"order": 88}"""))
            ctx.resolve()
            "Refunded"
        }
    }

    @Test
    fun `a user takes each action`() = withKit(shop) { kit ->
        val shown = kit.say("Look", mapOf("a.png" to byteArrayOf(1))).single()
        assertEquals("Order", shown.card?.getValue("title")?.text)
        assertEquals(parse("""{"file": "a.png image/png"}"""), kit.metadata)
        assertEquals("thumbs_up", kit.react("thumbs_up").text)
        assertEquals("Now Hi", kit.act(parse("""{"type": "edit", "text": "Hi"}""").jsonObject).text)
        kit.click("Refund it")
        assertEquals("Kept", kit.deny().text)
        kit.click("refund")
        assertEquals("Refunded", kit.approve().text)
        assertEquals("""refunded {"order":88}""", kit.triggers.single().run { "$workflowId $payload" })
        assertEquals(ConversationStatus.RESOLVED, kit.status)
        assertEquals("user", kit.messages.first().sender)
    }

    @Test
    fun `a handler's exception comes out of the action, and an impossible action fails the test`() {
        withKit({ onMessage { error("broken") } }) { kit ->
            logsOf {
                assertEquals("broken", assertFailsWith<IllegalStateException> { kit.say("Hi") }.message)
            }
            assertEquals(NOTICE, kit.messages.last().markdown)
            assertContains(
                assertFailsWith<AssertionError> {
                    kit.click("nothing")
                }.message.orEmpty(),
                "nothing",
            )
        }
    }

    @Test
    fun `it takes options and middleware, and each turn has its own locals`() {
        val count: Middleware = { ctx, next ->
            ctx.locals["count"] = (ctx.locals["count"] as Int? ?: 0) + 1
            next()
        }
        val id = "a".repeat(24)
        val options = TestKitOptions(
            platform = Platform.TELEGRAM,
            subscriber = parse("""{"subscriberId": "ada"}"""),
            conversationId = id,
            middleware = listOf(count),
        )
        val handlers: AgentBuilder.() -> Unit = {
            onMessage { "${it.platform} ${it.subscriber?.subscriberId} ${it.locals["count"]}" }
        }
        withKit(handlers, options) { kit ->
            repeat(2) { assertEquals("telegram ada 1", kit.say("Hi").text) }
            assertEquals(id, kit.conversationRef.conversationId)
            withKit(handlers) { assertNotEquals(id, it.conversationRef.conversationId) }
        }
    }

    @Test
    fun `stop cuts a turn off`() {
        val started = CompletableDeferred<HandlerContext>()
        val handlers: AgentBuilder.() -> Unit = {
            onMessage { ctx ->
                flow {
                    emit("Thinking")
                    started.complete(ctx)
                    awaitCancellation()
                }
            }
        }
        withKit(handlers, TestKitOptions(platform = Platform.WEB_CHAT)) { kit ->
            val turn = async { kit.say("Hi") }
            assertNull(started.await().cancelReason)
            logsOf {
                kit.stop()
                turn.await()
            }
            assertEquals(CancelReason.STOPPED, started.await().cancelReason)
        }
    }

    @Test
    fun `its client meets injected faults, and a closed kit can only be read`() = withKit(shop) { kit ->
        kit.control("POST", "/faults", parse("""{"type": "rateLimit", "retryAfter": 0}"""))
        logsOf { kit.client.turn(kit.conversationRef) { it.reply("Shipped") } }
        assertEquals(2, (kit.control("GET", "/requests")["requests"] as List<*>).size)
        kit.close()
        assertEquals("Shipped", kit.messages.text)
        assertContains(assertFailsWith<AssertionError> { kit.say("Hi") }.message.orEmpty(), "closed")
    }
}
