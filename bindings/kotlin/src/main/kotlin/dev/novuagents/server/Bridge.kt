package dev.novuagents

import dev.novuagents.ffi.NativeAgent
import dev.novuagents.ffi.NativeBridge
import dev.novuagents.ffi.NativeReceived
import dev.novuagents.ffi.logHookFailure
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlin.time.Duration
import kotlin.time.DurationUnit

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
        callNative { NativeBridge(described, client, checkingOptions { arguments(add = options::addTo) }) }
    }
    private val link = HandlerLink(native, agentsById, options.handlerContext)

    /** Answers a request. An event's turn goes on after the response, and after the caller is cancelled. */
    suspend fun handle(request: BridgeRequest): BridgeResponse {
        lateinit var received: NativeReceived
        val work = link.open(currentCoroutineContext()) { ticket ->
            received = native.receive(request.toNative(options.maxDeliveryBytes), ticket)
            received.hasTurn
        }
        if (received.mustPull) link.pull()
        if (work != null) {
            runCatching { options.waitUntil?.invoke(work.end) }
                .onFailure { logHookFailure("waitUntil", traceOf(it)) }
            if (received.waitsForTurn) work.end.join()
        }
        return BridgeResponse(received.response)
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
     * and shows the user a notice. A `CancellationException` of the handler's own, as from `withTimeout`,
     * comes as the cause of an `ExecutionException`, so that it does not cancel the caller.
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
            native.abandon(work.ticket)
            cancellation
        }
        if (failure != null) throw failure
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
