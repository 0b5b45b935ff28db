package dev.novuagents.java

import dev.novuagents.ChatCredentials
import dev.novuagents.ConversationRef
import dev.novuagents.ReplyRequest
import dev.novuagents.SentMessage
import dev.novuagents.toPlain
import kotlinx.coroutines.future.await
import java.util.concurrent.CompletableFuture
import java.util.concurrent.CompletionStage
import java.util.function.Consumer
import java.util.function.Function

/**
 * A client of one Novu environment. Make one and share it between threads.
 *
 * Calls throw `NovuException`, and futures fail with it. Interrupting the thread, or cancelling the future,
 * stops a call and its retries; a request that had already left may still take effect.
 */
class Client internal constructor(internal val core: dev.novuagents.Client) : AutoCloseable {
    /** Checks the options. Nothing is sent until the first call. */
    @JvmOverloads
    constructor(options: Consumer<ClientOptions> = Consumer {}) :
        this(dev.novuagents.Client(ClientOptions().also(options::accept).build()))

    /**
     * Runs [body] as a turn in a conversation, on this thread.
     *
     * When [body] returns, what it queued is sent. If any of that fails, such as a trigger, this throws. When
     * [body] throws, what it queued is dropped, and the user is shown no error.
     */
    @JvmOverloads
    fun turn(
        conversation: ConversationRef,
        options: Consumer<TurnOptions> = Consumer {},
        body: Consumer<Turn>,
    ) {
        blocking { runTurn(conversation, options) { body.accept(it) } }
    }

    /** Starts a [turn] that lasts until the stage that [body] gives is complete, and gives its result. */
    @JvmOverloads
    fun <T> turnAsync(
        conversation: ConversationRef,
        options: Consumer<TurnOptions> = Consumer {},
        body: Function<Turn, out CompletionStage<T>>,
    ): CompletableFuture<T> = future { runTurn(conversation, options) { body.apply(it).await() } }

    /**
     * Checks a request and sends it to Novu's `POST /v1/agents/{agentId}/reply`. Gives the message, if one
     * was posted or edited.
     */
    @JvmOverloads
    fun sendReply(
        agentId: String,
        request: ReplyRequest,
        options: Consumer<CallOptions> = Consumer {},
    ): SentMessage? = blocking { core.sendReply(agentId, request, options.build()) }

    /** [sendReply] for Novu's own JSON. */
    @JvmOverloads
    fun sendReply(
        agentId: String,
        json: Map<String, *>,
        options: Consumer<CallOptions> = Consumer {},
    ): SentMessage? = blocking { core.sendReply(agentId, toJson(json, "$"), options.build()) }

    /** Starts [sendReply]. */
    @JvmOverloads
    fun sendReplyAsync(
        agentId: String,
        request: ReplyRequest,
        options: Consumer<CallOptions> = Consumer {},
    ): CompletableFuture<SentMessage?> = future { core.sendReply(agentId, request, options.build()) }

    /** Starts [sendReply] for Novu's own JSON. */
    @JvmOverloads
    fun sendReplyAsync(
        agentId: String,
        json: Map<String, *>,
        options: Consumer<CallOptions> = Consumer {},
    ): CompletableFuture<SentMessage?> = future {
        core.sendReply(agentId, toJson(json, "$"), options.build())
    }

    /**
     * Calls any other route, and gives the response's whole JSON. [path] starts with `/v1/` and may have a
     * query. Only a `GET` is taken to be safe to repeat.
     */
    @JvmOverloads
    fun rawRequest(
        method: String,
        path: String,
        json: Any? = null,
        options: Consumer<CallOptions> = Consumer {},
    ): Any? = blocking {
        core.rawRequest(method, path, json?.let { toJson(it, "$") }, options.build()).toPlain()
    }

    /** What an app needs to chat with an agent as this subscriber, and nothing else. Nothing is sent. */
    @JvmOverloads
    fun chatCredentials(
        agentId: String,
        subscriberId: String,
        context: Map<String, *>? = null,
    ): ChatCredentials = core.chatCredentials(agentId, subscriberId, context?.let { toJson(it, "$.context") })

    /** Frees the connections once the calls under way have ended. Later calls fail. */
    override fun close(): Unit = core.close()

    override fun toString(): String = core.toString()

    private suspend fun <T> runTurn(
        conversation: ConversationRef,
        options: Consumer<TurnOptions>,
        body: suspend (Turn) -> T,
    ): T = core.runTurn(conversation, { body(Turn(it)) }) { options.accept(TurnOptions(this)) }

    private fun Consumer<CallOptions>.build() = CallOptions().also(::accept).build()
}
