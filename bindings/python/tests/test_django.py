"""Django with a small pool of PostgreSQL connections, under each kind of worker."""

import contextlib
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from postgres import IS_INSTALLED, running_postgres

from deliveries import PATIENCE, event, get, post, serving
from support import AGENT

pytestmark = pytest.mark.skipif(not IS_INSTALLED, reason="needs PostgreSQL's server")
WORKERS = {
    "sync": ("gunicorn", "django_app:wsgi"),
    "gthread": ("gunicorn", "django_app:wsgi", "--threads=8"),
    "gevent": ("gunicorn", "django_app:wsgi", "--worker-class=gevent"),
    "asgi": ("uvicorn", "django_app:asgi"),
}


@pytest.fixture(scope="module")
def database():
    with running_postgres() as port:
        yield port


@pytest.fixture
def site(novu, database):
    with psycopg.connect(host="127.0.0.1", port=database, user="agent", dbname="postgres") as connection:
        connection.execute("DROP TABLE IF EXISTS heard; CREATE TABLE heard (text text)")

    @contextlib.contextmanager
    def serve(worker, **options):
        environment = {"POSTGRES_PORT": str(database)}
        with serving(novu, *WORKERS[worker], environment=environment, **options) as (process, port):
            assert get(port, "/count") == 0
            yield process, port

    return serve


@pytest.mark.parametrize("worker", WORKERS)
def test_a_pool_of_four_answers_200_messages_and_still_serves_its_pages(worker, site, novu):
    def talk(id):
        for text in "12345":
            delivery = novu.control("POST", f"/conversations/{id}/actions", {"type": "say", "text": text})
            get(port, "/count")
            novu.control("GET", f"/deliveries/{delivery['id']}/wait?timeoutMs=60000")
        messages = novu.control("GET", f"/conversations/{id}")["messages"]
        return [message["markdown"] for message in messages if message["sender"] == "agent"]

    with site(worker) as (_, port), ThreadPoolExecutor(20) as users:
        novu.control("PUT", f"/agents/{AGENT}/bridge", {"url": f"http://127.0.0.1:{port}/api/novu"})
        novu.control(
            "POST", "/agents", {"identifier": "sales", "bridgeUrl": f"http://127.0.0.1:{port}/api/sales"}
        )
        opened = [{"platform": "slack", "agentId": agent} for agent in (AGENT, "sales") * 20]
        ids = [novu.control("POST", "/conversations", each)["id"] for each in opened]
        assert list(users.map(talk, ids)) == [[f"Saved {text}" for text in "12345"]] * 40
        assert get(port, "/count") == 200

        # The middleware's transaction covers the handler.
        assert post(port, event(novu, "fail"), "/run") == 500
        assert get(port, "/count") == 200


def test_under_gevent_blocking_calls_overlap_and_stall_no_page(site, novu):
    with site("gevent") as (_, port), ThreadPoolExecutor(5) as users:
        for _ in range(5):
            novu.inject("stall")
        replies = [users.submit(get, port, "/reply") for _ in range(5)]
        assert len(novu.requests(wait_for=5)) == 5
        assert get(port, "/count") == 0
        novu.control("POST", "/faults/release")
        assert [reply.result() for reply in replies] == [True] * 5
        assert [post(port, event(novu, text), "/run") for text in "ab"] == [200, 200]
    assert novu.texts() == ["Hello"] * 5 + ["Saved a", "Saved b"]


@pytest.mark.parametrize(
    ("worker", "line"), [("gevent", "Worker exiting"), ("asgi", "Waiting for background")]
)
def test_sigterm_loses_no_acknowledged_turn(worker, line, site, novu):
    with site(worker, stderr=subprocess.PIPE, text=True) as (process, port):
        novu.inject("stall")
        assert post(port, event(novu, "slow")) == 200
        novu.requests(wait_for=1)
        process.terminate()
        next(logged for logged in process.stderr if line in logged)
        novu.control("POST", "/faults/release")
        process.communicate(timeout=PATIENCE)
    assert novu.texts() == ["Wait", "Saved slow"]
