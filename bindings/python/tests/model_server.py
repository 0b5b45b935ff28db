"""A scripted model on loopback, behind OpenAI's Chat Completions and Responses. It only streams."""

import contextlib
import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OUTAGE = "the provider is down"
_serials = itertools.count()


class ScriptedModel:
    """Each of its `responses` is one of `runs.json`'s. A `signature` is its encrypted reasoning."""

    def __init__(self, url):
        self.url = url
        self.play([])

    def play(self, responses):
        self.responses = [each for each in responses for _ in range(each.get("times", 1))]
        self.requests = []
        self.hangs, self.cancellations = threading.Semaphore(0), threading.Semaphore(0)


def call(id, name, **input):
    return {"id": id, "name": name, "input": input}


def _chat_chunks(response):
    head = {"id": f"chat_{next(_serials)}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}

    def chunk(finish_reason=None, **delta):
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield chunk(role="assistant")
    if "reasoning" in response:
        yield chunk(reasoning_content=response["reasoning"])
    yield from (chunk(content=text) for text in response.get("text", []))
    for index, each in enumerate(response.get("calls", [])):
        function, arguments = {"name": each["name"], "arguments": ""}, json.dumps(each["input"])
        yield chunk(tool_calls=[{"index": index, "id": each["id"], "type": "function", "function": function}])
        for piece in (arguments[:1], arguments[1:]):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    if "then" not in response:
        yield chunk("tool_calls" if "calls" in response else "stop")


def _items(response):
    """Each output item as it starts, the events that fill it, and what it has at its end."""
    if thought := response.get("reasoning"):
        part = {"type": "summary_text", "text": thought}
        events = [
            {
                "type": "response.reasoning_summary_part.added",
                "summary_index": 0,
                "part": part | {"text": ""},
            },
            {"type": "response.reasoning_summary_text.delta", "summary_index": 0, "delta": thought},
        ]
        end = {"summary": [part], "encrypted_content": response.get("signature")}
        yield {"type": "reasoning", "id": f"rs_{next(_serials)}", "summary": []}, events, end
    if texts := response.get("text"):
        part = {"type": "output_text", "text": "", "annotations": []}
        at = {"content_index": 0, "logprobs": []}
        events = [{"type": "response.content_part.added", "content_index": 0, "part": part}]
        events += [{"type": "response.output_text.delta", "delta": text, **at} for text in texts]
        start = {"type": "message", "id": f"msg_{next(_serials)}", "role": "assistant", "content": []}
        end = {"status": "completed", "content": [part | {"text": "".join(texts)}]}
        yield start | {"status": "in_progress"}, events, end
    for each in response.get("calls", []):
        arguments = json.dumps(each["input"])
        start = {
            "type": "function_call",
            "id": f"fc_{next(_serials)}",
            "call_id": each["id"],
            "arguments": "",
        }
        events = [{"type": "response.function_call_arguments.delta", "delta": arguments}]
        yield start | {"name": each["name"]}, events, {"arguments": arguments, "status": "completed"}


def _response_events(response):
    whole = {"id": f"resp_{next(_serials)}", "object": "response", "created_at": 1, "model": "mock"}
    whole |= {"output": [], "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    yield {"type": "response.created", "response": whole | {"status": "in_progress"}}
    for index, (item, events, end) in enumerate(_items(response)):
        yield {"type": "response.output_item.added", "output_index": index, "item": item}
        yield from (event | {"item_id": item["id"], "output_index": index} for event in events)
        if "then" not in response:
            whole["output"].append(item | end)
            yield {"type": "response.output_item.done", "output_index": index, "item": item | end}
    if "then" not in response:
        yield {"type": "response.completed", "response": whole | {"status": "completed"}}


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append(request)
        response = model.responses.pop(0) if model.responses else {"then": "fail"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        events = _response_events(response) if self.path == "/v1/responses" else _chat_chunks(response)
        for number, event in enumerate(events):
            self._send(event | {"sequence_number": number})
        if response.get("then") == "fail":
            self._send({"error": {"message": OUTAGE}})
        elif response.get("then") == "hang":
            cancellations = model.cancellations
            model.hangs.release()
            # The client sends nothing more, so this ends when it hangs up.
            with contextlib.suppress(ConnectionError):
                self.connection.recv(1)
            cancellations.release()

    def _send(self, event):
        self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving_model():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.model = ScriptedModel(f"http://127.0.0.1:{server.server_port}/v1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.model
        finally:
            server.shutdown()
