# Where agents.yaml differs from Novu's own OpenAPI document (API 3.18.1), and why.
# `cargo xtask spec-diff FILE` fails on any other difference. A line also covers the members below it,
# and `*` stands for any route.
- reason: Novu's document leaves these objects free-form. Ours spells them out from Novu's source.
  differences:
    - "only ours: POST /v1/agents/{}/reply request.reply.card"
    - "only ours: POST /v1/agents/{}/reply request.reply.toolApprovalCard"
    - "only ours: POST /v1/agents/{}/reply request.edit.content.card"
    - "only ours: POST /v1/agents/{}/reply request.edit.content.toolApprovalCard"
    - "only ours: POST /v1/agents/{}/reply request.signals.to"

- reason: Novu's server gained human requests after that document.
  differences:
    - "only ours: POST /v1/agents/{}/reply request.signals.kind"
    - "only ours: POST /v1/agents/{}/reply request.signals.requestId"
    - "only ours: POST /v1/agents/{}/reply request.signals.card"
    - "only ours: POST /v1/agents/{}/reply request.signals.prompt"
    - "only ours: POST /v1/agents/{}/reply request.signals.options"
    - "only ours: POST /v1/agents/{}/reply request.signals.actionIdentifier"
    - "only ours: POST /v1/agents/{}/reply request.signals.from"
    - "only ours: POST /v1/agents/{}/reply request.signals.ttlSeconds"

- reason: Novu's server takes these members of an approval request, and its document omits them.
  differences:
    - "only ours: POST /v1/agents/{}/reply request.toolApprovalRequest.approveActionId"
    - "only ours: POST /v1/agents/{}/reply request.toolApprovalRequest.denyActionId"
    - "only ours: POST /v1/agents/{}/reply request.toolApprovalRequest.mcpServerName"
    - "only ours: POST /v1/agents/{}/reply request.toolApprovalRequest.to"
    - "only ours: POST /v1/agents/{}/reply request.toolApprovalRequest.from"
    - "only ours: POST /v1/agents/{}/reply request.toolApprovalRequest.ttlSeconds"

- reason: Novu hides the ingest route from its document.
  differences:
    - "only ours: POST /v1/agents/events/ingest"

- reason: Novu's document leaves out the routes that its dashboard, its command and its MCP server call.
  differences:
    - "only ours: DELETE /v1/agents/{}/mcp-servers/{}"
    - "only ours: DELETE /v1/conversations/{}"
    - "only ours: GET /v1/agents/usage/conversations"
    - "only ours: GET /v1/agents/{}/demo-quota"
    - "only ours: GET /v1/agents/{}/mcp-servers"
    - "only ours: GET /v1/agents/{}/mcp-servers/{}/connection"
    - "only ours: GET /v1/agents/{}/runtime/config"
    - "only ours: GET /v1/agents/{}/usage"
    - "only ours: GET /v1/conversations"
    - "only ours: GET /v1/conversations/{}"
    - "only ours: GET /v1/conversations/{}/activities"
    - "only ours: GET /v1/environments/me"
    - "only ours: PATCH /v1/agents/{}/runtime/config"
    - "only ours: PATCH /v1/conversations/{}"
    - "only ours: POST /v1/agents/generate"
    - "only ours: POST /v1/agents/skills"
    - "only ours: POST /v1/agents/verify-credentials"
    - "only ours: POST /v1/agents/{}/mcp-servers"
    - "only ours: POST /v1/agents/{}/mcp-servers/{}/oauth/url"
    - "only ours: POST /v1/agents/{}/mcp-servers/{}/provider-vault"
    - "only ours: POST /v1/agents/{}/migrate-runtime"
    - "only ours: POST /v1/agents/{}/welcome-message"
    - "only ours: PUT /v1/agents/{}/mcp-servers"

- reason: Novu's document leaves out the routes that a subscriber calls. Ours has them from Novu's source.
  differences:
    - "only ours: POST /v1/inbox/session"
    - "only ours: GET /v1/web-chat/conversations"
    - "only ours: POST /v1/web-chat/conversations"
    - "only ours: GET /v1/web-chat/conversations/{}"
    - "only ours: GET /v1/web-chat/conversations/{}/events"
    - "only ours: POST /v1/web-chat/conversations/{}/cancel"

- reason: A copy that holds only the agent routes lacks these. We read only the few members that we need.
  differences:
    - "only ours: GET /v1/environments"
    - "only ours: GET /v1/integrations"
    - "only ours: POST /v1/integrations"

- reason: Novu's server gained these settings after that document.
  differences:
    - "only ours: *.behavior.accessRule"
    - "only ours: *.behavior.replyPolicy"

- reason: Our lists page forwards by themselves, and give rows only.
  differences:
    - "only Novu's: * query.before"
    - "only Novu's: * query.includeCursor"
    - "only Novu's: * query.orderBy"
    - "only Novu's: * query.orderDirection"
    - "only Novu's: * response.planUsage"
