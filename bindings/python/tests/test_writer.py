"""The stream that a turn's own code pushes text into."""

import asyncio

import pytest

from novu_agents import AsyncClient, ConversationRef
from support import AGENT, CONVERSATION

SLACK = ConversationRef(AGENT, CONVERSATION, platform="slack")


def test_a_writer_shows_what_was_pushed_and_gives_its_message(client, novu):
    with client.turn(SLACK) as turn:
        writer = turn.stream_writer()
        for text in ("Sales ", None, "are up."):
            writer.push(text)
        message = writer.finish()
        assert novu.texts() == ["Sales are up."]
        message.edit("Sales are down.")
        with pytest.raises(RuntimeError, match="has ended"):
            writer.push("More")
        assert turn.stream_writer().finish() is None
    assert novu.texts() == ["Sales are down."]


def test_the_end_of_its_block_finishes_a_writer(client, novu):
    async def main():
        async with AsyncClient(**novu.options).turn(SLACK) as turn:
            async with turn.stream_writer() as writer:
                await asyncio.to_thread(writer.push, "Two")
            assert novu.texts() == ["One", "Two"]

    with client.turn(SLACK) as turn:
        with turn.stream_writer() as writer:
            writer.push("One")
        assert novu.texts() == ["One"]
    asyncio.run(main())


def test_the_text_so_far_stays_when_a_writer_is_never_finished(client, novu):
    with client.turn(SLACK) as turn:
        writer = turn.stream_writer()
        writer.push("So far")
    assert novu.texts() == ["So far"]
