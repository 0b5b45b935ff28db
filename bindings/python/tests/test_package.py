"""What users get: the wheel and the examples."""

import os
import subprocess
import sys
import venv

import pytest

from support import ROOT, finish, start_script

EXAMPLES = {
    "reply.py": ["Your parcel **left the depot** at one.", None],
    "reply_async.py": ["The receipt is attached."],
    "turn.py": ["Your parcel **left the depot** at noon.", "Here is its route."],
}


@pytest.mark.skipif(
    "NOVU_AGENTS_WHEEL" not in os.environ, reason="`cargo xtask test python` builds the wheel"
)
def test_the_wheel_works_alone_outside_the_checkout(novu, tmp_path):
    wheel = os.environ["NOVU_AGENTS_WHEEL"]
    assert "-cp310-abi3-" in wheel
    venv.create(tmp_path / "env", symlinks=os.name == "posix")
    python = tmp_path / "env" / ("bin/python" if os.name == "posix" else "Scripts/python.exe")
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-index", wheel], check=True
    )
    script = """
        import importlib.metadata, pathlib, sys, novu_agents
        folder = pathlib.Path(novu_agents.__file__).parent
        assert folder.is_relative_to(sys.prefix) and (folder / "py.typed").exists()
        assert all("extra ==" in each for each in importlib.metadata.requires("novu-agents"))
        reply = novu_agents.Content(card=novu_agents.cards.card(title="Installed"))
        novu_agents.Client().send_reply(AGENT, HELLO | {"reply": reply})
    """
    finish(start_script(novu, script, python, cwd=tmp_path))
    assert novu.conversation()["messages"][0]["card"]["title"] == "Installed"
    subprocess.run([python.with_name("novu-agents"), "demo"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name, novu):
    example = ROOT / "examples/python" / name
    finish(start_script(novu, f"import runpy; runpy.run_path({str(example)!r}, run_name='__main__')"))
    assert novu.texts() == EXAMPLES[example.name]
