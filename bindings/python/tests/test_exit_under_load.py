"""A crash at exit is a race that an idle machine seldom loses, so many processes compete for the cores."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import finish, start_script


@pytest.mark.parametrize("calls", [1, 4], ids=["after a call", "during calls"])
def test_100_processes_under_load_exit_cleanly(calls, novu):
    script = f"""
        import asyncio, novu_agents as na

        async def main():
            client = na.AsyncClient()
            calls = [asyncio.create_task(client.send_reply(AGENT, HELLO)) for _ in range({calls})]
            await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)

        asyncio.run(main())
    """
    with ThreadPoolExecutor(4 * (os.cpu_count() or 1)) as threads:
        outputs = list(threads.map(lambda _: finish(start_script(novu, script)), range(100)))
    assert outputs == [""] * 100
    assert len(novu.texts()) >= 100
