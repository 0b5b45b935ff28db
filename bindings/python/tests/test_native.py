"""The ways in which a package with a native core can fail its host."""

import asyncio
import contextlib
import os
import select
import signal
import socket
import socketserver
import ssl
import subprocess
import sys
import threading

import pytest
import trustme

from novu_agents import InternalError, _asyncio, _native
from support import AGENT, CONVERSATION, HELLO, answering, finish, start_script

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
COMMAND = [sys.executable, "-m", "novu_agents"]


@pytest.mark.skipif(not hasattr(_native, "panic_for_tests"), reason="needs a debug build")
@pytest.mark.parametrize(
    "panic",
    [
        lambda: _native.panic_for_tests(True),
        lambda: _native.panic_for_tests(False).wait(),
        lambda: asyncio.run(_asyncio.run(_native.panic_for_tests(False))),
    ],
    ids=["at once", "while blocking", "on the runtime"],
)
def test_a_panic_is_an_error_and_the_package_goes_on(panic, client):
    with pytest.raises(InternalError, match=r"please report it: on purpose") as raised:
        panic()
    assert raised.value.outcome == "unknown"
    assert client.send_reply(AGENT, HELLO)


@pytest.mark.parametrize("method", [pytest.param("fork", marks=posix_only), "spawn"])
def test_multiprocessing_children_send_and_their_errors_come_back(method, novu, tmp_path):
    (tmp_path / "main.py").write_text(f"""
import multiprocessing, warnings, novu_agents as na
client = na.Client()

def say(text):
    with client.turn(na.ConversationRef({AGENT!r}, {CONVERSATION!r})) as turn:
        turn.reply(text)

if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*multi-threaded")
    say("before")
    with multiprocessing.get_context({method!r}).Pool(2) as pool:
        pool.map(say, ["child"] * 4)
        try:
            pool.apply(say, [""])
        except na.ValidationError as error:
            print(error.outcome)
    say("after")
""")
    script = "import runpy; runpy.run_path('main.py', run_name='__main__')"
    assert finish(start_script(novu, script, cwd=tmp_path)) == "not_applied"
    assert novu.texts() == ["before", *["child"] * 4, "after"]


@contextlib.contextmanager
def tunnelling(port):
    """A proxy that tunnels to one loopback port. Yields its URL and the request lines that it got."""
    lines = []

    class Tunnel(socketserver.StreamRequestHandler):
        def handle(self):
            lines.append(self.rfile.readline().decode().strip())
            while self.rfile.readline().strip():
                pass
            with socket.create_connection(("127.0.0.1", port)) as server, contextlib.suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {server: self.connection, self.connection: server}
                while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                    other[source].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_address[1]}", lines
        finally:
            proxy.shutdown()


@pytest.mark.parametrize("by_proxy", [False, True], ids=["direct", "proxy"])
@pytest.mark.parametrize("trust", ["default", "variable", "option"])
def test_a_private_authority_needs_the_variable_or_the_option(trust, by_proxy, novu, tmp_path, monkeypatch):
    if trust == "variable" and sys.platform != "linux":
        pytest.skip("other systems verify with their own store")
    authority, tls, ca_file = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), str(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(ca_file)
    if trust == "variable":
        monkeypatch.setenv("SSL_CERT_FILE", ca_file)
    with answering(200, {"data": {"messageId": "m"}}, tls) as url:
        port = int(url.rpartition(":")[2])
        with tunnelling(port) as (proxy, lines):
            if by_proxy:
                for name, value in {"https_proxy": proxy, "no_proxy": ""}.items():
                    monkeypatch.setenv(name, value)
                    monkeypatch.setenv(name.upper(), value)
            script = f"""
                import novu_agents as na
                client = na.Client(api_url={url!r}, ca_file={ca_file if trust == "option" else None!r})
                try:
                    print(client.send_reply(AGENT, HELLO).message_id)
                except na.ApiConnectionError as error:
                    print(error)
            """
            output = finish(start_script(novu, script))
    assert output.startswith("Cannot trust") if trust == "default" else output == "m"
    assert lines == [f"CONNECT 127.0.0.1:{port} HTTP/1.1"] * by_proxy


@pytest.mark.parametrize(("arguments", "code"), [(["demo"], 0), (["validate", "-"], 1), (["dance"], 2)])
def test_the_command_has_its_exit_codes(arguments, code):
    assert subprocess.run([*COMMAND, *arguments], input=b"{}", capture_output=True).returncode == code


def start_command(novu, *arguments):
    # A test runner in the background would pass on that SIGINT is ignored.
    script = f"""
        import runpy, signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.argv[1:] = {arguments!r}
        runpy.run_module("novu_agents", run_name="__main__")
    """
    return start_script(novu, script)


@posix_only
def test_ctrl_c_ends_the_emulator_cleanly(novu):
    process = start_command(novu, "emulate", "--json", "--port", "0")
    assert "secretKey" in process.stdout.readline()
    process.send_signal(signal.SIGINT)
    finish(process)


@posix_only
def test_ctrl_c_ends_a_hung_command(novu, tmp_path):
    (tmp_path / "reply.json").write_text(str(HELLO).replace("'", '"'))
    novu.inject("hang")
    with start_command(novu, "reply", AGENT, str(tmp_path / "reply.json")) as process:
        novu.requests(wait_for=1)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60), process.returncode) == (("", ""), -signal.SIGINT)
