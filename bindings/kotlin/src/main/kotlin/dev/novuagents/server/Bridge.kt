package dev.novuagents

import dev.novuagents.ffi.NativeAgent
import dev.novuagents.ffi.NativeBridge
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.launch
import kotlin.coroutines.ContinuationInterceptor
import kotlin.coroutines.CoroutineContext
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.time.Duration
import kotlin.time.DurationUnit

/**
 * The options of a [Bridge]. Give them by name; each has a default.
 *
 * @param client The options of the client whose key verifies deliveries, and which answers them. Turns answer
 *   at the URLs in each delivery, unless it has an API URL.
 * @param turnDeadline How long a turn may run before it is cancelled. The default is ten minutes.
 * @param finishBeforeResponse Acknowledge only once the turn is over, for a host that freezes after the
 *   response. Novu gives up after about 90 seconds.
 * @param waitUntil Is given a job that completes with each turn, for a host that stays awake until then.
 * @param handlerContext Added to each handler's coroutine context. Without a dispatcher that dispatches,
 *   handlers run on `Dispatchers.IO`. A job in it is ignored.
 * @param maxDeliveryBytes The largest delivery to take. The default is 64 MiB, since Novu 3.19.0 repeats a
 *   conversation's inline files in each of its deliveries. Read up to one byte more of a request.
 */
class BridgeOptions(
    internal val client: ClientOptions = ClientOptions(),
    internal val turnDeadline: Duration? = null,
    internal val finishBeforeResponse: Boolean = false,
    internal val waitUntil: ((turn: Job) -> Unit)? = null,
    internal val handlerContext: CoroutineContext = EmptyCoroutineContext,
    internal val maxDeliveryBytes: Int = BridgeRequest.READ_LIMIT - 1,
)

/**
 * Verifies Novu's calls, acknowledges them at once, and runs your agents' handlers.
 *
 * A handler inherits the coroutine context of the call that brought its event, less the job and dispatcher.
 *
 * @constructor Checks the agents and the options.
 */
class Bridge(agents: List<Agent>, private val options: BridgeOptions = BridgeOptions()) {
    private val agentsById = agents.associateBy(Agent::id)
    private val native = options.client.connect().use { client ->
        val described = agents.map { NativeAgent(it.id, it.handlers.keys.toList()) }
        val deadline = options.turnDeadline?.toDouble(DurationUnit.SECONDS)
        callNative { NativeBridge(described, client, deadline, maxOf(options.maxDeliveryBytes, 0).toUInt()) }
    }

    /** Answers a request. An event's turn goes on after the response, and after the caller is cancelled. */
    suspend fun handle(request: BridgeRequest): BridgeResponse {
        val host = newHost()
        val (response, end) = callNative { native.receive(request.toNative(options.maxDeliveryBytes), host) }
        if (end != null && (options.finishBeforeResponse || options.waitUntil != null)) {
            val turn = CoroutineScope(Dispatchers.Default).launch { end.use { it.join() } }
            options.waitUntil?.invoke(turn)
            if (options.finishBeforeResponse) turn.join()
        } else {
            end?.close()
        }
        return BridgeResponse(response)
    }

    /** Verifies a request, and neither runs nor remembers it. Put its delivery on a queue, for [run]. */
    fun accept(request: BridgeRequest): Accepted {
        val (response, delivery) = callNative { native.accept(request.toNative(options.maxDeliveryBytes)) }
        return Accepted(BridgeResponse(response), delivery?.let(::Delivery))
    }

    /**
     * Verifies a delivery again, its age aside, and runs its turn. Cancelling the caller cancels the turn.
     *
     * A handler's exception is rethrown, so that the queue can retry. Only a [finalAttempt] calls `onError`
     * and shows the user a notice.
     */
    suspend fun run(delivery: Delivery, finalAttempt: Boolean = true) {
        val host = newHost()
        val failure = awaitNative { native.runDelivery(delivery.toJson(), finalAttempt, host) } ?: return
        throw host.thrown ?: NovuException(ErrorKind.API, failure, Outcome.UNKNOWN)
    }

    /**
     * Refuses new deliveries, and waits for the accepted ones.
     *
     * @return The turns that outlasted [timeout]. They are cancelled, and their users get Novu's notice.
     */
    suspend fun close(timeout: Duration? = null): List<CutOff> =
        awaitNative { native.drain(timeout?.toDouble(DurationUnit.SECONDS)) }
            .map { CutOff(it.agentId, it.conversationId, it.deliveryId) }

    override fun toString(): String = "Bridge(agents=${agentsById.keys})"

    private suspend fun newHost(): DeliveryHost {
        val context = currentCoroutineContext().minusKey(ContinuationInterceptor) + options.handlerContext
        // Undispatched, a handler would run on the core's only thread, and so hold up every other turn.
        val dispatched = if (context.isDispatched) context else context + Dispatchers.IO
        return DeliveryHost(agentsById, dispatched.minusKey(Job))
    }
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
