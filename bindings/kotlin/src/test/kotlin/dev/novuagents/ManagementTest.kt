package dev.novuagents

import dev.novuagents.server.ConnectorOptions
import dev.novuagents.server.agents
import dev.novuagents.server.conversations
import dev.novuagents.server.fromPath
import dev.novuagents.server.skills
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.single
import kotlinx.coroutines.flow.toList
import java.nio.file.Files
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFalse

class ManagementTest {
    @Test
    fun `a managed agent is created, linked, heard and deleted`() = withEmulator { novu ->
        val agents = novu.client.agents
        val created = agents.create(novu.research { it.copy(systemPrompt = "Be brief.") })
        assertEquals("Be brief.", created.managedRuntime?.systemPrompt)
        assertEquals("novu-web-chat", agents.linkProvider("research", "novu-web-chat").integration.providerId)

        novu.control("agents/research/scripts", """{"steps": [{"type": "say", "text": "At six."}]}""")
        val opened = novu.control("conversations", """{"platform": "web_chat", "agentId": "research"}""")
        novu.control("conversations/${parse(opened.body())["id"].text}/actions", say("When is high tide?"))

        val conversations = novu.client.conversations
        val identifier = conversations.list(ConversationFilter(agentId = "research")).single().identifier
        assertEquals(Platform.WEB_CHAT, conversations.get(identifier).channels.single().platform)
        val timeline = conversations.activities(identifier, pageSize = 1).toList()
        assertEquals(
            listOf("subscriber: When is high tide?", "agent: At six."),
            timeline.filter { it.type == ActivityType.MESSAGE }.map { "${it.senderType}: ${it.content}" },
        )

        agents.delete("research", deleteFromProvider = true)
        assertEquals(emptyList(), agents.list("research").toList())
    }

    @Test
    fun `no list of tools means all eight, and an empty one none`() = withEmulator { novu ->
        for ((tools, count) in listOf(
            null to 8,
            emptyList<BuiltInTool>() to 0,
            listOf(BuiltInTool.GREP) to 1,
        )) {
            val created = novu.client.agents.create(novu.research { it.copy(tools = tools) })
            assertEquals(count, created.managedRuntime?.tools?.size)
        }
    }

    @Test
    fun `a list is cold, and fetches only the pages that are read`() = withEmulator { novu ->
        novu.control("conversations/many", """{"count": 4, "conversation": {"platform": "slack"}}""")
        val list = novu.client.conversations.list(pageSize = 2)
        assertEquals(0, novu.requests().size)
        list.first()
        assertEquals(1, novu.requests().size)
        assertEquals(5, list.toList().map { it.id }.toSet().size)
        assertEquals(4, novu.requests().size)
    }

    @Test
    fun `a bad argument is named, and nothing is sent`() = withEmulator { novu ->
        val agents = novu.client.agents
        val cases = mapOf<String, suspend () -> Any>(
            "page-size pageSize" to { agents.list(pageSize = -1).toList() },
            "page-size pageSize " to { agents.list(pageSize = 101).toList() },
            "path-id agentId" to { agents.get("..") },
            "json-value agentId" to { agents.get("\uD800") },
            "json-value $.name" to { agents.create(NewAgent("\uD800", "a")) },
            "agent-identifier $.identifier" to { agents.create(NewAgent("A", "a b")) },
        )
        for ((place, call) in cases) assertEquals(listOf(place.trim()), failure { call() }.violations.places)
        assertEquals(0, novu.requests().size)
        novu.client.close()
        assertEquals(ErrorKind.CONFIG, failure { agents.list().toList() }.kind)
    }

    @Test
    fun `a dashboard route needs the bearer token, and uploads a saved skill`() = withEmulator { novu ->
        val connector = novu.client.agents.connector(
            ConnectorOptions(ConnectorProvider.ANTHROPIC, apiKey = "sk"),
        )
        val file = Files.createTempFile("SKILL", ".md").also { it.toFile().deleteOnExit() }
        Files.writeString(
            file,
            "\uFEFF---\r\nname: tides\r\ndescription: Tides.\r\n---\r\nRead the table.\r\n",
        )
        val source = SkillSource.fromPath("$file")
        assertContains(failure { novu.client.skills.upload(connector.id, source) }.message, "dashboard")
        novu.dashboard().use { assertEquals(1, it.skills.upload(connector.id, source).size) }
    }

    @Test
    fun `no printed form holds a key or a token`() = withEmulator { novu ->
        val secret = "invalid-and-very-secret"
        val connector = ConnectorOptions(ConnectorProvider.ANTHROPIC, apiKey = secret)
        val options = ClientOptions(novu.secretKey, novu.url, bearerToken = secret)
        val client = Client(options)
        val errors = listOf(
            failure { novu.client.agents.verifyCredentials(connector) },
            failure { client.agents.conversationUsage() },
        )
        val printed = listOf(connector, options, client, WelcomeResult(true, claimToken = secret))
        assertFalse(secret in "$printed ${errors.map { it.stackTraceToString() }}")
    }
}

private suspend fun Emulator.research(change: (ManagedRuntimeSpec) -> ManagedRuntimeSpec): NewAgent {
    val demo = client.agents.connector(ConnectorOptions(ConnectorProvider.NOVU_ANTHROPIC))
    return NewAgent(
        "Research",
        "research",
        managedRuntime = change(ManagedRuntimeSpec(demo.providerId, demo.id)),
    )
}

private fun Emulator.dashboard() = Client(ClientOptions(secretKey, url, bearerToken = dashboardToken))
