package dev.novuagents

import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.channels.Channel
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.jsonArray
import org.junit.jupiter.api.io.TempDir
import java.nio.file.Path
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertIs
import kotlin.time.Duration
import kotlin.time.Duration.Companion.minutes

/** A database store and overlapping messages, through Kotlin's own names. The core's tests have the rest. */
class StoreTest {
    @Test
    fun `a worker runs what another bridge handed back, and doubles nothing`(@TempDir folder: Path) =
        withEmulator { novu ->
            val (request) = novu.capture("hi")
            val (started, failed) = CompletableDeferred<Unit>() to CompletableDeferred<Throwable>()
            val (web, worker) = List(2) {
                novu.bridge(
                    BridgeOptions(
                        novu.options,
                        store = "sqlite:$folder/agent.db",
                        shutdownTimeout = Duration.ZERO,
                    ),
                ) {
                    onMessage { ctx ->
                        ctx.trigger("charge")
                        val refund = ctx.once("refund") { JsonPrimitive(ctx.attempt) }
                        ctx.reply("Charged")
                        if (ctx.attempt == 1) started.complete(Unit).also { awaitCancellation() }
                        throw ArithmeticException("Refund $refund, attempt ${ctx.attempt}")
                    }
                    onError { error, _ -> error.message.also { failed.complete(error) } }
                }
            }
            assertEquals(200, web.handle(request).status)
            started.await()
            assertEquals(1, web.close().size)

            worker.start()
            assertIs<ArithmeticException>(failed.await())
            assertEquals(200, worker.handle(request).status)
            assertEquals(emptyList(), worker.close(1.minutes))
            worker.forget(CONVERSATION)
            assertEquals(listOf("Charged", "Refund 1, attempt 2"), novu.texts())
            assertEquals(1, novu.state()["triggers"].jsonArray.size)
        }

    @Test
    fun `messages that overlap are joined`() {
        for ((overlap, texts) in listOf(
            Overlap.MERGE to listOf("a", "b+c"),
            Overlap.INTERRUPT to listOf("a+b+c"),
        )) {
            withEmulator { novu ->
                val (starts, released) = Channel<Unit>(Channel.UNLIMITED) to CompletableDeferred<Unit>()
                val joining = agent(AGENT, overlap = overlap) {
                    onMessage { ctx ->
                        starts.send(Unit)
                        released.await()
                        ctx.messages.joinToString("+") { it.text }
                    }
                }
                val bridge = Bridge(listOf(joining), BridgeOptions(novu.options))
                for (request in novu.capture("a", "b", "c")) {
                    bridge.handle(request)
                    if (overlap == Overlap.INTERRUPT) starts.receive()
                }
                released.complete(Unit)
                bridge.close()
                assertEquals(texts, novu.texts())
            }
        }
    }

    @Test
    fun `a store that cannot be opened names its fix`(@TempDir folder: Path) = withEmulator { novu ->
        val bridge = novu.bridge(BridgeOptions(novu.options, store = "sqlite:$folder/missing/agent.db")) {}
        val error = failure { bridge.start() }
        assertEquals(ErrorKind.CONFIG, error.kind)
        assertContains(error.message, "a folder that exists")
    }
}
