"""Tests the support agent with no account and no server: `pytest test_support_agent.py`."""

from novu_agents.testing import TestKit
from support_agent import helpdesk

APPROVE_AGAIN = {"type": "approve", "approvalId": "refund-88"}


def test_it_asks_for_the_order() -> None:
    with TestKit(helpdesk) as kit:
        assert [reply.markdown for reply in kit.say("Hello")] == ["Which order is it about?"]


def test_it_explains_the_delay_and_the_user_waits() -> None:
    with TestKit(helpdesk) as kit:
        answer, offer = kit.say("Where is order 88?")
        assert answer.markdown == "Order **88** is two days late. Sorry about that."
        assert offer.card is not None
        assert offer.card["title"] == "Order 88"
        assert kit.metadata == {"order": "88"}

        assert kit.click("I can wait")[0].markdown == "Thank you for your patience."
        assert kit.status == "resolved"


def test_an_approved_refund_starts_the_workflow_once() -> None:
    with TestKit(helpdesk) as kit:
        kit.say("Where is order 88?")
        kit.click("Refund it")
        assert kit.approve()[-1].markdown == "Refunded."
        assert kit.act(APPROVE_AGAIN) == []
        assert [(run.workflow_id, run.payload) for run in kit.triggers] == [
            ("refund-issued", {"order": "88"})
        ]
        assert kit.status == "resolved"


def test_a_denied_refund_starts_nothing() -> None:
    with TestKit(helpdesk) as kit:
        kit.say("Where is order 88?")
        kit.click("Refund it")
        assert kit.deny()[-1].markdown == "No refund, then."
        assert kit.act(APPROVE_AGAIN) == []
        assert (kit.triggers, kit.status) == ([], "active")
