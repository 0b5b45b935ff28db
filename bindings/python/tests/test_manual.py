"""The Python samples of the manual and the docstrings. The tutorial is run in `tests/manual`."""

import ast
import re
import subprocess
import sys
import textwrap

from support import ROOT, finish, start_script

PACKAGE = ROOT / "bindings/python"
# What a sample may take from the reader's program.
GIVEN = """
from collections.abc import AsyncIterator, Callable
from typing import Any, Protocol
import novu_agents as na

class Shop(Protocol):
    refunds: list[int]
    async def refund(self, order: int) -> str: ...
    async def owns(self, user: str, order: int) -> bool: ...
    async def track(self, text: str) -> str: ...
    async def customer(self, user: str) -> object: ...
    def report(self) -> AsyncIterator[str]: ...

class Job(Protocol):
    id: str
    conversation: dict[str, Any]
    delivery: dict[str, Any]
    is_last_attempt: bool
    def retry(self) -> None: ...

support: na.Agent; helpdesk: na.Agent; bridge: na.Bridge; client: na.Client
ctx: na.AsyncContext; request: na.BridgeRequest
shop: Shop; job: Job; jobs: Any; queue: Any; order: int; get_token: Callable[[], str]
provider_key: str; token: str; user_id: str; conversation_id: str; model: str
"""
# A docstring's sample has no imports.
IMPORTS = """
import agents, pydantic_ai
from langchain.agents import create_agent
from novu_agents import *
from novu_agents.testing import *
lookup = shop.track
"""


def samples(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def samples_of_pages():
    """A sample may use the imports of those above it."""
    for page in [PACKAGE / "README.md", *ROOT.glob("docs/guides/*.md"), *ROOT.glob("docs/reference/*.md")]:
        imports = []
        for sample in samples(page):
            own = re.findall(r"^(?:from|import) .*", sample, re.M)
            # Each adapter has a `runner`.
            earlier = [line for line in imports if not line.endswith(" runner")]
            yield page.stem, "\n".join(earlier), sample
            imports += own


def samples_of_docstrings():
    for file in (PACKAGE / "python").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                for sample in re.findall(r"\n\n((?: {4,}\S.*\n+)+)", f"{ast.get_docstring(node)}\n"):
                    adapter = f"from novu_agents.{file.stem} import runner\n" if "(runner(" in sample else ""
                    yield file.stem, IMPORTS + adapter, textwrap.dedent(sample)


def test_every_sample_has_the_right_types(tmp_path):
    of_pages, of_docstrings = list(samples_of_pages()), list(samples_of_docstrings())
    assert of_pages
    assert of_docstrings
    for index, (name, imports, sample) in enumerate(of_pages + of_docstrings):
        module = f"{GIVEN}{imports}\nasync def sample() -> None:\n{textwrap.indent(sample, '    ')}"
        (tmp_path / f"sample_{name.replace('-', '_')}_{index}.py").write_text(module, "utf-8")
    # A test needs no annotations.
    mypy = [sys.executable, "-m", "mypy", "--config-file", PACKAGE / "pyproject.toml", tmp_path]
    checked = subprocess.run([*mypy, "--allow-untyped-defs"], cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_the_readmes_samples_run(novu):
    finish(start_script(novu, "\n".join(samples(PACKAGE / "README.md"))))
    assert {received["status"] for received in novu.requests()} == {200}
    assert novu.texts() == ["Sales are **up**.", "**Report ready.**"]


def test_the_samples_of_speaking_first_run(novu):
    given = """
from types import SimpleNamespace
from novu_agents import Agent
support = Agent("support")
conversation = {"agentId": "helpdesk", "conversationId": HELLO["conversationId"]}
job = SimpleNamespace(id="job-7", conversation=conversation)
"""
    _, take_a_turn, retry, send_one = samples("docs/guides/speaking-first.md")
    finish(start_script(novu, "\n".join([given, take_a_turn, "job.id = 'job-8'", retry, send_one])))
    assert novu.texts() == ["Sales are **up**.", "Your report is ready.", "**Report ready.**"]


def test_the_samples_of_managing_run(novu):
    *whole, _ = samples("docs/guides/managing.md")
    finish(start_script(novu, "\n".join(["provider_key = 'sk-one'", *whole])))
    assert [request["status"] for request in novu.requests()] == [201, 200, 201, 200, 201, 201, 200]


def test_the_sample_agent_file_makes_an_agent(novu, tmp_path):
    [sample] = samples("docs/reference/formats.md", "toml")
    (tmp_path / "agent.toml").write_text(sample, "utf-8")
    script = """
        import subprocess, sys
        from novu_agents import Client
        Client().agents.connector("anthropic", api_key="sk-one")
        create = ["-m", "novu_agents", "agents", "create", "--file", "agent.toml"]
        subprocess.run([sys.executable, *create], check=True, stdout=subprocess.DEVNULL)
        print(Client().agents.get("orders").managed_runtime.system_prompt)
    """
    assert finish(start_script(novu, script, cwd=tmp_path)) == "Be brief."
