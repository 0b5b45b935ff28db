"""The agent of `runs.json` in each real framework, over the scripted model that `OPENAI_BASE_URL` names."""

import asyncio
import contextlib
import socket
import threading

OFFLINE = "the warehouse is offline"


class Tools:
    """Notes each call in `ran`. The hangs of `slow` count with the model's."""

    def __init__(self, model=None):
        self.ran, self._model = [], model

    async def lookup(self, order: int) -> str:
        """Finds an order."""
        self.ran.append(f"lookup {order}")
        return f"order {order} has shipped"

    async def refund(self, order: int) -> str:
        """Refunds an order."""
        self.ran.append(f"refund {order}")
        return f"order {order} is refunded"

    async def slow(self) -> str:
        """Searches."""
        self.ran.append("slow")
        self._model.hangs.release()
        try:
            return await asyncio.Future()
        except asyncio.CancelledError:
            self._model.cancellations.release()
            raise

    def failing_with(self, error):
        async def broken() -> str:
            """Checks the stock."""
            self.ran.append("broken")
            raise error(OFFLINE)

        return broken


def pydantic_ai_agent(tools):
    from pydantic_ai import Agent, DeferredToolRequests, ModelRetry, Tool

    refund = Tool(tools.refund, requires_approval=True)
    return Agent(
        "openai-responses:gpt-6.1-sol",
        tools=[tools.lookup, refund, tools.slow, tools.failing_with(ModelRetry)],
        output_type=[str, DeferredToolRequests],
    )


def langchain_tools(tools):
    from langchain_core.tools import StructuredTool, ToolException

    functions = [tools.lookup, tools.refund, tools.slow, tools.failing_with(ToolException)]
    return [StructuredTool.from_function(coroutine=each, handle_tool_error=True) for each in functions]


def langchain_agent(tools, *, responses=False, middleware=(), **approval):
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware
    from langchain_openai import ChatOpenAI

    model = ChatOpenAI(model="gpt-6.1-sol", use_responses_api=responses)
    asking = HumanInTheLoopMiddleware({"refund": True}, **approval)
    return create_agent(model, langchain_tools(tools), middleware=[asking, *middleware])


def langgraph_graph(tools):
    """A graph of one's own, whose `ToolNode` would make every call of the last message."""
    from langchain_openai import ChatOpenAI
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition
    from langgraph.types import interrupt

    model = ChatOpenAI(model="gpt-6.1-sol", use_responses_api=False).bind_tools(langchain_tools(tools))

    async def think(state):
        return {"messages": [await model.ainvoke(state["messages"])]}

    def review(state):
        if refunds := [call for call in state["messages"][-1].tool_calls if call["name"] == "refund"]:
            decisions = interrupt({"action_requests": refunds})["decisions"]
            assert decisions == [{"type": "approve"}] * len(refunds)

    graph = StateGraph(MessagesState).add_sequence([think, review]).add_edge(START, "think")
    graph.add_node(ToolNode(langchain_tools(tools))).add_edge("tools", "think")
    return graph.add_conditional_edges("review", tools_condition).compile()


def openai_agent(tools):
    from agents import Agent, function_tool

    plain = map(function_tool, [tools.lookup, tools.slow, tools.failing_with(RuntimeError)])
    return Agent(
        "Support", model="gpt-6.1-sol", tools=[*plain, function_tool(tools.refund, needs_approval=True)]
    )


def pydantic_ai(tools):
    from novu_agents.pydantic_ai import runner

    return runner(pydantic_ai_agent(tools))


def langchain(tools, **options):
    from novu_agents.langchain import runner

    return runner(langchain_agent(tools, **options))


def langchain_per_call(tools):
    return langchain(tools, interrupt_mode="per_call")


def langgraph(tools):
    from novu_agents.langchain import runner

    return runner(langgraph_graph(tools))


def openai_agents(tools):
    from novu_agents.openai_agents import runner

    # By default, this SDK does not tell the model why a tool failed.
    config = {"tool_error_formatter": lambda failure: str(failure.error)}
    return runner(openai_agent(tools), lambda _: {"run_config": config})


@contextlib.contextmanager
def serving_asgi(app):
    """Yields the URL of a server on a thread."""
    import uvicorn

    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, lifespan="off", interface="asgi3", ws="none")
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
