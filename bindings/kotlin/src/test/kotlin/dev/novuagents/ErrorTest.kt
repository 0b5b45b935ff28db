package dev.novuagents

import dev.novuagents.ffi.NativeRequest
import dev.novuagents.ffi.nativeValidateReply
import kotlinx.serialization.json.JsonPrimitive
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFalse
import kotlin.time.Duration.Companion.seconds

class ErrorTest {
    /** Without its walk, this value fails where UniFFI reports panics. */
    private val unchecked = NativeRequest.Typed(
        request(Reply(signals = listOf(Signal.setMetadata("k", JsonPrimitive(Double.NaN))))),
    )

    @Test
    fun `each fault has its kind, outcome and status`() = withEmulator { novu ->
        suspend fun check(fault: String, kind: ErrorKind, outcome: Outcome, status: Int) {
            novu.inject(fault)
            val error = failure { novu.client.sendReply(AGENT, hello) }
            assertEquals(Triple(kind, outcome, status), Triple(error.kind, error.outcome, error.status))
            assertEquals(if (status == 429) 7.seconds else null, error.retryAfter)
            assertEquals(status == 500, error.errorId != null)
            assertContains(error.message, "$status")
        }
        check("""{"type": "rateLimit", "retryAfter": 7}""", ErrorKind.RATE_LIMIT, Outcome.NOT_APPLIED, 429)
        check("""{"type": "planLimit"}""", ErrorKind.PLAN_LIMIT, Outcome.NOT_APPLIED, 402)
        check("""{"type": "platformFailure", "status": 401}""", ErrorKind.DELIVERY, Outcome.NOT_APPLIED, 401)
        check("""{"type": "postedThenFailed"}""", ErrorKind.DELIVERY, Outcome.UNKNOWN, 502)
        check("""{"type": "serverError", "status": 500}""", ErrorKind.API, Outcome.UNKNOWN, 500)
    }

    @Test
    fun `a failure after an applied step is partial`() = withEmulator { novu ->
        novu.inject("""{"type": "platformFailure", "status": 400}""")
        val both = request(Reply("Hi").copy(toolResults = listOf(ToolResult("c"))))
        assertEquals(Outcome.PARTIAL, failure { novu.client.sendReply(AGENT, both) }.outcome)
    }

    @Test
    fun `an unknown conversation is not found`() = withEmulator { novu ->
        val error = failure { novu.client.sendReply(AGENT, hello.copy(conversationId = "0".repeat(24))) }
        assertEquals(ErrorKind.NOT_FOUND to 404, error.kind to error.status)
    }

    @Test
    fun `all violations come back together`() {
        val expected = setOf("conversation-id-format $.conversationId", "markdown-blank $.reply.markdown")
        assertEquals(expected, validateReply(ReplyRequest("conv_1", INTEGRATION, Reply(" "))).places.toSet())
        assertEquals(emptyList(), validateReply(hello))
    }

    @Test
    fun `no printed form holds the secret key`() = withEmulator { novu ->
        val secret = "wrong-and-very-secret"
        val options = ClientOptions(secret, novu.url)
        val client = Client(options)
        val refused = failure { client.sendReply(AGENT, hello) }
        assertEquals(ErrorKind.AUTHENTICATION, refused.kind)
        val misplaced = failure { Client(ClientOptions(secret, apiUrl = secret)) }
        assertFalse(
            secret in "$options $client ${refused.stackTraceToString()} ${misplaced.stackTraceToString()}",
        )
    }

    @Test
    fun `a panic in Rust is an error, and the library goes on`() = withEmulator { novu ->
        val error =
            failure { novu.client.call { sendReply(AGENT, unchecked, CallOptions().toNative(), null) } }
        assertEquals(ErrorKind.INTERNAL to Outcome.UNKNOWN, error.kind to error.outcome)
        assertContains(error.message, "expected value")
        novu.client.sendReply(AGENT, hello)
        assertEquals(1, novu.messages().size)
    }

    @Test
    fun `a failure inside the library is an error and not a crash`() {
        val error = failure { callNative { nativeValidateReply(unchecked) } }
        assertEquals(ErrorKind.INTERNAL to Outcome.UNKNOWN, error.kind to error.outcome)
    }
}
