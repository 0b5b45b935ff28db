package dev.novuagents

import dev.novuagents.ffi.NativeClient
import dev.novuagents.ffi.NativeException
import dev.novuagents.ffi.NativeRequest
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.isActive
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement

/**
 * A client of one Novu environment. Make one and share it between coroutines and threads.
 *
 * Calls throw [NovuException]. Cancelling the coroutine stops a call and its retries; a request that had
 * already left may still take effect.
 */
class Client internal constructor(internal val logs: Logs, connect: (Logs) -> NativeClient) : AutoCloseable {
    private val native = connect(logs)
    private val apiUrl = native.apiUrl()

    /** Checks the options. Nothing is sent until the first call. */
    @JvmOverloads
    constructor(options: ClientOptions = ClientOptions()) : this(Logs(options.logger), options::connect)

    /**
     * Runs [body] as a turn in a conversation, and returns its result.
     *
     * When [body] returns, its open streams run to their end and what it queued is sent. If something failed
     * that [body] did not wait for, such as a trigger, this throws. When [body] throws or is cancelled, what
     * it queued is dropped, and the user is shown no error.
     *
     * @param key Names the piece of work, such as a job's id. A turn that runs again with the same key posts
     *   none of its messages twice.
     */
    suspend fun <T> turn(conversation: ConversationRef, key: String? = null, body: suspend (Turn) -> T): T =
        turn(conversation, key, allowReplyRoute = false, body)

    /**
     * Runs [body] as a turn in a conversation, as the other [turn] does.
     *
     * @param allowReplyRoute Lets a turn with a key run on a server that has only Novu's older API for
     *   replies, as Novu 3.19.0 does by default. There, a second run posts its messages again.
     */
    suspend fun <T> turn(
        conversation: ConversationRef,
        key: String? = null,
        allowReplyRoute: Boolean,
        body: suspend (Turn) -> T,
    ): T = runTurn(conversation, body) {
        text("key", key)
        flag("allowReplyRoute", allowReplyRoute)
    }

    /**
     * Checks a request and sends it to Novu's `POST /v1/agents/{agentId}/reply`.
     *
     * @return The message, if one was posted or edited.
     */
    suspend fun sendReply(
        agentId: String,
        request: ReplyRequest,
        options: CallOptions = CallOptions(),
    ): SentMessage? = send(agentId, request.toNative(), options)

    /**
     * Checks a request in Novu's own JSON, and sends it to `POST /v1/agents/{agentId}/reply`.
     *
     * @return The message, if one was posted or edited.
     */
    suspend fun sendReply(
        agentId: String,
        json: JsonElement,
        options: CallOptions = CallOptions(),
    ): SentMessage? = send(agentId, json.toNative(), options)

    /**
     * Calls a route that this client has no method for, and returns the response's whole JSON.
     *
     * [path] starts with `/v1/` and may have a query. The body is checked for size only, and only a `GET`
     * is taken to be safe to repeat.
     */
    suspend fun rawRequest(
        method: String,
        path: String,
        json: JsonElement? = null,
        options: CallOptions = CallOptions(),
    ): JsonElement {
        val (verb, route) = method.checked("method") to path.checked("path")
        val body = json?.toCheckedText()
        val response = call { rawRequest(verb, route, body, options.toNative(), cancellation = null) }
        return Json.parseToJsonElement(response)
    }

    /**
     * What an app needs to [Chat] with an agent as this subscriber, and nothing else. Nothing is sent.
     *
     * @param context For each type of context an id or `{id, data}`, as in `{"tenant": "acme"}`.
     */
    fun chatCredentials(
        agentId: String,
        subscriberId: String,
        context: JsonElement? = null,
    ): ChatCredentials = whileOpen {
        val json = context?.toCheckedText("$.context")
        callNative {
            native.chatCredentials(agentId.checked("agentId"), subscriberId.checked("subscriberId"), json)
        }
    }

    /** Frees the connections once the calls under way have ended. Later calls fail. */
    override fun close() = native.close()

    /** Names the API URL, and never the secret key. */
    override fun toString(): String = "Client(apiUrl=$apiUrl)"

    internal suspend fun <T> runTurn(
        conversation: ConversationRef,
        body: suspend (Turn) -> T,
        addOptions: Arguments.() -> Unit,
    ): T {
        Walk().visit(conversation)
        val (options, thrown) = arguments("$.", addOptions) to ThrownErrors()
        currentCoroutineContext().ensureActive()
        return whileOpen { callNative { native.openTurn(conversation, options) } }.use { own ->
            val result = try {
                body(Turn(TurnCalls(own.turn(), thrown)))
            } catch (error: Throwable) {
                if (currentCoroutineContext().isActive) awaitNative { own.fail(cancellation = null) }
                throw error
            }
            try {
                awaitNative { own.finish(cancellation = null) }
            } catch (failure: NativeException) {
                throw thrown.restoreForCaller(failure)
            }
            result
        }
    }

    private suspend fun send(agentId: String, request: NativeRequest, options: CallOptions): SentMessage? =
        call { sendReply(agentId.checked("agentId"), request, options.toNative(), cancellation = null) }

    internal suspend fun <T> call(block: suspend NativeClient.() -> T): T =
        whileOpen { awaitNative { native.block() } }

    internal fun <T> withNative(block: (NativeClient) -> T): T = whileOpen { block(native) }

    private inline fun <T> whileOpen(block: () -> T): T {
        logs.followLevel()
        try {
            return block()
        } catch (error: IllegalStateException) {
            if (error is CancellationException || !native.uniffiIsDestroyed) throw error
            throw NovuException(ErrorKind.CONFIG, "This client is closed; make a new one.")
        }
    }
}
