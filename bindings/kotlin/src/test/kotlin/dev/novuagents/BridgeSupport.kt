package dev.novuagents

import com.sun.net.httpserver.HttpServer
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.runBlocking
import java.net.InetAddress
import java.net.InetSocketAddress
import kotlin.test.assertEquals

val Emulator.options get() = ClientOptions(secretKey = secretKey, apiUrl = url, maxRetries = 0)

fun Emulator.bridge(options: BridgeOptions = BridgeOptions(this.options), handlers: AgentBuilder.() -> Unit) =
    Bridge(listOf(agent(AGENT, handlers)), options)

/** Serves [answer] on loopback as the agent's bridge while [body] runs. */
inline fun Emulator.serving(noinline answer: suspend (BridgeRequest) -> BridgeResponse, body: () -> Unit) {
    val server = serve(answer)
    try {
        body()
    } finally {
        server.stop(0)
    }
}

fun Emulator.serve(answer: suspend (BridgeRequest) -> BridgeResponse): HttpServer {
    val server = HttpServer.create(InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0)
    server.createContext("/") { exchange ->
        val request = BridgeRequest(
            exchange.requestMethod,
            exchange.requestURI.rawQuery.orEmpty(),
            exchange.requestHeaders.getFirst(BridgeRequest.SIGNATURE_HEADER),
            exchange.requestBody.readNBytes(BridgeRequest.READ_LIMIT),
        )
        val response = runBlocking { answer(request) }
        response.headers.forEach(exchange.responseHeaders::set)
        exchange.sendResponseHeaders(response.status, response.body.size.toLong())
        exchange.responseBody.use { it.write(response.body) }
    }
    server.start()
    val target = """{"url": "http://127.0.0.1:${server.address.port}/api/novu"}"""
    assertEquals(200, control("agents/$AGENT/bridge", target, "PUT").statusCode())
    return server
}

/** The signed requests of some messages, none of which has run. */
suspend fun Emulator.capture(vararg texts: String): List<BridgeRequest> {
    val (requests, idle) = Channel<BridgeRequest>(Channel.UNLIMITED) to bridge {}
    val server = serve { idle.accept(it).response.also { _ -> requests.send(it) } }
    try {
        return texts.map { start(say(it)).let { requests.receive() } }
    } finally {
        server.stop(1)
    }
}

/** Acts as the user, and gives the delivery's id. */
fun Emulator.start(action: String, conversation: String = CONVERSATION): String {
    val response = control("conversations/$conversation/actions", action)
    assertEquals(200, response.statusCode(), response.body())
    return parse(response.body())["id"].text
}

/** Waits for a delivery's turn, and gives its outcome. */
fun Emulator.outcomeOf(delivery: String): String {
    val response = control("deliveries/$delivery/wait")
    assertEquals(200, response.statusCode(), response.body())
    return parse(response.body())["outcome"].text
}

fun Emulator.act(action: String) = outcomeOf(start(action))

fun say(text: String) = """{"type": "say", "text": "$text"}"""
