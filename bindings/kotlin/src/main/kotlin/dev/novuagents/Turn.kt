package dev.novuagents

import dev.novuagents.ffi.Asking
import dev.novuagents.ffi.NativeTurn
import dev.novuagents.ffi.Shown
import dev.novuagents.ffi.Verb
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.asFlow
import kotlinx.serialization.json.JsonElement
import kotlin.time.Duration
import kotlin.time.DurationUnit

/**
 * One stretch of speaking in a conversation. Its effects go out in the order of the calls.
 *
 * Each verb checks its arguments when it is called, and throws [NovuException]. One that suspends is sent at
 * once. The others are queued: they go with a later request, and the turn's end reports any that failed.
 */
open class Turn internal constructor(private val native: NativeTurn) {
    /** Names this conversation, for a later turn. */
    val conversationRef: ConversationRef by lazy { native.conversationRef() }

    /** The conversation's metadata. */
    val metadata: ConversationMetadata = ConversationMetadata(native)

    /**
     * Posts a message.
     *
     * @param quote The platform's id of a message to quote, on WhatsApp and Telegram.
     * @param key Names the message within its turn, in place of its position. One key posts once.
     */
    suspend fun reply(
        markdown: String,
        files: List<OutgoingFile> = emptyList(),
        quote: String? = null,
        key: String? = null,
    ): MessageHandle = post(Verb.Post(Shown.Text(markdown), files, quote, key))

    /** Posts a card. */
    suspend fun reply(
        card: Card,
        files: List<OutgoingFile> = emptyList(),
        quote: String? = null,
        key: String? = null,
    ): MessageHandle = post(Verb.Post(Shown.WholeCard(card), files, quote, key))

    /** Posts a card that is given as Novu's own JSON. */
    suspend fun reply(
        json: JsonElement,
        files: List<OutgoingFile> = emptyList(),
        quote: String? = null,
        key: String? = null,
    ): MessageHandle = post(Verb.Post(json.toShown(), files, quote, key))

    /**
     * Shows markdown as it is produced: by paced edits where the platform allows them, and else as typing
     * and then the whole text. If [chunks] throws, the text so far stays and the exception is rethrown.
     *
     * @return The last message, or null if the text was blank.
     */
    suspend fun stream(chunks: Flow<String>): MessageHandle? = native.stream(chunks)?.let(::messageHandle)

    /** Streams a sequence, which is read on the caller's thread. */
    suspend fun stream(chunks: Sequence<String>): MessageHandle? = stream(chunks.asFlow())

    /** Streams a collection or any other iterable, which is read on the caller's thread. */
    suspend fun stream(chunks: Iterable<String>): MessageHandle? = stream(chunks.asFlow())

    /** A handle on an earlier message, by the id of its own handle or by its platform's id. */
    fun messageHandle(id: String): MessageHandle = MessageHandle(native, id)

    /** Shows that the agent is typing. Slack also shows the [status]. */
    suspend fun typing(status: String? = null): Unit = native.perform(Verb.StartTyping(status))

    /** Stops the typing indicator. The turn's end does so too. */
    suspend fun stopTyping(): Unit = native.perform(Verb.StopTyping)

    /** Asks the user to approve a tool call, with Novu's default wording unless [card] is given. */
    suspend fun requestToolApproval(toolCall: ToolCall, card: ToolApprovalCard? = null): Unit =
        native.perform(Verb.RequestApproval(toolCall, card?.let(Shown::Approval)))

    /**
     * Asks for approval with a whole card, whose buttons have the ids `tool-approval:approve:<call id>` and
     * `tool-approval:deny:<call id>`.
     */
    suspend fun requestToolApproval(toolCall: ToolCall, card: Card): Unit =
        native.perform(Verb.RequestApproval(toolCall, Shown.WholeCard(card)))

    /** Shows a running step on the plan card, where the platform has one. */
    suspend fun toolStarted(toolCall: ToolCall): Unit = native.perform(Verb.StartTool(toolCall))

    /** Keeps what a tool returned in the history. */
    suspend fun toolResult(result: ToolResult): Unit = native.perform(Verb.EndTool(result))

    /** Sends an event of your own to web chat clients. [data] may take 64 KiB. */
    suspend fun emit(name: String, data: JsonElement): Unit =
        native.perform(Verb.Emit(name, data.toCheckedText("$.data")))

    /** Sends what is queued, except [resolve]. Failures are still reported when the turn ends. */
    suspend fun flush(): Unit = native.perform(Verb.Flush)

    /** Starts a Novu workflow, by default for the conversation's subscriber. Queued. */
    fun trigger(workflowId: String, to: Recipients? = null, payload: JsonElement? = null): Unit =
        native.enqueue(Verb.StartWorkflow(workflowId, to, payload?.toCheckedText("$.payload")))

    /** Starts a Novu workflow for the subscriber with the id [to]. Queued. */
    fun trigger(workflowId: String, to: String, payload: JsonElement? = null): Unit =
        trigger(workflowId, Recipients.Id(to), payload)

    /** Marks the conversation as resolved, after the turn's last message. Queued. */
    fun resolve(summary: String? = null): Unit = native.enqueue(Verb.MarkResolved(summary))

    /** Puts an emoji, such as `thumbs_up`, on a message. Queued. */
    fun addReaction(messageId: String, emoji: String): Unit =
        native.enqueue(Verb.React(messageId, emoji, true))

    /** Takes the agent's emoji off a message. Queued. */
    fun removeReaction(messageId: String, emoji: String): Unit =
        native.enqueue(Verb.React(messageId, emoji, false))

    /** Deletes a message. Queued. */
    fun deleteMessage(messageId: String): Unit = native.enqueue(Verb.DeleteLater(messageId))

    /**
     * Asks a person for free text. Queued.
     *
     * @param to Up to 50 subscribers to ask. The default is the conversation's.
     * @param sender Who is asking.
     * @param ttl How long the request stays open, from a minute to five days. The default is a day.
     * @param requestId The request's id, in place of a random one. A whole card needs it for its buttons.
     */
    fun ask(
        prompt: String,
        to: List<String>? = null,
        sender: String? = null,
        ttl: Duration? = null,
        requestId: String? = null,
    ): RequestId = ask(Asking.TEXT, Shown.Text(prompt), to, sender, ttl, requestId)

    /** The same, with Novu's wording or a whole card. */
    fun ask(
        prompt: HumanCard,
        to: List<String>? = null,
        sender: String? = null,
        ttl: Duration? = null,
        requestId: String? = null,
    ): RequestId = ask(Asking.TEXT, Shown.Question(prompt), to, sender, ttl, requestId)

    /** Asks a person for yes or no, with the options of [ask]. Queued. */
    fun askApproval(
        prompt: String,
        to: List<String>? = null,
        sender: String? = null,
        ttl: Duration? = null,
        requestId: String? = null,
    ): RequestId = ask(Asking.APPROVAL, Shown.Text(prompt), to, sender, ttl, requestId)

    /** The same, with Novu's wording or a whole card. */
    fun askApproval(
        prompt: HumanCard,
        to: List<String>? = null,
        sender: String? = null,
        ttl: Duration? = null,
        requestId: String? = null,
    ): RequestId = ask(Asking.APPROVAL, Shown.Question(prompt), to, sender, ttl, requestId)

    /** Asks a person for one of two to ten [options], with the other options of [ask]. Queued. */
    fun askChoice(
        prompt: String,
        options: List<String>,
        to: List<String>? = null,
        sender: String? = null,
        ttl: Duration? = null,
        requestId: String? = null,
    ): RequestId =
        ask(Asking.CHOICE, Shown.Text(prompt), to, sender, ttl, requestId, options.map(Choice::Label))

    /** The same, with Novu's wording or a whole card. */
    fun askChoice(
        prompt: HumanCard,
        options: List<Choice>,
        to: List<String>? = null,
        sender: String? = null,
        ttl: Duration? = null,
        requestId: String? = null,
    ): RequestId = ask(Asking.CHOICE, Shown.Question(prompt), to, sender, ttl, requestId, options)

    /** Tells a person something that needs no answer, with the options of [ask]. Queued. */
    fun tell(
        prompt: String,
        to: List<String>? = null,
        sender: String? = null,
        ttl: Duration? = null,
        requestId: String? = null,
    ): RequestId = ask(Asking.NOTHING, Shown.Text(prompt), to, sender, ttl, requestId)

    /** The same, with Novu's wording or a whole card. */
    fun tell(
        prompt: HumanCard,
        to: List<String>? = null,
        sender: String? = null,
        ttl: Duration? = null,
        requestId: String? = null,
    ): RequestId = ask(Asking.NOTHING, Shown.Question(prompt), to, sender, ttl, requestId)

    private suspend fun post(verb: Verb.Post): MessageHandle = messageHandle(native.performForId(verb))

    private fun ask(
        asking: Asking,
        prompt: Shown,
        to: List<String>?,
        sender: String?,
        ttl: Duration?,
        requestId: String?,
        options: List<Choice> = emptyList(),
    ): RequestId {
        val verb = Verb.Ask(
            asking,
            prompt,
            options,
            to,
            sender,
            ttl?.toDouble(DurationUnit.SECONDS),
            requestId,
        )
        return RequestId(native.enqueueForId(verb))
    }
}

/**
 * The id of a human request. It is not a `String`, which a handler that ends with `ask` would post.
 *
 * @property value What the answer carries as [HumanResponse.requestId].
 */
@JvmInline
value class RequestId(val value: String) {
    override fun toString(): String = value
}
