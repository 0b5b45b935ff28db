"""Takes deliveries in a web process, and runs their turns in Celery workers.

Set NOVU_SECRET_KEY and REDIS_URL, and run both of these:

    gunicorn serve_celery:app
    celery --app serve_celery:queue worker

A delivery outlives the worker that took it, and running it again posts no message twice. It does
repeat the turn's triggers, approvals and human requests, unless NOVU_AGENTS_STORE names a database.

The queue hands deliveries out in the order of their arrival, but two turns of one conversation may
run at once, and a retry comes after later messages. To keep their order, route each
`delivery["conversationId"]` to a queue that has a single worker process.
"""

import os
from typing import Any

from celery import Celery, Task
from flask import Flask, Response, request

from novu_agents import Bridge, BridgeRequest
from support_agent import helpdesk

RETRIES = 3

bridge = Bridge([helpdesk], turn_deadline=300)
app = Flask(__name__)
queue = Celery(broker=os.environ["REDIS_URL"])
queue.conf.update(
    task_acks_late=True,
    task_reject_on_worker_lost=True,
    worker_prefetch_multiplier=1,
    # A dead worker's delivery comes back after this long, so it must exceed the turn's deadline.
    broker_transport_options={"visibility_timeout": 360},
)


@queue.task(bind=True, autoretry_for=(Exception,), max_retries=RETRIES, retry_backoff=True)
def run_turn(task: "Task[Any, None]", delivery: dict[str, Any]) -> None:
    bridge.run(delivery, final_attempt=task.request.retries >= RETRIES)


@app.route("/api/novu", methods=["GET", "POST", "OPTIONS"], strict_slashes=False)
def novu() -> Response:
    # One byte over the bridge's limit is enough for it to refuse.
    body, query = request.stream.read(64 * 1024 * 1024 + 1), request.query_string.decode("latin-1")
    accepted = bridge.accept(
        BridgeRequest(method=request.method, query=query, headers=request.headers, body=body)
    )
    if accepted.delivery:
        run_turn.delay(accepted.delivery)
    return Response(accepted.response.body, accepted.response.status, accepted.response.headers)
