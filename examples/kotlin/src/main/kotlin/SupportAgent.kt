// A support agent behind Ktor. Set NOVU_SECRET_KEY, and give Novu this server's /api/novu as the bridge URL.
// Run with: mvn compile exec:java -Dexec.mainClass=SupportAgentKt

import dev.novuagents.Bridge
import dev.novuagents.ToolCall
import dev.novuagents.ToolResult
import dev.novuagents.agent
import dev.novuagents.card
import dev.novuagents.ktor.novuBridge
import io.ktor.server.cio.CIO
import io.ktor.server.engine.embeddedServer
import io.ktor.server.routing.routing
import kotlinx.coroutines.flow.asFlow
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.buildJsonObject
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.jsonPrimitive
import kotlinx.serialization.json.put

val helpdesk = agent("helpdesk") {
    onMessage { ctx ->
        val order =
            Regex("""\d+""").find(ctx.message.text)?.value ?: return@onMessage "Which order is it about?"
        ctx.typing("Looking it up")
        ctx.metadata["order"] = order
        // A language model's flow of tokens goes here.
        ctx.stream(listOf("Order **$order** ", "is two days late. ", "Sorry about that.").asFlow())
        card(title = "Order $order") {
            actions {
                button("refund", "Refund it")
                button("wait", "I can wait")
            }
        }
    }

    onAction { ctx ->
        val order = ctx.metadata["order"]?.jsonPrimitive?.content
        if (ctx.action.actionId == "refund") {
            ctx.requestToolApproval(
                ToolCall(
                    "refund-$order",
                    "refund",
                    buildJsonObject {
                        put("order", order)
                    },
                ),
            )
        } else {
            ctx.resolve()
            "Thank you for your patience."
        }
    }

    onToolApproval { ctx ->
        if (!ctx.decision.approved) return@onToolApproval "No refund, then."
        val call = ctx.decision.toolCall
        val order = call.input?.jsonObject?.get("order")?.jsonPrimitive?.content
        ctx.toolResult(ToolResult(call.id, call.name, output = JsonPrimitive("refunded")))
        ctx.trigger("refund-issued", payload = call.input)
        ctx.resolve("Refunded order $order")
        "Refunded."
    }
}

fun main() {
    embeddedServer(CIO, port = 4000, host = "127.0.0.1") {
        routing { novuBridge("/api/novu", Bridge(listOf(helpdesk))) }
    }.start(wait = true)
}
