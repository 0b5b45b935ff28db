"""Checks that the reply examples in a copy of Novu's OpenAPI document leave Python unchanged.

Usage: upstream_examples.py FILE, with the Python suite's interpreter and NOVU_AGENTS_BIN set.
"""

import contextlib
import json
import os
import sys
from pathlib import Path

from novu_agents import Client, NotFoundError

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bindings/python/tests"))

from support import AGENT, as_text, running_emulator

EXAMPLE_COUNT = 14


def main(path: str) -> None:
    operation = json.loads(Path(path).read_bytes())["paths"]["/v1/agents/{agentId}/reply"]["post"]
    examples = operation["requestBody"]["content"]["application/json"]["examples"]
    if len(examples) != EXAMPLE_COUNT:
        sys.exit(f"{path} has {len(examples)} reply examples, not {EXAMPLE_COUNT}")
    os.environ["NO_PROXY"] = "127.0.0.1"
    with running_emulator() as novu:
        client = Client(**novu.options)
        for name, example in examples.items():
            novu.control("POST", "/reset")
            # The emulator records the request, but does not have the examples' conversation.
            with contextlib.suppress(NotFoundError):
                client.send_reply(AGENT, example["value"])
            if as_text(novu.bodies()) != as_text([example["value"]]):
                sys.exit(f"{name} went out as {novu.bodies()}")
    print(f"{len(examples)} examples went out unchanged")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
