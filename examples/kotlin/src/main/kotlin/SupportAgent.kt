// A support agent behind Ktor. Set NOVU_SECRET_KEY, and give Novu this server's /api/novu as the bridge URL.
// Run with: mvn compile exec:java -Dexec.mainClass=SupportAgentKt

import dev.novuagents.Bridge
import dev.novuagents.BridgeRequest
import dev.novuagents.ToolCall
import dev.novuagents.ToolResult
import dev.novuagents.agent
import dev.novuagents.card
import io.ktor.http.HttpStatusCode
import io.ktor.server.application.Application
import io.ktor.server.application.ApplicationStopping
import io.ktor.server.cio.CIO
import io.ktor.server.engine.embeddedServer
import io.ktor.server.request.header
import io.ktor.server.request.httpMethod
import io.ktor.server.request.queryString
import io.ktor.server.request.receiveChannel
import io.ktor.server.response.header
import io.ktor.server.response.respondBytes
import io.ktor.server.routing.route
import io.ktor.server.routing.routing
import io.ktor.utils.io.readBuffer
import kotlinx.coroutines.flow.asFlow
import kotlinx.coroutines.runBlocking
import kotlinx.io.readByteArray
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.buildJsonObject
import kotlinx.serialization.json.jsonObject
import kotlinx.serialization.json.jsonPrimitive
import kotlinx.serialization.json.put
import kotlin.time.Duration.Companion.seconds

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

/** Serves [bridge] at /api/novu, with or without a closing slash, and drains it when the server stops. */
fun Application.mount(bridge: Bridge) {
    monitor.subscribe(ApplicationStopping) { runBlocking { bridge.close(25.seconds) } }
    routing {
        route(Regex("/api/novu/?")) {
            handle {
                val request = BridgeRequest(
                    method = call.request.httpMethod.value,
                    query = call.request.queryString(),
                    signature = call.request.header(BridgeRequest.SIGNATURE_HEADER),
                    body = call.receiveChannel().readBuffer(
                        BridgeRequest.READ_LIMIT.toLong(),
                    ).readByteArray(),
                )
                val response = bridge.handle(request)
                response.headers.forEach { (name, value) -> call.response.header(name, value) }
                call.respondBytes(response.body, status = HttpStatusCode.fromValue(response.status))
            }
        }
    }
}

fun main() {
    embeddedServer(CIO, port = 4000, host = "127.0.0.1") {
        mount(Bridge(listOf(helpdesk)))
    }.start(wait = true)
}
