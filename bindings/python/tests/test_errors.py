import builtins
import copy
import pickle
import traceback

import pytest

import novu_agents as na
from support import AGENT, HELLO, answering, places, request

SECRET = "sk-5ecret-0123456789"


def failure(call, *args):
    with pytest.raises(na.NovuError) as raised:
        call(*args)
    return raised.value


def summary(error):
    return type(error), error.kind, error.outcome, error.status


@pytest.mark.parametrize(
    ("fault", "members", "expected"),
    [
        ("rateLimit", {"retryAfter": 2}, (na.RateLimitError, "rate_limit", "not_applied", 429)),
        ("planLimit", {}, (na.PlanLimitError, "plan_limit", "not_applied", 402)),
        ("platformFailure", {"status": 401}, (na.DeliveryError, "delivery", "not_applied", 401)),
        ("postedThenFailed", {}, (na.DeliveryError, "delivery", "unknown", 502)),
        ("serverError", {"status": 500, "applied": True}, (na.ApiError, "api", "unknown", 500)),
        ("dropRequest", {}, (na.ApiConnectionError, "connection", "unknown", None)),
        ("hang", {}, (na.ApiTimeoutError, "timeout", "unknown", None)),
    ],
)
def test_a_fault_has_its_class_kind_and_outcome(fault, members, expected, connect, novu):
    novu.inject(fault, **members)
    client = connect(max_retries=0, timeout=1 if fault == "hang" else None)
    error = failure(client.send_reply, AGENT, HELLO)
    assert summary(error) == expected
    assert error.retry_after == members.get("retryAfter")
    assert error.violations == []


@pytest.mark.parametrize(
    ("status", "cls", "kind"),
    [
        (401, na.AuthenticationError, "authentication"),
        (403, na.PermissionDeniedError, "permission"),
        (404, na.NotFoundError, "not_found"),
        (409, na.ConflictError, "conflict"),
    ],
)
def test_a_refusal_has_its_class_and_novus_words(status, cls, kind, connect):
    with answering(status, {"message": "Not today", "errorId": "e-1"}) as url:
        error = failure(connect(api_url=url).send_reply, AGENT, HELLO)
    assert summary(error) == (cls, kind, "not_applied", status)
    assert error.error_id == "e-1"
    assert "Not today" in str(error)


def test_a_failure_after_an_applied_step_is_partial(client, novu):
    novu.inject("platformFailure", status=400)
    error = failure(client.send_reply, AGENT, HELLO | {"toolResults": [{"toolCallId": "call"}]})
    assert error.outcome == "partial"


def test_all_violations_come_together(client):
    error = failure(client.send_reply, AGENT, {"typing": "stop"})
    assert summary(error) == (na.ValidationError, "validation", "not_applied", None)
    assert places(error.violations) == [
        ("required", "$.conversationId"),
        ("required", "$.integrationIdentifier"),
    ]
    assert all(str(violation) in str(error) for violation in error.violations)


def test_each_kind_has_a_public_class_that_shadows_no_builtin():
    classes = na.NovuError.__subclasses__()
    assert {cls.kind for cls in classes} == {
        *("config", "validation", "authentication", "permission", "not_found", "conflict", "plan_limit"),
        *("rate_limit", "delivery", "api", "connection", "timeout", "turn_ended", "unavailable", "internal"),
        "run",
    }
    assert all(getattr(na, cls.__name__) is cls for cls in classes)
    assert not set(na.__all__) & set(dir(builtins))


def test_errors_survive_pickling(connect, novu):
    novu.inject("rateLimit", retryAfter=3)
    for given in (HELLO, request()):
        error = failure(connect(max_retries=0).send_reply, AGENT, given)
        copied = pickle.loads(pickle.dumps(error))
        assert (type(copied), str(copied), vars(copied)) == (type(error), str(error), vars(error))


def test_no_printed_form_holds_the_secret():
    with answering(401, {"message": f"Bad header: ApiKey {SECRET}"}) as url:
        client = na.Client(secret_key=SECRET, api_url=url)
        errors = [failure(client.send_reply, AGENT, HELLO)]
    errors.append(failure(lambda: na.Client(secret_key=f"{SECRET} \ud83d")))
    errors.append(failure(lambda: na.Client(secret_key="k", api_url=SECRET)))
    forms = [client, vars(client), [getattr(client._core, name) for name in dir(client._core)]]
    for error in errors:
        forms += [str(error), error, vars(error), pickle.dumps(error), traceback.format_exception(error)]
    assert SECRET not in repr(forms)


@pytest.mark.parametrize("duplicate", [pickle.dumps, copy.deepcopy])
def test_a_client_refuses_to_be_pickled(duplicate, client):
    with pytest.raises(TypeError, match="secret key"):
        duplicate(client)
