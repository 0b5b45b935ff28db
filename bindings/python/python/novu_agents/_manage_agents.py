"""`client.agents`. Each `agent_id` is an agent's `identifier`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ._manage_dashboard import DashboardMethods
from ._managing import Awaiting, Blocking, call, listing
from .generated.management import AgentUpdate, BridgeUpdate, ConnectorProvider, NewAgent
from .generated.management_results import AgentDraft, AgentLink, AgentRecord, Connector, WelcomeResult


class _AgentMethods(DashboardMethods):
    @call
    def create(self, agent: NewAgent | Mapping[str, Any]) -> AgentRecord:
        """Creates an agent. Use the identifier that comes back: Novu changes one that is taken."""
        return self._call(AgentRecord, "agents.create", agent=agent)

    @listing
    def list(self, *, identifier: str | None = None, page_size: int | None = None) -> Iterator[AgentRecord]:
        """Every agent, newest first, or those whose identifier contains `identifier`.

        :param page_size: How many rows to fetch at a time, from 1 to 100. The default is 100.
        """
        return self._rows(AgentRecord, "agents.list", identifier=identifier, pageSize=page_size)

    @call
    def get(self, agent_id: str) -> AgentRecord:
        """One agent. For a managed one, with its prompt and tools."""
        return self._call(AgentRecord, "agents.get", agentId=agent_id)

    @call
    def update(self, agent_id: str, update: AgentUpdate | Mapping[str, Any]) -> AgentRecord:
        """Changes an agent. In production Novu takes only `active` and `bridge_url`."""
        return self._call(AgentRecord, "agents.update", agentId=agent_id, update=update)

    @call
    def set_bridge(self, agent_id: str, update: BridgeUpdate | Mapping[str, Any]) -> AgentRecord:
        """Changes where Novu calls an agent."""
        return self._call(AgentRecord, "agents.setBridge", agentId=agent_id, update=update)

    @call
    def delete(self, agent_id: str, *, delete_from_provider: bool = False) -> None:
        """Deletes an agent and its links. With `delete_from_provider`, a managed one is archived there."""
        return self._do("agents.delete", agentId=agent_id, deleteFromProvider=delete_from_provider)

    @call
    def link(self, agent_id: str, integration_identifier: str) -> AgentLink:
        """Links an integration that exists."""
        return self._call(
            AgentLink, "agents.link", agentId=agent_id, integrationIdentifier=integration_identifier
        )

    @call
    def link_provider(self, agent_id: str, provider_id: str) -> AgentLink:
        """Links `novu-web-chat` or `novu-email-agent`, which Novu sets up itself."""
        return self._call(AgentLink, "agents.linkProvider", agentId=agent_id, providerId=provider_id)

    @listing
    def list_links(
        self, agent_id: str, *, integration_identifier: str | None = None, page_size: int | None = None
    ) -> Iterator[AgentLink]:
        """An agent's links, or only those to `integration_identifier`."""
        return self._rows(
            AgentLink,
            "agents.listLinks",
            agentId=agent_id,
            integrationIdentifier=integration_identifier,
            pageSize=page_size,
        )

    @call
    def relink(self, agent_id: str, link_id: str, integration_identifier: str) -> AgentLink:
        """Points a link at another integration."""
        return self._call(
            AgentLink,
            "agents.relink",
            agentId=agent_id,
            linkId=link_id,
            integrationIdentifier=integration_identifier,
        )

    @call
    def unlink(self, agent_id: str, link_id: str) -> None:
        """Removes a link."""
        return self._do("agents.unlink", agentId=agent_id, linkId=link_id)

    @call
    def send_welcome(
        self, agent_id: str, integration_identifier: str, *, conversation_id: str | None = None
    ) -> WelcomeResult:
        """Sends Novu's welcome message over a linked integration."""
        return self._call(
            WelcomeResult,
            "agents.sendWelcome",
            agentId=agent_id,
            integrationIdentifier=integration_identifier,
            conversationId=conversation_id,
        )

    @call
    def draft(self, prompt: str) -> AgentDraft:
        """Has Novu propose a managed agent for a description of 8 to 2,000 characters. Nothing is stored."""
        return self._call(AgentDraft, "agents.draft", prompt=prompt)

    @call
    def connector(
        self,
        provider: ConnectorProvider,
        *,
        name: str | None = None,
        api_key: str | None = None,
        region: str | None = None,
        workspace_id: str | None = None,
        environment_id: str | None = None,
    ) -> Connector:
        """Finds an active connector, or else creates one with `api_key`. One that is found keeps its own key.

        :param name: Only the connector of this name.
        :param api_key: The provider's key.
        :param region: For Claude on AWS, the region.
        :param workspace_id: The provider's workspace. Claude on AWS needs it.
        :param environment_id: An environment that exists at the provider.
        """
        return self._call(
            Connector,
            "agents.connector",
            provider=provider,
            name=name,
            apiKey=api_key,
            region=region,
            workspaceId=workspace_id,
            environmentId=environment_id,
        )

    @call
    def verify_credentials(
        self,
        provider: ConnectorProvider,
        *,
        api_key: str,
        region: str | None = None,
        workspace_id: str | None = None,
    ) -> None:
        """Tries a key at its provider, and stores nothing. A key that is refused raises."""
        return self._do(
            "agents.verifyCredentials",
            provider=provider,
            apiKey=api_key,
            region=region,
            workspaceId=workspace_id,
        )


class Agents(Blocking, _AgentMethods):
    """The agents of an environment, as `Client.agents`."""


class AsyncAgents(Awaiting, _AgentMethods):
    """The agents of an environment, as `AsyncClient.agents`. Await each method; `async for` each list."""
