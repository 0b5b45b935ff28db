"""The test kit's own options."""

import pytest

from novu_agents import Agent
from novu_agents.testing import TestKit


@pytest.mark.parametrize(("options", "route"), [({}, "reply"), ({"ingest": True}, "ingest")])
def test_release_3_19_answers_over_the_reply_route_unless_ingest_is_chosen(options, route):
    agent = Agent("helpdesk")
    agent.on_message(lambda ctx: "Hello")
    with TestKit(agent, release="3.19", **options) as kit:
        assert [message.markdown for message in kit.say("Hi")] == ["Hello"]
        requests = kit.control("GET", "/requests")["requests"]
    assert {request["path"].rsplit("/", 1)[1] for request in requests} == {route}


def test_an_unknown_release_is_refused_with_the_known_ones():
    with pytest.raises(AssertionError, match=r"`3\.19` or `later`"):
        TestKit(Agent("helpdesk"), release="4")


def test_each_kit_has_its_own_conversation_unless_one_is_chosen():
    agent, chosen = Agent("helpdesk"), "6710f3a2c4b5d6e7f8091aff"
    agent.on_message(lambda ctx: ctx.conversation_ref.conversation_id)
    with TestKit(agent) as one, TestKit(agent) as two, TestKit(agent, conversation_id=chosen) as three:
        first, second, third = (kit.say("Hi")[0].markdown for kit in (one, two, three))
    assert first != second
    assert third == chosen


def test_a_users_file_has_the_type_of_its_name():
    agent = Agent("helpdesk")
    agent.on_message(lambda ctx: ctx.message.attachments[0].mime_type)
    with TestKit(agent) as kit:
        assert kit.say("See", files={"a.png": b"\x89PNG"})[0].markdown == "image/png"


def test_the_kits_client_speaks_in_a_conversation_that_it_lists():
    agent = Agent("helpdesk")
    agent.on_message(lambda ctx: "Hello")
    with TestKit(agent) as kit:
        kit.say("Hi")
        (record,) = (each for each in kit.client.conversations.list() if each.id == kit.conversation["id"])
        with kit.client.turn(record.conversation_ref) as turn:
            turn.reply("Later")
        assert kit.messages[-1].markdown == "Later"
