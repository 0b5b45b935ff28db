"""The routes that Novu keeps for its dashboard. They need the client's `bearer_token`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ._managing import Awaiting, Blocking, Methods, call
from .generated.management import RuntimeConfigUpdate, SkillSource
from .generated.management_results import (
    AgentWorkflow,
    ConversationUsage,
    DemoQuota,
    McpAuthorization,
    McpConnection,
    McpEnablement,
    McpReplacement,
    ProviderVault,
    RuntimeConfig,
    RuntimeMigration,
    UploadedSkill,
)


class DashboardMethods(Methods):
    @call
    def runtime_config(self, agent_id: str) -> RuntimeConfig:
        """A managed agent's model, prompt, tools and skills. Needs `bearer_token`."""
        return self._call(RuntimeConfig, "agents.runtimeConfig", agentId=agent_id)

    @call
    def update_runtime_config(
        self, agent_id: str, update: RuntimeConfigUpdate | Mapping[str, Any]
    ) -> RuntimeConfig:
        """Changes a managed agent. Needs `bearer_token`."""
        return self._call(RuntimeConfig, "agents.updateRuntimeConfig", agentId=agent_id, update=update)

    @call
    def mcp_servers(self, agent_id: str) -> list[McpEnablement]:
        """An agent's MCP servers. Needs `bearer_token`."""
        return self._call(list[McpEnablement], "agents.mcpServers", agentId=agent_id)

    @call
    def enable_mcp_server(self, agent_id: str, mcp_id: str) -> McpEnablement:
        """Turns on a server from Novu's catalogue. Needs `bearer_token`."""
        return self._call(McpEnablement, "agents.enableMcpServer", agentId=agent_id, mcpId=mcp_id)

    @call
    def disable_mcp_server(self, agent_id: str, mcp_id: str) -> None:
        """Turns a server off, and removes every subscriber's connection to it. Needs `bearer_token`."""
        return self._do("agents.disableMcpServer", agentId=agent_id, mcpId=mcp_id)

    @call
    def replace_mcp_servers(self, agent_id: str, mcp_ids: Sequence[str]) -> McpReplacement:
        """Makes these the agent's servers, up to 64. Look at the result's `failed`. Needs `bearer_token`."""
        return self._call(McpReplacement, "agents.replaceMcpServers", agentId=agent_id, mcpIds=mcp_ids)

    @call
    def authorize_mcp_server(
        self, agent_id: str, mcp_id: str, subscriber_id: str, *, conversation_id: str | None = None
    ) -> McpAuthorization:
        """The link at which a subscriber authorises a server. Needs `bearer_token`."""
        return self._call(
            McpAuthorization,
            "agents.authorizeMcpServer",
            agentId=agent_id,
            mcpId=mcp_id,
            subscriberId=subscriber_id,
            conversationId=conversation_id,
        )

    @call
    def mcp_connection(self, agent_id: str, mcp_id: str, subscriber_id: str) -> McpConnection | None:
        """A subscriber's authorisation of a server, if they have started one. Needs `bearer_token`."""
        return self._call(
            McpConnection, "agents.mcpConnection", agentId=agent_id, mcpId=mcp_id, subscriberId=subscriber_id
        )

    @call
    def provider_vault(self, agent_id: str, mcp_id: str) -> ProviderVault:
        """Where the dashboard's user authorises a server that the provider manages. Needs `bearer_token`."""
        return self._call(ProviderVault, "agents.providerVault", agentId=agent_id, mcpId=mcp_id)

    @call
    def demo_quota(self, agent_id: str) -> DemoQuota:
        """What is left of Novu's demo credentials. Needs `bearer_token`."""
        return self._call(DemoQuota, "agents.demoQuota", agentId=agent_id)

    @call
    def migrate_runtime(self, agent_id: str, integration_id: str) -> RuntimeMigration:
        """Moves an agent from the demo to an `anthropic` connector. Needs `bearer_token`."""
        return self._call(
            RuntimeMigration, "agents.migrateRuntime", agentId=agent_id, integrationId=integration_id
        )

    @call
    def workflows(self, agent_id: str) -> list[AgentWorkflow]:
        """The workflows that use an agent. Needs `bearer_token`."""
        return self._call(list[AgentWorkflow], "agents.workflows", agentId=agent_id)

    @call
    def conversation_usage(self) -> ConversationUsage:
        """The conversations that count towards the plan in this period. Needs `bearer_token`."""
        return self._call(ConversationUsage, "agents.conversationUsage")


class _SkillMethods(Methods):
    @call
    def upload(self, integration_id: str, source: SkillSource | Mapping[str, Any]) -> list[UploadedSkill]:
        """Uploads to a connector, and attaches to no agent. A title that exists gets a new version.

        :param integration_id: The connector's `id`.
        :param source: Such as `InlineSkill.from_path("SKILL.md")`.
        """
        return self._call(list[UploadedSkill], "skills.upload", integrationId=integration_id, source=source)


class Skills(Blocking, _SkillMethods):
    """The custom skills of a connector's account, as `Client.skills`. They need `bearer_token`."""


class AsyncSkills(Awaiting, _SkillMethods):
    """`Skills` for asyncio, as `AsyncClient.skills`. Await each method."""
