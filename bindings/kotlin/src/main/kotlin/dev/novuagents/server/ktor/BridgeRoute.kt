package dev.novuagents.ktor

import dev.novuagents.Bridge
import dev.novuagents.BridgeRequest
import io.ktor.http.HttpStatusCode
import io.ktor.server.application.ApplicationCall
import io.ktor.server.application.ApplicationStopping
import io.ktor.server.request.header
import io.ktor.server.request.httpMethod
import io.ktor.server.request.queryString
import io.ktor.server.request.receiveChannel
import io.ktor.server.response.header
import io.ktor.server.response.respondBytes
import io.ktor.server.routing.Route
import io.ktor.server.routing.application
import io.ktor.server.routing.route
import io.ktor.utils.io.readRemaining
import kotlinx.coroutines.runBlocking
import kotlinx.io.readByteArray

/** Serves [bridge] at [path], with or without a closing slash. It starts now, and closes when the server stops. */
fun Route.novuBridge(path: String, bridge: Bridge) {
    runBlocking { bridge.startWithServer() }
    application.monitor.subscribe(ApplicationStopping) { runBlocking { bridge.close() } }
    for (ending in listOf("", "/")) {
        route(path.removeSuffix("/") + ending) { handle { call.answerWith(bridge) } }
    }
}

private suspend fun ApplicationCall.answerWith(bridge: Bridge) {
    val received = BridgeRequest(
        method = request.httpMethod.value,
        query = request.queryString(),
        signature = request.header(BridgeRequest.SIGNATURE_HEADER),
        body = receiveChannel().readRemaining(bridge.readLimit.toLong()).readByteArray(),
    )
    val answer = bridge.handle(received)
    answer.headers.forEach { (name, value) -> response.header(name, value) }
    respondBytes(answer.body, status = HttpStatusCode.fromValue(answer.status))
}
