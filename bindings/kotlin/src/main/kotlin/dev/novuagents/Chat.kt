package dev.novuagents

import dev.novuagents.ffi.NativeChat
import dev.novuagents.ffi.connectChat
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.StateFlow
import kotlinx.coroutines.flow.asStateFlow
import kotlinx.coroutines.flow.update
import kotlinx.coroutines.launch
import kotlinx.serialization.json.JsonElement

/**
 * One subscriber's chat with one agent, for an app. It never holds the secret key.
 *
 * It stays connected until [close], so hold it in `use`, which also closes it when the coroutine is
 * cancelled. Calls throw [NovuException]. Cancelling a call stops it; a request that had already left may
 * still take effect.
 */
class Chat private constructor(private val native: NativeChat) : AutoCloseable {
    private val latest = MutableStateFlow(callNative { native.snapshot() })

    /**
     * The chat as it is, a moment after each change. A slow collector skips to the latest. The last one's
     * connection is `CLOSED`; like every `StateFlow`, this does not complete.
     */
    val snapshots: StateFlow<ChatSnapshot> = latest.asStateFlow()

    init {
        CoroutineScope(Dispatchers.Default).launch { follow() }
    }

    /**
     * Sends a message and returns its id. It shows at once as `SENDING`, and then as `SENT`, or as `FAILED`
     * if this call fails or is cancelled.
     */
    suspend fun send(text: String): String = awaitNative { native.send(text.checked("text"), null, null) }

    /**
     * Sends a message with an object that the agent gets as its `metadata`. If Novu would drop that object,
     * the call fails and nothing is sent. Novu 3.19.0 drops all metadata.
     */
    suspend fun send(text: String, metadata: JsonElement): String =
        awaitNative { native.send(text.checked("text"), metadata.toCheckedText("$.metadata"), null) }

    /** Sends a failed message again and returns its id. If it had arrived after all, it is not sent twice. */
    suspend fun retry(messageId: String): String =
        awaitNative { native.retry(messageId.checked("messageId"), null) }

    /** Clicks a button, or picks an option, in the card of a message. Two calls are two clicks. */
    suspend fun click(messageId: String, actionId: String, value: String? = null): Unit = awaitNative {
        native.click(
            messageId.checked("messageId"),
            actionId.checked("actionId"),
            value?.checked("value"),
            cancellation = null,
        )
    }

    /** Answers a tool approval. It stays pending until Novu reports the decision. */
    suspend fun answerApproval(approvalId: String, decision: ChatDecision) {
        decision.value.checked("decision")
        awaitNative { native.answerApproval(approvalId.checked("approvalId"), decision, null) }
    }

    /** Stops the turn that the agent is taking, and returns whether there was one. It fails on Novu 3.19.0. */
    suspend fun stop(): Boolean = awaitNative { native.stop(null) }

    /** Loads the messages before the oldest one, if a snapshot says that there are more. */
    suspend fun loadOlder(): Unit = awaitNative { native.loadOlder(null) }

    /** A page of the subscriber's conversations with this agent. [after] is an earlier page's `next`. */
    suspend fun conversations(after: String? = null): ChatConversationPage =
        awaitNative { native.conversations(after?.checked("after"), null) }

    /**
     * Turns to another conversation, or with null to a new one that the next message starts. If that fails,
     * the chat stays where it was.
     */
    suspend fun open(conversationId: String?): Unit =
        awaitNative { native.openConversation(conversationId?.checked("conversationId"), null) }

    /** Drops the socket and stops all background work, for an app that leaves the foreground. */
    fun pause(): Unit = callNative { native.pause() }

    /** Opens the socket again and catches up. While reconnecting or refused, it tries at once. */
    fun resume(): Unit = callNative { native.resume() }

    /** Drops the socket and fails the calls that are under way, for good. */
    override fun close(): Unit = callNative { native.shutDown() }

    /** Ends when the chat is closed. */
    private suspend fun follow() {
        try {
            native.snapshots().use { reader ->
                while (true) latest.value = awaitNative { reader.next(null) } ?: break
            }
        } catch (error: NovuException) {
            // Nobody waits here, and an uncaught exception would end an Android app.
            val failure = ChatFailure(error.message, error.kind.value)
            latest.update { it.copy(connection = ChatConnection.CLOSED, connectionError = failure) }
            runCatching { close() }
        }
    }

    /** Makes chats. */
    companion object {
        /**
         * Signs in and loads the conversation's newest page. The socket opens in the background.
         *
         * @param applicationIdentifier The environment's public identifier.
         * @param credentials What your server made for this user with [Client.chatCredentials].
         */
        suspend fun connect(
            applicationIdentifier: String,
            credentials: ChatCredentials,
            options: ChatOptions = ChatOptions(),
        ): Chat {
            applicationIdentifier.checked("applicationIdentifier")
            Walk().visit(credentials)
            NovuLog.install()
            return Chat(
                awaitNative {
                    connectChat(applicationIdentifier, credentials, options.toNative(), HOST, null)
                },
            )
        }
    }
}
