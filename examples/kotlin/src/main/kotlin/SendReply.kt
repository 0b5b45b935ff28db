// Posts a card to a conversation. Set NOVU_SECRET_KEY, and NOVU_API_URL unless you use Novu's US cloud.
// The arguments are AGENT INTEGRATION CONVERSATION; the defaults are those of `novu-agents emulate`.

import dev.novuagents.ButtonStyle
import dev.novuagents.Client
import dev.novuagents.NovuException
import dev.novuagents.Reply
import dev.novuagents.ReplyRequest
import dev.novuagents.card
import kotlin.system.exitProcess

suspend fun main(arguments: Array<String>) {
    val agent = arguments.getOrElse(0) { "helpdesk" }
    val integration = arguments.getOrElse(1) { "slack-helpdesk" }
    val conversation = arguments.getOrElse(2) { "6710f3a2c4b5d6e7f8091a2b" }

    val card = card(title = "Parcel 88") {
        text("It arrives on Friday.")
        actions { button("confirm", "That works", style = ButtonStyle.PRIMARY) }
    }
    try {
        val sent = Client().use { it.sendReply(agent, ReplyRequest(conversation, integration, Reply(card))) }
        println("Posted ${sent?.messageId}")
    } catch (error: NovuException) {
        System.err.println(error.message)
        exitProcess(1)
    }
}
