# The one description of the wire. `cargo xtask generate` turns it into code for every language.
#
# Extensions that the generator reads:
#   x-topic        the generated file for this schema and those after it, up to the next x-topic
#   x-rule         the rule id for anything wrong at or below this schema or member
#   x-check        a function in the protocol crate's `rules::checks` that also examines this object
#   x-handwritten  Rust has a hand-written type in place of this one
#   x-open         a set of strings that Novu adds to: other values are allowed
#   x-case         a union member's name in code, where its `type` or schema name will not do
#   x-read         Novu sends this object, so a missing or mistyped optional member is tolerated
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
        - name: agentId
          in: path
          required: true
          description: The agent's identifier (its slug).
          schema: { type: string }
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
                  reply: { toolApprovalCard: { type: tool-approval-card, title: Refund the postage? } }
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

components:
  securitySchemes:
    secretKey:
      type: apiKey
      in: header
      name: Authorization
      description: The word `ApiKey`, a space, and an environment's secret key.

  parameters:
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
        One call of the reply route. It needs at least one action. `edit` combines only with `typing`,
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
          description: Metadata changes, workflow triggers and human requests. They run after the message.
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
        ttlSeconds: { description: How long the request stays open., type: integer }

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
      description: An effect on the conversation other than a message.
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
          description: How long it stays open, from 60 to 432,000. The default is a day.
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
      description: The wording of Novu's own card for a human request.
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
        children: { description: The elements from top to bottom., type: array, items: { $ref: "#/components/schemas/CardElement" } }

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
        limit: { description: The limit that was reached., type: integer }
        currentCount: { description: The usage that reached it., type: integer }
        ctx: { description: More facts. Each is repeated at the top level., type: object, additionalProperties: true }
