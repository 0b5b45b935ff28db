package dev.novuagents

import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.cancel
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertNotNull
import kotlin.test.assertNull
import kotlin.time.Duration.Companion.milliseconds
import kotlin.time.Duration.Companion.seconds

class ClientTest {
    @Test
    fun `a region or an API URL chooses the server`() {
        val cases = mapOf(
            "https://eu.api.novu.co" to ClientOptions("k", region = Region.EU),
            "https://api.novu.co" to ClientOptions("k", region = Region.US),
            "http://localhost" to ClientOptions("k", apiUrl = "http://localhost/v1/"),
        )
        for ((url, options) in cases) assertEquals("Client(apiUrl=$url)", Client(options).use { "$it" })
    }

    @Test
    fun `a bad option is a config error that names it`() {
        val url = "https://localhost"
        val cases = mapOf(
            "NOVU_SECRET_KEY" to ClientOptions("", url),
            "secretKey" to ClientOptions("k\uD800", url),
            "API URL" to ClientOptions("k", "novu"),
            "mars" to ClientOptions("k", region = Region("mars")),
            "not both" to ClientOptions("k", url, region = Region.EU),
            "timeout" to ClientOptions("k", url, timeout = (-1).seconds),
            "retries" to ClientOptions("k", url, maxRetries = -1),
            "none.pem" to ClientOptions("k", url, caFile = "/no/such/none.pem"),
        )
        for ((cause, options) in cases) {
            val error = failure { Client(options) }
            assertEquals(ErrorKind.CONFIG, error.kind)
            assertContains(error.message, cause)
        }
    }

    @Test
    fun `a call carries its key and the user agent`() = withEmulator { novu ->
        novu.client.sendReply(AGENT, hello, CallOptions(idempotencyKey = "job-7"))
        val sent = novu.requests().single()
        assertEquals("job-7", sent["idempotencyKey"].text)
        assertContains(sent["userAgent"].text, "(kotlin/2.")
    }

    @Test
    fun `the client or the call sets the timeout`() = withEmulator { novu ->
        val client = Client(ClientOptions(novu.secretKey, novu.url, timeout = 300.milliseconds))
        for ((timeout, shown) in listOf(null to "300ms", 200.milliseconds to "200ms")) {
            novu.inject("""{"type": "hang"}""")
            val error = failure { client.sendReply(AGENT, hello, CallOptions(timeout = timeout)) }
            assertEquals(ErrorKind.TIMEOUT, error.kind)
            assertContains(error.message, shown)
        }
    }

    @Test
    fun `maxRetries bounds the attempts`() = withEmulator { novu ->
        repeat(3) { novu.inject("""{"type": "rateLimit", "retryAfter": 0}""") }
        val client = Client(ClientOptions(novu.secretKey, novu.url, maxRetries = 1))
        assertEquals(429, failure { client.sendReply(AGENT, hello) }.status)
        assertEquals(2, novu.requests().size)
    }

    @Test
    fun `a dropped response leaves one message and an unknown outcome`() = withEmulator { novu ->
        novu.inject("""{"type": "dropResponse"}""")
        val error = failure { Client(ClientOptions(novu.secretKey, novu.url)).sendReply(AGENT, hello) }
        assertEquals(ErrorKind.CONNECTION to Outcome.UNKNOWN, error.kind to error.outcome)
        assertNull(error.status)
        assertEquals(1, novu.messages().size)
    }

    @Test
    fun `resendWhenUnsure may post twice`() = withEmulator { novu ->
        novu.inject("""{"type": "dropResponse"}""")
        Client(ClientOptions(novu.secretKey, novu.url, resendWhenUnsure = true)).sendReply(AGENT, hello)
        assertEquals(2, novu.messages().size)
    }

    @Test
    fun `cancelling a hung call ends it and its retries`() = withEmulator { novu ->
        novu.inject("""{"type": "hang"}""")
        val client = Client(ClientOptions(novu.secretKey, novu.url, timeout = 3.seconds))
        val call = async(Dispatchers.Default) { client.sendReply(AGENT, correction) }
        novu.control("requests?waitFor=1&timeoutMs=30000")
        call.cancel()
        assertFailsWith<CancellationException> { call.await() }
        // Left running, the call would time out and be resent within this wait.
        assertEquals(408, novu.control("requests?waitFor=2&timeoutMs=5000").statusCode())
    }

    @Test
    fun `a coroutine that is already cancelled sends nothing`() = withEmulator { novu ->
        launch(start = CoroutineStart.UNDISPATCHED) {
            cancel()
            novu.client.sendReply(AGENT, hello)
        }.join()
        novu.client.sendReply(AGENT, correction)
        assertEquals(1, novu.requests().size)
    }

    @Test
    fun `close lets a call finish and refuses the next`() = withEmulator { novu ->
        novu.inject("""{"type": "stall"}""")
        val call = async(Dispatchers.Default) { novu.client.sendReply(AGENT, hello) }
        novu.control("requests?waitFor=1&timeoutMs=30000")
        novu.client.close()
        novu.control("faults/release", "{}")
        assertNotNull(call.await())
        assertEquals(ErrorKind.CONFIG, failure { novu.client.sendReply(AGENT, hello) }.kind)
    }

    @Test
    fun `a caller with no dispatcher may block after a call`() = withEmulator { novu ->
        novu.inject("""{"type": "stall"}""")
        val caller = async(Dispatchers.Unconfined) {
            novu.client.sendReply(AGENT, hello)
            runBlocking { novu.client.sendReply(AGENT, hello) }
        }
        novu.control("requests?waitFor=1&timeoutMs=30000")
        novu.control("faults/release", "{}")
        caller.await()
        assertEquals(2, novu.messages().size)
    }

    @Test
    fun `coroutines share one client`() = withEmulator { novu ->
        List(50) { async(Dispatchers.Default) { novu.client.sendReply(AGENT, hello) } }.awaitAll()
        assertEquals(50, novu.messages().size)
    }
}
