import dataclasses
import pickle
import subprocess
import sys
import typing

import pytest

import novu_agents as na
from novu_agents import cards
from novu_agents._wire import read
from support import AGENT, CONVERSATION, INTEGRATION, ROOT, as_text, places, request


def typed(**actions):
    return na.ReplyRequest(CONVERSATION, INTEGRATION, **actions)


CARD = cards.card(
    cards.text("Nobody was in.", style="muted"),
    cards.image("https://example.com/a.png", alt="A van"),
    cards.divider(),
    cards.section(cards.link("Track", "https://example.com/t")),
    cards.fields(cards.field("Window", "9 to 12")),
    cards.table(["Item"], [["Lamp"]], align=["right"]),
    cards.actions(
        cards.button("ok", "Fine", style="primary", disabled=False, action_type="modal"),
        cards.link_button("Other days", "https://example.com/d"),
        cards.select("day", "Day", [cards.select_option("Friday", "fri")], initial_option="fri"),
        cards.radio_select("at", "Place", [cards.select_option("Porch", "porch")]),
    ),
    title="Delivery",
    image_url="https://example.com/top.png",
)
CARD_JSON = {
    "type": "card",
    "title": "Delivery",
    "imageUrl": "https://example.com/top.png",
    "children": [
        {"type": "text", "content": "Nobody was in.", "style": "muted"},
        {"type": "image", "url": "https://example.com/a.png", "alt": "A van"},
        {"type": "divider"},
        {"type": "section", "children": [{"type": "link", "label": "Track", "url": "https://example.com/t"}]},
        {"type": "fields", "children": [{"type": "field", "label": "Window", "value": "9 to 12"}]},
        {"type": "table", "headers": ["Item"], "rows": [["Lamp"]], "align": ["right"]},
        {
            "type": "actions",
            "children": [
                {
                    "type": "button",
                    "id": "ok",
                    "label": "Fine",
                    "style": "primary",
                    "disabled": False,
                    "actionType": "modal",
                },
                {"type": "link-button", "label": "Other days", "url": "https://example.com/d"},
                {
                    "type": "select",
                    "id": "day",
                    "label": "Day",
                    "options": [{"label": "Friday", "value": "fri"}],
                    "initialOption": "fri",
                },
                {
                    "type": "radio_select",
                    "id": "at",
                    "label": "Place",
                    "options": [{"label": "Porch", "value": "porch"}],
                },
            ],
        },
    ],
}

PAIRS = {
    "card": (typed(reply=na.Content(card=CARD)), request(reply={"card": CARD_JSON})),
    "edit": (
        typed(edit=na.MessageEdit("17.1", na.Content(markdown="Fixed")), typing="stop"),
        request(edit={"messageId": "17.1", "content": {"markdown": "Fixed"}}, typing="stop"),
    ),
    "typing": (typed(typing=na.TypingStatus()), request(typing={})),
    "error": (typed(error=True), request(error=True)),
    "approval": (
        typed(
            tool_approval_request=na.ToolApprovalRequest("ap", "call", "refund", from_="Ann", ttl_seconds=60),
            reply=na.Content(tool_approval_card=na.ToolApprovalCard(deny_label="No")),
        ),
        request(
            toolApprovalRequest={
                "approvalId": "ap",
                "toolCallId": "call",
                "name": "refund",
                "from": "Ann",
                "ttlSeconds": 60,
            },
            reply={"toolApprovalCard": {"type": "tool-approval-card", "denyLabel": "No"}},
        ),
    ),
    "signals": (
        typed(
            signals=[
                na.ClearMetadata(),
                na.SetMetadata("my_key", {"snake_case": 0}),
                na.DeleteMetadata("draft"),
                na.Trigger(
                    "late",
                    to=["ann", na.SubscriberRecipient("bo", first_name="Bo"), na.TopicRecipient("vans")],
                ),
                na.HumanRequest(
                    "choose",
                    "hr_1",
                    card=na.HumanPrompt("Where?", options=["Porch", na.IdentifiedChoice("n", "Next door")]),
                ),
            ]
        ),
        request(
            signals=[
                {"type": "metadata", "action": "clear"},
                {"type": "metadata", "action": "set", "key": "my_key", "value": {"snake_case": 0}},
                {"type": "metadata", "action": "delete", "key": "draft"},
                {
                    "type": "trigger",
                    "workflowId": "late",
                    "to": [
                        "ann",
                        {"subscriberId": "bo", "firstName": "Bo"},
                        {"type": "Topic", "topicKey": "vans"},
                    ],
                },
                {
                    "type": "human",
                    "kind": "choose",
                    "requestId": "hr_1",
                    "card": {"title": "Where?", "options": ["Porch", {"id": "n", "label": "Next door"}]},
                },
            ]
        ),
    ),
    "effects": (
        typed(
            tool_results=[na.ToolResult("a"), na.ToolResult("b", output=None)],
            add_reactions=[na.AddReaction("17.1", "check")],
            delete_messages=[na.DeleteMessage("17.2")],
            resolve=na.Resolve(),
        ),
        request(
            toolResults=[{"toolCallId": "a"}, {"toolCallId": "b", "output": None}],
            addReactions=[{"messageId": "17.1", "emojiName": "check"}],
            deleteMessages=[{"messageId": "17.2"}],
            resolve={},
        ),
    ),
    "classes in a dict": (request(reply={"card": CARD}), request(reply={"card": CARD_JSON})),
    "dicts in a class": (typed(reply={"card": CARD_JSON}), request(reply={"card": CARD_JSON})),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_typed_request_goes_out_as_novus_json(name, client, novu):
    given, expected = PAIRS[name]
    client.send_reply(AGENT, given)
    client.send_reply(AGENT, pickle.loads(pickle.dumps(given)))
    assert as_text(novu.bodies()) == as_text([expected, expected])


@pytest.mark.parametrize(
    ("given", "rule"),
    [
        (
            typed(reply=na.Content(markdown="a"), edit=na.MessageEdit("1", na.Content(markdown="b"))),
            "reply-edit-exclusive",
        ),
        (typed(reply=na.Content(markdown="a"), error=True), "error-exclusive"),
        (typed(reply=na.Content(markdown="a", card=CARD)), "content-exactly-one"),
        (typed(), "no-action"),
    ],
)
def test_the_rules_hold_for_typed_requests(given, rule):
    assert rule in [violation.rule for violation in na.validate_reply(given)]


def test_a_snake_case_key_in_a_dict_is_refused_with_the_right_name():
    violations = na.validate_reply(request(typing="stop", add_reactions=[]))
    assert places(violations) == [("unknown-field", "$.add_reactions")]
    assert "`addReactions`" in violations[0].message


def test_json_is_read_into_the_classes_that_its_tags_name():
    signals, signals_json = PAIRS["signals"]
    assert read(na.ReplyRequest, signals_json) == signals
    assert dataclasses.asdict(read(na.Card, CARD_JSON))["children"][0] == {
        "content": "Nobody was in.",
        "style": "muted",
    }


def test_an_unknown_case_is_read_as_its_json():
    card = read(na.Card, {"type": "card", "new": 1, "children": [{"type": "chart"}, {"type": "divider"}]})
    assert card == na.Card([{"type": "chart"}, na.CardDivider()])


def test_every_public_name_loads_and_its_annotations_resolve():
    assert {"Client", "NovuError", "ReplyRequest", "cards"} <= set(na.__all__) <= set(dir(na))
    for value in (getattr(na, name) for name in na.__all__):
        if dataclasses.is_dataclass(value):
            assert {field.name for field in dataclasses.fields(value)} <= set(typing.get_type_hints(value))
    with pytest.raises(AttributeError, match="Crad"):
        _ = na.Crad


def test_a_type_checker_sees_each_management_method_as_blocking_or_async():
    package = ROOT / "bindings/python"
    arguments = ["--config-file", package / "pyproject.toml", package / "tests/typed"]
    checked = subprocess.run([sys.executable, "-m", "mypy", *arguments], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
