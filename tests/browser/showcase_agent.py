"""The example agent, with a word for each feature that it lacks. Serve `showcase_agent:app`."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

import support_agent
from novu_agents import (
    AsyncActionContext,
    AsyncMessageContext,
    AsyncReactionContext,
    Card,
    NovuError,
    OutgoingFile,
    ToolCall,
    cards,
)
from support_agent import helpdesk

# Each POST to /go lets a waiting turn take one step, so that a test can look at the step before.
steps: asyncio.Queue[None] = asyncio.Queue()


def every_element() -> Card:
    days = [cards.select_option("Friday", "fri"), cards.select_option("Monday", "mon")]
    places = [cards.select_option("Door", "door"), cards.select_option("Shed", "shed")]
    return cards.card(
        cards.section(cards.text("Nobody was **in**."), cards.link("Terms", "https://example.com/terms")),
        cards.image("https://example.com/door.png", alt="Your door"),
        cards.fields(cards.field("Where", "Leeds")),
        cards.table(["Item", "Price"], [["Lamp", "24"]]),
        cards.divider(),
        cards.actions(
            *(cards.button("pick", label, value=label.lower()) for label in ["One", "Two", "Three", "Four"]),
            cards.button("never", "Off", disabled=True),
            cards.link_button("Track", "https://example.com/track"),
            cards.select("day", "Day", days),
            cards.radio_select("place", "Place", places),
        ),
        title="Parcel",
        subtitle="A lamp",
    )


async def step_by_step() -> AsyncIterator[str]:
    await steps.get()
    yield "First half, "
    await steps.get()
    yield "second half."


@helpdesk.on_message
async def read(ctx: AsyncMessageContext) -> str | Card | None:
    if ctx.human_response:
        return f"Answered: {ctx.human_response.text}"
    for attachment in ctx.message.attachments or []:
        file = OutgoingFile.from_bytes(attachment.name or "file", await ctx.download(attachment))
        await ctx.reply("Here it is again.", files=[file])
        return None
    word, _, rest = ctx.message.text.partition(" ")
    match word:
        case "echo":
            ctx.metadata.set("echoed", {rest: rest})
            return rest
        case "card":
            return every_element()
        case "slowly":
            await ctx.typing("Warming up")
            await ctx.tool_started(ToolCall("call-1", "search", input={"for": "lamps"}))
            await ctx.stream(step_by_step())
        case "edit":
            message = await ctx.reply("A draft")
            try:
                await message.edit("The final text")
            except NovuError:
                return "No edit here"
        case "react":
            ctx.add_reaction(ctx.message.platform_message_id, "eyes")
        case "ask":
            ctx.ask("Where to?")
        case "choose":
            ctx.ask_choice("When?", ["Morning", "Evening"])
        case "confirm":
            ctx.ask_approval("May I?")
        case "raise":
            raise LookupError(f"no parcel {rest}")
        case "refuse":
            with contextlib.suppress(NovuError):
                await ctx.reply("")
        case "tool":
            await ctx.tool_started(ToolCall(f"call-{rest}", "search", input={"for": rest}))
            await ctx.tool_result(f"call-{rest}", {"found": rest.upper()})
            return f"Found {rest}"
        case "file":
            await ctx.reply("A file", files=[OutgoingFile.from_bytes("note.txt", b"Hello")])
        case "remember":
            ctx.metadata.set("apiKey", "made-up-secret")
            ctx.metadata.set("order", 1850000000000000123)
        case _:
            return await support_agent.look_up(ctx)
    return None


@helpdesk.on_action
async def follow(ctx: AsyncActionContext) -> str | None:
    if ctx.human_response:
        return f"Chosen: {ctx.human_response.option_id}"
    if ctx.action.value == "four":
        await ctx.message_handle(ctx.action.source_message_id or "").edit("This card was clicked")
        return None
    if ctx.action.value:
        return f"Got {ctx.action.action_id}: {ctx.action.value}"
    return await support_agent.choose(ctx)


@helpdesk.on_reaction
async def notice_reaction(ctx: AsyncReactionContext) -> str:
    return f"{'Added' if ctx.reaction.added else 'Removed'} {ctx.reaction.emoji.name}"


@helpdesk.on_message_updated
async def notice_edit(ctx: AsyncMessageContext) -> str:
    return f"Changed to {ctx.message.text}"


@helpdesk.on_message_deleted
async def notice_deletion(ctx: AsyncMessageContext) -> str:
    return "One is gone"


@helpdesk.on_error
async def apologise(error: BaseException, ctx: object) -> str | None:
    return "Sorry, that went wrong" if "politely" in str(error) else None


# Its bridge fixes the agent's handlers, so it comes after them.
from serve_fastapi import app  # noqa: E402


@app.post("/go")
async def go() -> None:
    steps.put_nowait(None)
