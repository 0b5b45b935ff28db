import asyncio
import os

import pytest

from model_server import serving_model
from novu_agents import AsyncClient, Client
from support import running_emulator

# The frameworks read these once. The OpenAI Agents SDK would otherwise send its traces to OpenAI.
os.environ |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "PYDANTIC_AI_NO_BANNER": "1"}
os.environ |= dict.fromkeys(["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"], "false")


@pytest.fixture(scope="session")
def emulator():
    with running_emulator() as emulator:
        yield emulator


@pytest.fixture
def novu(emulator):
    emulator.control("POST", "/reset")
    return emulator


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch, emulator):
    monkeypatch.setenv("NOVU_API_URL", emulator.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("NOVU_SECRET_KEY", raising=False)
    for name in ("NOVU_ENVIRONMENT_ID", "NOVU_AGENTS_STORE", "WEB_CONCURRENCY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def model_server():
    with serving_model() as model:
        yield model


@pytest.fixture
def model(model_server, monkeypatch):
    """A scripted model, which every OpenAI client now talks to."""
    model_server.play([])
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    monkeypatch.setenv("OPENAI_BASE_URL", model_server.url)
    monkeypatch.setenv("OPENAI_API_BASE", model_server.url)
    return model_server


@pytest.fixture
def client(novu):
    return Client(**novu.options)


class Awaiting:
    """An `AsyncClient` behind the interface of `Client`."""

    def __init__(self, **options):
        self._client = AsyncClient(**options)

    def __getattr__(self, name):
        return lambda *args, **options: asyncio.run(getattr(self._client, name)(*args, **options))


@pytest.fixture(params=[Client, Awaiting], ids=["sync", "async"])
def connect(request, novu):
    """Makes a client of the emulator. The test runs once for each kind."""
    return lambda **options: request.param(**novu.options | options)
