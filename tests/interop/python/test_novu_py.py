"""Novu's own `novu-py` judges the emulator, and what it sends judges our client."""

import pydantic
import pytest
from novu_py import Novu, models
from novu_py.utils import RetryConfig

import novu_agents as na
from support import AGENT, CONVERSATION, INTEGRATION, as_text, running_emulator

IDS = {"conversation_id": CONVERSATION, "integration_identifier": INTEGRATION}
CARD = {"type": "card", "title": "Parcel", "children": [{"type": "text", "content": "On its way"}]}
APPROVAL = {"approval_id": "ap", "tool_call_id": "call", "name": "refund", "input": {"euros": 12}}
FILE = {"filename": "code.txt", "mime_type": "text/plain", "data": "NDcxMQ=="}

# Each is the same request for their SDK and for ours.
MESSAGES = {
    "markdown": ({"reply": {"markdown": "**Hé** 😀"}}, {"reply": na.Content(markdown="**Hé** 😀")}),
    "card": (
        {"reply": {"card": CARD}},
        {"reply": na.Content(card=na.cards.card(na.cards.text("On its way"), title="Parcel"))},
    ),
    "file": (
        {"reply": {"markdown": "Code", "files": [FILE]}},
        {"reply": na.Content(markdown="Code", files=[na.OutgoingFile.from_bytes("code.txt", b"4711")])},
    ),
    "edit": (
        {"edit": {"message_id": "17.1", "content": {"markdown": "Fixed"}}},
        {"edit": na.MessageEdit("17.1", na.Content(markdown="Fixed"))},
    ),
    "approval": (
        {
            "tool_approval_request": APPROVAL,
            "reply": {"tool_approval_card": {"type": "tool-approval-card", "title": "Refund?"}},
        },
        {
            "tool_approval_request": na.ToolApprovalRequest(**APPROVAL),
            "reply": na.Content(tool_approval_card=na.ToolApprovalCard(title="Refund?")),
        },
    ),
    "resolve": (
        {"reply": {"markdown": "Bye"}, "resolve": {"summary": "Done"}},
        {"reply": na.Content(markdown="Bye"), "resolve": na.Resolve(summary="Done")},
    ),
    "error": ({"error": True}, {"error": True}),
}
EFFECTS = {
    "typing": ({"typing": {"status": "Looking"}}, {"typing": na.TypingStatus(status="Looking")}),
    "stop typing": ({"typing": "stop"}, {"typing": "stop"}),
    "reaction": (
        {"add_reactions": [{"message_id": "17.1", "emoji_name": "check"}]},
        {"add_reactions": [na.AddReaction("17.1", "check")]},
    ),
    "delete": (
        {"delete_messages": [{"message_id": "17.1"}]},
        {"delete_messages": [na.DeleteMessage("17.1")]},
    ),
    "trigger": (
        {"signals": [{"type": "trigger", "workflow_id": "late", "to": "ann", "payload": {"days": 2}}]},
        {"signals": [na.Trigger("late", to="ann", payload={"days": 2})]},
    ),
    "remove metadata": (
        {
            "signals": [
                {"type": "metadata", "action": "delete", "key": "k"},
                {"type": "metadata", "action": "clear"},
            ]
        },
        {"signals": [na.DeleteMetadata("k"), na.ClearMetadata()]},
    ),
}


@pytest.fixture
def novu(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with running_emulator() as emulator:
        yield emulator


@pytest.fixture
def send_theirs(novu):
    with Novu(secret_key=novu.key, server_url=novu.url, retry_config=RetryConfig("none", None, False)) as sdk:
        yield lambda actions: sdk.agents.send_reply(agent_id=AGENT, agent_reply_payload_dto=IDS | actions)


@pytest.fixture
def send_ours(novu):
    return lambda actions: na.Client(**novu.options).send_reply(AGENT, na.ReplyRequest(**IDS, **actions))


def assert_both_sent_the_same(novu):
    theirs, ours = novu.requests()
    assert (theirs["status"], ours["status"]) == (200, 200)
    assert (ours["path"], as_text(ours["body"])) == (theirs["path"], as_text(theirs["body"]))


@pytest.mark.parametrize("name", MESSAGES)
def test_a_message_is_the_same_json(name, send_theirs, send_ours, novu):
    theirs, ours = MESSAGES[name]
    assert send_theirs(theirs).result.platform_thread_id == send_ours(ours).platform_thread_id
    assert_both_sent_the_same(novu)


@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_is_the_same_json_though_theirs_cannot_read_the_answer(name, send_theirs, send_ours, novu):
    theirs, ours = EFFECTS[name]
    with pytest.raises(models.ResponseValidationError):
        send_theirs(theirs)
    assert send_ours(ours) is None
    assert_both_sent_the_same(novu)


def test_theirs_empties_metadata_values_and_tool_outputs(send_theirs, send_ours, novu):
    value = {"a": 1}
    send_theirs(
        {
            "reply": {"markdown": "Hi"},
            "signals": [{"type": "metadata", "action": "set", "key": "k", "value": value}],
            "tool_results": [{"tool_call_id": "call", "output": value}],
        }
    )
    send_ours(
        {"signals": [na.SetMetadata("k", value)], "tool_results": [na.ToolResult("call", output=value)]}
    )
    arrived = [(body["signals"][0]["value"], body["toolResults"][0]["output"]) for body in novu.bodies()]
    assert arrived == [({}, {}), (value, value)]


@pytest.mark.parametrize(
    "signal",
    [
        {"type": "metadata", "action": "set", "key": "k", "value": "text"},
        {"type": "human", "kind": "ask", "requestId": "hr_1", "card": {"title": "Where?"}},
    ],
    ids=["a string as metadata", "a human request"],
)
def test_theirs_cannot_send_some_signals(signal, send_theirs, send_ours, novu):
    with pytest.raises(pydantic.ValidationError):
        send_theirs({"signals": [signal]})
    send_ours({"signals": [signal]})
    assert [body["signals"] for body in novu.bodies()] == [[signal]]
