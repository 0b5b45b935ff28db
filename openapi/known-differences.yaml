# Where agents.yaml differs from Novu's own OpenAPI document (API 3.18.1), and why.
# `cargo xtask spec-diff FILE` fails on any other difference. A line also covers the members below it.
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

- reason: The client has no methods for managing agents. `raw_request` reaches these routes.
  differences:
    - "only Novu's: GET /v1/agents"
    - "only Novu's: POST /v1/agents"
    - "only Novu's: GET /v1/agents/{}"
    - "only Novu's: PATCH /v1/agents/{}"
    - "only Novu's: DELETE /v1/agents/{}"
    - "only Novu's: PUT /v1/agents/{}/bridge"
    - "only Novu's: GET /v1/agents/{}/integrations"
    - "only Novu's: POST /v1/agents/{}/integrations"
    - "only Novu's: PATCH /v1/agents/{}/integrations/{}"
    - "only Novu's: DELETE /v1/agents/{}/integrations/{}"

- reason: Novu hides the ingest route from its document.
  differences:
    - "only ours: POST /v1/agents/events/ingest"
