package dev.novuagents

import dev.novuagents.server.ConnectorOptions
import dev.novuagents.server.agents
import dev.novuagents.server.conversations
import kotlinx.coroutines.flow.single
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.yield
import kotlinx.serialization.json.jsonObject
import java.util.concurrent.atomic.AtomicInteger
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals

private const val FIRST = "6710f3a00000000000000001"
private const val SECOND = "6710f3a00000000000000004"

class TokenTest {
    @Test
    fun `the environment is the key's, or the one given`() = withEmulator { novu ->
        novu.control("switches", """{"secondEnvironment": true}""", "PATCH")
        novu.keyed().use { it.agents.workflows(AGENT) }
        assertEquals(listOf("/v1/environments/me", "/v1/agents/$AGENT/usage"), novu.logged("path"))

        val unsure = novu.keyless { novu.dashboardToken }.use { failure { it.agents.get(AGENT) } }
        assertContains(unsure.message, "$FIRST (Development), $SECOND (Production)")
        val demo = ConnectorOptions(ConnectorProvider.NOVU_ANTHROPIC)
        for ((id, identifier) in listOf(FIRST to "novu-anthropic", SECOND to "second-novu-anthropic")) {
            val found = novu.keyless(id) { novu.dashboardToken }.use { it.agents.connector(demo) }
            assertEquals(identifier, found.identifier)
        }
    }

    @Test
    fun `the function runs for each page and resend`() = withEmulator { novu ->
        novu.control("conversations", """{"platform": "email"}""")
        novu.inject("""{"type": "rateLimit", "retryAfter": 0}""")
        val calls = AtomicInteger()
        val client = novu.keyless(FIRST) {
            yield()
            novu.dashboardToken.also { calls.incrementAndGet() }
        }
        assertEquals(2, client.use { it.conversations.list(pageSize = 1).toList() }.size)
        assertEquals(listOf("429", "200", "200") to 3, novu.logged("status") to calls.get())
    }

    @Test
    fun `a function that fails is named, and nothing is sent`() = withEmulator { novu ->
        val client = novu.keyless { error("eyJhbGci.e30.c2ln has expired") }
        val failed = client.use { failure { it.agents.delete(AGENT) } }
        assertEquals(ErrorKind.AUTHENTICATION to Outcome.NOT_APPLIED, failed.kind to failed.outcome)
        assertContains(failed.message, "failed: java.lang.IllegalStateException: [secret] has expired")
        assertEquals(emptyList(), novu.logged("path"))

        val both = ClientOptions(apiUrl = novu.url, bearerToken = "a", bearerTokenProvider = { "b" })
        assertContains(failure { Client(both) }.message, "not both")
    }

    @Test
    fun `a conversation is changed and deleted`() = withEmulator { novu ->
        novu.keyed().use { client ->
            val identifier = client.conversations.list().single().identifier
            val metadata = parse("""{"order": 7}""").jsonObject
            val update = ConversationUpdate(ConversationStatus.RESOLVED, "Refund", metadata)
            val changed = client.conversations.update(identifier, update)
            assertEquals(update, ConversationUpdate(changed.status, changed.title, changed.metadata))
            client.conversations.delete(identifier)
            assertEquals(emptyList(), client.conversations.list().toList())
        }
    }
}

private fun Emulator.keyed() = Client(ClientOptions(secretKey, url, bearerToken = dashboardToken))

private fun Emulator.keyless(environmentId: String? = null, token: suspend () -> String) =
    Client(ClientOptions("", url, environmentId = environmentId, bearerTokenProvider = token))

private fun Emulator.logged(member: String) = requests().map { it[member].text }
