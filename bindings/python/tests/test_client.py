import ssl
import sys

import pytest
import trustme

import novu_agents
from novu_agents import (
    ApiConnectionError,
    ApiTimeoutError,
    AsyncClient,
    Client,
    ConfigError,
    RateLimitError,
    SentMessage,
    ValidationError,
)
from support import AGENT, HELLO, answering, request


def test_a_reply_returns_its_message(connect, novu):
    sent = connect().send_reply(AGENT, HELLO)
    conversation = novu.conversation()
    assert novu.texts() == ["Hello"]
    assert sent == SentMessage(
        message_id=conversation["messages"][0]["id"], platform_thread_id=conversation["platformThreadId"]
    )


@pytest.mark.parametrize(
    "action", [{"typing": {}}, {"resolve": {}}, {"signals": [{"type": "trigger", "workflowId": "late"}]}]
)
def test_a_request_with_no_message_returns_none(action, connect, novu):
    assert connect().send_reply(AGENT, request(**action)) is None
    assert novu.bodies() == [request(**action)]


def test_an_odd_response_does_not_fail_a_write(connect):
    with answering(200, {"data": {"messageId": "m", "platformThreadId": 7, "new": 1}}) as url:
        assert connect(api_url=url).send_reply(AGENT, HELLO) == SentMessage(message_id="m")


def test_raw_request_sends_and_returns_plain_json(connect, novu):
    response = connect().raw_request(
        "post", f"/v1/agents/{AGENT}/reply", HELLO | {"new": 1}, idempotency_key="k"
    )
    assert response["data"]["messageId"] == novu.conversation()["messages"][0]["id"]
    [received] = novu.requests()
    assert (received["body"], received["idempotencyKey"]) == (HELLO | {"new": 1}, "k")


def test_raw_request_returns_every_json_value_as_it_came(connect):
    values = [None, True, -1, 2**64 - 1, 1.0, "é", {"a": [{}]}]
    with answering(200, values) as url:
        assert repr(connect(api_url=url).raw_request("POST", "/v1/new")) == repr(values)


def test_raw_request_stays_below_the_api_url(connect, novu):
    with pytest.raises(ValidationError, match="path-id"):
        connect().raw_request("GET", "/v1/../_emulator/requests")
    assert novu.requests() == []


def test_the_key_and_url_default_to_their_variables(novu, monkeypatch):
    monkeypatch.setenv("NOVU_SECRET_KEY", f" ApiKey {novu.key}\n")
    monkeypatch.setenv("NOVU_API_URL", f"{novu.url}/v1/")
    Client().send_reply(AGENT, HELLO)
    assert novu.texts() == ["Hello"]


def test_a_region_chooses_the_url():
    assert repr(Client(secret_key="k", region="eu")) == "Client(api_url='https://eu.api.novu.co')"
    assert repr(AsyncClient(secret_key="k", region="us")) == "AsyncClient(api_url='https://api.novu.co')"


def test_the_user_agent_names_python(client, novu):
    client.send_reply(AGENT, HELLO)
    python = ".".join(map(str, sys.version_info[:3]))
    assert novu.requests()[0]["userAgent"] == f"novu-agents/{novu_agents.__version__} (python/{python})"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"secret_key": None}, "NOVU_SECRET_KEY"),
        ({"secret_key": "a\ud83d"}, "secret key"),
        ({"api_url": "novu.example"}, "https://"),
        ({"region": "eu"}, "not both"),
        ({"api_url": None, "region": "mars"}, "`us` or `eu`"),
        ({"timeout": 0}, "above zero"),
        ({"timeout": float("nan")}, "above zero"),
        ({"max_retries": -1}, "retries"),
        ({"max_retries": 1.5}, "retries"),
        ({"ca_file": "missing.pem"}, "missing.pem"),
    ],
)
def test_a_wrong_option_is_a_config_error(options, words, connect):
    with pytest.raises(ConfigError, match=words):
        connect(**options)


@pytest.mark.parametrize("options", [{"timeout": -1}, {"idempotency_key": "a\nb"}])
def test_a_wrong_option_of_a_call_is_a_config_error(options, connect, novu):
    with pytest.raises(ConfigError):
        connect().send_reply(AGENT, HELLO, **options)
    assert novu.requests() == []


@pytest.mark.parametrize(("of_client", "of_call"), [(0.5, None), (3600, 0.5)])
def test_a_timeout_is_in_seconds(of_client, of_call, connect, novu):
    novu.inject("hang")
    with pytest.raises(ApiTimeoutError, match="500ms"):
        connect(timeout=of_client, max_retries=0).send_reply(AGENT, HELLO, timeout=of_call)


def test_max_retries_bounds_the_attempts(connect, novu):
    for _ in range(3):
        novu.inject("rateLimit", retryAfter=0)
    with pytest.raises(RateLimitError):
        connect(max_retries=1).send_reply(AGENT, HELLO)
    assert len(novu.requests()) == 2


def test_a_lost_response_leaves_one_message_and_an_unknown_outcome(connect, novu):
    novu.inject("dropResponse")
    with pytest.raises(ApiConnectionError) as raised:
        connect().send_reply(AGENT, HELLO)
    assert raised.value.outcome == "unknown"
    assert novu.texts() == ["Hello"]


def test_resend_when_unsure_resends_with_the_callers_key(connect, novu):
    novu.inject("dropResponse")
    connect(resend_when_unsure=True).send_reply(AGENT, HELLO, idempotency_key="job-7")
    assert novu.texts() == ["Hello", "Hello"]
    assert [received["idempotencyKey"] for received in novu.requests()] == ["job-7", "job-7"]


def test_a_private_authority_is_trusted_only_by_ca_file(connect, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with answering(200, {"data": {"messageId": "m"}}, tls) as url:
        with pytest.raises(ApiConnectionError, match="Cannot trust"):
            connect(api_url=url).send_reply(AGENT, HELLO)
        assert connect(api_url=url, ca_file=tmp_path / "ca.pem").send_reply(AGENT, HELLO).message_id == "m"
