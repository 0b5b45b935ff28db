package dev.novuagents

import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Job
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.launch
import kotlinx.coroutines.withTimeout
import java.util.concurrent.ExecutionException
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFails
import kotlin.test.assertFalse
import kotlin.test.assertIs
import kotlin.test.assertSame
import kotlin.test.assertTrue
import kotlin.time.Duration
import kotlin.time.Duration.Companion.milliseconds

class BridgeTest {
    private val started = CompletableDeferred<Unit>()
    private val released = CompletableDeferred<Unit>()
    private val sawCancelled = CompletableDeferred<Boolean>()

    private fun AgentBuilder.echoOnRelease() = onMessage { ctx ->
        started.complete(Unit)
        released.await()
        ctx.message.text
    }

    private fun AgentBuilder.hang() = onMessage { ctx ->
        try {
            started.complete(Unit)
            awaitCancellation()
        } finally {
            sawCancelled.complete(ctx.cancelled)
        }
    }

    @Test
    fun `a bad request is refused with its status`() = withEmulator { novu ->
        val bridge = novu.bridge(BridgeOptions(novu.options, maxDeliveryBytes = 1 shl 20)) {}
        suspend fun status(method: String, query: String, body: ByteArray) =
            bridge.handle(BridgeRequest(method, query, signature = null, body)).status
        assertEquals(200, status("GET", "action=health-check", ByteArray(0)))
        assertEquals(401, status("POST", "action=agent-event", "{}".toByteArray()))
        assertEquals(401, status("POST", "action=agent-event", ByteArray(1 shl 20)))
        assertEquals(413, status("POST", "action=agent-event", ByteArray((1 shl 20) + 1)))
    }

    @Test
    fun `turns are acknowledged at once, run once in order, and drained by close`() = withEmulator { novu ->
        val (first, second, third) = novu.capture("A", "B", "C")
        val bridge = novu.bridge { echoOnRelease() }
        for (request in listOf(first, first, second)) assertEquals(200, bridge.handle(request).status)
        val closing = async(start = CoroutineStart.UNDISPATCHED) { bridge.close() }
        assertEquals(503, bridge.handle(third).status)
        released.complete(Unit)
        assertEquals(emptyList(), closing.await())
        assertEquals(listOf("A", "B"), novu.texts())
    }

    @Test
    fun `close cancels and reports the turns that outlast it`() = withEmulator { novu ->
        val bridge = novu.bridge { hang() }
        bridge.handle(novu.capture("A").single())
        started.await()
        logsOf { assertEquals(CONVERSATION, bridge.close(Duration.ZERO).single().conversationId) }
        assertTrue(sawCancelled.await())
    }

    @Test
    fun `the deadline ends a hung turn`() = withEmulator { novu ->
        val bridge = novu.bridge(BridgeOptions(novu.options, turnDeadline = 200.milliseconds)) { hang() }
        logsOf { novu.serving(bridge::handle) { assertEquals("error", novu.act(say("A"))) } }
    }

    @Test
    fun `finishBeforeResponse and waitUntil last as long as the turn`() = withEmulator { novu ->
        val request = novu.capture("A").single()
        val turn = CompletableDeferred<Job>()
        val options =
            BridgeOptions(novu.options, finishBeforeResponse = true, waitUntil = { turn.complete(it) })
        val response = async { novu.bridge(options) { echoOnRelease() }.handle(request) }
        started.await()
        assertFalse(turn.await().isCompleted || response.isCompleted)
        released.complete(Unit)
        assertEquals(200, response.await().status)
        assertTrue(turn.await().isCompleted)
        assertEquals(listOf("A"), novu.texts())
    }

    @Test
    fun `run rethrows, and only a final attempt calls onError`() = withEmulator { novu ->
        val broken = IllegalStateException("broken")
        val bridge = novu.bridge {
            onMessage { throw broken }
            onError { _, _ -> "Sorry" }
        }
        val queued = checkNotNull(bridge.accept(novu.capture("A").single()).delivery).toJson()
        val delivery = Delivery.fromJson(queued)
        assertEquals(AGENT to CONVERSATION, delivery.agentId to delivery.conversationId)
        logsOf {
            assertSame(broken, assertFails { bridge.run(delivery, finalAttempt = false) })
            assertEquals(emptyList(), novu.texts())
            assertSame(broken, assertFails { bridge.run(delivery) })
        }
        assertEquals(listOf("Sorry"), novu.texts())

        val altered = Delivery.fromJson(queued.replace("onMessage", "onResolve"))
        assertEquals(ErrorKind.AUTHENTICATION, failure { bridge.run(altered) }.kind)
        assertEquals(ErrorKind.VALIDATION, failure { Delivery.fromJson("{}") }.kind)
    }

    @Test
    fun `cancelling run cancels the handler`() = withEmulator { novu ->
        val bridge = novu.bridge { hang() }
        val delivery = checkNotNull(bridge.accept(novu.capture("A").single()).delivery)
        val job = launch { bridge.run(delivery) }
        started.await()
        job.cancelAndJoin()
        assertTrue(sawCancelled.await())
        assertEquals(emptyList(), bridge.close())
    }

    @Test
    fun `a handler's own timeout fails its run, and the worker goes on`() = withEmulator { novu ->
        val bridge = novu.bridge {
            onMessage { ctx ->
                if (ctx.message.text ==
                    "slow"
                ) {
                    withTimeout(1) { awaitCancellation() }
                } else {
                    "Done"
                }
            }
        }
        val queue = novu.capture("slow", "quick").map { checkNotNull(bridge.accept(it).delivery) }
        val failures = mutableListOf<Exception>()
        val worker = launch {
            for (delivery in queue) {
                try {
                    bridge.run(delivery, finalAttempt = false)
                } catch (cancellation: CancellationException) {
                    throw cancellation
                } catch (error: Exception) {
                    failures += error
                }
            }
        }
        logsOf { worker.join() }
        assertFalse(worker.isCancelled)
        assertIs<TimeoutCancellationException>(assertIs<ExecutionException>(failures.single()).cause)
        assertEquals(listOf("Done"), novu.texts())
    }

    @Test
    fun `a waitUntil hook that throws is logged, and harms neither request nor turn`() =
        withEmulator { novu ->
            val options =
                BridgeOptions(novu.options, finishBeforeResponse = true, waitUntil = { error("frozen") })
            val request = novu.capture("A").single()
            val bridge = novu.bridge(options) { onMessage { "Done" } }
            val lines = logsOf { assertEquals(200, bridge.handle(request).status) }
            assertContains(lines.single { "waitUntil" in it }, Regex("^error .*frozen"))
            assertEquals(listOf("Done"), novu.texts())
        }
}
