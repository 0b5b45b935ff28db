package dev.novuagents

import dev.novuagents.servlet.BridgeServlet
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.future.await
import org.junit.jupiter.api.io.TempDir
import java.io.File
import java.util.concurrent.CompletableFuture
import kotlin.concurrent.thread
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFalse
import kotlin.time.Duration

/** The Java example serves requests in a real container. */
class ServletTest {
    @Test
    fun `a restarted server runs its store's turn on the executor, with no request`(@TempDir folder: File) =
        withEmulator { novu ->
            val (store, started) = "sqlite:$folder/agent.db" to CompletableDeferred<Unit>()
            val first = novu.bridge(BridgeOptions(novu.options, store = store)) {
                onMessage {
                    started.complete(Unit)
                    awaitCancellation()
                }
            }
            first.handle(novu.capture("A").single())
            started.await()
            logsOf { first.close(Duration.ZERO) }

            val report = CompletableFuture<dev.novuagents.java.TurnReport>()
            val agent = dev.novuagents.java.Agent.builder(AGENT)
                .onMessage { Thread.currentThread().name.substringBefore(" @") }
                .build()
            val second = dev.novuagents.java.Bridge(listOf(agent), dev.novuagents.java.Client(novu.client)) {
                it.store(store).onTurnEnd(report::complete)
                it.executor { task -> thread(name = "own", block = task::run) }
            }
            val servlet = BridgeServlet(second).apply { init() }
            assertEquals("completed", report.await().outcome)
            assertEquals(listOf("own"), novu.texts())
            servlet.destroy()
            assertFalse(second.stats().ready)
        }
}
