package dev.novuagents

import dev.novuagents.ffi.NativeClient
import dev.novuagents.ffi.NativeReceived
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.runBlocking
import java.net.HttpURLConnection.HTTP_OK
import kotlin.time.Duration
import kotlin.time.DurationUnit

/**
 * Verifies Novu's calls, acknowledges them at once, and runs your agents' handlers.
 *
 * Each event that Novu sends is a delivery, and the handling of one is a turn. Deliveries wait in a store,
 * which is memory unless the option `store` or `NOVU_AGENTS_STORE` names a database.
 *
 * A handler inherits the coroutine context of the call that brought its event, less the job and dispatcher.
 */
class Bridge private constructor(agents: List<Agent>, private val options: BridgeOptions, client: Client?) {
    /** Checks the agents and the options. */
    constructor(agents: List<Agent>, options: BridgeOptions = BridgeOptions()) : this(agents, options, null)

    /**
     * A bridge with the key, the connections and the logger of a [client] that you already have. Closing either
     * leaves the other open.
     */
    constructor(agents: List<Agent>, client: Client, options: BridgeOptions = BridgeOptions()) :
        this(agents, options, client)

    private val agentIds = agents.map(Agent::id)
    private val logs = options.logger?.let(::Logs) ?: client?.logs ?: Logs(options.client.logger)
    private val link = HandlerLink(agents, options.handlerContext, logs, options.onTurnEnd)
    private val native = run {
        fun build(connected: NativeClient) = callNative {
            val arguments = checkingOptions { arguments(add = options::addTo) }
            connected.openBridge(agents.map(Agent::toNative), arguments, link.native, logs)
        }
        if (client != null && options.client !== ClientOptions.DEFAULT) {
            throw NovuException(
                ErrorKind.CONFIG,
                "Give a bridge a `Client` or the option `client`, not both.",
            )
        }
        client?.withNative(::build) ?: options.client.connect(logs).use(::build)
    }

    /** How much of a body an adapter reads: enough for one that is too long to be refused. */
    internal val readLimit = options.maxDeliveryBytes.coerceAtMost(Int.MAX_VALUE - 1) + 1

    // Only on request: without a timeout, it would race the program's own hook, or hold the JVM for a whole turn.
    private val shutdownHook = options.shutdownTimeout?.let {
        Thread { runBlocking { close() } }.also(Runtime.getRuntime()::addShutdownHook)
    }

    /** Adds a [Middleware] for the turns that start from now on. The first one added is outermost. */
    fun use(middleware: Middleware) {
        link.middleware += middleware
    }

    /** What the bridge is doing in this process. It asks no database, so it suits a gauge or a readiness probe. */
    fun stats(): BridgeStats =
        callNative { native.stats() }.let { BridgeStats(it.running.toInt(), it.waiting.toInt(), it.ready) }

    /** Answers a request. An event's turn goes on after the response, and after the caller is cancelled. */
    suspend fun handle(request: BridgeRequest): BridgeResponse {
        lateinit var received: NativeReceived
        val work = link.open(currentCoroutineContext()) { ticket ->
            received =
                native.receive(request.toNative(options.maxDeliveryBytes), ticket, options.waitUntil != null)
            received.hasTurn
        }
        if (received.mustPull) link.pull()
        if (work != null) link.callHook("waitUntil") { options.waitUntil?.invoke(work.end) }
        val response = BridgeResponse(received.response ?: checkNotNull(work).response.await())
        // The turn is over by now, but its end is a step of its own, which the hook's job waits for.
        if (options.finishBeforeResponse && response.status == HTTP_OK) work?.end?.join()
        return response
    }

    /**
     * Opens a database store, and runs its turns until the bridge is closed. A first request does the same, so
     * only a worker with no web server needs this.
     *
     * After an error of the kind [ErrorKind.UNAVAILABLE] the bridge goes on trying. After any other it is closed.
     */
    suspend fun start() {
        val work = link.open(currentCoroutineContext()) { ticket ->
            if (native.start(ticket)) link.pull()
            true
        }
        work?.end?.await()?.let { throw it }
    }

    /** For an adapter, so that a restarted server runs what its store holds without waiting for a request. */
    internal suspend fun startWithServer() {
        // Such a host may freeze between requests.
        if (options.finishBeforeResponse || options.waitUntil != null) return
        try {
            start()
        } catch (error: NovuException) {
            if (error.kind != ErrorKind.UNAVAILABLE) throw error
            logs.log(LogLevel.WARN, error.message, error)
        }
    }

    /** Erases what the store has of a conversation, also its waiting deliveries and its running turn. */
    suspend fun forget(conversationId: String): Unit =
        awaitNative { native.forget(conversationId.checked("conversationId")) }

    /** Verifies a request, and neither runs nor remembers it. Put its delivery on a queue, for [run]. */
    fun accept(request: BridgeRequest): Accepted {
        val (response, delivery) = callNative { native.accept(request.toNative(options.maxDeliveryBytes)) }
        return Accepted(BridgeResponse(response), delivery?.let(::Delivery))
    }

    /**
     * Verifies a delivery again, its age aside, and runs its turn. Cancelling the caller cancels the turn.
     *
     * A handler's exception is rethrown, so that the queue can retry. Only a [finalAttempt] calls `onError`
     * and tells the user that the turn failed. A `CancellationException` of the handler's own, as from
     * `withTimeout`, comes as the cause of an `ExecutionException`, so that it does not cancel the caller.
     */
    suspend fun run(delivery: Delivery, finalAttempt: Boolean = true) {
        val caller = currentCoroutineContext().also { it.ensureActive() }
        val work = link.open(caller) { ticket ->
            if (native.runDelivery(delivery.toJson(), finalAttempt, ticket)) link.pull()
            true
        } ?: return
        val failure = try {
            work.end.await()
        } catch (cancellation: CancellationException) {
            link.native.abandon(work.ticket)
            cancellation
        }
        if (failure != null) throw failure
    }

    /**
     * Refuses new deliveries, and waits for the accepted ones.
     *
     * @return The turns that outlasted [timeout], or else the option `shutdownTimeout`. They are cancelled, and
     *   Novu tells their users that they failed. With a database store, those and the waiting ones stay for
     *   another process, and their users are told nothing.
     */
    suspend fun close(timeout: Duration? = null): List<CutOff> {
        val cutOff = awaitNative { native.drain(timeout?.toDouble(DurationUnit.SECONDS)) }
        link.awaitReports()
        // That fails once the JVM is stopping, when it no longer matters.
        runCatching { shutdownHook?.let(Runtime.getRuntime()::removeShutdownHook) }
        return cutOff.map { CutOff(it.agentId, it.conversationId, it.deliveryId) }
    }

    override fun toString(): String = "Bridge(agents=$agentIds)"
}

/**
 * A delivery that was acknowledged, and whose turn [Bridge.close] had to cut off.
 *
 * @property agentId The agent that it was for.
 * @property conversationId Its conversation.
 * @property deliveryId Novu's id of the delivery.
 */
@ConsistentCopyVisibility
data class CutOff internal constructor(
    val agentId: String,
    val conversationId: String,
    val deliveryId: String,
)
