import pytest
from novu_agents.testing import TestKit

import shop
from agent import create_agent


@pytest.fixture
def kit(monkeypatch):
    """A user's conversation with the agent. It calls neither Novu nor a hosted model."""
    monkeypatch.delenv("MODEL", raising=False)
    shop.refunds.clear()
    with TestKit(create_agent()) as kit:
        yield kit


def test_it_asks_which_order(kit):
    [reply] = kit.say("Hello")
    assert "Which order" in reply.markdown


def test_a_refund_waits_for_approval(kit):
    kit.say("Refund order 88")
    assert shop.refunds == []
    replies = kit.approve()
    assert shop.refunds == [88]
    assert replies[-1].markdown == "Order 88 is refunded."


def test_a_second_click_refunds_nothing(kit):
    kit.say("Refund order 88")
    [request] = [entry for entry in kit.conversation["history"] if entry["type"] == "toolApprovalRequest"]
    kit.approve(request["approvalId"])
    kit.approve(request["approvalId"])
    assert shop.refunds == [88]


def test_a_denied_refund_does_not_happen(kit):
    kit.say("Refund order 88")
    kit.deny()
    assert shop.refunds == []
