# What the bindings expose, beside the data types of openapi/agents.yaml. `cargo xtask generate` turns it into
# the core's dispatch code, and into each language's typed methods.
#
# Names are in camelCase, and each language spells them in its own case. So does a `name` in a doc comment.
#
# An argument has a `name`, a `type`, perhaps a `doc`, and is `given` in one of three ways:
#   required  by position (the default)
#   optional  by position, or not at all
#   named     by keyword or in an options object, or not at all
#
# A type is a schema of the OpenAPI document, or one of:
#   text, flag, number, texts (a list), json, object (a JSON object), seconds, path
#   content       markdown or a card
#   files         a list of OutgoingFile
#   prompt        text, a HumanPrompt or a Card
#   choices       a list of Choice
#   approvalCard  a ToolApprovalCard or a Card
#   region        `us` or `eu`
#   token         text, or a function that gives it
#
# `repeat` says what a second copy of the request does, and so whether it is ever resent. It has no default.
#   read          nothing
#   harmless      it ends in the same state
#   deduplicated  Novu skips it
#   doubles       something happens twice
#
# Add new arguments and members last.

# What a turn can do. A verb is `on` the turn, its metadata or a message, where it is called `method` (or else `name`).
# It is either `awaited`, and sent at once, or `queued`. It `gives` a message, a request's id, or nothing.
verbs:
  - name: reply
    sent: awaited
    repeat: deduplicated
    gives: message
    doc: Posts markdown or a card, and gives the message.
    arguments:
      - { name: content, type: content }
      - &files { name: files, type: files, given: named, doc: Up to 15 files to attach. }
      - { name: quote, type: text, given: named, doc: "The platform's id of a message to quote, on WhatsApp and Telegram." }
      - { name: key, type: text, given: named, doc: "Your own name for this message, in place of its position in the turn. A turn posts each key only once, even if it runs again." }
  - name: edit
    on: message
    sent: awaited
    repeat: harmless
    doc: Replaces the message's content. WhatsApp and email refuse this.
    arguments: [{ name: content, type: content }, *files]
  - name: delete
    on: message
    sent: awaited
    repeat: harmless
    doc: Deletes the message.
  - name: typing
    sent: awaited
    repeat: harmless
    doc: Shows that the agent is typing. Slack and web chat also show the `status` text.
    arguments: [{ name: status, type: text, given: optional }]
  - name: stopTyping
    sent: awaited
    repeat: harmless
    doc: Stops the typing indicator. The turn's end does so too.
  - name: requestToolApproval
    sent: awaited
    repeat: doubles
    doc: Asks the user to approve a tool call, with Novu's default card unless `card` is given.
    arguments:
      - { name: toolCall, type: ToolCall }
      - name: card
        type: approvalCard
        given: named
        doc: >-
          Other wording for Novu's card, or a whole card whose buttons have the ids `tool-approval:approve:<call id>`
          and `tool-approval:deny:<call id>`.
  - name: toolStarted
    sent: awaited
    repeat: harmless
    doc: Shows the user that a tool is running, as a step on Novu's progress card in Slack, Teams and Telegram.
    arguments: [{ name: toolCall, type: ToolCall }]
  - name: toolResult
    sent: awaited
    repeat: doubles
    doc: Saves what a tool returned in the conversation's history. The user does not see it.
    arguments: [{ name: result, type: ToolResult }]
  - name: emit
    sent: awaited
    repeat: harmless
    doc: Sends an event of your own to web chat clients. `data` may take 64 KiB.
    arguments: [{ name: name, type: text }, { name: data, type: json, given: optional }]
  - name: flush
    sent: awaited
    repeat: read
    doc: Sends the queued calls now, such as triggers and metadata changes, which otherwise go with the next request. `resolve` still waits for the turn's end, and failures are reported there.
  - name: setMetadata
    on: metadata
    method: set
    sent: queued
    repeat: harmless
    doc: Stores a value on the conversation, for later turns to read. It may be any JSON but null.
    arguments: [{ name: key, type: text }, { name: value, type: json }]
  - name: deleteMetadata
    on: metadata
    method: delete
    sent: queued
    repeat: harmless
    doc: Removes a value from the conversation's metadata.
    arguments: [{ name: key, type: text }]
  - name: clearMetadata
    on: metadata
    method: clear
    sent: queued
    repeat: harmless
    doc: Removes all of the conversation's metadata.
  - name: trigger
    sent: queued
    repeat: doubles
    doc: Starts a Novu workflow.
    arguments:
      - { name: workflowId, type: text }
      - { name: to, type: Recipients, given: named, doc: Who is notified. The default is the conversation's subscriber. }
      - { name: payload, type: object, given: named, doc: The workflow's input. }
  - name: resolve
    sent: queued
    repeat: doubles
    doc: Marks the conversation as resolved, after the turn's last message.
    arguments: [{ name: summary, type: text, given: optional }]
  - name: addReaction
    sent: queued
    repeat: harmless
    doc: Puts an emoji, such as `thumbs_up`, on a message.
    arguments: &reaction [{ name: messageId, type: text }, { name: emoji, type: text }]
  - name: removeReaction
    sent: queued
    repeat: harmless
    doc: Takes the agent's emoji off a message.
    arguments: *reaction
  - name: deleteMessage
    sent: queued
    repeat: harmless
    doc: Deletes a message, by the id that `reply` gave or by the platform's id.
    arguments: [{ name: messageId, type: text }]
  - name: ask
    sent: queued
    repeat: doubles
    gives: requestId
    doc: Asks a person for free text, and gives the request's id. The answer comes in a later event, as `humanResponse`. Novu drops the request unless human interactions are turned on.
    arguments: &question
      - &prompt { name: prompt, type: prompt }
      - &to { name: to, type: Addressees, given: named, doc: Up to 50 subscribers to ask. The default is the conversation's. }
      - &sender { name: sender, type: text, given: named, doc: Who is asking. }
      - &ttl { name: ttlSeconds, type: seconds, given: named, doc: "How long the request stays open, from a minute to five days. The default is a day." }
      - &requestId { name: requestId, type: text, given: named, doc: "The request's id, in place of a random one. A whole card needs it for its buttons' ids." }
  - name: askApproval
    sent: queued
    repeat: doubles
    gives: requestId
    doc: Asks a person for yes or no, and gives the request's id. The answer comes as it does for `ask`.
    arguments: *question
  - name: askChoice
    sent: queued
    repeat: doubles
    gives: requestId
    doc: Asks a person for one of two to ten options, and gives the request's id. The answer comes as it does for `ask`.
    arguments: [*prompt, { name: options, type: choices }, *to, *sender, *ttl, *requestId]
  - name: tell
    sent: queued
    repeat: doubles
    gives: requestId
    doc: Tells a person something that needs no answer, and gives the request's id. Like `ask`, it needs Novu's human interactions.
    arguments: *question

# What a handler can be for. `wire` is the delivery's `event`, and `context` the sort of context that it gets.
# An event that `needsHandler` starts no turn without one.
events:
  - { name: onMessage, wire: onMessage, context: message, doc: A user sent a message. }
  - { name: onAction, wire: onAction, context: action, doc: "A user clicked a button, or chose from a select." }
  - { name: onReaction, wire: onReaction, context: reaction, doc: A user added or removed a reaction. }
  - { name: onResolve, wire: onResolve, doc: The agent resolved the conversation. Resolving it again from here does nothing. }
  - name: onToolApproval
    context: toolApproval
    needsHandler: true
    doc: A user approved or denied a tool call. It runs once for each approval. Without this handler the click goes to `onAction`.
  - { name: onMessageUpdated, wire: onMessageUpdated, context: message, needsHandler: true, doc: A user edited a message. }
  - { name: onMessageDeleted, wire: onMessageDeleted, context: message, needsHandler: true, doc: A user deleted a message. }
  - name: onRun
    context: run
    needsHandler: true
    doc: >-
      Your model should answer, because a user wrote, clicked, or decided the last tool approval that it was waiting for. The user is shown the
      text or AG-UI events that the handler returns or yields. `onMessage`, `onAction` and `onToolApproval` take precedence.

# What a handler's context holds. A member is `in` some sorts of context, or else in all. It may be `optional`, or a
# `list`, and has a second entry where that differs by sort. One that is `lazy` is long or seldom read, so it is
# converted only when it is read. One that is `ofTurn` is not in the delivery.
context:
  - { name: message, type: Message, in: [message], doc: "The message that was written, edited or deleted." }
  - { name: previousMessage, type: Message, in: [message], optional: true, doc: "An edited message as it was, if the platform tells." }
  - { name: action, type: Action, in: [action, toolApproval], doc: "The button that the user clicked, or the option that they chose." }
  - { name: message, type: Message, in: [run], optional: true, doc: "The message, if a user wrote." }
  - { name: action, type: Action, in: [run], optional: true, doc: "The click, if a user clicked." }
  - { name: reaction, type: Reaction, in: [reaction], doc: "The emoji that the user added or removed, and its message." }
  - { name: decision, type: ToolDecision, in: [toolApproval], doc: The user's decision on a tool call. }
  - { name: humanResponse, type: HumanResponse, optional: true, doc: "The answer to an earlier `ask`, `askApproval` or `askChoice`, if this event carries one." }
  - { name: history, type: HistoryEntry, list: true, lazy: true, doc: "The conversation's newest entries, up to 50 and oldest first, with the current message among them. If the bridge's `store` is a database, older ones come before them." }
  - { name: subscriber, type: Subscriber, optional: true, doc: "The user's profile in Novu, if they are linked to a subscriber." }
  - { name: conversation, type: Conversation, doc: "The conversation, as the turn began." }
  - { name: context, type: object, optional: true, doc: "The context that your app gave Novu when it connected the channel, such as a tenant." }
  - { name: notification, type: WorkflowNotification, optional: true, doc: "The workflow's notification that the user is replying to, if there is one." }
  - { name: platform, type: Platform, doc: "The chat platform that the conversation is on, such as Slack." }
  - { name: platformContext, type: PlatformContext, doc: The conversation's thread and channel on its platform. }
  - { name: attempt, type: number, lazy: true, ofTurn: true, doc: "Which attempt at this event this is, from 1. It rises only when a database store runs the event again, as after a crash." }
  - name: messages
    type: Message
    in: [message]
    list: true
    lazy: true
    ofTurn: true
    doc: All the messages that the turn answers, oldest first. There are several only if the agent's `overlap` option joins them.
  - { name: event, type: text, lazy: true, doc: "Novu's name for the event, such as `\"onMessage\"`." }
  - { name: deliveryId, type: text, lazy: true, doc: Novu's id of this event. Every resolve event of one conversation has the same id. }

# The methods of `client.agents`, `client.conversations` and `client.skills`. A method `returns` one record (the
# default), an `optional` one, a `list`, or `pages` that fetch themselves, which also take a `pageSize`. One that
# `needsToken` is for a client with a dashboard user's token. Each also takes a `timeout`.
management:
  - name: agents
    doc: Creates, changes and links the agents of an environment. Each `agentId` is an agent's `identifier`.
    methods:
      - name: create
        repeat: doubles
        result: AgentRecord
        doc: "Creates an agent. Use the identifier that comes back: Novu changes one that is taken."
        arguments: [{ name: agent, type: NewAgent }]
      - name: list
        repeat: read
        result: AgentRecord
        returns: pages
        doc: Every agent, newest first.
        arguments: [{ name: identifier, type: text, given: named, doc: Only the agents whose identifier contains this. }]
      - name: get
        repeat: read
        result: AgentRecord
        doc: Reads one agent. A managed agent, which Novu runs for you, comes with its prompt and tools.
        arguments: [&agentId { name: agentId, type: text }]
      - name: update
        repeat: harmless
        result: AgentRecord
        doc: Changes an agent. In production Novu takes only `active` and `bridgeUrl`.
        arguments: [*agentId, { name: update, type: AgentUpdate }]
      - name: setBridge
        repeat: harmless
        result: AgentRecord
        doc: Changes where Novu calls an agent. An empty text clears a URL.
        arguments: [*agentId, { name: update, type: BridgeUpdate }]
      - name: delete
        repeat: harmless
        doc: Deletes an agent, and its links to integrations.
        arguments: [*agentId, { name: deleteFromProvider, type: flag, given: named, doc: Archives a managed agent at its provider too. }]
      - name: link
        repeat: doubles
        result: AgentLink
        doc: Lets an agent talk over an integration that exists, such as a Slack app.
        arguments: [*agentId, &integration { name: integrationIdentifier, type: text }]
      - name: linkProvider
        repeat: harmless
        result: AgentLink
        doc: Links `novu-web-chat` or `novu-email-agent`, which Novu sets up itself.
        arguments: [*agentId, { name: providerId, type: text }]
      - name: listLinks
        repeat: read
        result: AgentLink
        returns: pages
        doc: Lists an agent's links to integrations.
        arguments: [*agentId, { name: integrationIdentifier, type: text, given: named, doc: Only the links to this integration. }]
      - name: relink
        repeat: harmless
        result: AgentLink
        doc: Points a link at another integration.
        arguments: [*agentId, &linkId { name: linkId, type: text }, *integration]
      - name: unlink
        repeat: harmless
        doc: Removes an agent's link to an integration.
        arguments: [*agentId, *linkId]
      - name: sendWelcome
        repeat: doubles
        result: WelcomeResult
        doc: Sends Novu's welcome message over a linked integration.
        arguments: [*agentId, *integration, &conversationId { name: conversationId, type: text, given: named, doc: The conversation that it belongs to. }]
      - name: draft
        repeat: read
        result: AgentDraft
        doc: Has Novu propose a managed agent for a description of 8 to 2,000 characters. Nothing is stored.
        arguments: [{ name: prompt, type: text }]
      - name: connector
        repeat: doubles
        result: Connector
        doc: Finds an active connector, which is an account at a model's provider, or else creates one with the given key. One that is found keeps its own key.
        arguments: [&connector { name: options, type: ConnectorOptions }]
      - name: verifyCredentials
        repeat: read
        doc: Tries a key at its provider, and stores nothing. A key that is refused is an error.
        arguments: [*connector]
      - name: runtimeConfig
        repeat: read
        needsToken: true
        result: RuntimeConfig
        doc: A managed agent's model, prompt, tools and skills.
        arguments: [*agentId]
      - name: updateRuntimeConfig
        repeat: harmless
        needsToken: true
        result: RuntimeConfig
        doc: Changes a managed agent's model, prompt, tools or skills. A list replaces the old one.
        arguments: [*agentId, { name: update, type: RuntimeConfigUpdate }]
      - name: mcpServers
        repeat: read
        needsToken: true
        result: McpEnablement
        returns: list
        doc: An agent's MCP servers.
        arguments: [*agentId]
      - name: enableMcpServer
        repeat: doubles
        needsToken: true
        result: McpEnablement
        doc: Turns on a server from Novu's catalogue.
        arguments: [*agentId, &mcpId { name: mcpId, type: text }]
      - name: disableMcpServer
        repeat: harmless
        needsToken: true
        doc: Turns a server off. Every subscriber's connection to it is removed.
        arguments: [*agentId, *mcpId]
      - name: replaceMcpServers
        repeat: harmless
        needsToken: true
        result: McpReplacement
        doc: Makes these the agent's servers, up to 64. Look at the result's `failed`.
        arguments: [*agentId, { name: mcpIds, type: texts }]
      - name: authorizeMcpServer
        repeat: read
        needsToken: true
        result: McpAuthorization
        doc: The link at which a subscriber authorises a server.
        arguments: [*agentId, *mcpId, &subscriberId { name: subscriberId, type: text }, *conversationId]
      - name: mcpConnection
        repeat: read
        needsToken: true
        result: McpConnection
        returns: optional
        doc: A subscriber's authorisation of a server, if they have started one.
        arguments: [*agentId, *mcpId, *subscriberId]
      - name: providerVault
        repeat: read
        needsToken: true
        result: ProviderVault
        doc: The link at which the dashboard's user authorises a server that the provider manages.
        arguments: [*agentId, *mcpId]
      - name: demoQuota
        repeat: read
        needsToken: true
        result: DemoQuota
        doc: What is left of Novu's demo credentials.
        arguments: [*agentId]
      - name: migrateRuntime
        repeat: doubles
        needsToken: true
        result: RuntimeMigration
        doc: Moves an agent from the demo to an `anthropic` connector.
        arguments: [*agentId, &integrationId { name: integrationId, type: text }]
      - name: workflows
        repeat: read
        needsToken: true
        result: AgentWorkflow
        returns: list
        doc: The workflows that use an agent.
        arguments: [*agentId]
      - name: conversationUsage
        repeat: read
        needsToken: true
        result: ConversationUsage
        doc: The conversations that count towards the plan in this period.
  - name: conversations
    doc: Reads, changes and deletes the conversations of an environment. Novu's community edition cannot do this.
    methods:
      - name: list
        repeat: read
        result: ConversationRecord
        returns: pages
        doc: The conversations that fit a filter, newest first.
        arguments: [{ name: filter, type: ConversationFilter, given: optional }]
      - name: get
        repeat: read
        result: ConversationRecord
        doc: One conversation, by its `conv_…` identifier.
        arguments: [&identifier { name: identifier, type: text }]
      - name: activities
        repeat: read
        result: Activity
        returns: pages
        doc: A conversation's timeline, oldest first, by its `conv_…` identifier.
        arguments: [*identifier]
      - name: update
        repeat: harmless
        needsToken: true
        result: ConversationRecord
        doc: Changes a conversation's status, title or metadata, by its `conv_…` identifier.
        arguments: [*identifier, { name: update, type: ConversationUpdate }]
      - name: delete
        repeat: harmless
        needsToken: true
        doc: Deletes a conversation, by its `conv_…` identifier.
        arguments: [*identifier]
  - name: skills
    doc: Uploads skills, which are instructions that a managed agent can load.
    methods:
      - name: upload
        repeat: doubles
        needsToken: true
        result: UploadedSkill
        returns: list
        doc: Uploads skills to a connector, and attaches them to no agent. A title that exists keeps its id and gets a new version.
        arguments: [*integrationId, { name: source, type: SkillSource }]

# Sets of options. Each has a default. A binding's own options, such as a logger or a hook, are not here.
options:
  # What a client, a bridge and a chat all take, except that a chat takes no key.
  connection:
    - { name: secretKey, type: text, doc: Your Novu environment's secret key. The default is the environment variable `NOVU_SECRET_KEY`. }
    - { name: apiUrl, type: text, doc: "Where Novu is, if you host it yourself. The default is `NOVU_API_URL`, or else the US region." }
    - { name: region, type: region, doc: "Which of Novu's clouds to use, in place of `apiUrl`." }
    - { name: timeout, type: seconds, doc: How long one attempt at a request may take. The default is 30 seconds. }
    - { name: maxRetries, type: number, doc: "How many times a failed request may be resent within two minutes, where that is safe. The default is 4, except that a handler's requests are resent until the turn's deadline." }
    - { name: resendWhenUnsure, type: flag, doc: Resend even when the first attempt may have worked. The user might see the message twice. It is off by default. }
    - { name: caFile, type: path, doc: A PEM file of certificates to trust in place of the system's and `SSL_CERT_FILE`. }
  # What a client on a server also takes.
  dashboard:
    - name: bearerToken
      type: token
      doc: A dashboard user's token, for the routes that refuse a secret key. A function is called for a fresh one before each attempt.
    - name: environmentId
      type: text
      doc: >-
        The environment that the token acts in. The default is `NOVU_ENVIRONMENT_ID`, or else the secret key's
        environment, or else the only one that the token sees.
  bridge:
    - { name: turnDeadline, type: seconds, doc: How long the handling of one event may take before it is cancelled. The default is ten minutes. }
    - name: finishBeforeResponse
      type: flag
      doc: Answer Novu's request only once the handler has finished, for a serverless host that freezes after the response. Novu gives up after about 90 seconds. It is off by default.
    - name: maxDeliveryBytes
      type: number
      doc: The largest request to accept from Novu, in bytes. The default is 64 MiB, since Novu 3.19.0 repeats a conversation's inline files in each one.
    - { name: maxConcurrentTurns, type: number, doc: "How many events this process handles at once. Further ones wait. The default is 10,000." }
    - name: maxWaitingPerConversation
      type: number
      doc: How many events of one conversation may wait to be handled. Its further events are refused with 503. The default is 100.
    - name: shutdownTimeout
      type: seconds
      doc: How long running handlers get to finish when the process is told to stop, or when `close` is given no timeout. Then they are cancelled.
    - name: store
      type: text
      doc: >-
        Where events wait to be handled. In a database they survive a crash: `sqlite:agent.db` serves the processes of one
        machine, and `postgres://…` any number of machines. The default is `NOVU_AGENTS_STORE`, or else `memory`.
    - { name: retention, type: seconds, doc: How long a database store keeps the events that it has handled. The default is 30 days. }
    - name: previousSecretKeys
      type: texts
      doc: >-
        Other keys that Novu's requests may be signed with, while you change the key. Answers use `secretKey`. The default is
        `NOVU_PREVIOUS_SECRET_KEYS`, in which commas separate them.
  turn:
    - { name: key, type: text, doc: "Names the piece of work, such as a job's id. A turn that runs again with the same key posts none of its messages twice." }
    - name: allowReplyRoute
      type: flag
      doc: Lets a turn with a `key` run on a server that cannot skip repeated messages, such as Novu 3.19.0 with its default settings. There, a second run posts its messages again. Without this, the turn fails.
  connector:
    - { name: name, type: text, doc: Only the connector of this name. }
    - { name: apiKey, type: text, doc: The provider's key. Whitespace around it is fine. }
    - { name: region, type: text, doc: "For Claude on AWS, the region." }
    - { name: workspaceId, type: text, doc: The provider's workspace. Claude on AWS needs it. }
    - { name: environmentId, type: text, doc: An environment that exists at the provider. }

# What sort of thing went wrong. The wire name is the snake_case of `name`.
errors:
  - { name: config, doc: An option of the client or of the call is missing or wrong. }
  - { name: validation, doc: The request is invalid. The error's `violations` say why. }
  - { name: authentication, doc: Novu refused the secret key or the token. }
  - { name: permission, doc: The agent may not do this. }
  - { name: notFound, doc: "Novu has no such agent, conversation or integration." }
  - { name: conflict, doc: "The request clashes with another, or an earlier attempt may already have done this step." }
  - { name: planLimit, doc: The organisation has reached a limit of its plan. }
  - { name: rateLimit, doc: Novu's rate limit was reached. The error's `retryAfter` says how long to wait. }
  - { name: delivery, doc: The message or its files did not reach the chat platform. }
  - { name: api, doc: Any other failure that Novu or a proxy reported. }
  - { name: connection, doc: "Novu could not be reached, or the connection broke." }
  - { name: timeout, doc: Novu did not answer in time. }
  - { name: turnEnded, doc: "The turn has ended or was cancelled, so it can send nothing more." }
  - { name: unavailable, doc: "The bridge is closed or full, or its database is out of reach, and it has run nothing. Try the event later, or in another process." }
  - { name: run, doc: "A model's run failed: it reported an error, its events were broken, or its endpoint was out of reach." }
  - { name: internal, doc: "A fault in novu-agents itself, or its runtime has stopped." }
