package dev.novuagents.servlet

import dev.novuagents.Bridge
import dev.novuagents.BridgeRequest
import jakarta.servlet.http.HttpServlet
import jakarta.servlet.http.HttpServletRequest
import jakarta.servlet.http.HttpServletResponse
import kotlinx.coroutines.runBlocking

/**
 * Serves a bridge in a Jakarta servlet container, such as Spring Boot's. It starts and closes the bridge with
 * itself, so have it loaded on start-up. No filter before it may read the body, since the signature is over that.
 */
open class BridgeServlet(private val bridge: Bridge) : HttpServlet() {
    /** Serves Java's bridge. */
    constructor(bridge: dev.novuagents.java.Bridge) : this(bridge.core)

    override fun init(): Unit = runBlocking { bridge.startWithServer() }

    override fun service(request: HttpServletRequest, response: HttpServletResponse) {
        val received = BridgeRequest(
            method = request.method,
            query = request.queryString.orEmpty(),
            signature = request.getHeader(BridgeRequest.SIGNATURE_HEADER),
            body = request.inputStream.readNBytes(bridge.readLimit),
        )
        val answer = runBlocking { bridge.handle(received) }
        response.status = answer.status
        answer.headers.forEach(response::setHeader)
        response.outputStream.write(answer.body)
    }

    override fun destroy() {
        runBlocking { bridge.close() }
    }
}
