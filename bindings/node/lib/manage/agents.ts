import type { CoreClient } from "../addon.js";
import type {
  AgentDraft,
  AgentLink,
  AgentRecord,
  AgentUpdate,
  AgentWorkflow,
  BridgeUpdate,
  Connector,
  ConnectorProvider,
  ConversationUsage,
  DemoQuota,
  McpAuthorization,
  McpConnection,
  McpEnablement,
  McpReplacement,
  NewAgent,
  ProviderVault,
  RuntimeConfig,
  RuntimeConfigUpdate,
  RuntimeMigration,
  WelcomeResult,
} from "../generated/index.js";
import { Caller, type ManageOptions } from "./caller.js";
import type {
  ConnectorOptions,
  CredentialOptions,
  DeleteAgentOptions,
  InConversationOptions,
  ListAgentsOptions,
  ListLinksOptions,
} from "./options.js";

const CREDENTIALS = { apiKey: "a string", region: "a string", workspaceId: "a string" } as const;
const CONNECTOR = { ...CREDENTIALS, name: "a string", environmentId: "a string" } as const;
const IN_CONVERSATION = { conversationId: "a string" } as const;

/** The agents of an environment. Each `agentId` is an agent's `identifier`. */
export class Agents {
  readonly #core: Caller;

  /** @internal */
  constructor(client: CoreClient) {
    this.#core = new Caller(client);
  }

  /** Creates an agent. Use the identifier that comes back: Novu changes one that is taken. */
  create(agent: NewAgent, options?: ManageOptions): Promise<AgentRecord> {
    return this.#core.call("agents.create", { agent }, options);
  }

  /** Every agent, newest first. */
  list(options?: ListAgentsOptions): AsyncIterable<AgentRecord> {
    return this.#core.list("agents.list", {}, options, { identifier: "a string" });
  }

  /** One agent. For a managed one, with its prompt and tools. */
  get(agentId: string, options?: ManageOptions): Promise<AgentRecord> {
    return this.#core.call("agents.get", { agentId }, options);
  }

  /** Changes an agent. In production Novu takes only `active` and `bridgeUrl`. */
  update(agentId: string, update: AgentUpdate, options?: ManageOptions): Promise<AgentRecord> {
    return this.#core.call("agents.update", { agentId, update }, options);
  }

  /** Changes where Novu calls an agent. */
  setBridge(agentId: string, update: BridgeUpdate, options?: ManageOptions): Promise<AgentRecord> {
    return this.#core.call("agents.setBridge", { agentId, update }, options);
  }

  /** Deletes an agent and its links. */
  delete(agentId: string, options?: DeleteAgentOptions): Promise<void> {
    return this.#core.call("agents.delete", { agentId }, options, { deleteFromProvider: "true or false" });
  }

  /** Links an integration that exists. */
  link(agentId: string, integrationIdentifier: string, options?: ManageOptions): Promise<AgentLink> {
    return this.#core.call("agents.link", { agentId, integrationIdentifier }, options);
  }

  /** Links `novu-web-chat` or `novu-email-agent`, which Novu sets up itself. */
  linkProvider(agentId: string, providerId: string, options?: ManageOptions): Promise<AgentLink> {
    return this.#core.call("agents.linkProvider", { agentId, providerId }, options);
  }

  /** An agent's links. */
  listLinks(agentId: string, options?: ListLinksOptions): AsyncIterable<AgentLink> {
    return this.#core.list("agents.listLinks", { agentId }, options, { integrationIdentifier: "a string" });
  }

  /** Points a link at another integration. */
  relink(
    agentId: string,
    linkId: string,
    integrationIdentifier: string,
    options?: ManageOptions,
  ): Promise<AgentLink> {
    return this.#core.call("agents.relink", { agentId, linkId, integrationIdentifier }, options);
  }

  /** Removes a link. */
  unlink(agentId: string, linkId: string, options?: ManageOptions): Promise<void> {
    return this.#core.call("agents.unlink", { agentId, linkId }, options);
  }

  /** Sends Novu's welcome message over a linked integration. */
  sendWelcome(
    agentId: string,
    integrationIdentifier: string,
    options?: InConversationOptions,
  ): Promise<WelcomeResult> {
    return this.#core.call(
      "agents.sendWelcome",
      { agentId, integrationIdentifier },
      options,
      IN_CONVERSATION,
    );
  }

  /** Has Novu propose a managed agent for a description of 8 to 2,000 characters. Nothing is stored. */
  draft(prompt: string, options?: ManageOptions): Promise<AgentDraft> {
    return this.#core.call("agents.draft", { prompt }, options);
  }

  /** Finds an active connector, or else creates one with `apiKey`. One that is found keeps its own key. */
  connector(provider: ConnectorProvider, options?: ConnectorOptions): Promise<Connector> {
    return this.#core.call("agents.connector", { provider }, options, CONNECTOR);
  }

  /** Tries a key at its provider, and stores nothing. A key that is refused is an error. */
  verifyCredentials(provider: ConnectorProvider, options: CredentialOptions): Promise<void> {
    return this.#core.call("agents.verifyCredentials", { provider }, options, CREDENTIALS);
  }

  /** A managed agent's model, prompt, tools and skills. Needs `bearerToken`. */
  runtimeConfig(agentId: string, options?: ManageOptions): Promise<RuntimeConfig> {
    return this.#core.call("agents.runtimeConfig", { agentId }, options);
  }

  /** Changes a managed agent. Needs `bearerToken`. */
  updateRuntimeConfig(
    agentId: string,
    update: RuntimeConfigUpdate,
    options?: ManageOptions,
  ): Promise<RuntimeConfig> {
    return this.#core.call("agents.updateRuntimeConfig", { agentId, update }, options);
  }

  /** An agent's MCP servers. Needs `bearerToken`. */
  mcpServers(agentId: string, options?: ManageOptions): Promise<McpEnablement[]> {
    return this.#core.call("agents.mcpServers", { agentId }, options);
  }

  /** Turns on a server from Novu's catalogue. Needs `bearerToken`. */
  enableMcpServer(agentId: string, mcpId: string, options?: ManageOptions): Promise<McpEnablement> {
    return this.#core.call("agents.enableMcpServer", { agentId, mcpId }, options);
  }

  /** Turns a server off, and removes every subscriber's connection to it. Needs `bearerToken`. */
  disableMcpServer(agentId: string, mcpId: string, options?: ManageOptions): Promise<void> {
    return this.#core.call("agents.disableMcpServer", { agentId, mcpId }, options);
  }

  /** Makes these the agent's servers, up to 64. Look at the result's `failed`. Needs `bearerToken`. */
  replaceMcpServers(
    agentId: string,
    mcpIds: readonly string[],
    options?: ManageOptions,
  ): Promise<McpReplacement> {
    return this.#core.call("agents.replaceMcpServers", { agentId, mcpIds }, options);
  }

  /** The link at which a subscriber authorises a server. Needs `bearerToken`. */
  authorizeMcpServer(
    agentId: string,
    mcpId: string,
    subscriberId: string,
    options?: InConversationOptions,
  ): Promise<McpAuthorization> {
    const args = { agentId, mcpId, subscriberId };
    return this.#core.call("agents.authorizeMcpServer", args, options, IN_CONVERSATION);
  }

  /** A subscriber's authorisation of a server, if they have started one. Needs `bearerToken`. */
  mcpConnection(
    agentId: string,
    mcpId: string,
    subscriberId: string,
    options?: ManageOptions,
  ): Promise<McpConnection | undefined> {
    return this.#core.call("agents.mcpConnection", { agentId, mcpId, subscriberId }, options);
  }

  /** Where the dashboard's user authorises a server that the provider manages. Needs `bearerToken`. */
  providerVault(agentId: string, mcpId: string, options?: ManageOptions): Promise<ProviderVault> {
    return this.#core.call("agents.providerVault", { agentId, mcpId }, options);
  }

  /** What is left of Novu's demo credentials. Needs `bearerToken`. */
  demoQuota(agentId: string, options?: ManageOptions): Promise<DemoQuota> {
    return this.#core.call("agents.demoQuota", { agentId }, options);
  }

  /** Moves an agent from the demo to an `anthropic` connector. Needs `bearerToken`. */
  migrateRuntime(agentId: string, integrationId: string, options?: ManageOptions): Promise<RuntimeMigration> {
    return this.#core.call("agents.migrateRuntime", { agentId, integrationId }, options);
  }

  /** The workflows that use an agent. Needs `bearerToken`. */
  workflows(agentId: string, options?: ManageOptions): Promise<AgentWorkflow[]> {
    return this.#core.call("agents.workflows", { agentId }, options);
  }

  /** The conversations that count towards the plan in this period. Needs `bearerToken`. */
  conversationUsage(options?: ManageOptions): Promise<ConversationUsage> {
    return this.#core.call("agents.conversationUsage", {}, options);
  }
}
