package dev.novuagents

import dev.novuagents.server.agents
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.runBlocking
import kotlinx.serialization.json.jsonArray
import java.net.InetAddress
import java.net.ServerSocket
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.TimeUnit
import java.util.logging.Level
import java.util.logging.Logger
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFalse
import kotlin.test.assertIs
import kotlin.test.assertSame
import kotlin.test.assertTrue
import kotlin.time.Duration
import kotlin.time.Duration.Companion.hours
import kotlin.time.Duration.Companion.milliseconds

private class Recorder(level: Level) {
    val records = CopyOnWriteArrayList<NovuLogRecord>()
    val logger: Logger = Logger.getAnonymousLogger().also {
        it.level = level
        it.setFilter { record -> !records.add(record as NovuLogRecord) }
    }
}

/** Coroutines copy an exception to add to its stack, unless it has members of its own. */
private class Broken(val table: String) : RuntimeException("$table is down")

private fun Emulator.firstDelivery() =
    parse(control("deliveries").body())["deliveries"].jsonArray.first()["payload"]["deliveryId"].text

class ObservingTest {
    @Test
    fun `a bridge's logger gets ids as fields, and the exception as an exception`() = withEmulator { novu ->
        val (own, broken) = Recorder(Level.INFO) to Broken("orders")
        val bridge = novu.bridge(BridgeOptions(novu.options, logger = own.logger)) {
            onMessage { throw broken }
        }
        val delivery = checkNotNull(bridge.accept(novu.capture("A").single()).delivery)
        assertEquals(emptyList(), logsOf { runCatching { bridge.run(delivery) } })
        val record = own.records.single()
        assertEquals(Level.SEVERE, record.level)
        assertSame(broken, record.thrown)
        assertTrue(record.message.endsWith("orders is down"), record.message)
        val ids = mapOf(
            "agent_id" to AGENT,
            "conversation_id" to CONVERSATION,
            "delivery_id" to novu.firstDelivery(),
        )
        assertEquals(ids, record.fields)
    }

    @Test
    fun `only a logger at FINE gets a turn explained, without its text or the key`() = withEmulator { novu ->
        val (fine, plain) = Recorder(Level.FINE) to Recorder(Level.INFO)
        val lines = logsOf {
            for (logger in listOf(fine.logger, plain.logger, null)) {
                val options = BridgeOptions(novu.options, finishBeforeResponse = true, logger = logger)
                novu.bridge(options) { onMessage { "Porridge" } }.handle(novu.capture("Marmalade").single())
            }
        }
        assertEquals(emptyList(), lines + plain.records)
        assertEquals(1, fine.records.count { it.fields["outcome"] == "completed" })
        assertContains(fine.records.map { it.fields["http.response.status_code"] }, 200L)
        val all = fine.records.joinToString { "${it.message} ${it.fields}" }
        for (hidden in listOf("Porridge", "Marmalade", novu.secretKey)) assertFalse(hidden in all, all)
    }

    @Test
    fun `a client's logger gets its turns, its calls and its bridge`() = withEmulator { novu ->
        val own = Recorder(Level.FINE)
        Client(ClientOptions(novu.secretKey, novu.url, logger = own.logger)).use { client ->
            val bridge = Bridge(listOf(agent(AGENT) { onMessage { "Hi" } }), client)
            val delivery = checkNotNull(bridge.accept(novu.capture("A").single()).delivery)
            val calls = listOf<suspend () -> Any?>(
                { client.turn(slack) { it.reply("Hello") } },
                { client.sendReply(AGENT, hello) },
                { client.agents.get(AGENT) },
                { client.agents.list().toList() },
                { bridge.run(delivery) },
            )
            for (call in calls) {
                own.records.clear()
                call()
                assertTrue(own.records.any { "http.request.method" in it.fields })
            }
        }
    }

    @Test
    fun `a refused request reaches the bridge's logger`() = withEmulator { novu ->
        val own = Recorder(Level.INFO)
        val bridge = novu.bridge(BridgeOptions(novu.options, logger = own.logger)) {}
        val unsigned = BridgeRequest("POST", "action=agent-event&agentId=$AGENT", null, "{}".toByteArray())
        assertEquals(401, bridge.accept(unsigned).response.status)
        assertContains(own.records.single().message, "signature")
    }

    @Test
    fun `stats, the cancel reason and the report follow a turn that is cut off`() = withEmulator { novu ->
        val (started, reports) = CompletableDeferred<HandlerContext>() to CopyOnWriteArrayList<TurnReport>()
        val slowHook: (TurnReport) -> Unit = {
            TimeUnit.MILLISECONDS.sleep(100)
            reports += it
        }
        val bridge = novu.bridge(BridgeOptions(novu.options, onTurnEnd = slowHook)) {
            onMessage { ctx ->
                started.complete(ctx)
                awaitCancellation()
            }
        }
        val requests = novu.capture("A", "B")
        requests.forEach { bridge.handle(it) }
        val ctx = started.await()
        assertEquals(BridgeStats(running = 1, waiting = 1, ready = true), bridge.stats())
        assertEquals(null, ctx.cancelReason)
        logsOf { bridge.close(Duration.ZERO) }
        assertEquals(CancelReason.CLOSED, ctx.cancelReason)
        assertFalse(bridge.stats().ready)
        val id = novu.firstDelivery()
        val report = reports.single { it.deliveryId == id }
        assertEquals(listOf(id, "onMessage"), listOf(ctx.deliveryId, ctx.event))
        assertEquals(
            listOf(AGENT, CONVERSATION, "onMessage", TurnOutcome.CLOSED, 1),
            with(report) { listOf(agentId, conversationId, event, outcome, attempt) },
        )
    }

    @Test
    fun `an onTurnEnd that throws is logged, and harms no turn`() = withEmulator { novu ->
        val (own, broken) = Recorder(Level.INFO) to Broken("metrics")
        val options = BridgeOptions(novu.options, onTurnEnd = { throw broken }, logger = own.logger)
        val bridge = novu.bridge(options) { onMessage { "Done" } }
        bridge.run(checkNotNull(bridge.accept(novu.capture("A").single()).delivery))
        assertEquals(listOf("Done"), novu.texts())
        assertContains(own.records.single().message, "onTurnEnd")
        assertSame(broken, own.records.single().thrown)
    }

    @Test
    fun `a middleware gets the event's own context, and cannot run the handler twice`() =
        withEmulator { novu ->
            val bridge = novu.bridge { onMessage { "Once" } }
            bridge.use { ctx, next ->
                next()
                "${assertIs<MessageContext>(ctx).message.text}: ${failure { next() }.message}"
            }
            bridge.run(checkNotNull(bridge.accept(novu.capture("A").single()).delivery))
            assertEquals("Once", novu.texts().first())
            assertContains(novu.texts().drop(1).single(), "A: A middleware called `next` twice")
        }

    @Test
    fun `a delivery may be signed with a previous key`() = withEmulator { novu ->
        val (request, rotated) = novu.capture("A").single() to ClientOptions("the-new-key", novu.url)
        fun statusWith(keys: List<String>) =
            novu.bridge(BridgeOptions(rotated, previousSecretKeys = keys)) {}.accept(request).response.status
        assertEquals(200, statusWith(listOf("older", novu.secretKey)))
        logsOf { assertEquals(401, statusWith(listOf("older"))) }
    }

    @Test
    fun `a bridge takes a client or its options, and outlives the client`() = withEmulator { novu ->
        val agents = listOf(agent(AGENT) { onMessage { "Hi" } })
        assertEquals(
            ErrorKind.CONFIG,
            failure {
                Bridge(agents, novu.client, BridgeOptions(novu.options))
            }.kind,
        )
        val bridge = Bridge(agents, novu.client)
        novu.client.close()
        assertEquals(ErrorKind.CONFIG, failure { Bridge(agents, novu.client) }.kind)
        assertEquals(ErrorKind.CONFIG, failure { novu.client.turn(slack) {} }.kind)
        bridge.run(checkNotNull(bridge.accept(novu.capture("A").single()).delivery))
        assertEquals(listOf("Hi"), novu.texts())
    }

    @Test
    fun `a management call and a list take a timeout`() = runBlocking {
        // It takes connections, and never answers. The client's own timeout would outlast the test.
        ServerSocket(0, 0, InetAddress.getByName("127.0.0.1")).use { silent ->
            val url = "http://127.0.0.1:${silent.localPort}"
            Client(ClientOptions("key", url, timeout = 1.hours, maxRetries = 0)).use { client ->
                val brief = 50.milliseconds
                assertEquals(ErrorKind.TIMEOUT, failure { client.agents.get(AGENT, timeout = brief) }.kind)
                assertEquals(ErrorKind.TIMEOUT, failure { client.agents.list(timeout = brief).toList() }.kind)
            }
        }
    }
}
