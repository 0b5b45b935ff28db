"""Checked by mypy and never run. Strict mode fails on an `ignore` that hides nothing."""

from collections.abc import AsyncIterator, Iterator

from typing_extensions import assert_type

import novu_agents as na


def blocking(client: na.Client) -> None:
    runtime = na.ManagedRuntimeSpec("anthropic", "id", tools=[])
    assert_type(client.agents.create(na.NewAgent("A", "a", managed_runtime=runtime)), na.AgentRecord)
    assert_type(client.agents.list(page_size=5), Iterator[na.AgentRecord])
    assert_type(client.agents.mcp_connection("a", "exa", subscriber_id="s"), na.McpConnection | None)
    assert_type(client.conversations.activities("conv_1"), Iterator[na.Activity])
    assert_type(client.skills.upload("id", na.InlineSkill.from_path("SKILL.md")), list[na.UploadedSkill])
    assert_type(client.chat_credentials("a", "s").agent_hash, str)
    client.agents.get(7)  # type: ignore[arg-type]
    client.agents.list(pagesize=5)  # type: ignore[call-arg]


async def awaiting(client: na.AsyncClient) -> None:
    assert_type(await client.agents.get(agent_id="a"), na.AgentRecord)
    assert_type(await client.agents.mcp_servers("a"), list[na.McpEnablement])
    assert_type(client.conversations.list({"status": "active"}), AsyncIterator[na.ConversationRecord])
    await client.agents.delete("a", delete_from_provider=True)
    client.agents.delete("a")  # type: ignore[unused-coroutine]
    await client.agents.verify_credentials("anthropic")  # type: ignore[call-arg]


async def fresh_token() -> str:
    na.Client(bearer_token=lambda: "token", environment_id="id")
    na.Client(bearer_token=lambda: 7)  # type: ignore[arg-type, return-value]
    conversations = na.AsyncClient(bearer_token=fresh_token).conversations
    assert_type(await conversations.update("conv_1", na.ConversationUpdate(title="A")), na.ConversationRecord)
    return "token"
