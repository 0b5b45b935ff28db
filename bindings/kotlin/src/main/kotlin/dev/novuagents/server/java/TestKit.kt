package dev.novuagents.java

import dev.novuagents.ConversationRef
import dev.novuagents.testing.ShownMessage
import dev.novuagents.testing.ShownTrigger
import dev.novuagents.toPlain
import kotlinx.serialization.json.jsonObject
import java.util.function.Consumer

/**
 * One user's conversation with the first of some agents, through an emulator of Novu in this process.
 *
 * Each action waits until its turn is over, and any `onResolve` that it caused, and gives the messages that the
 * agent added. A handler's exception comes out of the action, even if `onError` answered. An action that a user
 * could not take throws `AssertionError`.
 */
class TestKit @JvmOverloads constructor(
    agents: List<Agent>,
    options: Consumer<TestKitOptions> = Consumer {},
) : AutoCloseable {
    private val core =
        dev.novuagents.testing.TestKit(
            agents.map(Agent::core),
            TestKitOptions().also(options::accept).build(),
        )

    /** Names the conversation, for [Client.turn]. */
    val conversationRef: ConversationRef = core.conversationRef

    /** A client of the emulator. It closes with the kit. */
    val client: Client = Client(core.client)

    /** All that the emulator knows of the conversation. Its `dropped` explains what is missing. */
    val conversation: Map<String, Any?> get() = core.conversation.toPlain()

    /** What the user sees now, their own messages included, oldest first. */
    val messages: List<ShownMessage> get() = core.messages

    /** The conversation's metadata. */
    val metadata: Map<String, Any?> get() = core.metadata.toPlain()

    /** The workflows that the agent has started. */
    val triggers: List<ShownTrigger> get() = core.triggers

    /** `active` or `resolved`. */
    val status: String get() = core.status.value

    /** Writes a message, with any files by their names. */
    @JvmOverloads
    fun say(text: String, files: Map<String, ByteArray> = emptyMap()): List<ShownMessage> =
        blocking { core.say(text, files) }

    /** Clicks the newest button with this action id or label, or picks an option. */
    @JvmOverloads
    fun click(target: String, value: String? = null): List<ShownMessage> =
        blocking { core.click(target, value) }

    /** Puts an emoji, such as `thumbs_up`, on the agent's newest message. */
    fun react(emoji: String): List<ShownMessage> = blocking { core.react(emoji) }

    /** Approves this tool call, or else the newest pending one. */
    @JvmOverloads
    fun approve(toolCallId: String? = null): List<ShownMessage> = blocking { core.approve(toolCallId) }

    /** Denies this tool call, or else the newest pending one. */
    @JvmOverloads
    fun deny(toolCallId: String? = null): List<ShownMessage> = blocking { core.deny(toolCallId) }

    /** Presses Stop, which web chat has. Start the turn to stop on another thread. */
    fun stop(): List<ShownMessage> = blocking { core.stop() }

    /** Does any of the emulator's user actions, such as `Map.of("type", "edit", "text", "Hi")`. */
    fun act(action: Map<String, *>): List<ShownMessage> =
        blocking { core.act(toJson(action, "$").jsonObject) }

    /** Calls one of the emulator's controls, such as `POST /faults`. */
    @JvmOverloads
    fun control(method: String, path: String, json: Any? = null): Any? =
        blocking { core.control(method, path, json?.let { toJson(it, "$") }).toPlain() }

    /** Cuts off any turn that is still running, and stops the emulator. The conversation can still be read. */
    override fun close(): Unit = core.close()
}
