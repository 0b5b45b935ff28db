package dev.novuagents.server

import dev.novuagents.AgentDraft
import dev.novuagents.AgentLink
import dev.novuagents.AgentRecord
import dev.novuagents.AgentUpdate
import dev.novuagents.AgentWorkflow
import dev.novuagents.BridgeUpdate
import dev.novuagents.Client
import dev.novuagents.Connector
import dev.novuagents.ConversationUsage
import dev.novuagents.DemoQuota
import dev.novuagents.McpAuthorization
import dev.novuagents.McpConnection
import dev.novuagents.McpEnablement
import dev.novuagents.McpReplacement
import dev.novuagents.NewAgent
import dev.novuagents.ProviderVault
import dev.novuagents.RuntimeConfig
import dev.novuagents.RuntimeConfigUpdate
import dev.novuagents.RuntimeMigration
import dev.novuagents.Walk
import dev.novuagents.WelcomeResult
import dev.novuagents.checked
import dev.novuagents.ffi.AgentRows
import dev.novuagents.ffi.LinkRows
import dev.novuagents.ffi.NativeClient
import dev.novuagents.visit
import kotlinx.coroutines.flow.Flow

/** The agents of this client's environment. */
val Client.agents: Agents get() = Agents(this)

/**
 * The agents of an environment. Each `agentId` is an agent's `identifier`.
 *
 * A list is a cold flow, which fetches `pageSize` rows at a time: from 1 to 100, and 100 by default.
 * The methods marked "Dashboard" need the client's `bearerToken`.
 */
class Agents internal constructor(private val client: Client) {
    /** Creates an agent. Use the identifier that comes back: Novu changes one that is taken. */
    suspend fun create(agent: NewAgent): AgentRecord =
        client.call { createAgent(agent.also { Walk().visit(it) }) }

    /** Every agent, newest first, or those whose identifier contains [identifier]. */
    fun list(identifier: String? = null, pageSize: Int? = null): Flow<AgentRecord> =
        client.rows(AgentRows::next) { listAgents(identifier?.checked("identifier"), pageSize) }

    /** One agent. For a managed one, with its prompt and tools. */
    suspend fun get(agentId: String): AgentRecord = about(agentId) { getAgent(it) }

    /** Changes an agent. In production Novu takes only `active` and `bridgeUrl`. */
    suspend fun update(agentId: String, update: AgentUpdate): AgentRecord =
        about(agentId) { id -> updateAgent(id, update.also { Walk().visit(it) }) }

    /** Changes where an agent's events go. `""` clears a URL. */
    suspend fun setBridge(agentId: String, update: BridgeUpdate): AgentRecord =
        about(agentId) { id -> setBridge(id, update.also { Walk().visit(it) }) }

    /** Deletes an agent and its links. With [deleteFromProvider], a managed one is archived there too. */
    suspend fun delete(agentId: String, deleteFromProvider: Boolean = false): Unit =
        about(agentId) { deleteAgent(it, deleteFromProvider) }

    /** Links an integration that exists. */
    suspend fun link(agentId: String, integrationIdentifier: String): AgentLink =
        about(agentId) { link(it, integrationIdentifier.checked("integrationIdentifier")) }

    /** Links `novu-web-chat` or `novu-email-agent`, which Novu sets up itself. */
    suspend fun linkProvider(agentId: String, providerId: String): AgentLink =
        about(agentId) { linkProvider(it, providerId.checked("providerId")) }

    /** An agent's links, or only those to [integrationIdentifier]. */
    fun listLinks(
        agentId: String,
        integrationIdentifier: String? = null,
        pageSize: Int? = null,
    ): Flow<AgentLink> = client.rows(LinkRows::next) {
        val integration = integrationIdentifier?.checked("integrationIdentifier")
        listLinks(agentId.checked("agentId"), integration, pageSize)
    }

    /** Points a link at another integration. */
    suspend fun relink(agentId: String, linkId: String, integrationIdentifier: String): AgentLink =
        about(agentId) {
            relink(it, linkId.checked("linkId"), integrationIdentifier.checked("integrationIdentifier"))
        }

    /** Removes a link. */
    suspend fun unlink(agentId: String, linkId: String): Unit =
        about(agentId) { unlink(it, linkId.checked("linkId")) }

    /** Sends Novu's welcome message over a linked integration. */
    suspend fun sendWelcome(
        agentId: String,
        integrationIdentifier: String,
        conversationId: String? = null,
    ): WelcomeResult = about(agentId) {
        val integration = integrationIdentifier.checked("integrationIdentifier")
        sendWelcome(it, integration, conversationId?.checked("conversationId"))
    }

    /** Has Novu propose a managed agent for a description of 8 to 2,000 characters. Nothing is stored. */
    suspend fun draft(prompt: String): AgentDraft = client.call { draftAgent(prompt.checked("prompt")) }

    /** Finds an active connector, or else creates one with the given key. One that is found keeps its own. */
    suspend fun connector(options: ConnectorOptions): Connector =
        client.call { connector(options.toNative()) }

    /** Tries a key at its provider, and stores nothing. A key that is refused is an exception. */
    suspend fun verifyCredentials(options: ConnectorOptions): Unit =
        client.call { verifyCredentials(options.toNative()) }

    /** Dashboard: a managed agent's model, prompt, tools and skills. */
    suspend fun runtimeConfig(agentId: String): RuntimeConfig = about(agentId) { runtimeConfig(it) }

    /** Dashboard: changes them. A null list stays as it is, and an empty one is cleared. */
    suspend fun updateRuntimeConfig(agentId: String, update: RuntimeConfigUpdate): RuntimeConfig =
        about(agentId) { id -> updateRuntimeConfig(id, update.also { Walk().visit(it) }) }

    /** Dashboard: an agent's MCP servers. */
    suspend fun mcpServers(agentId: String): List<McpEnablement> = about(agentId) { mcpServers(it) }

    /** Dashboard: turns on a server from Novu's catalogue. */
    suspend fun enableMcpServer(agentId: String, mcpId: String): McpEnablement =
        about(agentId) { enableMcpServer(it, mcpId.checked("mcpId")) }

    /** Dashboard: turns a server off. Every subscriber's connection to it is removed. */
    suspend fun disableMcpServer(agentId: String, mcpId: String): Unit =
        about(agentId) { disableMcpServer(it, mcpId.checked("mcpId")) }

    /** Dashboard: makes these the agent's servers, up to 64. Look at the result's `failed`. */
    suspend fun replaceMcpServers(agentId: String, mcpIds: List<String>): McpReplacement {
        Walk("mcpIds").apply { elements(mcpIds) { visit(it) } }
        return about(agentId) { replaceMcpServers(it, mcpIds) }
    }

    /** Dashboard: the link at which a subscriber authorises a server. */
    suspend fun authorizeMcpServer(
        agentId: String,
        mcpId: String,
        subscriberId: String,
        conversationId: String? = null,
    ): McpAuthorization = about(agentId) {
        val conversation = conversationId?.checked("conversationId")
        authorizeMcpServer(it, mcpId.checked("mcpId"), subscriberId.checked("subscriberId"), conversation)
    }

    /** Dashboard: a subscriber's authorisation of a server, if they have started one. */
    suspend fun mcpConnection(agentId: String, mcpId: String, subscriberId: String): McpConnection? =
        about(agentId) { mcpConnection(it, mcpId.checked("mcpId"), subscriberId.checked("subscriberId")) }

    /** Dashboard: the link at which its user authorises a server that the provider manages. */
    suspend fun providerVault(agentId: String, mcpId: String): ProviderVault =
        about(agentId) { providerVault(it, mcpId.checked("mcpId")) }

    /** Dashboard: what is left of Novu's demo credentials. */
    suspend fun demoQuota(agentId: String): DemoQuota = about(agentId) { demoQuota(it) }

    /** Dashboard: moves an agent from the demo to an `anthropic` connector. */
    suspend fun migrateRuntime(agentId: String, integrationId: String): RuntimeMigration =
        about(agentId) { migrateRuntime(it, integrationId.checked("integrationId")) }

    /** Dashboard: the workflows that use an agent. */
    suspend fun workflows(agentId: String): List<AgentWorkflow> = about(agentId) { workflows(it) }

    /** Dashboard: the conversations that count towards the plan in this period. */
    suspend fun conversationUsage(): ConversationUsage = client.call { conversationUsage() }

    private suspend fun <T> about(agentId: String, call: suspend NativeClient.(agentId: String) -> T): T =
        client.call { call(agentId.checked("agentId")) }
}
