package dev.novuagents

import com.sun.net.httpserver.HttpServer
import dev.novuagents.server.Agents
import dev.novuagents.server.ConnectorOptions
import dev.novuagents.server.Conversations
import dev.novuagents.server.Skills
import dev.novuagents.server.agents
import dev.novuagents.server.conversations
import dev.novuagents.server.skills
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.runBlocking
import java.lang.reflect.Modifier
import java.net.InetAddress
import java.net.InetSocketAddress
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.Test
import kotlin.test.assertEquals

private class Route(val request: String, val call: suspend Client.() -> Any?)

private val claude = ConnectorOptions(ConnectorProvider.ANTHROPIC, "n", "sk", "r", "w", "e")
private const val KEY = """"apiKey":"sk","region":"r","externalWorkspaceId":"w""""

private val ROUTES = listOf(
    Route("""POST agents {"name":"A","identifier":"a"}""") { agents.create(NewAgent("A", "a")) },
    Route("GET agents?identifier=a&limit=5") { agents.list("a", pageSize = 5).toList() },
    Route("GET agents/a") { agents.get("a") },
    Route("""PATCH agents/a {"active":false}""") { agents.update("a", AgentUpdate(active = false)) },
    Route("""PUT agents/a/bridge {"bridgeUrl":null}""") { agents.setBridge("a", BridgeUpdate("")) },
    Route("DELETE agents/a?deleteFromProvider=true") { agents.delete("a", deleteFromProvider = true) },
    Route("""POST agents/a/integrations {"integrationIdentifier":"i"}""") { agents.link("a", "i") },
    Route("""POST agents/a/integrations {"providerId":"p"}""") { agents.linkProvider("a", "p") },
    Route("GET agents/a/integrations?integrationIdentifier=i&limit=5") {
        agents.listLinks("a", "i", 5).toList()
    },
    Route("""PATCH agents/a/integrations/l {"integrationIdentifier":"i"}""") { agents.relink("a", "l", "i") },
    Route("DELETE agents/a/integrations/l") { agents.unlink("a", "l") },
    Route("""POST agents/a/welcome-message {"integrationIdentifier":"i","conversationId":"c"}""") {
        agents.sendWelcome("a", "i", "c")
    },
    Route("""POST agents/generate {"prompt":"Triage issues"}""") { agents.draft("Triage issues") },
    Route(
        """GET integrations, POST integrations {"providerId":"anthropic","kind":"agent","name":"n",""" +
            """"active":true,"credentials":{$KEY,"externalEnvironmentId":"e"}}""",
    ) { agents.connector(claude) },
    Route("""POST agents/verify-credentials {$KEY,"providerId":"anthropic"}""") {
        agents.verifyCredentials(claude)
    },
    Route("GET agents/a/runtime/config") { agents.runtimeConfig("a") },
    Route("""PATCH agents/a/runtime/config {"tools":[]}""") {
        agents.updateRuntimeConfig("a", RuntimeConfigUpdate(tools = emptyList()))
    },
    Route("GET agents/a/mcp-servers") { agents.mcpServers("a") },
    Route("""POST agents/a/mcp-servers {"mcpId":"m"}""") { agents.enableMcpServer("a", "m") },
    Route("DELETE agents/a/mcp-servers/m") { agents.disableMcpServer("a", "m") },
    Route("""PUT agents/a/mcp-servers {"mcpIds":["m"]}""") { agents.replaceMcpServers("a", listOf("m")) },
    Route("""POST agents/a/mcp-servers/m/oauth/url {"subscriberId":"s","conversationId":"c"}""") {
        agents.authorizeMcpServer("a", "m", "s", "c")
    },
    Route("GET agents/a/mcp-servers/m/connection?subscriberId=s") { agents.mcpConnection("a", "m", "s") },
    Route("POST agents/a/mcp-servers/m/provider-vault") { agents.providerVault("a", "m") },
    Route("GET agents/a/demo-quota") { agents.demoQuota("a") },
    Route("""POST agents/a/migrate-runtime {"integrationId":"i"}""") { agents.migrateRuntime("a", "i") },
    Route("GET agents/a/usage") { agents.workflows("a") },
    Route("GET agents/usage/conversations") { agents.conversationUsage() },
    Route(
        """POST agents/skills {"integrationId":"i","source":{"type":"github-repo","repo":"o/r","skills":["f"]}}""",
    ) {
        skills.upload("i", SkillSource.githubRepo("o/r", listOf("f")))
    },
    Route("GET conversations?limit=5&status=active") {
        conversations.list(ConversationFilter(ConversationStatus.ACTIVE), pageSize = 5).toList()
    },
    Route("GET conversations/conv_1") { conversations.get("conv_1") },
    Route("""PATCH conversations/conv_1 {"title":"t"}""") {
        conversations.update("conv_1", ConversationUpdate(title = "t"))
    },
    Route("DELETE conversations/conv_1") { conversations.delete("conv_1") },
    Route("GET conversations/conv_1/activities?limit=5&orderBy=createdAt&orderDirection=ASC") {
        conversations.activities("conv_1", pageSize = 5).toList()
    },
)

class ManagementRouteTest {
    @Test
    fun `each method sends its arguments to its route once`() = runBlocking {
        val requests = CopyOnWriteArrayList<String>()
        val server = HttpServer.create(InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0)
        server.createContext("/v1/") { exchange ->
            val body = exchange.requestBody.readAllBytes().decodeToString()
            requests +=
                "${exchange.requestMethod} ${"${exchange.requestURI}".removePrefix("/v1/")} $body".trim()
            val response = """{"data": {"_id": "1"}}""".toByteArray()
            exchange.sendResponseHeaders(200, response.size.toLong())
            exchange.responseBody.use { it.write(response) }
        }
        server.start()
        try {
            val url = "http://127.0.0.1:${server.address.port}"
            Client(ClientOptions("", url, bearerToken = "t", environmentId = "0".repeat(24))).use {
                for (route in ROUTES) {
                    requests.clear()
                    route.call(it)
                    assertEquals(route.request, requests.joinToString())
                }
            }
        } finally {
            server.stop(0)
        }
    }

    @Test
    fun `there is a route above for every method`() {
        val methods = listOf(Agents::class, Conversations::class, Skills::class)
            .flatMap { it.java.declaredMethods.toList() }
            .filter { Modifier.isPublic(it.modifiers) && !it.isSynthetic }
        assertEquals(methods.size, ROUTES.size)
    }
}
