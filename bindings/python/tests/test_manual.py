"""Samples from pages that serve every language."""

import re

from support import ROOT, finish, start_script


def samples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def test_the_front_pages_samples_run(novu):
    given = """
import pydantic_ai
from novu_agents import *
from novu_agents.testing import TestKit
conversation_id, job_id, tokens = HELLO["conversationId"], "job-7", ["Sales are ", "up."]
brain = pydantic_ai.Agent("test")
"""
    talk = "with TestKit(helpdesk) as kit: print(kit.say('hello')[0].markdown)"
    printed = finish(start_script(novu, "\n".join([given, *samples("README.md", "python"), talk])))
    assert (novu.texts(), printed) == (["Sales are up."], "You said hello")


def test_the_sample_agent_file_makes_an_agent(novu, tmp_path):
    [sample] = samples("docs/management.md", "toml")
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
