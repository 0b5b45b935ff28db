package dev.novuagents.java

import dev.novuagents.Accepted
import dev.novuagents.BridgeRequest
import dev.novuagents.BridgeResponse
import dev.novuagents.BridgeStats
import dev.novuagents.CutOff
import dev.novuagents.Delivery
import java.time.Duration
import java.util.concurrent.CompletableFuture
import java.util.function.Consumer
import kotlin.time.toKotlinDuration

/**
 * Verifies Novu's calls, acknowledges them at once, and runs your agents' handlers.
 *
 * Each event that Novu sends is a delivery, and the handling of one is a turn. Deliveries wait in a store,
 * which is memory unless the option `store` or `NOVU_AGENTS_STORE` names a database.
 */
class Bridge private constructor(internal val core: dev.novuagents.Bridge) : AutoCloseable {
    /** Checks the agents and the options. Its client has the default options. */
    @JvmOverloads
    constructor(agents: List<Agent>, options: Consumer<BridgeOptions> = Consumer {}) :
        this(dev.novuagents.Bridge(agents.map(Agent::core), BridgeOptions().also(options::accept).build()))

    /** A bridge with the key, the connections and the logger of [client]. Closing either leaves the other open. */
    @JvmOverloads
    constructor(agents: List<Agent>, client: Client, options: Consumer<BridgeOptions> = Consumer {}) : this(
        dev.novuagents.Bridge(
            agents.map(Agent::core),
            client.core,
            BridgeOptions().also(options::accept).build(),
        ),
    )

    /** Adds a middleware for the turns that start from now on. The first one added is outermost. */
    fun use(middleware: Middleware): Unit = core.use(middleware.toKotlin())

    /** What the bridge is doing in this process. It asks no database, so it suits a gauge or a readiness probe. */
    fun stats(): BridgeStats = core.stats()

    /** Answers a request. An event's turn goes on after the response. */
    fun handle(request: BridgeRequest): BridgeResponse = blocking { core.handle(request) }

    /** Starts [handle]. */
    fun handleAsync(request: BridgeRequest): CompletableFuture<BridgeResponse> =
        future { core.handle(request) }

    /** Opens a database store, and runs its turns until the bridge is closed. A first request does the same. */
    fun start(): Unit = blocking { core.start() }

    /** Erases what the store has of a conversation, also its waiting deliveries and its running turn. */
    fun forget(conversationId: String): Unit = blocking { core.forget(conversationId) }

    /** Verifies a request, and neither runs nor remembers it. Put its delivery on a queue, for [run]. */
    fun accept(request: BridgeRequest): Accepted = core.accept(request)

    /**
     * Verifies a delivery again, its age aside, and runs its turn. A handler's exception is rethrown, so that the
     * queue can retry. Only a [finalAttempt] calls `onError` and tells the user that the turn failed.
     */
    @JvmOverloads
    @Throws(Exception::class)
    fun run(delivery: Delivery, finalAttempt: Boolean = true): Unit =
        blocking { core.run(delivery, finalAttempt) }

    /** Starts [run]. Cancelling the future cancels the turn. */
    @JvmOverloads
    fun runAsync(delivery: Delivery, finalAttempt: Boolean = true): CompletableFuture<Void?> =
        voidFuture { core.run(delivery, finalAttempt) }

    /** Refuses new deliveries, and waits for the accepted ones. Gives the turns that outlasted [timeout]. */
    fun close(timeout: Duration): List<CutOff> = blocking { core.close(timeout.toKotlinDuration()) }

    /** Refuses new deliveries, and waits for the accepted ones for as long as the option `shutdownTimeout`. */
    override fun close() {
        blocking { core.close() }
    }

    override fun toString(): String = core.toString()
}
