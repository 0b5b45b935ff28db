import type { ListOptions, ManageOptions } from "./caller.js";

/** The options of `agents.list`. */
export interface ListAgentsOptions extends ListOptions {
  /** Only the agents whose identifier contains this. */
  identifier?: string | undefined;
}

/** The options of `agents.listLinks`. */
export interface ListLinksOptions extends ListOptions {
  /** Only the links to this integration. */
  integrationIdentifier?: string | undefined;
}

/** The options of `agents.delete`. */
export interface DeleteAgentOptions extends ManageOptions {
  /** Also archive a managed agent at its provider. */
  deleteFromProvider?: boolean | undefined;
}

/** The options of `agents.sendWelcome` and `agents.authorizeMcpServer`. */
export interface InConversationOptions extends ManageOptions {
  /** The conversation that it belongs to. */
  conversationId?: string | undefined;
}

/** An account at a model's provider. */
export interface CredentialOptions extends ManageOptions {
  /** The provider's key. */
  apiKey?: string | undefined;
  /** For Claude on AWS, the region. */
  region?: string | undefined;
  /** The provider's workspace. Claude on AWS needs it. */
  workspaceId?: string | undefined;
}

/** Which connector to use, and the credentials to make it with. */
export interface ConnectorOptions extends CredentialOptions {
  /** Only the connector of this name. */
  name?: string | undefined;
  /** An environment that exists at the provider. */
  environmentId?: string | undefined;
}
