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
