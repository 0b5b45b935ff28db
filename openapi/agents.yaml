# The one description of the wire. `cargo xtask generate` turns it into code for every language.
#
# Extensions that the generator reads:
#   x-topic        the generated file for this schema and those after it, up to the next x-topic
#   x-rule         the rule id for anything wrong at or below this schema or member
#   x-check        a function in the protocol crate's `rules::checks` that also examines this object
#   x-handwritten  Rust has a hand-written type in place of this one
#   x-open         a set of strings that Novu adds to: other values are allowed
#   x-constants    the values that code names, of a set that users do not see; without any, the set is a plain string
#   x-case         a union member's name in code, where its `type` or schema name will not do
#   x-sent         callers give us this object, although no request holds it as it is
#   x-read         Novu sends this object and code decodes it, so a missing or mistyped optional member is tolerated
#   x-defaulted    a member of an object that Novu sends, which is read as empty when it is missing or mistyped
#   x-name         what code calls a member of such an object, where not as on the wire
#   x-keeps-empty  an optional list for which empty and absent mean different things
#
# A member whose `enum` has one value is a tag: code fills it in, and unions are told apart by it.
# Add new members last. Their order is the order of arguments in Swift and Kotlin.
openapi: 3.0.3
info:
  title: Novu Agents
  description: The routes of Novu Agents, as the novu-agents client uses them. Independent of Novu.
  version: "1"
  license: { name: MIT OR Apache-2.0 }
servers:
  - { url: "https://api.novu.co", description: US }
  - { url: "https://eu.api.novu.co", description: EU }
security:
  - secretKey: []

paths:
  /v1/agents/{agentId}/reply:
    post:
      operationId: sendReply
      summary: Post or edit a message, with effects on its conversation
      description: >-
        The steps run in a fixed order and without a transaction: typing, tool results, the approval request,
        the message, signals, reactions, deletes, resolve. An error leaves the earlier steps done.
      parameters:
        - $ref: "#/components/parameters/AgentId"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ReplyRequest" }
            examples:
              markdown:
                value:
                  conversationId: 6710f3a2c4b5d6e7f8091a2b
                  integrationIdentifier: slack-helpdesk
                  reply: { markdown: Your parcel **left the depot** at noon. }
              card:
                value:
                  conversationId: 6710f3a2c4b5d6e7f8091a2b
                  integrationIdentifier: slack-helpdesk
                  reply:
                    card:
                      type: card
                      title: Delivery on Friday
                      children:
                        - { type: text, content: Nobody was in last time., style: muted }
                        - { type: fields, children: [{ type: field, label: Window, value: 9 to 12 }] }
                        - type: actions
                          children:
                            - { type: button, id: confirm, label: That works, style: primary }
                            - { type: link-button, label: Pick another day, url: "https://example.com/days" }
              files:
                value:
                  conversationId: 6710f3a2c4b5d6e7f8091a2b
                  integrationIdentifier: slack-helpdesk
                  reply:
                    markdown: Both papers are attached.
                    files:
                      - { filename: code.txt, mimeType: text/plain, data: NDcxMQ== }
                      - { filename: customs.pdf, url: "https://example.com/customs.pdf" }
              edit:
                value:
                  conversationId: 6710f3a2c4b5d6e7f8091a2b
                  integrationIdentifier: slack-helpdesk
                  edit: { messageId: "1730000000.000100", content: { markdown: It left at one. } }
                  typing: stop
              toolApproval:
                value:
                  conversationId: 6710f3a2c4b5d6e7f8091a2b
                  integrationIdentifier: slack-helpdesk
                  toolApprovalRequest: { approvalId: ap-1, toolCallId: call-1, name: refund, input: { euros: 12 } }
                  reply: { toolApprovalCard: { type: tool-approval-card, title: "Refund the postage?" } }
              signals:
                value:
                  conversationId: 6710f3a2c4b5d6e7f8091a2b
                  integrationIdentifier: slack-helpdesk
                  signals:
                    - { type: metadata, action: clear }
                    - { type: metadata, action: set, key: attempts, value: 2 }
                    - { type: metadata, action: delete, key: draft }
                    - { type: trigger, workflowId: late-parcel, to: [{ type: Topic, topicKey: drivers }] }
                    - type: human
                      kind: choose
                      requestId: hr_1
                      card: { title: "Where shall we leave it?", options: [Porch, Neighbour] }
              tidyUp:
                value:
                  conversationId: 6710f3a2c4b5d6e7f8091a2b
                  integrationIdentifier: slack-helpdesk
                  toolResults: [{ toolCallId: call-1, output: { refunded: true }, preview: Refunded }]
                  addReactions: [{ messageId: "1730000000.000100", emojiName: check }]
                  deleteMessages: [{ messageId: "1730000000.000200" }]
                  resolve: { summary: Postage refunded }
              error:
                value:
                  conversationId: 6710f3a2c4b5d6e7f8091a2b
                  integrationIdentifier: slack-helpdesk
                  error: true
      responses:
        "200":
          description: Applied. `data` is null unless a message was posted or edited.
          content:
            application/json:
              schema:
                type: object
                properties:
                  data: { allOf: [{ $ref: "#/components/schemas/SentMessage" }], nullable: true }
        4XX: { $ref: "#/components/responses/Refused" }
        5XX: { $ref: "#/components/responses/Failed" }

  /v1/agents/events/ingest:
    post:
      operationId: ingestEvents
      summary: Apply events to a conversation, in order
      description: >-
        The first event that fails ends the request, and the error does not say which it was. Many malformed
        events, and any of an unknown type, are skipped with a 200. A repeated `message` or `custom` event is
        skipped; a repeated trigger, human request, approval request, tool result or `resolve` happens again.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/IngestRequest" }
            examples:
              message:
                value:
                  events:
                    - version: 1
                      conversationId: 6710f3a2c4b5d6e7f8091a2b
                      agentId: helpdesk
                      runId: run_1
                      turnId: turn_1
                      sequence: 1
                      timestamp: "2026-03-02T08:15:00.000Z"
                      event: { type: message, role: assistant, messageId: msg_1, content: { markdown: Found it. } }
      responses:
        "200":
          description: Applied, unless `abortTurn` says that the user stopped the turn.
          content:
            application/json:
              schema:
                type: object
                properties:
                  data: { allOf: [{ $ref: "#/components/schemas/IngestResult" }], nullable: true }
        4XX: { $ref: "#/components/responses/Refused" }
        5XX: { $ref: "#/components/responses/Failed" }

  /v1/agents:
    post:
      operationId: createAgent
      summary: Create an agent. A taken identifier gets a suffix, so a resend makes a second agent
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/NewAgent" } } } }
      responses:
        "201":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/AgentRecord" } } }
        default: { $ref: "#/components/responses/Refused" }
    get:
      operationId: listAgents
      summary: List agents
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
        - { name: identifier, in: query, schema: { type: string } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { allOf: [{ $ref: "#/components/schemas/Page" }, { properties: { data: { type: array, items: { $ref: "#/components/schemas/AgentRecord" } } } }] }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}:
    get:
      operationId: getAgent
      summary: Read an agent
      parameters:
        - $ref: "#/components/parameters/AgentId"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/AgentRecord" } } }
        default: { $ref: "#/components/responses/Refused" }
    patch:
      operationId: updateAgent
      summary: Change an agent
      parameters:
        - $ref: "#/components/parameters/AgentId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/AgentUpdate" } } } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/AgentRecord" } } }
        default: { $ref: "#/components/responses/Refused" }
    delete:
      operationId: deleteAgent
      summary: Delete an agent and its links
      parameters:
        - $ref: "#/components/parameters/AgentId"
        - { name: deleteFromProvider, in: query, schema: { type: boolean } }
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/bridge:
    put:
      operationId: setBridge
      summary: Change where Novu calls an agent
      parameters:
        - $ref: "#/components/parameters/AgentId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/BridgeUpdate" } } } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/AgentRecord" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/integrations:
    post:
      operationId: createLink
      summary: Link an integration
      parameters:
        - $ref: "#/components/parameters/AgentId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/NewLink" } } } }
      responses:
        "201":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/AgentLink" } } }
        default: { $ref: "#/components/responses/Refused" }
    get:
      operationId: listLinks
      summary: List an agent's links
      parameters:
        - $ref: "#/components/parameters/AgentId"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
        - { name: integrationIdentifier, in: query, schema: { type: string } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { allOf: [{ $ref: "#/components/schemas/Page" }, { properties: { data: { type: array, items: { $ref: "#/components/schemas/AgentLink" } } } }] }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/integrations/{linkId}:
    patch:
      operationId: updateLink
      summary: Point a link at another integration
      parameters:
        - $ref: "#/components/parameters/AgentId"
        - $ref: "#/components/parameters/LinkId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/LinkUpdate" } } } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/AgentLink" } } }
        default: { $ref: "#/components/responses/Refused" }
    delete:
      operationId: deleteLink
      summary: Remove a link
      parameters:
        - $ref: "#/components/parameters/AgentId"
        - $ref: "#/components/parameters/LinkId"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/welcome-message:
    post:
      operationId: sendWelcome
      summary: Send Novu's welcome message
      parameters:
        - $ref: "#/components/parameters/AgentId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/WelcomeRequest" } } } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/WelcomeResult" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/environments:
    get:
      operationId: listEnvironments
      summary: List the organisation's environments. A token needs no `Novu-Environment-Id` here
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { type: array, items: { $ref: "#/components/schemas/Environment" } } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/environments/me:
    get:
      operationId: getEnvironment
      summary: Read the credential's environment
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/Environment" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/integrations:
    get:
      operationId: listIntegrations
      summary: List every integration, connectors included
      description: With a token, the list has those of every environment. `_environmentId` tells them apart.
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { type: array, items: { $ref: "#/components/schemas/Connector" } } } }
        default: { $ref: "#/components/responses/Refused" }
    post:
      operationId: createConnector
      summary: Create a connector
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/NewConnector" } } } }
      responses:
        "201":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/Connector" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/verify-credentials:
    post:
      operationId: verifyCredentials
      summary: Try a provider's key. A bad one is an error
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/CredentialsCheck" } } } }
      responses:
        "201":
          description: Done.
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/generate:
    post:
      operationId: draftAgent
      summary: Draft a managed agent from a description
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/DraftRequest" } } } }
      responses:
        "201":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/AgentDraft" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/runtime/config:
    get:
      operationId: getRuntimeConfig
      summary: Read a managed agent's settings
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/RuntimeConfig" } } }
        default: { $ref: "#/components/responses/Refused" }
    patch:
      operationId: updateRuntimeConfig
      summary: Change a managed agent's settings
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/RuntimeConfigUpdate" } } } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/RuntimeConfig" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/mcp-servers:
    get:
      operationId: listMcpServers
      summary: List an agent's MCP servers
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { type: array, items: { $ref: "#/components/schemas/McpEnablement" } } } }
        default: { $ref: "#/components/responses/Refused" }
    post:
      operationId: enableMcpServer
      summary: Turn an MCP server on
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/McpServerChoice" } } } }
      responses:
        "201":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/McpEnablement" } } }
        default: { $ref: "#/components/responses/Refused" }
    put:
      operationId: replaceMcpServers
      summary: Replace an agent's MCP servers
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/McpServerList" } } } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/McpReplacement" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/mcp-servers/{mcpId}:
    delete:
      operationId: disableMcpServer
      summary: Turn an MCP server off, and forget its connections
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
        - $ref: "#/components/parameters/McpId"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/mcp-servers/{mcpId}/oauth/url:
    post:
      operationId: authorizeMcpServer
      summary: Make a subscriber's authorisation link
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
        - $ref: "#/components/parameters/McpId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/McpAuthorizationRequest" } } } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/McpAuthorization" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/mcp-servers/{mcpId}/connection:
    get:
      operationId: getMcpConnection
      summary: Read a subscriber's authorisation. `data` is null without one
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
        - $ref: "#/components/parameters/McpId"
        - { name: subscriberId, in: query, required: true, schema: { type: string } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/McpConnection" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/mcp-servers/{mcpId}/provider-vault:
    post:
      operationId: openProviderVault
      summary: Make the dashboard user's link to the provider's vault
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
        - $ref: "#/components/parameters/McpId"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/ProviderVault" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/demo-quota:
    get:
      operationId: getDemoQuota
      summary: Read what is left of the demo
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/DemoQuota" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/migrate-runtime:
    post:
      operationId: migrateRuntime
      summary: Move an agent from the demo to a connector
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/MigrationRequest" } } } }
      responses:
        "201":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/RuntimeMigration" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/{agentId}/usage:
    get:
      operationId: listAgentWorkflows
      summary: List the workflows that use an agent
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/AgentId"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { properties: { workflows: { type: array, items: { $ref: "#/components/schemas/AgentWorkflow" } } } } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/usage/conversations:
    get:
      operationId: getConversationUsage
      summary: Count the period's conversations
      security: [{ dashboardToken: [] }]
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/ConversationUsage" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/agents/skills:
    post:
      operationId: uploadSkills
      summary: Upload skills. A title that exists gets a new version
      security: [{ dashboardToken: [] }]
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/SkillUpload" } } } }
      responses:
        "201":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { properties: { skills: { type: array, items: { $ref: "#/components/schemas/UploadedSkill" } } } } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/conversations:
    get:
      operationId: listConversations
      summary: List conversations. The community edition has no conversation routes
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
        - { name: status, in: query, schema: { type: string } }
        - { name: agentId, in: query, schema: { type: string } }
        - { name: subscriberId, in: query, schema: { type: string } }
        - { name: identifier, in: query, schema: { type: string } }
        - { name: provider, in: query, schema: { type: array, items: { type: string } } }
        - { name: createdAfter, in: query, schema: { type: string } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { allOf: [{ $ref: "#/components/schemas/Page" }, { properties: { data: { type: array, items: { $ref: "#/components/schemas/ConversationRecord" } } } }] }
        default: { $ref: "#/components/responses/Refused" }

  /v1/conversations/{conversation}:
    get:
      operationId: getConversation
      summary: Read a conversation
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/Conversation"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/ConversationRecord" } } }
        default: { $ref: "#/components/responses/Refused" }
    patch:
      operationId: updateConversation
      summary: Change a conversation
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/Conversation"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/ConversationUpdate" } } } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/ConversationRecord" } } }
        default: { $ref: "#/components/responses/Refused" }
    delete:
      operationId: deleteConversation
      summary: Delete a conversation and its timeline
      security: [{ dashboardToken: [] }]
      parameters:
        - $ref: "#/components/parameters/Conversation"
      responses:
        "204":
          description: Done.
        default: { $ref: "#/components/responses/Refused" }

  /v1/conversations/{conversation}/activities:
    get:
      operationId: listActivities
      summary: List a conversation's timeline
      parameters:
        - $ref: "#/components/parameters/Conversation"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
        - { name: orderBy, in: query, schema: { type: string } }
        - { name: orderDirection, in: query, schema: { type: string } }
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { allOf: [{ $ref: "#/components/schemas/Page" }, { properties: { data: { type: array, items: { $ref: "#/components/schemas/Activity" } } } }] }
        default: { $ref: "#/components/responses/Refused" }

  /v1/inbox/session:
    post:
      operationId: signIn
      summary: Sign in as a subscriber
      description: >-
        Creates the subscriber if need be. Without an application identifier and a subscriber, Novu's cloud
        would create a keyless trial environment, so both are required here.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/SignInRequest" }
      responses:
        "201":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/SignInResult" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/web-chat/conversations:
    post:
      operationId: postToChat
      summary: Send a message, a click or an approval as the subscriber
      description: >-
        201 for a message, 200 for an action. A repeated `messageId` or `idempotencyKey` gets the first result
        again, or 409 while that is being worked on; release 3.19.0 ignores both. An `Idempotency-Key` header
        gets 500. The agent's answer comes as events.
      security: [{ subscriberToken: [] }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/WebChatPost" }
      responses:
        "2XX":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/WebChatReceipt" } } }
        default: { $ref: "#/components/responses/Refused" }
    get:
      operationId: listChats
      summary: List the subscriber's conversations with every agent, the latest first
      security: [{ subscriberToken: [] }]
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { allOf: [{ $ref: "#/components/schemas/Page" }, { properties: { data: { type: array, items: { $ref: "#/components/schemas/WebChatConversation" } } } }] }
        default: { $ref: "#/components/responses/Refused" }

  /v1/web-chat/conversations/{conversation}:
    get:
      operationId: getChat
      summary: Read one of the subscriber's conversations
      security: [{ subscriberToken: [] }]
      parameters:
        - $ref: "#/components/parameters/Conversation"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/WebChatConversation" } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/web-chat/conversations/{conversation}/cancel:
    post:
      operationId: cancelChatTurn
      summary: Stop the turn that the agent is taking
      description: Release 3.19.0 lacks this route.
      security: [{ subscriberToken: [] }]
      parameters:
        - $ref: "#/components/parameters/Conversation"
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/WebChatCancel" } } } }
      responses:
        "2XX":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { properties: { status: { description: "`aborted`, or `idle` if no turn was running.", type: string } } } } }
        default: { $ref: "#/components/responses/Refused" }

  /v1/web-chat/conversations/{conversation}/events:
    get:
      operationId: listChatEvents
      summary: Read a conversation's stored events, from the newest page backwards
      security: [{ subscriberToken: [] }]
      parameters:
        - $ref: "#/components/parameters/Conversation"
        - { name: before, in: query, description: "A page's `olderCursor`.", schema: { type: string } }
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema: { properties: { data: { $ref: "#/components/schemas/WebChatEvents" } } }
        default: { $ref: "#/components/responses/Refused" }

components:
  securitySchemes:
    subscriberToken:
      type: http
      scheme: bearer
      description: The token that a subscriber gets by signing in.
    dashboardToken:
      type: http
      scheme: bearer
      description: The token of a user who is signed in to the dashboard. The header `Novu-Environment-Id` goes with it.
    secretKey:
      type: apiKey
      in: header
      name: Authorization
      description: The word `ApiKey`, a space, and an environment's secret key.

  parameters:
    AgentId: { name: agentId, in: path, required: true, description: The agent's identifier (its slug)., schema: { type: string } }
    LinkId: { name: linkId, in: path, required: true, description: The link's id., schema: { type: string } }
    McpId: { name: mcpId, in: path, required: true, description: The server's id in Novu's catalogue., schema: { type: string } }
    Conversation: { name: conversation, in: path, required: true, description: "The `conv_…` identifier.", schema: { type: string } }
    After: { name: after, in: query, description: "A page's `next`.", schema: { type: string } }
    Limit: { name: limit, in: query, description: From 1 to 100 rows., schema: { type: integer } }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: Ignored unless Novu has turned it on for the organisation. Then the response repeats it.
      schema: { type: string, maxLength: 255 }

  responses:
    Refused:
      description: >-
        400 actions that do not combine, a bad file or oversized metadata; 401 a bad key; 402 the plan's limit;
        403 another agent's conversation; 404 no such conversation, agent or integration; 409 the idempotency key
        is in use; 413 over 8 MiB; 422 a bad member or an inactive agent; 429 the rate limit.
        With `error: delivery_failed` the status is the chat platform's own.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/ErrorBody" }
    Failed:
      description: Novu failed, or with 502 the chat platform did. Any part of the request may have been applied.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/ErrorBody" }

  schemas:
    ReplyRequest:
      x-topic: reply
      x-handwritten: true
      x-check: reply_request
      description: >-
        One request to Novu's reply endpoint. It needs at least one action. `edit` combines only with `typing`,
        and `error` with nothing.
      type: object
      additionalProperties: false
      required: [conversationId, integrationIdentifier]
      properties:
        conversationId:
          description: The conversation's 24-digit hexadecimal id, not its `conv_…` identifier.
          type: string
          minLength: 1
          pattern: "^[0-9a-fA-F]{24}$"
        integrationIdentifier: { description: An integration that is linked to the agent., type: string, minLength: 1 }
        reply: { description: A message to post., allOf: [{ $ref: "#/components/schemas/Content" }] }
        edit: { description: New content for an earlier message., allOf: [{ $ref: "#/components/schemas/MessageEdit" }] }
        typing: { description: Starts or stops the typing indicator., allOf: [{ $ref: "#/components/schemas/Typing" }] }
        signals:
          description: Metadata changes, workflow triggers and questions for people. They run after the message.
          type: array
          items: { $ref: "#/components/schemas/Signal" }
        toolResults:
          description: Results to keep in the history. The user does not see them.
          type: array
          items: { $ref: "#/components/schemas/ToolResult" }
        toolApprovalRequest:
          description: Asks the user to approve a tool call.
          allOf: [{ $ref: "#/components/schemas/ToolApprovalRequest" }]
        addReactions: { description: Reactions to add., type: array, items: { $ref: "#/components/schemas/AddReaction" } }
        deleteMessages: { description: Messages to delete., type: array, items: { $ref: "#/components/schemas/DeleteMessage" } }
        resolve: { description: Marks the conversation as resolved., allOf: [{ $ref: "#/components/schemas/Resolve" }] }
        error: { description: Posts Novu's fixed apology to the user., type: boolean }

    Content:
      x-handwritten: true
      x-check: content
      description: What a message shows. It has exactly one of `markdown`, `card` and `toolApprovalCard`.
      type: object
      additionalProperties: false
      oneOf: [{ required: [markdown] }, { required: [card] }, { required: [toolApprovalCard] }]
      properties:
        markdown: { description: Text that is not blank., type: string }
        card: { description: A card., allOf: [{ $ref: "#/components/schemas/Card" }] }
        toolApprovalCard:
          description: Novu's own approval card, for the `toolApprovalRequest` beside it.
          allOf: [{ $ref: "#/components/schemas/ToolApprovalCard" }]
        files:
          description: Up to 15 attachments.
          type: array
          maxItems: 15
          items: { $ref: "#/components/schemas/OutgoingFile" }

    MessageEdit:
      x-handwritten: true
      description: Replaces the content of a message.
      type: object
      additionalProperties: false
      required: [messageId, content]
      properties:
        messageId: { description: "The platform's id, as a reply returned it.", type: string, minLength: 1 }
        content: { description: The new content., allOf: [{ $ref: "#/components/schemas/Content" }] }

    OutgoingFile:
      x-check: file
      description: An attachment. It has exactly one of `data` and `url`.
      type: object
      additionalProperties: false
      required: [filename]
      oneOf: [{ required: [data] }, { required: [url] }]
      properties:
        filename: { description: The name that the user sees., type: string, minLength: 1 }
        mimeType: { description: "The media type, such as `application/pdf`.", type: string }
        data: { description: The bytes in base64. A message may hold 5 MiB in all., type: string }
        url: { description: A public http or https URL that Novu downloads (up to 25 MiB)., type: string }

    Typing:
      x-handwritten: true
      x-rule: typing-shape
      description: An object starts the typing indicator, and `stop` ends it.
      oneOf:
        - { x-case: Stop, type: string, enum: [stop] }
        - $ref: "#/components/schemas/TypingStatus"

    TypingStatus:
      x-handwritten: true
      description: Starts the typing indicator.
      type: object
      additionalProperties: false
      properties:
        status: { description: The text that Slack shows. The default is `Thinking...`., type: string }

    ToolResult:
      description: What a tool call returned.
      type: object
      additionalProperties: false
      required: [toolCallId]
      properties:
        toolCallId: { description: The call that this answers., type: string, minLength: 1 }
        toolName: { description: The tool's name., type: string }
        output: { description: The result as any JSON value., nullable: true }
        preview: { description: A short text form of the result., type: string }

    ToolApprovalRequest:
      description: A tool call that waits for the user's decision.
      type: object
      additionalProperties: false
      required: [approvalId, toolCallId, name]
      properties:
        approvalId: { description: Your id for this request. It comes back with the decision., type: string, minLength: 1 }
        toolCallId: { description: The call that waits., type: string, minLength: 1 }
        name: { description: The tool's name., type: string, minLength: 1 }
        input: { description: The call's arguments., type: object, additionalProperties: true }
        approveActionId: { description: The approve button's id on a card of your own. Needs `denyActionId`., type: string }
        denyActionId: { description: The deny button's id on a card of your own. Needs `approveActionId`., type: string }
        mcpServerName: { description: The MCP server that has the tool., type: string }
        to: { description: Who may decide., allOf: [{ $ref: "#/components/schemas/Addressees" }] }
        from: { description: Who is asking., type: string }
        ttlSeconds: { description: How many seconds the request stays open., type: integer }

    ToolApprovalCard:
      description: The wording of Novu's own approval card.
      type: object
      additionalProperties: false
      properties:
        type: { type: string, enum: [tool-approval-card] }
        title: { description: The heading., type: string }
        subtitle: { description: The line below it. The default names the tool and its input., type: string }
        body: { description: More text. Slack only., type: string }
        icon: { description: An https URL or an id from Novu's catalogue. Slack only., type: string }
        approveLabel: { description: The approve button's text., type: string }
        denyLabel: { description: The deny button's text., type: string }

    AddReaction:
      description: An emoji to put on a message.
      type: object
      additionalProperties: false
      required: [messageId, emojiName]
      properties:
        messageId: { description: The platform's id of the message., type: string, minLength: 1 }
        emojiName: { description: "A name such as `thumbs_up`, `check` or `eyes`.", type: string, minLength: 1 }

    DeleteMessage:
      description: A message to remove from the platform. The history keeps it.
      type: object
      additionalProperties: false
      required: [messageId]
      properties:
        messageId: { description: The platform's id of the message., type: string, minLength: 1 }

    Resolve:
      description: Ends a conversation, until the user writes again.
      type: object
      additionalProperties: false
      properties:
        summary: { description: How it ended., type: string }

    SentMessage:
      x-read: true
      description: Where a message landed on its platform.
      type: object
      required: [messageId]
      properties:
        messageId: { description: "The id for later edits, reactions and deletes.", type: string }
        platformThreadId: { description: The thread that holds the message., type: string }

    Signal:
      x-topic: signals
      description: A metadata change, a workflow trigger, or a question for a person.
      oneOf:
        - $ref: "#/components/schemas/SetMetadata"
        - $ref: "#/components/schemas/DeleteMetadata"
        - $ref: "#/components/schemas/ClearMetadata"
        - $ref: "#/components/schemas/Trigger"
        - $ref: "#/components/schemas/HumanRequest"

    SetMetadata:
      x-case: SetMetadata
      x-check: set_metadata
      description: Stores a value on the conversation. All of its metadata together may take 64 KiB.
      type: object
      additionalProperties: false
      required: [type, key, value]
      properties:
        type: { x-rule: signal-type, type: string, enum: [metadata] }
        action: { x-rule: metadata-action, type: string, enum: [set] }
        key:
          x-rule: metadata-key
          description: Up to 128 ASCII letters and digits, in words joined by one `-`, `_` or `:`.
          type: string
          maxLength: 128
        value: { x-rule: metadata-value, description: Any JSON value but null. }

    DeleteMetadata:
      x-case: DeleteMetadata
      x-check: metadata_key
      description: Removes a value from the conversation.
      type: object
      additionalProperties: false
      required: [type, action, key]
      properties:
        type: { x-rule: signal-type, type: string, enum: [metadata] }
        action: { x-rule: metadata-action, type: string, enum: [delete] }
        key: { x-rule: metadata-key, description: The key. It need not exist., type: string, maxLength: 128 }

    ClearMetadata:
      x-case: ClearMetadata
      description: Removes all of the conversation's metadata.
      type: object
      additionalProperties: false
      required: [type, action]
      properties:
        type: { x-rule: signal-type, type: string, enum: [metadata] }
        action: { x-rule: metadata-action, type: string, enum: [clear] }

    Trigger:
      x-check: trigger
      description: Starts a Novu workflow. Novu does not report an unknown workflow.
      type: object
      additionalProperties: false
      required: [type, workflowId]
      properties:
        type: { x-rule: signal-type, type: string, enum: [trigger] }
        workflowId: { description: The workflow's identifier., type: string, minLength: 1 }
        to:
          description: Who is notified. The default is the conversation's subscriber.
          allOf: [{ $ref: "#/components/schemas/Recipients" }]
        payload: { description: The workflow's input., type: object, additionalProperties: true }

    Recipients:
      x-rule: trigger-to
      description: One subscriber, or a list of subscribers and topics.
      oneOf:
        - { x-case: Id, type: string, minLength: 1 }
        - $ref: "#/components/schemas/SubscriberRecipient"
        - { x-case: Many, type: array, minItems: 1, items: { $ref: "#/components/schemas/Recipient" } }

    Recipient:
      description: A subscriber's id, a subscriber with details, or a topic.
      oneOf:
        - { x-case: Id, type: string, minLength: 1 }
        - $ref: "#/components/schemas/SubscriberRecipient"
        - $ref: "#/components/schemas/TopicRecipient"

    SubscriberRecipient:
      x-case: Subscriber
      description: A subscriber, whom Novu creates or updates with these details.
      type: object
      additionalProperties: false
      required: [subscriberId]
      properties:
        subscriberId: { description: Your id for the person., type: string, minLength: 1 }
        firstName: { description: The given name., type: string }
        lastName: { description: The family name., type: string }
        email: { description: An email address., type: string }
        phone: { description: A telephone number., type: string }
        avatar: { description: A picture's URL., type: string }
        locale: { description: A locale such as `en_GB`., type: string }
        timezone: { description: A zone such as `Europe/Paris`., type: string }
        data: { description: Your own facts about the person., type: object, additionalProperties: true }
        channels:
          description: Credentials for chat and push providers.
          type: array
          items: { type: object, additionalProperties: true }

    TopicRecipient:
      description: Every subscriber of a topic.
      type: object
      additionalProperties: false
      required: [type, topicKey]
      properties:
        type: { type: string, enum: [Topic] }
        topicKey: { description: The topic's key., type: string, minLength: 1 }
        exclude: { description: Subscriber ids to leave out., type: array, items: { type: string } }

    HumanRequest:
      x-check: human_request
      description: >-
        Asks a person something, or tells them. It needs a `card` or a `prompt`. Novu drops it in silence
        unless human interactions are turned on for the organisation.
      type: object
      additionalProperties: false
      required: [type, kind, requestId]
      properties:
        type: { x-rule: signal-type, type: string, enum: [human] }
        kind: { x-rule: human-kind, description: What answer is wanted., allOf: [{ $ref: "#/components/schemas/HumanKind" }] }
        requestId: { x-rule: human-request-id, description: Your id for this request. It comes back with the answer., type: string }
        card: { description: What the person sees., allOf: [{ $ref: "#/components/schemas/HumanCard" }] }
        prompt: { description: The question as older servers take it. It stands in for a missing `card`., type: string }
        options: { description: The choices as older servers take them., type: array, items: { type: string } }
        actionIdentifier: { description: Replaces Novu's id in the ids of the buttons., type: string }
        from: { description: Who is asking., type: string }
        ttlSeconds:
          x-rule: human-ttl
          description: How many seconds it stays open, from 60 to 432,000. The default is a day.
          type: integer
          minimum: 60
          maximum: 432000
        to:
          x-rule: human-to
          description: Up to 50 subscribers. The default is the conversation's.
          allOf: [{ $ref: "#/components/schemas/Addressees" }]

    HumanKind:
      description: Free text (`ask`), yes or no (`approve`), one option (`choose`), or no answer (`tell`).
      type: string
      enum: [ask, approve, choose, tell]

    HumanCard:
      x-rule: human-card
      description: The wording for Novu's own card, or a whole card. Both need a title.
      oneOf:
        - $ref: "#/components/schemas/HumanPrompt"
        - $ref: "#/components/schemas/Card"

    HumanPrompt:
      x-case: Prompt
      description: The wording of Novu's own card for a question to a person.
      type: object
      additionalProperties: false
      required: [title]
      properties:
        title: { description: The question., type: string }
        subtitle: { description: The line below it., type: string }
        body: { description: More text., type: string }
        icon: { description: An https URL or an id from Novu's catalogue., type: string }
        approveLabel: { description: "For `approve`, the approve button's text.", type: string }
        denyLabel: { description: "For `approve`, the deny button's text.", type: string }
        extraActions:
          description: For `approve`, up to four more buttons.
          type: array
          items: { $ref: "#/components/schemas/Choice" }
        options:
          x-rule: human-choose-options
          description: For `choose`, two to ten options.
          type: array
          items: { $ref: "#/components/schemas/Choice" }

    Choice:
      description: A label, which gets the id `opt_1`, `opt_2` and so on, or a label with its own id.
      oneOf:
        - { x-case: Label, type: string }
        - $ref: "#/components/schemas/IdentifiedChoice"

    IdentifiedChoice:
      x-case: Identified
      description: A choice with an id of your own.
      type: object
      additionalProperties: false
      required: [id, label]
      properties:
        id: { description: What comes back when it is chosen., type: string }
        label: { description: What the person sees., type: string }

    Addressees:
      description: One subscriber id, or several.
      oneOf:
        - { x-case: One, type: string }
        - { x-case: Many, type: array, items: { type: string } }

    Card:
      x-topic: cards
      x-check: card
      description: A structured message, which each platform draws in its own way.
      type: object
      additionalProperties: false
      required: [type, children]
      properties:
        type: { x-rule: card-type, type: string, enum: [card] }
        title: { description: The heading., type: string }
        subtitle: { description: The line below the heading., type: string }
        imageUrl: { description: A picture for the top of the card., type: string }
        children: { x-defaulted: true, description: The elements from top to bottom., type: array, items: { $ref: "#/components/schemas/CardElement" } }

    CardElement:
      x-rule: card-element
      description: What a card or a section may hold. Most platforms draw a button only inside `actions`.
      oneOf:
        - $ref: "#/components/schemas/CardText"
        - $ref: "#/components/schemas/CardImage"
        - $ref: "#/components/schemas/CardDivider"
        - $ref: "#/components/schemas/CardLink"
        - $ref: "#/components/schemas/CardSection"
        - $ref: "#/components/schemas/CardFields"
        - $ref: "#/components/schemas/CardTable"
        - $ref: "#/components/schemas/CardActions"
        - $ref: "#/components/schemas/CardButton"

    CardControl:
      description: What an `actions` row may hold.
      oneOf:
        - $ref: "#/components/schemas/CardButton"
        - $ref: "#/components/schemas/CardLinkButton"
        - $ref: "#/components/schemas/CardSelect"
        - $ref: "#/components/schemas/CardRadioSelect"

    CardText:
      description: A paragraph.
      type: object
      additionalProperties: false
      required: [type, content]
      properties:
        type: { type: string, enum: [text] }
        content: { description: The text., type: string }
        style: { description: Its emphasis., allOf: [{ $ref: "#/components/schemas/TextStyle" }] }

    CardImage:
      description: A picture.
      type: object
      additionalProperties: false
      required: [type, url]
      properties:
        type: { type: string, enum: [image] }
        url: { description: Where the picture is., type: string, minLength: 1 }
        alt: { description: A description for people who cannot see it., type: string }

    CardDivider:
      description: A horizontal line.
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: { type: string, enum: [divider] }

    CardLink:
      description: A link on a line of its own.
      type: object
      additionalProperties: false
      required: [type, label, url]
      properties:
        type: { type: string, enum: [link] }
        label: { description: The link's text., type: string }
        url: { description: Where it leads., type: string, minLength: 1 }

    CardSection:
      description: A group of elements.
      type: object
      additionalProperties: false
      required: [type, children]
      properties:
        type: { type: string, enum: [section] }
        children: { description: The elements from top to bottom., type: array, items: { $ref: "#/components/schemas/CardElement" } }

    CardFields:
      description: A list of labelled values.
      type: object
      additionalProperties: false
      required: [type, children]
      properties:
        type: { type: string, enum: [fields] }
        children: { description: The labelled values., type: array, items: { $ref: "#/components/schemas/CardField" } }

    CardField:
      description: One labelled value.
      type: object
      additionalProperties: false
      required: [type, label, value]
      properties:
        type: { type: string, enum: [field] }
        label: { description: What the value is., type: string }
        value: { description: The value., type: string }

    CardTable:
      description: A table of text.
      type: object
      additionalProperties: false
      required: [type, headers, rows]
      properties:
        type: { type: string, enum: [table] }
        headers: { description: The column headings., type: array, items: { type: string } }
        rows: { description: The cells of each row., type: array, items: { type: array, items: { type: string } } }
        align: { description: Each column's alignment., type: array, items: { $ref: "#/components/schemas/ColumnAlignment" } }

    CardActions:
      description: A row of buttons and selects.
      type: object
      additionalProperties: false
      required: [type, children]
      properties:
        type: { type: string, enum: [actions] }
        children: { description: The controls in order., type: array, items: { $ref: "#/components/schemas/CardControl" } }

    CardButton:
      description: A button whose click comes back to the agent.
      type: object
      additionalProperties: false
      required: [type, id, label]
      properties:
        type: { type: string, enum: [button] }
        id: { description: The action id of a click., type: string, minLength: 1 }
        label: { description: The button's text., type: string }
        style: { description: Its colour., allOf: [{ $ref: "#/components/schemas/ButtonStyle" }] }
        value: { description: Comes back with the click., type: string }
        disabled: { description: Whether it cannot be clicked., type: boolean }
        actionType: { description: What a click does., allOf: [{ $ref: "#/components/schemas/ButtonActionType" }] }
        callbackUrl: { description: A URL that is told of the click., type: string }

    CardLinkButton:
      description: A button that opens a URL.
      type: object
      additionalProperties: false
      required: [type, label, url]
      properties:
        type: { type: string, enum: [link-button] }
        label: { description: The button's text., type: string }
        url: { description: Where it leads., type: string, minLength: 1 }
        style: { description: Its colour., allOf: [{ $ref: "#/components/schemas/ButtonStyle" }] }
        id: { description: An action id for platforms that report the click., type: string }

    CardSelect:
      description: A drop-down list.
      type: object
      additionalProperties: false
      required: [type, id, label, options]
      properties:
        type: { type: string, enum: [select] }
        id: { description: The action id of a choice., type: string, minLength: 1 }
        label: { description: What is being chosen., type: string }
        options: { description: The choices., type: array, items: { $ref: "#/components/schemas/SelectOption" } }
        initialOption: { description: The `value` that starts selected., type: string }
        optional: { description: Whether it may stay empty., type: boolean }
        placeholder: { description: The text while nothing is selected., type: string }

    CardRadioSelect:
      description: A group of radio buttons.
      type: object
      additionalProperties: false
      required: [type, id, label, options]
      properties:
        type: { type: string, enum: [radio_select] }
        id: { description: The action id of a choice., type: string, minLength: 1 }
        label: { description: What is being chosen., type: string }
        options: { description: The choices., type: array, items: { $ref: "#/components/schemas/SelectOption" } }
        initialOption: { description: The `value` that starts selected., type: string }
        optional: { description: Whether it may stay empty., type: boolean }

    SelectOption:
      description: One choice of a select.
      type: object
      additionalProperties: false
      required: [label, value]
      properties:
        label: { description: What the user sees., type: string }
        value: { description: What comes back to the agent., type: string }
        description: { description: A line below the label., type: string }

    TextStyle: { description: A paragraph's emphasis., type: string, enum: [plain, bold, muted] }
    ButtonStyle: { description: A button's colour., type: string, enum: [primary, danger, default] }
    ButtonActionType: { description: Whether a click is an action or opens a dialog., type: string, enum: [action, modal] }
    ColumnAlignment: { description: Where a column's text sits., type: string, enum: [left, center, right] }

    ConversationRef:
      x-topic: turns
      x-sent: true
      x-check: conversation_ref
      description: Names a conversation, so that a turn can speak in it later. It is plain data, and holds no secret.
      type: object
      additionalProperties: false
      required: [agentId, conversationId]
      properties:
        agentId: { description: The agent's identifier (its slug)., type: string, minLength: 1 }
        conversationId: { description: "The conversation's 24-digit hexadecimal id, not its `conv_…` identifier.", type: string, minLength: 1 }
        platform: { description: "Where the conversation is. Without it, a stream posts its text once, at the end.", allOf: [{ $ref: "#/components/schemas/Platform" }] }
        integrationIdentifier: { description: "The integration that carries the conversation. Only an older server needs it, such as Novu 3.19.0 with its default settings.", type: string }
        threadId: { description: "The platform's thread. It tells a Telegram group, which takes fewer edits, from a private chat.", type: string }

    Platform:
      x-open: true
      description: A chat platform.
      type: string
      enum: [slack, teams, whatsapp, telegram, email, web_chat, sendblue, photon_imessage]

    ToolCall:
      x-sent: true
      description: A call of one of your tools.
      type: object
      additionalProperties: false
      required: [id, name]
      properties:
        id: { description: Your id for this call., type: string, minLength: 1 }
        name: { description: The tool's name., type: string, minLength: 1 }
        input: { description: The call's arguments., type: object, additionalProperties: true }

    Message:
      x-topic: deliveries
      x-read: true
      description: What a user wrote.
      type: object
      required: [text, platformMessageId, author, timestamp, attachments]
      properties:
        text: { x-defaulted: true, description: "The text, which may be empty.", type: string }
        platformMessageId: { x-defaulted: true, description: "The platform's id, for reactions and quotes.", type: string }
        author: { x-defaulted: true, description: Who wrote it., allOf: [{ $ref: "#/components/schemas/Author" }] }
        timestamp: { x-defaulted: true, description: "When, in ISO 8601.", type: string }
        attachments: { x-defaulted: true, description: Its files., type: array, items: { $ref: "#/components/schemas/Attachment" } }
        markdown: { description: "The text with its formatting, where it has any.", type: string }
        replyTo: { description: "The message that it quotes, on WhatsApp and Telegram.", allOf: [{ $ref: "#/components/schemas/ReplyTo" }] }
        metadata: { description: "What the app attached, on web chat. Novu 3.19.0 does not pass it on.", type: object, additionalProperties: true }

    Author:
      x-read: true
      description: A person as the platform knows them.
      type: object
      required: [userId, fullName, userName]
      properties:
        userId: { x-defaulted: true, description: The platform's id for them., type: string }
        fullName: { x-defaulted: true, description: Their name., type: string }
        userName: { x-defaulted: true, description: Their handle., type: string }
        isBot: { description: "Whether it is a bot, if the platform knows.", type: boolean }
        email: { description: Their email address., type: string }
        isSystem: { description: Whether the platform itself wrote., type: boolean }

    Attachment:
      x-read: true
      description: A file that a user sent.
      type: object
      required: [type]
      properties:
        type: { x-defaulted: true, description: What sort of file it is., allOf: [{ $ref: "#/components/schemas/AttachmentType" }] }
        url: { description: "Where to download it, for 15 minutes.", type: string }
        name: { description: "The file's name, as the user gave it.", type: string }
        mimeType: { description: The media type., type: string }
        size: { description: The length in bytes., type: integer }

    AttachmentType:
      x-open: true
      description: A sort of attachment. Novu's guide says `document` for what arrives as `file`.
      type: string
      enum: [image, file, video, audio, document]

    ReplyTo:
      x-read: true
      description: A quoted message.
      type: object
      required: [messageId]
      properties:
        messageId: { description: The platform's id of the message., type: string }

    Action:
      x-read: true
      description: A click on a button, or a choice in a select.
      type: object
      required: [id]
      properties:
        id: { x-name: actionId, x-defaulted: true, description: The control's id., type: string }
        value: { description: "The button's value, or the chosen option's.", type: string }
        sourceMessageId: { description: The platform's id of the card., type: string }

    Reaction:
      x-read: true
      description: An emoji that a user added or removed.
      type: object
      required: [messageId, emoji, added]
      properties:
        messageId: { x-defaulted: true, description: The platform's id of the message., type: string }
        emoji: { x-defaulted: true, description: The emoji., allOf: [{ $ref: "#/components/schemas/Emoji" }] }
        added: { x-defaulted: true, description: False when it was removed., type: boolean }
        message: { description: "The message, if Novu has it.", allOf: [{ $ref: "#/components/schemas/Message" }] }

    Emoji:
      x-read: true
      description: An emoji.
      type: object
      required: [name]
      properties:
        name: { x-defaulted: true, description: "A name such as `thumbs_up`.", type: string }

    Conversation:
      x-read: true
      description: A conversation as it was when Novu sent the event.
      type: object
      required: [identifier, status, metadata, messageCount, createdAt, lastActivityAt]
      properties:
        identifier: { x-defaulted: true, description: "Its public `conv_…` identifier.", type: string }
        status: { x-defaulted: true, description: Whether it is open., allOf: [{ $ref: "#/components/schemas/ConversationStatus" }] }
        metadata: { x-defaulted: true, description: What the agent has stored on it., type: object, additionalProperties: true }
        messageCount: { x-defaulted: true, description: How many messages it has., type: integer }
        createdAt: { x-defaulted: true, description: "When it began, in ISO 8601.", type: string }
        lastActivityAt: { x-defaulted: true, description: "When something last happened, in ISO 8601.", type: string }

    ConversationStatus:
      x-open: true
      description: Whether a conversation is open.
      type: string
      enum: [active, resolved]

    Subscriber:
      x-read: true
      description: A person as Novu knows them.
      type: object
      required: [subscriberId]
      properties:
        subscriberId: { description: Your id for the person., type: string }
        firstName: { description: The given name., type: string }
        lastName: { description: The family name., type: string }
        email: { description: An email address., type: string }
        phone: { description: A telephone number., type: string }
        avatar: { description: A picture's URL., type: string }
        locale: { description: "A locale such as `en_GB`.", type: string }
        data: { description: Your own facts about the person., type: object, additionalProperties: true }

    WorkflowNotification:
      x-read: true
      description: The workflow message that a conversation answers.
      type: object
      required: [id, workflowId, messageId, platformMessageId, sentAt, body, payload]
      properties:
        id: { x-defaulted: true, description: The notification's id., type: string }
        workflowId: { x-defaulted: true, description: The workflow's identifier., type: string }
        messageId: { x-defaulted: true, description: Novu's id of the message., type: string }
        platformMessageId: { x-defaulted: true, description: The platform's id of the message., type: string }
        sentAt: { x-defaulted: true, description: "When it was sent, in ISO 8601.", type: string }
        body: { x-defaulted: true, description: Its text., type: string }
        payload: { x-defaulted: true, description: The workflow's input., type: object, additionalProperties: true }

    HumanResponse:
      x-read: true
      description: A person's answer to a question that the agent asked.
      type: object
      required: [requestId, interactionId, kind, status, expired]
      properties:
        requestId: { x-defaulted: true, description: The id that you got when you asked., type: string }
        interactionId: { x-defaulted: true, description: Novu's id of the request., type: string }
        kind: { x-defaulted: true, description: What was asked for., allOf: [{ $ref: "#/components/schemas/HumanKind" }] }
        status: { x-defaulted: true, description: How it ended., allOf: [{ $ref: "#/components/schemas/HumanStatus" }] }
        expired: { x-defaulted: true, description: Whether nobody answered in time., type: boolean }
        text: { description: "The answer to `ask`.", type: string }
        optionId: { description: "`approve`, `deny` or the chosen option's id.", type: string }
        respondedBy: { description: The name of who answered., type: string }
        respondedBySubscriberId: { description: Their subscriber id., type: string }

    HumanStatus:
      x-open: true
      description: How a question to a person ended.
      type: string
      enum: [answered, approved, denied, expired, canceled, delivered]

    PlatformContext:
      x-read: true
      description: Where on its platform a conversation is.
      type: object
      required: [threadId, channelId, isDM]
      properties:
        threadId: { x-defaulted: true, description: The platform's thread., type: string }
        channelId: { x-defaulted: true, description: The platform's channel., type: string }
        isDM: { x-defaulted: true, description: Whether it is a direct message., type: boolean }
        message: { description: The platform's own form of the message., nullable: true }
        email: { description: "For email: the `domain`, `route` and `rootMessageId`.", type: object, additionalProperties: true }

    HistoryEntry:
      x-read: true
      description: One thing that happened in a conversation.
      type: object
      required: [role, type, content, createdAt]
      properties:
        role: { x-defaulted: true, description: Who did it., allOf: [{ $ref: "#/components/schemas/HistoryRole" }] }
        type: { x-defaulted: true, description: What sort of thing it is., allOf: [{ $ref: "#/components/schemas/HistoryEntryType" }] }
        content: { x-defaulted: true, description: Its text., type: string }
        createdAt: { x-defaulted: true, description: "When, in ISO 8601.", type: string }
        senderName: { description: The name of who did it., type: string }
        richContent: { description: "Any of `attachments`, `markdown`, `card`, `files` and `humanInteraction`.", type: object, additionalProperties: true }
        signalData: { description: "The `type` and `payload` of a metadata change, a trigger or the like.", type: object, additionalProperties: true }
        toolData: { description: "The facts of a tool call, approval or result.", allOf: [{ $ref: "#/components/schemas/ToolData" }] }

    HistoryRole:
      x-open: true
      description: Who did something. A `platform_user` is a person who is not linked to a subscriber.
      type: string
      enum: [subscriber, platform_user, agent, system]

    HistoryEntryType:
      x-open: true
      description: A sort of history entry.
      type: string
      enum: [message, edit, signal, tool_approval_request, tool_approval_decision, tool_result, human_interaction_request, human_interaction_response]

    ToolData:
      x-read: true
      description: What a history entry knows of a tool call.
      type: object
      properties:
        toolCallId: { description: The call's id., type: string }
        toolName: { description: The tool's name., type: string }
        approvalId: { description: The approval request's id., type: string }
        input: { description: The call's arguments., type: object, additionalProperties: true }
        approved: { description: The user's decision., type: boolean }
        output: { description: What the tool returned., nullable: true }
        mcpServerName: { description: The MCP server that has the tool., type: string }
        truncated: { description: Whether Novu cut the data short., type: boolean }

    NewAgent:
      x-topic: management
      x-check: new_agent
      description: An agent to create. With `managedRuntime` Novu runs it; without, your bridge does.
      type: object
      additionalProperties: false
      required: [name, identifier]
      properties:
        name: { description: "What people see, up to 60 characters.", type: string, minLength: 1 }
        identifier: { description: "Up to 60 letters and digits, in words joined by one `-`, `_` or `.`. Novu adds a suffix if it is taken.", type: string, minLength: 1 }
        description: { description: What it is for., type: string }
        active: { description: Whether it answers. The default is true., type: boolean }
        runtime: { description: "Follows from `managedRuntime`, so it can be left out.", allOf: [{ $ref: "#/components/schemas/AgentRuntime" }] }
        managedRuntime: { description: The model and what it may use., allOf: [{ $ref: "#/components/schemas/ManagedRuntimeSpec" }] }

    ManagedRuntimeSpec:
      x-check: managed_runtime
      description: How Novu runs a managed agent. With a secret key, this can be set only at creation.
      type: object
      additionalProperties: false
      required: [providerId, integrationId]
      properties:
        providerId: { description: The connector's provider., allOf: [{ $ref: "#/components/schemas/ConnectorProvider" }] }
        integrationId: { description: The connector's id., type: string, minLength: 1 }
        model: { description: The model's name. The default is Novu's., type: string }
        systemPrompt: { description: The agent's instructions., type: string }
        tools: { x-keeps-empty: true, description: "The built-in tools that are on. Without it, all eight are. An empty list turns all off.", type: array, items: { $ref: "#/components/schemas/BuiltInTool" } }
        mcpServers: { description: "Up to 64 ids from Novu's catalogue, such as `linear`.", type: array, items: { type: string, minLength: 1 } }
        skills: { description: Skills to attach., type: array, items: { $ref: "#/components/schemas/SkillRef" } }
        externalAgentId: { description: "Adopts an agent that exists at the provider, with its own settings.", type: string }
        externalEnvironmentId: { description: Adopts an environment that exists at the provider., type: string }

    SkillRef:
      description: A skill that an agent has.
      type: object
      additionalProperties: false
      required: [type, skillId]
      properties:
        type: { x-defaulted: true, description: Whose it is., allOf: [{ $ref: "#/components/schemas/SkillType" }] }
        skillId: { description: "`pptx`, `xlsx`, `docx`, `pdf`, or an uploaded skill's id.", type: string, minLength: 1 }
        version: { x-defaulted: true, description: The default is the latest., type: string }

    AgentUpdate:
      x-check: agent_update
      description: Changes to an agent. What is left out stays as it is.
      type: object
      additionalProperties: false
      properties:
        name: { description: "What people see, up to 60 characters.", type: string, minLength: 1 }
        description: { description: What it is for., type: string }
        active: { description: Whether it answers., type: boolean }
        behavior: { description: How it behaves., allOf: [{ $ref: "#/components/schemas/BehaviorUpdate" }] }
        bridgeUrl: { description: Where Novu calls the agent. An empty string clears it., type: string }
        devBridgeUrl: { description: Where Novu calls it during development. An empty string clears it., type: string }
        devBridgeActive: { description: "Whether `devBridgeUrl` is the one in use.", type: boolean }

    BehaviorUpdate:
      description: Changes to an agent's behaviour.
      type: object
      additionalProperties: false
      properties:
        acknowledgeOnReceived: { description: Whether Novu shows typing as a message arrives., type: boolean }
        reactionOnResolved: { description: The emoji that marks a resolved conversation. An empty string means none., type: string }
        subscriberAccess: { description: Whether people who are not subscribers may write., allOf: [{ $ref: "#/components/schemas/SubscriberAccess" }] }
        replyPolicy: { description: When it answers in a shared room. Novu 3.19.0 lacks this setting., allOf: [{ $ref: "#/components/schemas/ReplyPolicy" }] }
        accessRule: { description: "For the access `rule`, a JSON Logic object.", type: object, additionalProperties: true }

    BridgeUpdate:
      x-check: agent_update
      description: Changes to where Novu calls an agent. Novu refuses a local or private address.
      type: object
      additionalProperties: false
      properties:
        bridgeUrl: { description: Where Novu calls the agent. An empty string clears it., type: string }
        devBridgeUrl: { description: Where Novu calls it during development. An empty string clears it., type: string }
        devBridgeActive: { description: "Whether `devBridgeUrl` is the one in use.", type: boolean }

    RuntimeConfigUpdate:
      description: Changes to a managed agent. A list replaces the old one.
      type: object
      additionalProperties: false
      properties:
        model: { description: The model's name., type: string, minLength: 1 }
        systemPrompt: { description: The agent's instructions., type: string }
        tools: { x-keeps-empty: true, description: The tools that are on., type: array, items: { $ref: "#/components/schemas/AgentTool" } }
        skills: { x-keeps-empty: true, description: The attached skills., type: array, items: { $ref: "#/components/schemas/SkillRef" } }

    AgentTool:
      description: A tool of a managed agent. For a built-in one, `externalId` and `name` are both its id.
      type: object
      additionalProperties: false
      required: [externalId, name, type]
      properties:
        externalId: { description: The provider's id for it., type: string, minLength: 1 }
        name: { x-defaulted: true, description: Its name., type: string, minLength: 1 }
        type: { x-defaulted: true, description: Whose it is., allOf: [{ $ref: "#/components/schemas/AgentToolType" }] }
        description: { x-defaulted: true, description: What it does., type: string }

    SkillSource:
      description: Where a skill comes from.
      oneOf:
        - $ref: "#/components/schemas/InlineSkill"
        - $ref: "#/components/schemas/GithubUrlSkill"
        - $ref: "#/components/schemas/GithubRepoSkills"

    InlineSkill:
      x-check: inline_skill
      description: One `SKILL.md`, with no other files.
      type: object
      additionalProperties: false
      required: [type, content]
      properties:
        type: { type: string, enum: [inline] }
        content: { description: "Its text, which opens with front matter that has a `name`.", type: string, minLength: 1 }

    GithubUrlSkill:
      x-check: github_url_skill
      description: One skill in a public GitHub repository.
      type: object
      additionalProperties: false
      required: [type, url]
      properties:
        type: { type: string, enum: [github-url] }
        url: { description: "`https://github.com/owner/repo`, optionally with `/tree/ref/path`.", type: string, minLength: 1 }

    GithubRepoSkills:
      x-check: github_repo_skills
      description: Several skills on a public GitHub repository's default branch.
      type: object
      additionalProperties: false
      required: [type, repo, skills]
      properties:
        type: { type: string, enum: [github-repo] }
        repo: { description: "`owner/repo`.", type: string, minLength: 1 }
        skills: { description: "From 1 to 50 names of folders that hold a `SKILL.md`.", type: array, items: { type: string, minLength: 1 } }

    ConversationFilter:
      x-sent: true
      description: Which conversations to list.
      type: object
      additionalProperties: false
      properties:
        status: { description: "Only open ones, or only resolved ones.", allOf: [{ $ref: "#/components/schemas/ConversationStatus" }] }
        agentId: { description: An agent's identifier., type: string, minLength: 1 }
        subscriberId: { description: A participant., type: string, minLength: 1 }
        identifier: { description: "Part of the `conv_…` identifier.", type: string, minLength: 1 }
        platforms: { description: Any of these platforms., type: array, items: { $ref: "#/components/schemas/Platform" } }
        createdAfter: { description: "The earliest start, in ISO 8601.", type: string, minLength: 1 }

    ConversationUpdate:
      x-check: conversation_update
      description: Changes to a conversation. What is left out stays as it is.
      type: object
      additionalProperties: false
      properties:
        status: { description: Whether it is open., allOf: [{ $ref: "#/components/schemas/ConversationStatus" }] }
        title: { description: What lists show for it., type: string, minLength: 1 }
        metadata: { description: "Its whole metadata, up to 64 KiB. Include the keys that should stay.", type: object, additionalProperties: true }

    AgentRecord:
      x-read: true
      description: An agent as Novu stores it.
      type: object
      required: [_id, identifier, name, active, behavior, createdAt, updatedAt, integrations, _environmentId, _organizationId]
      properties:
        _id: { x-name: id, x-defaulted: true, description: "Its database id. Routes take `identifier`, not this.", type: string }
        identifier: { x-defaulted: true, description: Its slug., type: string }
        name: { x-defaulted: true, description: What people see., type: string }
        description: { description: What it is for., type: string }
        active: { x-defaulted: true, description: Whether it answers., type: boolean }
        behavior: { x-defaulted: true, description: How it behaves., allOf: [{ $ref: "#/components/schemas/AgentBehavior" }] }
        bridgeUrl: { description: Where Novu calls the agent., type: string }
        devBridgeUrl: { description: Where Novu calls it during development., type: string }
        devBridgeActive: { description: "Whether `devBridgeUrl` is the one in use.", type: boolean }
        runtime: { description: "Who runs it. Absent means `self-hosted`.", allOf: [{ $ref: "#/components/schemas/AgentRuntime" }] }
        visibility: { description: "Always `public` so far.", type: string }
        managedRuntime: { description: How Novu runs it., allOf: [{ $ref: "#/components/schemas/ManagedRuntime" }] }
        createdBy: { description: The user who made it., type: string }
        createdAt: { x-defaulted: true, description: "When it was made, in ISO 8601.", type: string }
        updatedAt: { x-defaulted: true, description: "When it last changed, in ISO 8601.", type: string }
        integrations: { x-defaulted: true, description: Its channels. Only a list fills this in., type: array, items: { $ref: "#/components/schemas/IntegrationSummary" } }
        exceedsPlanLimit: { description: "Whether it is over the plan's limit, and so stays silent.", type: boolean }
        _environmentId: { x-name: environmentId, x-defaulted: true, description: The environment's id., type: string }
        _organizationId: { x-name: organizationId, x-defaulted: true, description: The organisation's id., type: string }

    AgentBehavior:
      x-read: true
      description: How an agent behaves.
      type: object
      properties:
        acknowledgeOnReceived: { description: Whether Novu shows typing as a message arrives., type: boolean }
        reactionOnResolved: { description: The emoji that marks a resolved conversation., type: string }
        subscriberAccess: { description: Whether people who are not subscribers may write., allOf: [{ $ref: "#/components/schemas/SubscriberAccess" }] }
        replyPolicy: { description: When it answers in a shared room., allOf: [{ $ref: "#/components/schemas/ReplyPolicy" }] }
        accessRule: { description: "For the access `rule`, a JSON Logic object.", type: object, additionalProperties: true }

    ManagedRuntime:
      x-read: true
      description: How Novu runs a managed agent. A list leaves out the prompt and the tools.
      type: object
      required: [providerId, integrationId, externalAgentId, tools, mcpServers]
      properties:
        providerId: { x-defaulted: true, description: The connector's provider., allOf: [{ $ref: "#/components/schemas/ConnectorProvider" }] }
        integrationId: { x-defaulted: true, description: The connector's id., type: string }
        externalAgentId: { x-defaulted: true, description: The provider's id for the agent., type: string }
        consoleUrl: { description: The agent in the provider's console., type: string }
        externalEnvironmentId: { description: The provider's environment., type: string }
        externalWorkspaceId: { description: The provider's workspace., type: string }
        systemPrompt: { description: The agent's instructions., type: string }
        tools: { x-defaulted: true, description: The tools that are on., type: array, items: { $ref: "#/components/schemas/AgentTool" } }
        mcpServers: { x-defaulted: true, description: "Servers without authorisation by each subscriber, so as a rule none.", type: array, items: { $ref: "#/components/schemas/McpServer" } }

    McpServer:
      x-read: true
      description: An MCP server of a managed agent.
      type: object
      required: [externalId, name, url]
      properties:
        externalId: { x-defaulted: true, description: Its id in Novu's catalogue., type: string }
        name: { x-defaulted: true, description: Its name., type: string }
        url: { x-defaulted: true, description: Its address., type: string }

    IntegrationSummary:
      x-read: true
      description: A channel of a listed agent.
      type: object
      required: [integrationId, identifier, name, providerId, active]
      properties:
        integrationId: { x-defaulted: true, description: The integration's database id., type: string }
        identifier: { x-defaulted: true, description: Its slug., type: string }
        name: { x-defaulted: true, description: Its name., type: string }
        providerId: { x-defaulted: true, description: "Its provider, such as `slack`.", type: string }
        channel: { description: "Its kind of channel, such as `chat` or `email`.", type: string }
        active: { x-defaulted: true, description: Whether it is on., type: boolean }

    Integration:
      x-read: true
      description: A channel that an agent can be linked to.
      type: object
      required: [_id, identifier, name, providerId, active]
      properties:
        _id: { x-name: id, x-defaulted: true, description: Its database id., type: string }
        identifier: { x-defaulted: true, description: Its slug., type: string }
        name: { x-defaulted: true, description: Its name., type: string }
        providerId: { x-defaulted: true, description: "Its provider, such as `slack`.", type: string }
        channel: { description: "Its kind of channel, such as `chat` or `email`.", type: string }
        active: { x-defaulted: true, description: Whether it is on., type: boolean }
        sharedInboundAddress: { description: "For Novu's own inbox, the address.", type: string }
        defaultSenderName: { description: "For Novu's own inbox, the sender's name.", type: string }
        sharedInboxDisabled: { description: "For Novu's own inbox, whether it is off.", type: boolean }

    AgentLink:
      x-read: true
      description: Joins an agent to an integration.
      type: object
      required: [_id, _agentId, integration, createdAt, updatedAt, _environmentId, _organizationId]
      properties:
        _id: { x-name: id, x-defaulted: true, description: The link's id., type: string }
        _agentId: { x-name: agentDatabaseId, x-defaulted: true, description: The agent's database id., type: string }
        integration: { x-defaulted: true, description: The channel., allOf: [{ $ref: "#/components/schemas/Integration" }] }
        connectedAt: { description: "When the first message came in, in ISO 8601.", type: string }
        createdAt: { x-defaulted: true, description: "When it was made, in ISO 8601.", type: string }
        updatedAt: { x-defaulted: true, description: "When it last changed, in ISO 8601.", type: string }
        exceedsPlanLimit: { description: "Whether it is over the plan's limit, and so stays silent.", type: boolean }
        _environmentId: { x-name: environmentId, x-defaulted: true, description: The environment's id., type: string }
        _organizationId: { x-name: organizationId, x-defaulted: true, description: The organisation's id., type: string }

    WelcomeResult:
      x-read: true
      description: What became of a welcome message.
      type: object
      required: [sent]
      properties:
        sent: { x-defaulted: true, description: Whether it went out., type: boolean }
        conversationId: { description: Its conversation., type: string }
        claimToken: { description: "For a keyless trial, the token that claims it.", type: string }

    Connector:
      x-read: true
      description: An account at a model's provider, which managed agents run on.
      type: object
      required: [_id, providerId, name, identifier, kind, active]
      properties:
        _id: { x-name: id, x-defaulted: true, description: "The `integrationId` of a managed agent.", type: string }
        providerId: { x-defaulted: true, description: The provider., allOf: [{ $ref: "#/components/schemas/ConnectorProvider" }] }
        name: { x-defaulted: true, description: Its name., type: string }
        identifier: { x-defaulted: true, description: Its slug., type: string }
        kind: { x-defaulted: true, description: "`agent` for a connector.", type: string }
        active: { x-defaulted: true, description: Whether it is on., type: boolean }

    AgentDraft:
      x-read: true
      description: A configuration that Novu proposes. Nothing is stored.
      type: object
      required: [name, identifier, systemPrompt, tools, mcpServers, skills]
      properties:
        name: { x-defaulted: true, description: What people see., type: string }
        identifier: { x-defaulted: true, description: Its slug., type: string }
        systemPrompt: { x-defaulted: true, description: The agent's instructions., type: string }
        tools: { x-defaulted: true, description: Built-in tools., type: array, items: { $ref: "#/components/schemas/BuiltInTool" } }
        mcpServers: { x-defaulted: true, description: Ids from Novu's catalogue., type: array, items: { type: string } }
        skills: { x-defaulted: true, description: Anthropic's own skills., type: array, items: { $ref: "#/components/schemas/DraftSkill" } }

    DraftSkill:
      x-read: true
      description: A skill that a draft proposes.
      type: object
      required: [skillId]
      properties:
        skillId: { x-defaulted: true, description: The skill's id., type: string }

    RuntimeConfig:
      x-read: true
      description: A managed agent's settings at its provider.
      type: object
      required: [model, systemPrompt, mcpServers, tools, skills]
      properties:
        model: { x-defaulted: true, description: The model's name., type: string }
        systemPrompt: { x-defaulted: true, description: The agent's instructions., type: string }
        mcpServers: { x-defaulted: true, description: Servers without authorisation by each subscriber., type: array, items: { $ref: "#/components/schemas/McpServer" } }
        tools: { x-defaulted: true, description: The tools that are on., type: array, items: { $ref: "#/components/schemas/AgentTool" } }
        skills: { x-defaulted: true, description: The attached skills., type: array, items: { $ref: "#/components/schemas/SkillRef" } }
        capabilities: { description: Which of these the provider lets you change., type: object, additionalProperties: true }

    McpEnablement:
      x-read: true
      description: An MCP server that an agent may use.
      type: object
      required: [id, mcpId, enabled, defaultScope, defaultAuthMode, status]
      properties:
        id: { x-defaulted: true, description: The id of this record., type: string }
        mcpId: { x-defaulted: true, description: The server's id in Novu's catalogue., type: string }
        enabled: { x-defaulted: true, description: Whether it is on., type: boolean }
        defaultScope: { x-defaulted: true, description: "Who authorises it, which is `subscriber`.", type: string }
        defaultAuthMode: { x-defaulted: true, description: "`dcr`, `novu-app`, `user-app` or `provider-managed`.", type: string }
        status: { x-defaulted: true, description: Whether the provider has it., allOf: [{ $ref: "#/components/schemas/McpServerStatus" }] }

    McpReplacement:
      x-read: true
      description: The result of replacing an agent's MCP servers.
      type: object
      required: [data, failed]
      properties:
        data: { x-name: servers, x-defaulted: true, description: The servers as they now are., type: array, items: { $ref: "#/components/schemas/McpEnablement" } }
        failed: { x-defaulted: true, description: The changes that did not work., type: array, items: { $ref: "#/components/schemas/McpFailure" } }

    McpFailure:
      x-read: true
      description: A change to an MCP server that did not work.
      type: object
      required: [mcpId, operation, code, message]
      properties:
        mcpId: { x-defaulted: true, description: The server's id., type: string }
        operation: { x-defaulted: true, description: "`enable` or `disable`.", type: string }
        code: { x-defaulted: true, description: The reason., type: string }
        message: { x-defaulted: true, description: The details., type: string }

    McpAuthorization:
      x-read: true
      description: Where a subscriber authorises an MCP server.
      type: object
      required: [authorizeUrl]
      properties:
        authorizeUrl: { x-defaulted: true, description: The link to send them., type: string }

    McpConnection:
      x-read: true
      description: A subscriber's authorisation of an MCP server.
      type: object
      required: [id, mcpId, scope, authMode, status]
      properties:
        id: { x-defaulted: true, description: The id of this record., type: string }
        mcpId: { x-defaulted: true, description: The server's id., type: string }
        scope: { x-defaulted: true, description: Whose it is., type: string }
        authMode: { x-defaulted: true, description: How it was authorised., type: string }
        status: { x-defaulted: true, description: Whether it works., allOf: [{ $ref: "#/components/schemas/McpConnectionStatus" }] }
        agentMcpServerId: { description: The id of the agent's `McpEnablement` for this server., type: string }
        subscriberId: { description: The subscriber., type: string }
        expiresAt: { description: "When it expires, in ISO 8601.", type: string }
        connectedAt: { description: "When it was made, in ISO 8601.", type: string }
        lastError: { description: "The `code`, `message` and time (`at`) of the last failure.", type: object, additionalProperties: true }

    ProviderVault:
      x-read: true
      description: Where the dashboard user authorises a server that the provider manages.
      type: object
      required: [vaultUrl, externalVaultId]
      properties:
        vaultUrl: { x-defaulted: true, description: The link., type: string }
        externalVaultId: { x-defaulted: true, description: The provider's id for the vault., type: string }

    DemoQuota:
      x-read: true
      description: What is left of Novu's demo credentials.
      type: object
      required: [conversations, isExhausted, isDemoAgent]
      properties:
        conversations: { x-defaulted: true, description: Conversations this month., allOf: [{ $ref: "#/components/schemas/Allowance" }] }
        tokens: { description: Tokens in one conversation., allOf: [{ $ref: "#/components/schemas/Allowance" }] }
        isExhausted: { x-defaulted: true, description: Whether the agent has stopped answering., type: boolean }
        reason: { description: "`conversations` or `tokens`.", type: string }
        isDemoAgent: { x-defaulted: true, description: Whether the agent runs on the demo., type: boolean }

    Allowance:
      x-read: true
      description: Use against a limit.
      type: object
      required: [count, limit]
      properties:
        count: { x-defaulted: true, description: How much is used., type: integer }
        limit: { x-defaulted: true, description: How much may be., type: integer }

    RuntimeMigration:
      x-read: true
      description: Where an agent runs after leaving the demo.
      type: object
      required: [integrationId, externalAgentId]
      properties:
        integrationId: { x-defaulted: true, description: The connector's id., type: string }
        externalAgentId: { x-defaulted: true, description: The provider's id for the agent., type: string }

    AgentWorkflow:
      x-read: true
      description: A workflow that uses an agent.
      type: object
      required: [name, workflowId]
      properties:
        name: { x-defaulted: true, description: Its name., type: string }
        workflowId: { x-defaulted: true, description: Its identifier., type: string }

    ConversationUsage:
      x-read: true
      description: Conversations that count towards the plan.
      type: object
      required: [current, periodStart, periodEnd]
      properties:
        current: { x-defaulted: true, description: How many this period., type: integer }
        included: { description: "How many the plan has, if it has a limit.", type: integer }
        periodStart: { x-defaulted: true, description: "The period's start, in ISO 8601.", type: string }
        periodEnd: { x-defaulted: true, description: "The period's end, in ISO 8601.", type: string }

    UploadedSkill:
      x-read: true
      description: A skill in the provider's account.
      type: object
      required: [skillId, source]
      properties:
        skillId: { x-defaulted: true, description: "The id to attach, with the type `custom`.", type: string }
        version: { description: New with each upload of the same title., type: string }
        source: { x-defaulted: true, description: "Its `type`, `path` and `name`.", type: object, additionalProperties: true }

    ConversationRecord:
      x-read: true
      description: A conversation as Novu stores it.
      type: object
      required: [_id, identifier, _agentId, status, title, metadata, participants, channels, createdAt, lastActivityAt, _environmentId, _organizationId]
      properties:
        _id: { x-name: id, x-defaulted: true, description: The id that replies and turns take., type: string }
        identifier: { x-defaulted: true, description: "The `conv_…` identifier that `get` and `activities` take.", type: string }
        _agentId: { x-name: agentDatabaseId, x-defaulted: true, description: The agent's database id., type: string }
        status: { x-defaulted: true, description: Whether it is open., allOf: [{ $ref: "#/components/schemas/ConversationStatus" }] }
        title: { x-defaulted: true, description: The start of its first message., type: string }
        metadata: { x-defaulted: true, description: What the agent has stored on it., type: object, additionalProperties: true }
        participants: { x-defaulted: true, description: Who is in it., type: array, items: { $ref: "#/components/schemas/Participant" } }
        channels: { x-defaulted: true, description: Where it is., type: array, items: { $ref: "#/components/schemas/ConversationChannel" } }
        messageCount: { description: How many messages it has., type: integer }
        lastMessagePreview: { description: The start of its last message., type: string }
        createdAt: { x-defaulted: true, description: "When it was made, in ISO 8601.", type: string }
        lastActivityAt: { x-defaulted: true, description: "When something last happened, in ISO 8601.", type: string }
        _environmentId: { x-name: environmentId, x-defaulted: true, description: The environment's id., type: string }
        _organizationId: { x-name: organizationId, x-defaulted: true, description: The organisation's id., type: string }
        conversationRef: { description: "What a turn takes to speak in it. The client makes this, if Novu names the agent among the participants.", allOf: [{ $ref: "#/components/schemas/ConversationRef" }] }

    Participant:
      x-read: true
      description: Someone in a conversation.
      type: object
      required: [type, id]
      properties:
        type: { x-defaulted: true, description: What they are., allOf: [{ $ref: "#/components/schemas/HistoryRole" }] }
        id: { x-defaulted: true, description: "A subscriber's id, an agent's database id, or `platform:user`.", type: string }
        subscriber: { description: The subscriber., allOf: [{ $ref: "#/components/schemas/Subscriber" }] }
        agent: { description: The agent., allOf: [{ $ref: "#/components/schemas/AgentSummary" }] }

    AgentSummary:
      x-read: true
      description: An agent in a conversation.
      type: object
      required: [name, identifier]
      properties:
        name: { x-defaulted: true, description: What people see., type: string }
        identifier: { x-defaulted: true, description: Its slug., type: string }

    ConversationChannel:
      x-read: true
      description: Where a conversation is.
      type: object
      required: [platform, _integrationId, platformThreadId]
      properties:
        platform: { x-defaulted: true, description: The platform., allOf: [{ $ref: "#/components/schemas/Platform" }] }
        _integrationId: { x-name: integrationId, x-defaulted: true, description: The integration's database id., type: string }
        platformThreadId: { x-defaulted: true, description: The platform's thread., type: string }
        firstPlatformMessageId: { description: The platform's id of the first message., type: string }

    Activity:
      x-read: true
      description: One entry of a conversation's timeline.
      type: object
      required: [_id, identifier, type, content, senderType, senderId, platform, platformThreadId, createdAt, _conversationId, _integrationId]
      properties:
        _id: { x-name: id, x-defaulted: true, description: Its database id., type: string }
        identifier: { x-defaulted: true, description: Its public id., type: string }
        type: { x-defaulted: true, description: What happened., allOf: [{ $ref: "#/components/schemas/ActivityType" }] }
        content: { x-defaulted: true, description: "Its text, which may be empty.", type: string }
        senderType: { x-defaulted: true, description: What did it., allOf: [{ $ref: "#/components/schemas/HistoryRole" }] }
        senderId: { x-defaulted: true, description: Who did it., type: string }
        senderName: { description: Their name., type: string }
        platform: { x-defaulted: true, description: Where., allOf: [{ $ref: "#/components/schemas/Platform" }] }
        platformThreadId: { x-defaulted: true, description: The platform's thread., type: string }
        platformMessageId: { description: "The message that it is, edits or deletes.", type: string }
        sequence: { description: Its place in a web chat., type: integer }
        richContent: { description: "Cards, files and the like.", allOf: [{ $ref: "#/components/schemas/RichContent" }] }
        toolData: { description: "The facts of a tool call, approval or result.", allOf: [{ $ref: "#/components/schemas/ToolData" }] }
        signalData: { description: "The details of a metadata change, a trigger or the like.", allOf: [{ $ref: "#/components/schemas/SignalData" }] }
        createdAt: { x-defaulted: true, description: "When it was made, in ISO 8601.", type: string }
        _conversationId: { x-name: conversationId, x-defaulted: true, description: The conversation's database id., type: string }
        _integrationId: { x-name: integrationId, x-defaulted: true, description: The integration's database id., type: string }

    RichContent:
      x-read: true
      description: What an activity holds beside text.
      type: object
      required: [files, attachments]
      properties:
        markdown: { description: The text with its formatting., type: string }
        card: { description: A card., allOf: [{ $ref: "#/components/schemas/Card" }] }
        files: { x-defaulted: true, description: Files that the agent sent., type: array, items: { $ref: "#/components/schemas/SentFile" } }
        attachments: { x-defaulted: true, description: Files that a user sent., type: array, items: { $ref: "#/components/schemas/Attachment" } }
        reaction: { description: "A reaction's `emoji`, and whether it was `added`.", type: object, additionalProperties: true }
        mcpConnection: { description: "A request to authorise an MCP server, or its result.", type: object, additionalProperties: true }
        humanInteraction: { description: "A question to a person, or its answer.", type: object, additionalProperties: true }
        lifecycle: { description: How a run ended., type: object, additionalProperties: true }
        custom: { description: "A custom event's `name` and `data`.", type: object, additionalProperties: true }

    SentFile:
      x-read: true
      description: A file that an agent sent.
      type: object
      required: [filename]
      properties:
        filename: { x-defaulted: true, description: The file's name., type: string }
        mimeType: { description: The media type., type: string }
        url: { description: Where it came from., type: string }

    SignalData:
      x-read: true
      description: A metadata change, a trigger or the like, in a timeline.
      type: object
      required: [type]
      properties:
        type: { x-defaulted: true, description: "Such as `metadata`, `trigger` or `resolve`.", type: string }
        payload: { description: Its details., type: object, additionalProperties: true }

    AgentRuntime:
      x-open: true
      description: Who runs an agent.
      type: string
      enum: [self-hosted, managed]

    ConnectorProvider:
      x-open: true
      description: Claude, Claude on AWS, or Novu's demo credentials.
      type: string
      enum: [anthropic, anthropic-aws, novu-anthropic]

    BuiltInTool:
      x-open: true
      description: A tool that the provider has. Novu ignores an id that it does not know.
      type: string
      enum: [bash, read, write, edit, glob, grep, web_fetch, web_search]

    SkillType:
      x-open: true
      description: Whether a skill is Anthropic's or uploaded.
      type: string
      enum: [anthropic, custom]

    AgentToolType:
      x-open: true
      description: Whether a tool is the provider's or your own.
      type: string
      enum: [builtin, custom]

    SubscriberAccess:
      x-open: true
      description: Who may write to an agent.
      type: string
      enum: [open, restricted, rule]

    ReplyPolicy:
      x-open: true
      description: When an agent answers in a shared room.
      type: string
      enum: [mention_only, auto_reply, smart]

    McpServerStatus:
      x-open: true
      description: The state of an MCP server at the provider.
      type: string
      enum: [active, syncing, error, disabled]

    McpConnectionStatus:
      x-open: true
      description: The state of a subscriber's authorisation.
      type: string
      enum: [pending_oauth, connected, expired, revoked, error]

    ActivityType:
      x-open: true
      description: A sort of timeline entry.
      type: string
      enum: [message, edit, delete, reaction, signal, tool_approval_request, tool_approval_decision, tool_result, mcp_connection_request, mcp_connection_result, human_interaction_request, human_interaction_response, run_start, run_finish, run_error, custom, update]

    NewLink:
      x-topic: arguments
      description: What to link. It has exactly one of its members.
      type: object
      additionalProperties: false
      properties:
        integrationIdentifier: { description: The integration's slug., type: string, minLength: 1 }
        providerId: { description: "`novu-web-chat` or `novu-email-agent`, which Novu sets up itself.", type: string, minLength: 1 }

    LinkUpdate:
      description: A link's new integration.
      type: object
      additionalProperties: false
      required: [integrationIdentifier]
      properties:
        integrationIdentifier: { description: The integration's slug., type: string, minLength: 1 }

    WelcomeRequest:
      description: Where to say hello.
      type: object
      additionalProperties: false
      required: [integrationIdentifier]
      properties:
        integrationIdentifier: { description: The integration's slug., type: string, minLength: 1 }
        conversationId: { description: A conversation., type: string, minLength: 1 }

    NewConnector:
      description: A connector to create.
      type: object
      additionalProperties: false
      required: [providerId, kind, name, active, credentials]
      properties:
        providerId: { description: The provider., type: string, minLength: 1 }
        kind: { description: "Always `agent`.", type: string, minLength: 1 }
        name: { description: Its name., type: string, minLength: 1 }
        active: { description: Whether it is on., type: boolean }
        credentials: { description: Its key., allOf: [{ $ref: "#/components/schemas/ConnectorCredentials" }] }

    ConnectorCredentials:
      description: What a provider's account needs.
      type: object
      additionalProperties: false
      required: [apiKey]
      properties:
        apiKey: { description: The provider's key., type: string, minLength: 1 }
        region: { description: "For AWS, the region.", type: string, minLength: 1 }
        externalWorkspaceId: { description: The provider's workspace. AWS needs it., type: string, minLength: 1 }
        externalEnvironmentId: { description: The provider's environment., type: string, minLength: 1 }

    CredentialsCheck:
      x-check: credentials_check
      description: Credentials to try.
      type: object
      additionalProperties: false
      required: [providerId, apiKey]
      properties:
        providerId: { description: The provider., type: string, minLength: 1 }
        apiKey: { description: The provider's key., type: string, minLength: 1 }
        region: { description: "For AWS, the region.", type: string, minLength: 1 }
        externalWorkspaceId: { description: The provider's workspace. AWS needs it., type: string, minLength: 1 }

    DraftRequest:
      x-check: draft_request
      description: What an agent should do.
      type: object
      additionalProperties: false
      required: [prompt]
      properties:
        prompt: { description: "From 8 to 2,000 characters.", type: string }

    McpServerChoice:
      description: A server to turn on.
      type: object
      additionalProperties: false
      required: [mcpId]
      properties:
        mcpId: { description: Its id in Novu's catalogue., type: string, minLength: 1 }

    McpServerList:
      x-check: mcp_server_list
      description: The servers that are to be on.
      type: object
      additionalProperties: false
      required: [mcpIds]
      properties:
        mcpIds: { description: Up to 64 distinct ids., type: array, items: { type: string, minLength: 1 } }

    McpAuthorizationRequest:
      description: Who is to authorise a server.
      type: object
      additionalProperties: false
      required: [subscriberId]
      properties:
        subscriberId: { description: The subscriber., type: string, minLength: 1 }
        conversationId: { description: A conversation., type: string, minLength: 1 }

    MigrationRequest:
      description: The connector to move to.
      type: object
      additionalProperties: false
      required: [integrationId]
      properties:
        integrationId: { description: The connector's id., type: string, minLength: 1 }

    SkillUpload:
      description: Skills to upload.
      type: object
      additionalProperties: false
      required: [integrationId, source]
      properties:
        integrationId: { description: The connector's id., type: string, minLength: 1 }
        source: { description: Where they come from., allOf: [{ $ref: "#/components/schemas/SkillSource" }] }

    Environment:
      description: One of an organisation's environments.
      type: object
      required: [_id, name, identifier]
      properties:
        _id: { x-name: id, x-defaulted: true, description: "What `Novu-Environment-Id` takes.", type: string }
        name: { x-defaulted: true, description: "Its name, such as `Development`.", type: string }
        identifier: { x-defaulted: true, description: The application identifier that apps sign in with., type: string }
        type: { description: "`dev` or `prod`.", type: string }

    Page:
      description: One page of a list.
      type: object
      required: [data]
      properties:
        data: { x-defaulted: true, description: The rows., type: array, items: { type: object, additionalProperties: true } }
        next: { description: "The cursor for `after`, unless this is the last page.", type: string }
        previous: { description: "The cursor for `before`.", type: string }
        totalCount: { description: "How many rows there are, up to 50,000.", type: integer }
        totalCountCapped: { description: Whether there are more than that., type: boolean }

    BridgePayload:
      x-topic: bridge
      x-read: true
      description: What Novu posts to an agent's bridge, signed in the `novu-signature` header.
      type: object
      required: [event, agentId, conversationId, deliveryId, timestamp, conversation, history, platform, platformContext]
      properties:
        event: { description: "Which handler it is for, such as `onMessage`.", type: string }
        agentId: { description: The agent's identifier., type: string }
        conversationId: { description: The conversation's 24-digit hexadecimal id., type: string }
        deliveryId: { description: "With `timestamp`, it identifies one dispatch and its retries.", type: string }
        timestamp: { x-defaulted: true, description: "When Novu dispatched it, in ISO 8601.", type: string }
        version: { description: Always 1., type: integer }
        replyUrl: { description: The reply route., type: string }
        eventsUrl: { description: "The ingest route, unless the server is too old to have one.", type: string }
        integrationIdentifier: { description: The integration that carries the conversation., type: string }
        message: { description: "The message that was written, edited or deleted.", allOf: [{ $ref: "#/components/schemas/Message" }] }
        previousMessage: { description: An edited message as it was., allOf: [{ $ref: "#/components/schemas/Message" }] }
        action: { description: The click., allOf: [{ $ref: "#/components/schemas/Action" }] }
        reaction: { description: The reaction., allOf: [{ $ref: "#/components/schemas/Reaction" }] }
        humanResponse: { description: A person's answer to a question that the agent asked., allOf: [{ $ref: "#/components/schemas/HumanResponse" }] }
        conversation: { x-defaulted: true, description: The conversation., allOf: [{ $ref: "#/components/schemas/Conversation" }] }
        subscriber: { description: "The user, if they are linked to a subscriber.", allOf: [{ $ref: "#/components/schemas/Subscriber" }] }
        subscriberAccess: { description: "`open` or `restricted`.", type: string }
        context: { description: What was bound when the channel was connected., type: object, additionalProperties: true }
        notification: { description: The workflow message that the conversation answers., allOf: [{ $ref: "#/components/schemas/WorkflowNotification" }] }
        history: { x-defaulted: true, description: "The newest entries, oldest first, with the message being delivered.", type: array, items: { $ref: "#/components/schemas/HistoryEntry" } }
        platform: { x-defaulted: true, description: Where the conversation is., allOf: [{ $ref: "#/components/schemas/Platform" }] }
        platformContext: { x-defaulted: true, description: Where on that platform., allOf: [{ $ref: "#/components/schemas/PlatformContext" }] }

    IngestRequest:
      x-topic: events
      description: Events of one agent in one conversation.
      type: object
      additionalProperties: false
      required: [events]
      properties:
        events: { description: At least one event., type: array, items: { $ref: "#/components/schemas/Envelope" } }

    IngestResult:
      x-read: true
      description: What ingest says of a batch that it did not refuse.
      type: object
      properties:
        abortTurn: { description: "The user stopped the turn, so the batch was dropped.", type: boolean }

    Envelope:
      x-read: true
      description: An event, and where it belongs.
      type: object
      additionalProperties: false
      required: [version, conversationId, agentId, runId, turnId, sequence, timestamp, event]
      properties:
        version: { description: Always 1., type: integer }
        conversationId: { description: The conversation's 24-digit hexadecimal id., type: string }
        agentId: { description: The agent's identifier., type: string }
        runId: { description: Unique in the environment., type: string }
        turnId: { description: "A delivery's id, which lets the user stop the turn, or any other string.", type: string }
        sequence: { description: "In ingest, it and `runId` identify a custom event. In web chat it is Novu's, and orders the conversation.", type: integer }
        timestamp: { description: When the event happened., type: string }
        event: { description: The event., allOf: [{ $ref: "#/components/schemas/AgentEvent" }] }
        conversationIdentifier: { description: "The `conv_…` identifier, which Novu adds for web chat clients.", type: string }

    AgentEvent:
      x-read: true
      description: Something that happens in a conversation.
      oneOf:
        - $ref: "#/components/schemas/MessageEvent"
        - $ref: "#/components/schemas/ChannelEditEvent"
        - $ref: "#/components/schemas/ChannelDeleteEvent"
        - $ref: "#/components/schemas/ChannelReactionEvent"
        - $ref: "#/components/schemas/ChannelTypingEvent"
        - $ref: "#/components/schemas/SignalEvent"
        - $ref: "#/components/schemas/ResolveEvent"
        - $ref: "#/components/schemas/ToolUseStartEvent"
        - $ref: "#/components/schemas/ToolUseDoneEvent"
        - $ref: "#/components/schemas/ToolUseResultEvent"
        - $ref: "#/components/schemas/ToolApprovalRequestEvent"
        - $ref: "#/components/schemas/RunStartEvent"
        - $ref: "#/components/schemas/RunFinishEvent"
        - $ref: "#/components/schemas/RunErrorEvent"
        - $ref: "#/components/schemas/CustomEvent"
        - $ref: "#/components/schemas/ProviderEvent"
        - $ref: "#/components/schemas/ConnectionErrorEvent"
        - $ref: "#/components/schemas/MessageStartEvent"
        - $ref: "#/components/schemas/MessageDeltaEvent"
        - $ref: "#/components/schemas/MessageEndEvent"
        - $ref: "#/components/schemas/ThinkingStartEvent"
        - $ref: "#/components/schemas/ThinkingDeltaEvent"
        - $ref: "#/components/schemas/ThinkingEndEvent"
        - $ref: "#/components/schemas/ToolUseDeltaEvent"
        - $ref: "#/components/schemas/StepStartEvent"
        - $ref: "#/components/schemas/StepEndEvent"
        - $ref: "#/components/schemas/SourceEvent"
        - $ref: "#/components/schemas/ToolApprovalResponseEvent"
        - $ref: "#/components/schemas/McpConnectionRequestEvent"
        - $ref: "#/components/schemas/McpConnectionResultEvent"

    MessageEvent:
      x-read: true
      description: Posts a message. A second one with the same id is skipped.
      type: object
      additionalProperties: false
      required: [type, messageId, role, content]
      properties:
        type: { type: string, enum: [message] }
        messageId: { description: An id that the sender makes up. It must be unique in the environment., type: string }
        role: { description: "Who speaks. Ingest refuses `user`.", allOf: [{ $ref: "#/components/schemas/MessageRole" }] }
        content: { x-defaulted: true, description: Markdown or a card., allOf: [{ $ref: "#/components/schemas/EventContent" }] }
        files: { description: Attachments., type: array, items: { $ref: "#/components/schemas/EventFile" } }
        quoteReply: { description: The message that this one answers., allOf: [{ $ref: "#/components/schemas/QuotedMessage" }] }
        streamed: { description: Whether it was also streamed over the bridge's response., type: boolean }

    ChannelEditEvent:
      x-read: true
      description: Replaces a message's content. An unknown id is skipped.
      type: object
      additionalProperties: false
      required: [type, messageId, content]
      properties:
        type: { type: string, enum: [channel.edit] }
        messageId: { description: The message's id., type: string }
        content: { x-defaulted: true, description: Markdown or a card., allOf: [{ $ref: "#/components/schemas/EventContent" }] }
        files: { description: Attachments., type: array, items: { $ref: "#/components/schemas/EventFile" } }

    ChannelDeleteEvent:
      description: Deletes a message.
      type: object
      additionalProperties: false
      required: [type, messageId]
      properties:
        type: { type: string, enum: [channel.delete] }
        messageId: { description: The message's id., type: string }

    ChannelReactionEvent:
      description: Adds or removes a reaction.
      type: object
      additionalProperties: false
      required: [type, messageId, emoji, op]
      properties:
        type: { type: string, enum: [channel.reaction] }
        messageId: { description: The message's id., type: string }
        emoji: { description: The emoji's name., type: string }
        op: { description: Which of the two., allOf: [{ $ref: "#/components/schemas/ReactionOp" }] }

    ChannelTypingEvent:
      x-read: true
      description: Starts or stops the typing indicator.
      type: object
      additionalProperties: false
      required: [type, state]
      properties:
        type: { type: string, enum: [channel.typing] }
        state: { x-defaulted: true, description: Which of the two., allOf: [{ $ref: "#/components/schemas/TypingState" }] }
        status: { description: The text that Slack shows., type: string }

    SignalEvent:
      description: Changes metadata, triggers a workflow or asks a person.
      type: object
      additionalProperties: false
      required: [type, signal]
      properties:
        type: { type: string, enum: [signal] }
        signal: { description: The effect., allOf: [{ $ref: "#/components/schemas/Signal" }] }

    ResolveEvent:
      x-read: true
      description: Marks the conversation as resolved.
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: { type: string, enum: [resolve] }
        summary: { description: How it ended., type: string }

    ToolUseStartEvent:
      x-read: true
      description: Adds a running step to the plan card.
      type: object
      additionalProperties: false
      required: [type, toolUseId, toolName]
      properties:
        type: { type: string, enum: [tool-use-start] }
        toolUseId: { description: The tool call's id., type: string }
        toolName: { x-defaulted: true, description: The tool's name., type: string }
        source: { description: Where the tool comes from., allOf: [{ $ref: "#/components/schemas/ToolSource" }] }

    ToolUseDoneEvent:
      x-read: true
      description: Says that a tool call's input is complete.
      type: object
      additionalProperties: false
      required: [type, toolUseId, toolName]
      properties:
        type: { type: string, enum: [tool-use-done] }
        toolUseId: { description: The tool call's id., type: string }
        toolName: { x-defaulted: true, description: The tool's name., type: string }
        input: { description: The call's arguments., type: object, additionalProperties: true }
        source: { description: Where the tool comes from., allOf: [{ $ref: "#/components/schemas/ToolSource" }] }

    ToolUseResultEvent:
      x-read: true
      description: Records what a tool returned.
      type: object
      additionalProperties: false
      required: [type, toolUseId, content]
      properties:
        type: { type: string, enum: [tool-use-result] }
        toolUseId: { description: The tool call's id., type: string }
        content: { x-defaulted: true, description: The result. Novu keeps its text and JSON parts., type: array, items: { $ref: "#/components/schemas/ResultPart" } }
        isError: { description: Whether the tool failed., type: boolean }

    ToolApprovalRequestEvent:
      x-read: true
      description: Asks the user to approve a tool call.
      type: object
      additionalProperties: false
      required: [type, approvalId, toolUseId, toolName]
      properties:
        type: { type: string, enum: [tool-approval-request] }
        approvalId: { description: The request's id., type: string }
        toolUseId: { x-defaulted: true, description: The tool call's id., type: string }
        toolName: { x-defaulted: true, description: The tool's name., type: string }
        input: { description: The call's arguments., type: object, additionalProperties: true }
        source: { description: Where the tool comes from., allOf: [{ $ref: "#/components/schemas/ToolSource" }] }
        approveActionId: { description: The id of the button that approves. Novu sets it., type: string }
        denyActionId: { description: The id of the button that denies. Novu sets it., type: string }
        trustToolActionId: { description: The id of the button that always allows the tool. Novu sets it., type: string }
        trustServerActionId: { description: The id of the button that always allows the server. Novu sets it., type: string }
        deliverCard: { description: Whether to post Novu's default card., type: boolean }
        messageId: { description: The message that shows the request., type: string }
        ttlSeconds: { description: How many seconds the request stays open., type: integer }
        to: { description: Who may decide., allOf: [{ $ref: "#/components/schemas/Addressees" }] }
        from: { description: Who is asking., type: string }

    RunStartEvent:
      description: Shows web chat clients that the agent is at work.
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: { type: string, enum: [run-start] }

    RunFinishEvent:
      x-read: true
      description: Stops typing and closes the conversation's plan card.
      type: object
      additionalProperties: false
      required: [type, outcome]
      properties:
        type: { type: string, enum: [run-finish] }
        outcome: { x-defaulted: true, description: How the run ended., allOf: [{ $ref: "#/components/schemas/RunOutcome" }] }
        finishReason: { description: Why the model stopped., allOf: [{ $ref: "#/components/schemas/FinishReason" }] }
        usage: { description: What the model consumed., allOf: [{ $ref: "#/components/schemas/Usage" }] }
        approvals: { description: What a paused run waits for., type: array, items: { $ref: "#/components/schemas/PendingApproval" } }

    RunErrorEvent:
      x-read: true
      description: Posts Novu's notice of a failure, and ends the run.
      type: object
      additionalProperties: false
      required: [type, message]
      properties:
        type: { type: string, enum: [run-error] }
        message: { x-defaulted: true, description: What went wrong. Web chat clients can read it., type: string }
        code: { description: "A reason such as `session_expired`.", type: string }

    CustomEvent:
      x-read: true
      description: Your own event, for web chat clients. It is skipped when `data` is over 64 KiB.
      type: object
      additionalProperties: false
      required: [type, name, data]
      properties:
        type: { type: string, enum: [custom] }
        name: { description: The event's name., type: string }
        data: { x-defaulted: true, description: Any JSON value., nullable: true }

    ProviderEvent:
      description: A model provider's own event, passed live to web chat clients.
      type: object
      additionalProperties: false
      required: [type, provider, event, data]
      properties:
        type: { type: string, enum: [provider-event] }
        provider: { description: The provider's name., type: string }
        event: { description: The event's name., type: string }
        data: { description: Any JSON value., nullable: true }

    ConnectionErrorEvent:
      description: A managed agent could not reach an MCP server.
      type: object
      additionalProperties: false
      required: [type, source, serverName, reason, message]
      properties:
        type: { type: string, enum: [connection.error] }
        source: { description: "Always `mcp`.", type: string }
        serverName: { description: The server's name., type: string }
        reason: { description: What failed., allOf: [{ $ref: "#/components/schemas/ConnectionErrorReason" }] }
        message: { description: The details., type: string }

    MessageStartEvent:
      description: Opens a streamed message. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, messageId]
      properties:
        type: { type: string, enum: [message-start] }
        messageId: { description: The message's id., type: string }

    MessageDeltaEvent:
      description: Extends a streamed message. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, messageId, delta]
      properties:
        type: { type: string, enum: [message-delta] }
        messageId: { description: The message's id., type: string }
        delta: { description: The next piece of text., type: string }

    MessageEndEvent:
      x-read: true
      description: Closes a streamed message. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, messageId]
      properties:
        type: { type: string, enum: [message-end] }
        messageId: { description: The message's id., type: string }
        content: { description: The whole content., allOf: [{ $ref: "#/components/schemas/EventContent" }] }
        files: { description: Attachments., type: array, items: { $ref: "#/components/schemas/EventFile" } }

    ThinkingStartEvent:
      description: Opens a stretch of thinking. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, thinkingId]
      properties:
        type: { type: string, enum: [thinking-start] }
        thinkingId: { description: The stretch of thinking., type: string }

    ThinkingDeltaEvent:
      x-read: true
      description: Extends a stretch of thinking. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, thinkingId, delta]
      properties:
        type: { type: string, enum: [thinking-delta] }
        thinkingId: { description: The stretch of thinking., type: string }
        delta: { x-defaulted: true, description: The next piece of text., type: string }

    ThinkingEndEvent:
      description: Closes a stretch of thinking. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, thinkingId]
      properties:
        type: { type: string, enum: [thinking-end] }
        thinkingId: { description: The stretch of thinking., type: string }

    ToolUseDeltaEvent:
      description: Extends a tool call's input. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, toolUseId, delta]
      properties:
        type: { type: string, enum: [tool-use-delta] }
        toolUseId: { description: The tool call's id., type: string }
        delta: { description: The next piece of text., type: string }

    StepStartEvent:
      x-read: true
      description: Opens a step of a run. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: { type: string, enum: [step-start] }
        name: { description: The step's name., type: string }
        index: { description: The step's position., type: integer }

    StepEndEvent:
      x-read: true
      description: Closes a step of a run. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: { type: string, enum: [step-end] }
        name: { description: The step's name., type: string }
        index: { description: The step's position., type: integer }
        usage: { description: What the model consumed., allOf: [{ $ref: "#/components/schemas/Usage" }] }

    SourceEvent:
      x-read: true
      description: Cites a source for a message. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, messageId, sourceType]
      properties:
        type: { type: string, enum: [source] }
        messageId: { description: The message's id., type: string }
        sourceType: { x-defaulted: true, description: What is cited., allOf: [{ $ref: "#/components/schemas/SourceType" }] }
        url: { description: Where it is., type: string }
        title: { description: Its title., type: string }
        filename: { description: A document's name., type: string }

    ToolApprovalResponseEvent:
      x-read: true
      description: The decision on a tool call. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, approvalId, decision]
      properties:
        type: { type: string, enum: [tool-approval-response] }
        approvalId: { description: The request's id., type: string }
        decision: { description: The decision., allOf: [{ $ref: "#/components/schemas/ApprovalVerdict" }] }
        reason: { description: Why., type: string }
        automatic: { description: "Whether a rule decided, not a person.", type: boolean }

    McpConnectionRequestEvent:
      x-read: true
      description: Asks the user to authorise an MCP server. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, actionId, mcpId, displayName, authorizeUrl]
      properties:
        type: { type: string, enum: [mcp-connection-request] }
        actionId: { description: The request's id., type: string }
        mcpId: { x-defaulted: true, description: The MCP server's id., type: string }
        displayName: { x-defaulted: true, description: The server's name., type: string }
        authorizeUrl: { description: Where to authorise it., type: string }
        authorizeUrlWithAutoApprove: { description: "The same, also approving its tools.", type: string }

    McpConnectionResultEvent:
      x-read: true
      description: How that authorisation ended. Ingest discards it.
      type: object
      additionalProperties: false
      required: [type, actionId, mcpId, status]
      properties:
        type: { type: string, enum: [mcp-connection-result] }
        actionId: { description: The request's id., type: string }
        mcpId: { x-defaulted: true, description: The MCP server's id., type: string }
        status: { description: The result., allOf: [{ $ref: "#/components/schemas/McpConnectionOutcome" }] }
        message: { description: The details., type: string }

    EventContent:
      description: What the message of an event shows.
      oneOf:
        - $ref: "#/components/schemas/MarkdownContent"
        - $ref: "#/components/schemas/CardContent"

    MarkdownContent:
      x-case: Markdown
      x-read: true
      description: Text.
      type: object
      additionalProperties: false
      required: [markdown]
      properties:
        markdown: { description: The text., type: string }
        card: { description: "A card that is stored beside the text. An agent sends one or the other.", allOf: [{ $ref: "#/components/schemas/Card" }] }

    CardContent:
      x-case: Card
      description: A card.
      type: object
      additionalProperties: false
      required: [card]
      properties:
        card: { description: The card., allOf: [{ $ref: "#/components/schemas/Card" }] }

    EventFile:
      x-read: true
      description: An attachment. It needs `data` or `url`.
      type: object
      additionalProperties: false
      required: [fileId]
      properties:
        fileId: { x-defaulted: true, description: "An id, which stands in for a missing name.", type: string }
        name: { description: The name that the user sees., type: string }
        mediaType: { description: The media type., type: string }
        data: { description: The bytes in base64., type: string }
        url: { description: A public URL., type: string }
        filename: { description: "In history, the name of a file that came over the reply route.", type: string }
        mimeType: { description: "In history, the media type of such a file.", type: string }

    QuotedMessage:
      description: A message to quote. WhatsApp and Telegram show the quote.
      type: object
      additionalProperties: false
      required: [messageId]
      properties:
        messageId: { description: The platform's id of the message., type: string }

    Usage:
      description: Tokens that a model consumed.
      type: object
      additionalProperties: false
      properties:
        inputTokens: { description: Tokens read., type: integer }
        outputTokens: { description: Tokens written., type: integer }
        totalTokens: { description: Both together., type: integer }

    PendingApproval:
      description: A tool call that waits for a decision.
      type: object
      additionalProperties: false
      required: [approvalId, toolUseId, toolName]
      properties:
        approvalId: { description: The request's id., type: string }
        toolUseId: { description: The tool call's id., type: string }
        toolName: { description: The tool's name., type: string }
        input: { description: The call's arguments., type: object, additionalProperties: true }
        source: { description: Where the tool comes from., allOf: [{ $ref: "#/components/schemas/ToolSource" }] }
        approveActionId: { description: The id of the button that approves. Novu sets it., type: string }
        denyActionId: { description: The id of the button that denies. Novu sets it., type: string }
        trustToolActionId: { description: The id of the button that always allows the tool. Novu sets it., type: string }
        trustServerActionId: { description: The id of the button that always allows the server. Novu sets it., type: string }

    ToolSource:
      x-read: true
      description: Where a tool comes from.
      type: object
      additionalProperties: false
      required: [type]
      properties:
        type: { description: What sort of tool it is., allOf: [{ $ref: "#/components/schemas/ToolSourceType" }] }
        serverName: { description: "For `mcp`, the server's name.", type: string }

    ResultPart:
      description: A piece of a tool's result.
      oneOf:
        - $ref: "#/components/schemas/TextResult"
        - $ref: "#/components/schemas/JsonResult"
        - $ref: "#/components/schemas/CitationResult"
        - $ref: "#/components/schemas/MediaResult"
        - $ref: "#/components/schemas/OpaqueResult"

    TextResult:
      description: Text, which becomes the preview.
      type: object
      additionalProperties: false
      required: [type, text]
      properties:
        type: { type: string, enum: [text] }
        text: { description: The text., type: string }

    JsonResult:
      description: A value, which becomes the output.
      type: object
      additionalProperties: false
      required: [type, value]
      properties:
        type: { type: string, enum: [json] }
        value: { description: Any JSON value., nullable: true }

    CitationResult:
      description: A page that the tool read.
      type: object
      additionalProperties: false
      required: [type, url]
      properties:
        type: { type: string, enum: [citation] }
        url: { description: Where it is., type: string }
        title: { description: Its title., type: string }
        excerpts: { description: Passages from it., type: array, items: { type: string } }

    MediaResult:
      description: A file that the tool made.
      type: object
      additionalProperties: false
      required: [type, mediaType, data]
      properties:
        type: { type: string, enum: [media] }
        mediaType: { description: The media type., type: string }
        data: { description: The bytes in base64., type: string }
        name: { description: The file's name., type: string }

    OpaqueResult:
      x-case: Opaque
      description: A part in a provider's own form.
      type: object
      additionalProperties: false
      required: [type, providerType, data]
      properties:
        type: { type: string, enum: [unknown] }
        providerType: { description: The provider's name for it., type: string }
        data: { description: The part., type: object, additionalProperties: true }

    MessageRole: { description: Who wrote a message., type: string, enum: [user, assistant], x-constants: [assistant], x-read: true }
    ReactionOp: { description: What to do with a reaction., type: string, enum: [add, remove], x-constants: [add, remove] }
    TypingState: { description: The typing indicator., type: string, enum: ["on", "off"], x-constants: ["on", "off"] }
    RunOutcome: { description: How a run ended., type: string, enum: [completed, paused, aborted], x-constants: [completed, aborted] }
    FinishReason: { description: Why a model stopped., type: string, enum: [stop, length, refused, other] }
    ConnectionErrorReason: { description: Why an MCP server failed., type: string, enum: [authentication, connection] }
    SourceType: { description: What is cited., type: string, enum: [url, document] }
    ApprovalVerdict: { description: A decision on a tool call., type: string, enum: [approved, denied] }
    McpConnectionOutcome: { description: How an authorisation ended., type: string, enum: [connected, failed] }
    ToolSourceType: { description: A sort of tool., type: string, enum: [builtin, custom, mcp] }

    SignInRequest:
      x-topic: web_chat
      description: Who signs in, and to which environment.
      type: object
      additionalProperties: false
      required: [applicationIdentifier, subscriber]
      properties:
        applicationIdentifier: { description: The environment's public identifier., type: string, minLength: 1 }
        subscriber: { description: The person., allOf: [{ $ref: "#/components/schemas/SignInSubscriber" }] }
        subscriberHash: { description: The HMAC of the subscriber's id., type: string, minLength: 1 }
        context: { description: "For each type of context, an id or `{id, data}`.", type: object, additionalProperties: true }
        contextHash: { description: The HMAC of the context as canonical JSON., type: string, minLength: 1 }

    SignInSubscriber:
      description: The person who signs in.
      type: object
      additionalProperties: false
      required: [subscriberId]
      properties:
        subscriberId: { description: Your id for the person., type: string, minLength: 1 }

    SignInResult:
      description: What a chat needs of a sign-in's result.
      type: object
      required: [token]
      properties:
        token: { description: The subscriber's token. It lasts 15 days by default., type: string }

    WebChatPost:
      description: A message, with `text`, or an action, with `actionId`.
      type: object
      additionalProperties: false
      required: [agentId]
      properties:
        agentId: { description: The agent's identifier., type: string, minLength: 1 }
        agentHash: { description: The HMAC of the agent's identifier., type: string, minLength: 1 }
        conversationIdentifier: { description: "The `conv_…` identifier. A message without one starts a conversation.", type: string, minLength: 1 }
        text: { description: The message., type: string, minLength: 1 }
        messageId: { description: The message's id and idempotency key., type: string, pattern: "^msg_[0-9a-z]{12}$" }
        actionId: { description: "A button's id, or one from an approval request.", type: string, minLength: 1 }
        sourceMessageId: { description: The message that holds the button. Release 3.19.0 needs it with an approval too., type: string, minLength: 1 }
        value: { description: The button's or the option's value., type: string }
        idempotencyKey: { description: The action's idempotency key., type: string, pattern: "^idem_[0-9a-z]{12}$" }
        metadata: { description: What the agent gets as the message's `metadata`., type: object, additionalProperties: true }

    WebChatCancel:
      description: Whose turn to stop.
      type: object
      additionalProperties: false
      required: [agentId]
      properties:
        agentId: { description: The agent's identifier., type: string, minLength: 1 }
        agentHash: { description: The HMAC of the agent's identifier., type: string, minLength: 1 }

    WebChatReceipt:
      x-read: true
      description: Where a message or an action went.
      type: object
      properties:
        identifier: { description: "The conversation's `conv_…` identifier.", type: string }
        messageId: { description: The id under which a message is stored., type: string }

    WebChatConversation:
      x-read: true
      description: A conversation as its subscriber sees it.
      type: object
      required: [identifier, title, status, agentIdentifier, lastActivityAt, createdAt]
      properties:
        identifier: { description: "The `conv_…` identifier.", type: string }
        title: { x-defaulted: true, description: Its title., type: string }
        status: { x-defaulted: true, description: "`active` or `resolved`.", type: string }
        agentIdentifier: { x-defaulted: true, description: The agent's identifier., type: string }
        lastActivityAt: { x-defaulted: true, description: When something last happened in it., type: string }
        createdAt: { x-defaulted: true, description: When it began., type: string }

    WebChatEvents:
      x-read: true
      description: One page of a conversation's stored events.
      type: object
      required: [events]
      properties:
        events:
          x-defaulted: true
          description: >-
            Oldest first. Each is an `Envelope`. They are read one by one, since the `sequence` of one that
            cannot be read still says how far back the page goes.
          type: array
          items: { type: object, additionalProperties: true }
        olderCursor: { description: "The cursor for `before`, unless this is the oldest page.", type: string }

    ErrorBody:
      x-topic: errors
      x-read: true
      description: Novu's answer to a request that failed. A proxy may answer with anything else.
      type: object
      properties:
        statusCode: { description: The HTTP status., type: integer }
        timestamp: { description: When it failed., type: string }
        path: { description: The request's path and query., type: string }
        message: { description: "What went wrong: a string as a rule, but any JSON is allowed." }
        error: { description: "The reason phrase, `attachment_failed` or `delivery_failed`.", type: string }
        errors: { description: "After validation, `{messages, value}` for each member or for `general`." }
        errorId: { description: The id to quote to Novu after a 500., type: string }
        code: { description: A reason such as `agent_paused`., type: string }
        providerId: { description: "With a code that starts `AGENT_RUNTIME_`, the model's provider that failed.", type: string }
        limit: { description: The limit that was reached., type: integer }
        currentCount: { description: The usage that reached it., type: integer }
        ctx: { description: More facts. Each is repeated at the top level., type: object, additionalProperties: true }
