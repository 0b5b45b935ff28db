package dev.novuagents.testing

import dev.novuagents.Agent
import dev.novuagents.Client
import dev.novuagents.ConversationRef
import dev.novuagents.ConversationStatus
import dev.novuagents.HandlerLink
import dev.novuagents.Logs
import dev.novuagents.NovuLog
import dev.novuagents.arguments
import dev.novuagents.awaitNative
import dev.novuagents.checked
import dev.novuagents.checkingOptions
import dev.novuagents.ffi.NativeException
import dev.novuagents.ffi.startTestKit
import dev.novuagents.toCheckedText
import kotlinx.coroutines.runBlocking
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonObjectBuilder
import kotlinx.serialization.json.addJsonObject
import kotlinx.serialization.json.buildJsonObject
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.put
import kotlinx.serialization.json.putJsonArray
import java.util.Base64
import kotlin.coroutines.EmptyCoroutineContext

/**
 * One user's conversation with the first of some agents, through an emulator of Novu in this process.
 *
 * Each action waits until its turn is over, and any `onResolve` that it caused, and gives the messages that the
 * agent added. A handler's exception comes out of the action, even if `onError` answered. An action that a user
 * could not take throws `AssertionError`.
 */
class TestKit(agents: List<Agent>, options: TestKitOptions = TestKitOptions()) : AutoCloseable {
    private val link = HandlerLink(agents, EmptyCoroutineContext, Logs.SHARED)
    private val work = checkNotNull(link.open(EmptyCoroutineContext) { true })

    @Volatile
    private var lastSeen: JsonObject? = null

    private val native = runBlocking {
        NovuLog.install()
        link.middleware += options.middleware
        val arguments = checkingOptions { arguments(add = options::addTo) }
        call { startTestKit(agents.map(Agent::toNative), arguments, link.native, work.ticket) }
    }.also { link.pull() }

    /** Names the conversation, for [Client.turn]. */
    val conversationRef: ConversationRef = native.conversationRef()

    /** A client of the emulator. It closes with the kit. */
    val client: Client = Client(Logs.SHARED) { native.client() }

    /** All that the emulator knows of the conversation. Its `dropped` explains what is missing. */
    val conversation: JsonObject get() = lastSeen ?: Json.parseToJsonElement(native.conversation()).jsonObject

    /** What the user sees now, their own messages included, oldest first. */
    val messages: List<ShownMessage> get() = conversation.getValue("messages").objects().map(::ShownMessage)

    /** The conversation's metadata. */
    val metadata: JsonObject get() = conversation.getValue("metadata").jsonObject

    /** The workflows that the agent has started. */
    val triggers: List<ShownTrigger> get() = conversation.getValue("triggers").objects().map(::ShownTrigger)

    /** Whether the conversation is open or resolved. */
    val status: ConversationStatus get() = ConversationStatus(conversation.text("status"))

    /** Writes a message, with any files by their names. */
    suspend fun say(text: String, files: Map<String, ByteArray> = emptyMap()): List<ShownMessage> =
        act("say") {
            put("text", text)
            putJsonArray("attachments") {
                for ((name, bytes) in files) {
                    addJsonObject {
                        put("name", name)
                        put("data", Base64.getEncoder().encodeToString(bytes))
                    }
                }
            }
        }

    /** Clicks the newest button with this action id or label, or picks an option. */
    suspend fun click(target: String, value: String? = null): List<ShownMessage> = act("click") {
        put("target", target)
        put("value", value)
    }

    /** Puts an emoji, such as `thumbs_up`, on the agent's newest message. */
    suspend fun react(emoji: String): List<ShownMessage> = act("react") { put("emoji", emoji) }

    /** Approves this tool call, or else the newest pending one. */
    suspend fun approve(toolCallId: String? = null): List<ShownMessage> =
        act("approve") { put("approvalId", toolCallId) }

    /** Denies this tool call, or else the newest pending one. */
    suspend fun deny(toolCallId: String? = null): List<ShownMessage> =
        act("deny") { put("approvalId", toolCallId) }

    /** Presses Stop, which web chat has. Start the turn to stop in another coroutine. */
    suspend fun stop(): List<ShownMessage> = act("stop") {}

    /** Does any of the emulator's user actions, such as `{"type": "edit", "text": "Hi"}`. */
    suspend fun act(action: JsonObject): List<ShownMessage> =
        Json.parseToJsonElement(call { native.act(action.toCheckedText()) }).objects().map(::ShownMessage)

    /** Calls one of the emulator's controls, such as `POST /faults`. */
    suspend fun control(method: String, path: String, json: JsonElement? = null): JsonElement {
        val body = json?.toCheckedText()
        val answer = call { native.control(method.checked("method"), path.checked("path"), body) }
        return Json.parseToJsonElement(answer)
    }

    /** Cuts off any turn that is still running, and stops the emulator. The conversation can still be read. */
    @Synchronized
    override fun close() {
        if (lastSeen != null) return
        runBlocking { call { native.cutOff() } }
        lastSeen = conversation
        client.close()
        native.close()
    }

    private suspend fun act(type: String, members: JsonObjectBuilder.() -> Unit) = act(
        buildJsonObject {
            put("type", type)
            members()
        },
    )

    private suspend fun <T> call(block: suspend () -> T): T {
        if (lastSeen != null) throw AssertionError("the kit is closed; start another")
        Logs.SHARED.followLevel()
        try {
            return awaitNative(block)
        } catch (refusal: NativeException.Kit) {
            throw AssertionError(refusal.reason)
        } catch (failure: NativeException) {
            throw work.thrown.restoreForCaller(failure)
        }
    }
}
