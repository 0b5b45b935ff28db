"""A model with a tool, an approval and the user's pictures, through the `openai` SDK and no framework.

Install `openai` and `uvicorn`. Set NOVU_SECRET_KEY and OPENAI_API_KEY, and run `uvicorn model_openai:app`.
"""

import json
from collections.abc import AsyncIterator
from typing import Any

from openai import AsyncOpenAI
from openai.types.chat import ChatCompletionFunctionToolParam

from novu_agents import Agent, AsyncRunContext, Bridge

MOST_STEPS = 10
ORDER: dict[str, object] = {
    "type": "object",
    "properties": {"order": {"type": "integer"}},
    "required": ["order"],
}
TOOLS: list[ChatCompletionFunctionToolParam] = [
    {"type": "function", "function": {"name": name, "description": description, "parameters": ORDER}}
    for name, description in [("lookup", "Finds where an order is."), ("refund", "Refunds an order.")]
]

openai = AsyncOpenAI()
helpdesk = Agent("helpdesk")


def make_call(id: str, name: str, arguments: str) -> dict[str, Any]:
    order = json.loads(arguments)["order"]
    result = f"Order {order} is refunded." if name == "refund" else f"Order {order} has shipped."
    return {"type": "TOOL_CALL_RESULT", "messageId": f"{id}-result", "toolCallId": id, "content": result}


@helpdesk.on_run
async def run(ctx: AsyncRunContext) -> AsyncIterator[str | dict[str, Any]]:
    # After an approval, make the call that the user saw. Each interrupt below has its call's id.
    given = await ctx.run_input(files="none")
    calls = {call["id"]: call for message in given["messages"] for call in message.get("toolCalls", [])}
    for answer in given.get("resume", []):
        if answer.get("payload") == {"approved": True}:
            yield make_call(answer["interruptId"], **calls[answer["interruptId"]]["function"])

    for _ in range(MOST_STEPS):
        # The messages have the user's pictures, and all that has been yielded so far.
        messages = await ctx.model_messages("openai")
        async with openai.chat.completions.stream(model="gpt-5.5", messages=messages, tools=TOOLS) as stream:
            async for event in stream:
                if event.type == "content.delta":
                    yield event.delta
            requested = (await stream.get_final_completion()).choices[0].message.tool_calls or []

        interrupts: list[dict[str, str]] = []
        for call in requested:
            yield {"type": "TOOL_CALL_START", "toolCallId": call.id, "toolCallName": call.function.name}
            yield {"type": "TOOL_CALL_ARGS", "toolCallId": call.id, "delta": call.function.arguments}
            yield {"type": "TOOL_CALL_END", "toolCallId": call.id}
        for call in requested:
            if call.function.name == "refund":
                interrupts.append({"id": call.id, "reason": "tool_call", "toolCallId": call.id})
            else:
                yield make_call(call.id, call.function.name, call.function.arguments)
        if interrupts:
            ids = {"threadId": given["threadId"], "runId": given["runId"]}
            yield {"type": "RUN_FINISHED", **ids, "outcome": {"type": "interrupt", "interrupts": interrupts}}
        if interrupts or not requested:
            return


app = Bridge([helpdesk]).asgi
