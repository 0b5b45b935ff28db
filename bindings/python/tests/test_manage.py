import asyncio
import inspect
import traceback
from collections.abc import AsyncIterator

import pytest

import novu_agents as na
from support import AGENT, CONVERSATION, INTEGRATION, finish, places, start_script

SKILL = "---\nname: tides\n---\nRead the tide table.\n"


class Driven:
    """A group of async methods, behind the interface of the blocking one."""

    def __init__(self, methods, loop):
        self._methods, self._loop = methods, loop

    def __getattr__(self, name):
        def method(*arguments, **options):
            result = getattr(self._methods, name)(*arguments, **options)
            if isinstance(result, AsyncIterator):
                return iter(lambda: self._loop.run_until_complete(anext(result, None)), None)
            assert inspect.iscoroutine(result)
            return self._loop.run_until_complete(result)

        return method


@pytest.fixture(params=["sync", "async"])
def manage(request, novu):
    """Makes a client, and gives its agents, conversations and skills."""
    loop = asyncio.new_event_loop()

    def groups(**options):
        client = (na.Client if request.param == "sync" else na.AsyncClient)(**novu.options | options)
        found = client.agents, client.conversations, client.skills
        return found if request.param == "sync" else [Driven(methods, loop) for methods in found]

    yield groups
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()


@pytest.fixture
def token(novu):
    return novu.control("GET", "/dashboard-token")["token"]


@pytest.fixture
def sent(novu):
    """Checks the latest request, and passes on the result of the call that made it."""

    def check(result, route, body=None):
        latest = novu.requests()[-1]
        assert (f"{latest['method']} {latest['path']}", latest["body"]) == (route, body)
        return result

    return check


def research(agents, **runtime):
    demo = agents.connector("novu-anthropic")
    managed = na.ManagedRuntimeSpec(demo.provider_id, demo.id, **runtime)
    return agents.create(na.NewAgent("Research", "research", managed_runtime=managed))


def test_a_managed_agent_is_created_linked_heard_and_deleted(manage, novu):
    agents, conversations, _ = manage()
    assert research(agents, system_prompt="Be brief.").managed_runtime.system_prompt == "Be brief."
    assert agents.link_provider("research", "novu-web-chat").integration.provider_id == "novu-web-chat"

    search = {"type": "askApproval", "name": "web_search", "input": {"q": "tides"}}
    steps = [search, {"type": "say", "text": "At six."}, {"type": "resolve", "summary": "Answered"}]
    novu.control("POST", "/agents/research/scripts", {"steps": steps})
    opened = novu.control("POST", "/conversations", {"platform": "web_chat", "agentId": "research"})
    for action in [{"type": "say", "text": "When is high tide?"}, {"type": "approve"}]:
        novu.control("POST", f"/conversations/{opened['id']}/actions", action)

    [listed] = conversations.list(na.ConversationFilter(agent_id="research", platforms=["web_chat"]))
    conversation = conversations.get(listed.identifier)
    assert (conversation.id, conversation.status) == (opened["id"], "resolved")
    assert conversation.channels[0].platform == "web_chat"
    timeline = list(conversations.activities(conversation.identifier, page_size=2))
    by_type = {activity.type: activity for activity in timeline}
    assert timeline[0].content == "When is high tide?"
    assert by_type["message"].content == "At six."
    assert by_type["tool_approval_request"].tool_data.input == {"q": "tides"}
    assert timeline[-1].signal_data == na.SignalData(type="resolve", payload={"summary": "Answered"})

    assert agents.delete("research") is None
    assert [agent.identifier for agent in agents.list()] == [AGENT]


def test_each_method_for_a_secret_key_reaches_its_route(manage, sent):
    agents, *_ = manage()
    new, url = {"name": "Sales", "identifier": "sales"}, "https://example.com/novu"
    assert sent(agents.create(new), "POST /v1/agents", new).identifier == "sales"
    assert sent(agents.get("sales"), "GET /v1/agents/sales").name == "Sales"
    [found] = sent(list(agents.list(identifier="sal", page_size=5)), "GET /v1/agents?identifier=sal&limit=5")
    assert found.name == "Sales"
    updated = agents.update("sales", na.AgentUpdate(active=False))
    assert sent(updated, "PATCH /v1/agents/sales", {"active": False}).active is False
    bridged = agents.set_bridge("sales", na.BridgeUpdate(bridge_url=url))
    assert sent(bridged, "PUT /v1/agents/sales/bridge", {"bridgeUrl": url}).bridge_url == url

    links, slack = "/v1/agents/sales/integrations", {"integrationIdentifier": INTEGRATION}
    link = sent(agents.link("sales", INTEGRATION), f"POST {links}", slack)
    listed = list(agents.list_links("sales", integration_identifier=INTEGRATION, page_size=5))
    assert sent(listed, f"GET {links}?integrationIdentifier={INTEGRATION}&limit=5") == [link]
    assert sent(agents.relink("sales", link.id, INTEGRATION), f"PATCH {links}/{link.id}", slack).id == link.id
    welcome = agents.send_welcome(AGENT, INTEGRATION, conversation_id=CONVERSATION)
    sent(welcome, f"POST /v1/agents/{AGENT}/welcome-message", slack | {"conversationId": CONVERSATION})
    assert welcome == na.WelcomeResult(sent=True, conversation_id=CONVERSATION)
    sent(agents.unlink("sales", link.id), f"DELETE {links}/{link.id}")
    sent(agents.delete("sales", delete_from_provider=True), "DELETE /v1/agents/sales?deleteFromProvider=true")

    prompt = "Triage issues in linear"
    assert sent(agents.draft(prompt), "POST /v1/agents/generate", {"prompt": prompt}).mcp_servers == [
        "linear"
    ]
    account = {"api_key": "sk-one", "region": "eu-west-1", "workspace_id": "w"}
    credentials = {"apiKey": "sk-one", "region": "eu-west-1", "externalWorkspaceId": "w"}
    aws = {"providerId": "anthropic-aws"}
    verified = agents.verify_credentials("anthropic-aws", **account)
    assert sent(verified, "POST /v1/agents/verify-credentials", aws | credentials) is None
    connector = agents.connector("anthropic-aws", name="Ours", environment_id="e", **account)
    credentials["externalEnvironmentId"] = "e"
    made = aws | {"kind": "agent", "name": "Ours", "active": True, "credentials": credentials}
    assert sent(connector, "POST /v1/integrations", made).name == "Ours"


def test_each_dashboard_method_reaches_its_route(manage, sent, token):
    agents, *_ = manage(bearer_token=token)
    id = research(agents, skills=[na.SkillRef("anthropic", "pdf")]).identifier
    agent, servers = "/v1/agents/research", "/v1/agents/research/mcp-servers"
    updated = agents.update_runtime_config(id, na.RuntimeConfigUpdate(model="other", tools=[]))
    assert sent(updated, f"PATCH {agent}/runtime/config", {"model": "other", "tools": []}).tools == []
    assert sent(agents.runtime_config(id), f"GET {agent}/runtime/config").skills[0].skill_id == "pdf"

    assert sent(agents.enable_mcp_server(id, "linear"), f"POST {servers}", {"mcpId": "linear"}).enabled
    replaced = agents.replace_mcp_servers(id, ("exa", "slack"))
    assert sent(replaced, f"PUT {servers}", {"mcpIds": ["exa", "slack"]}).failed[0].mcp_id == "slack"
    assert "exa" in [server.mcp_id for server in sent(agents.mcp_servers(id), f"GET {servers}")]
    assert (
        sent(agents.mcp_connection(id, "exa", "sam"), f"GET {servers}/exa/connection?subscriberId=sam")
        is None
    )
    link = agents.authorize_mcp_server(id, "exa", "sam", conversation_id="c")
    sent(link, f"POST {servers}/exa/oauth/url", {"subscriberId": "sam", "conversationId": "c"})
    assert link.authorize_url not in repr(link)
    assert agents.mcp_connection(id, "exa", "sam").status == "pending_oauth"
    sent(agents.disable_mcp_server(id, "exa"), f"DELETE {servers}/exa")

    assert sent(agents.demo_quota(id), f"GET {agent}/demo-quota").conversations.limit == 10
    own = agents.connector("anthropic", api_key="sk-one").id
    moved = sent(agents.migrate_runtime(id, own), f"POST {agent}/migrate-runtime", {"integrationId": own})
    assert moved.integration_id == own
    agents.enable_mcp_server(id, "slack")
    assert sent(agents.provider_vault(id, "slack"), f"POST {servers}/slack/provider-vault").vault_url
    assert sent(agents.workflows(id), f"GET {agent}/usage") == []
    assert sent(agents.conversation_usage(), "GET /v1/agents/usage/conversations").period_start


def test_a_skill_is_read_as_windows_saves_it_and_uploaded(manage, sent, token, tmp_path):
    agents, _, skills = manage(bearer_token=token)
    own = agents.connector("anthropic", api_key="sk-one").id
    (tmp_path / "SKILL.md").write_bytes(SKILL.replace("\n", "\r\n").encode("utf-16"))
    uploaded = skills.upload(own, na.InlineSkill.from_path(tmp_path / "SKILL.md"))
    body = {"integrationId": own, "source": {"type": "inline", "content": SKILL}}
    assert sent(uploaded, "POST /v1/agents/skills", body)[0].source["name"] == "tides"
    with pytest.raises(na.ValidationError) as caught:
        na.InlineSkill.from_path(tmp_path / "missing.md")
    assert caught.value.violations[0].rule == "file-unreadable"


@pytest.mark.parametrize(("tools", "count"), [(None, 8), ([], 0), (["grep"], 1)])
def test_an_empty_tool_list_is_not_an_absent_one(manage, novu, tools, count):
    created = research(manage()[0], tools=tools)
    assert len(novu.bodies()[-1]["managedRuntime"]["tools"]) == len(created.managed_runtime.tools) == count


def test_a_page_is_fetched_when_its_first_row_is_asked_for(manage, novu):
    novu.control("POST", "/conversations/many", {"count": 6, "conversation": {"platform": "slack"}})
    rows = manage()[1].list(page_size=3)
    assert novu.requests() == []
    seen = [(conversation.id, len(novu.requests())) for conversation in rows]
    assert [requests for _, requests in seen] == [1, 1, 1, 2, 2, 2, 3]
    assert len({id for id, _ in seen}) == 7


def test_what_breaks_a_rule_is_not_sent(manage, novu):
    agents, conversations, _ = manage()
    for attempt, place in [
        (lambda: agents.create(na.NewAgent("A", "no spaces")), ("agent-identifier", "$.identifier")),
        (lambda: agents.get(7), ("wrong-type", "agentId")),
        (lambda: agents.replace_mcp_servers("a", "exa"), ("wrong-type", "mcpIds")),
        (lambda: list(agents.list(page_size=101)), ("page-size", "pageSize")),
        (lambda: list(agents.list(page_size=-1)), ("page-size", "pageSize")),
        (lambda: list(conversations.list({"agent_id": "a"})), ("unknown-field", "$.agent_id")),
    ]:
        with pytest.raises(na.ValidationError) as caught:
            attempt()
        assert places(caught.value.violations) == [place]
    assert novu.requests() == []


def test_a_dashboard_route_explains_why_it_refuses_a_secret_key(manage):
    with pytest.raises(na.NovuError, match="dashboard") as caught:
        manage()[0].runtime_config(AGENT)
    assert caught.value.status == 401


def test_no_repr_or_error_holds_a_key_or_token(manage, novu):
    secret = "sk-invalid-4711"
    agents, *_ = manage(bearer_token=secret)
    client = na.Client(**novu.options, bearer_token=secret)
    shown = [repr(client), repr(vars(client.agents)), repr(na.WelcomeResult(sent=True, claim_token=secret))]
    for attempt in [
        lambda: agents.verify_credentials("anthropic", api_key=secret),
        lambda: agents.connector("anthropic", api_key=[secret]),
        lambda: agents.connector("anthropic", api_key=secret + "\ud800"),
        lambda: agents.demo_quota(AGENT),
        lambda: manage(bearer_token=f"{secret}\n{secret}"),
    ]:
        with pytest.raises(na.NovuError) as caught:
            attempt()
        shown += [repr(caught.value), repr(vars(caught.value)), *traceback.format_exception(caught.value)]
    assert "4711" not in "".join(shown)
    assert "sk-one" not in repr(agents.connector("anthropic", api_key="sk-one"))


def test_management_loads_on_first_use(novu):
    script = """
        import sys, novu_agents
        client = novu_agents.Client()
        print([name for name in sys.modules if name.startswith("novu_agents") and "manag" in name])
        print(client.agents.get(AGENT).identifier, "asyncio" in sys.modules)
    """
    assert finish(start_script(novu, script)).splitlines() == ["[]", f"{AGENT} False"]


def test_a_conversation_is_changed_and_deleted(manage, sent, token):
    _, conversations, _ = manage(bearer_token=token)
    [listed] = conversations.list()
    route = f"/v1/conversations/{listed.identifier}"
    changes = {"status": "resolved", "title": "Refund", "metadata": {"order": 7}}
    changed = conversations.update(listed.identifier, na.ConversationUpdate(**changes))
    sent(changed, f"PATCH {route}", changes)
    assert (changed.status, changed.title, changed.metadata) == ("resolved", "Refund", {"order": 7})
    assert sent(conversations.delete(listed.identifier), f"DELETE {route}") is None
    assert list(conversations.list()) == []


@pytest.mark.parametrize(
    "call",
    [lambda agents: agents.get("helpdesk", timeout=0.05), lambda agents: next(agents.list(timeout=0.05))],
)
def test_a_management_call_takes_its_own_timeout(call, novu):
    novu.inject("hang")
    with pytest.raises(na.ApiTimeoutError):
        call(na.Client(timeout=3600, max_retries=0, **novu.options).agents)
