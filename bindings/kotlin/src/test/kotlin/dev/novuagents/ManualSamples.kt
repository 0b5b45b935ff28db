package dev.novuagents

import dev.novuagents.server.agents
import dev.novuagents.server.conversations
import dev.novuagents.testing.TestKit
import kotlinx.coroutines.flow.Flow
import kotlinx.serialization.json.JsonObject
import kotlin.test.assertEquals
import kotlin.time.Duration.Companion.seconds

/** The manual's Kotlin samples, each with what it takes for granted. They are compiled, and not run. */
internal object ManualSamples {
    fun answer() {
        val helpdesk = agent("helpdesk", overlap = Overlap.MERGE) {
            onMessage { ctx -> "You said ${ctx.message.text}" }
            onAction { ctx -> ctx.resolve() }
        }
        val bridge = Bridge(listOf(helpdesk), BridgeOptions(store = "sqlite:agent.db"))
        bridge.use { ctx, next ->
            ctx.locals["tenant"] = ctx.context
            next() // runs the handler, and sends its answer
        }
    }

    suspend fun test(helpdesk: Agent) {
        TestKit(listOf(helpdesk)).use { kit ->
            assertEquals("You said hello", kit.say("hello").single().markdown)
        }
    }

    fun runModel(token: String, streamMyModel: (List<JsonObject>) -> Flow<String>) {
        val support = agent("support") {
            onRun { ctx -> streamMyModel(ctx.modelMessages(MessageFormat.OPENAI)) } // gives a Flow<String>
        }
        val remote = agent("remote") {
            onRun(remoteRunner("http://localhost:8000/agent", mapOf("Authorization" to "Bearer $token")))
        }
    }

    suspend fun takeTurn() {
        val conversation = ConversationRef("helpdesk", "6710f3a2c4b5d6e7f8091a2b", Platform.SLACK)
        val offer = card(title = "Delivery on Friday") {
            text("Nobody was in last time.", style = TextStyle.MUTED)
            actions { button("confirm", "That works", style = ButtonStyle.PRIMARY) }
        }
        Client(ClientOptions(timeout = 10.seconds)).use { client ->
            client.turn(conversation, key = "job-7") { turn ->
                turn.metadata["report"] = "sent"
                turn.reply("Here it is.", listOf(OutgoingFile.fromPath("report.pdf")))
                turn.stream(listOf("Sales are ", "**up**.")) // or a Flow, or a Sequence
                turn.reply(offer)
            }
        }
    }

    suspend fun manage(client: Client) {
        val request = ReplyRequest("6710f3a2c4b5d6e7f8091a2b", "slack-helpdesk", Reply("**Report ready.**"))
        println(client.sendReply("helpdesk", request)?.messageId)

        val agent = client.agents.create(NewAgent("Support", "support"))
        client.conversations.list(ConversationFilter(agentId = agent.identifier)).collect {
            println(it.title)
        }
    }

    suspend fun chat(json: String) {
        Chat.connect("your-identifier", ChatCredentials.fromJson(json)).use { chat ->
            chat.send("Where is order 88?")
            chat.snapshots.collect { println(it.messages) }
        }
    }
}
