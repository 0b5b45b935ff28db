"""The servers that the tests talk to, all on loopback, and the requests that they send."""

import contextlib
import json
import os
import re
import subprocess
import sys
import textwrap
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
AGENT = "helpdesk"
CONVERSATION = "6710f3a2c4b5d6e7f8091a2b"
INTEGRATION = "slack-helpdesk"


def request(**actions):
    return {"conversationId": CONVERSATION, "integrationIdentifier": INTEGRATION, **actions}


HELLO = request(reply={"markdown": "Hello"})


def as_text(value):
    """For comparing JSON strictly: to Python, `True == 1 == 1.0`."""
    return json.dumps(value, sort_keys=True)


def numbered(events):
    """With each random id replaced by a placeholder such as `{{msg:1}}`, as the recordings have them."""
    seen = {}

    def placeholder(id):
        of_kind = seen.setdefault(id[1], {})
        return f'"{{{{{id[1]}:{of_kind.setdefault(id[0], len(of_kind) + 1)}}}}}"'

    return json.loads(re.sub(r'"(msg|hr)_[0-9a-f-]{32,}"', placeholder, json.dumps(events)))


def texts(messages):
    return [message.markdown for message in messages]


def places(violations):
    return [(violation.rule, violation.path) for violation in violations]


class Emulator:
    """The `emulate` command, steered over its HTTP controls."""

    def __init__(self, url, key):
        self.url, self.key = url, key
        self.options = {"api_url": url, "secret_key": key}
        self.environment = {"NOVU_API_URL": url, "NOVU_SECRET_KEY": key}
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def control(self, method, path, body=None):
        headers = {"Authorization": f"ApiKey {self.key}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        call = urllib.request.Request(f"{self.url}/_emulator{path}", data, headers, method=method)
        with self._opener.open(call) as response:
            return json.load(response)

    def inject(self, fault, **members):
        self.control("POST", "/faults", {"type": fault, **members})

    def requests(self, wait_for=0):
        return self.control("GET", f"/requests?waitFor={wait_for}&timeoutMs=60000")["requests"]

    def bodies(self):
        return [received["body"] for received in self.requests()]

    def events(self):
        return [item["event"] for body in self.bodies() for item in body["events"]]

    def act(self, action, **members):
        """Acts as the user, and waits for the turn's end."""
        delivery = self.control("POST", f"/conversations/{CONVERSATION}/actions", {"type": action, **members})
        return self.control("GET", f"/deliveries/{delivery['id']}/wait?timeoutMs=60000")

    def conversation(self):
        return self.control("GET", f"/conversations/{CONVERSATION}")

    def texts(self):
        return [message["markdown"] for message in self.conversation()["messages"]]


@contextlib.contextmanager
def running_emulator():
    command = [os.environ["NOVU_AGENTS_BIN"], "emulate", "--json", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            started = json.loads(process.stdout.readline())
            yield Emulator(started["url"], started["secretKey"])
        finally:
            process.kill()


def answering(status, body, tls=None):
    """A server with one answer, for what the emulator never says."""
    return serving_json(lambda _: (status, body), tls)


@contextlib.contextmanager
def serving_json(answer, tls=None):
    """Yields the URL of a server. `answer` turns each request's body into a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = answer(json.loads(received or "null"))
            content = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def start_script(novu, source, python=sys.executable, **options):
    """A Python process that knows `AGENT` and `HELLO`, and finds the emulator by its variables."""
    source = f"AGENT, HELLO = {AGENT!r}, {HELLO!r}\n{textwrap.dedent(source)}"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = os.environ | novu.environment
    return subprocess.Popen([python, "-c", source], env=environment, text=True, **pipes, **options)


def finish(process):
    """What `process` printed. It must succeed and have no complaints."""
    try:
        output, complaints = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (process.returncode, complaints) == (0, ""), f"exit code {process.returncode}\n{complaints}"
    return output.strip()
