import json

import pytest

from novu_agents import ValidationError, validate_reply
from support import AGENT, ROOT, places


def expand(members):
    return members["$repeat"] * members["times"] if "$repeat" in members else members


CASES = json.loads((ROOT / "tests/conformance/reply.json").read_bytes(), object_hook=expand)


def cases(refused):
    return [pytest.param(case, id=case["name"]) for case in CASES if bool(case["clientRule"]) == refused]


@pytest.mark.parametrize("case", cases(refused=True))
def test_a_refused_request_reaches_no_network(case, client, novu):
    violations = validate_reply(case["body"])
    paths = [path for rule, path in places(violations) if rule == case["clientRule"]]
    assert paths, violations
    assert case.get("path", paths[0]) in paths

    with pytest.raises(ValidationError) as raised:
        client.send_reply(AGENT, case["body"])
    assert raised.value.violations == violations
    assert raised.value.outcome == "not_applied"
    assert novu.requests() == []


@pytest.mark.parametrize("case", cases(refused=False))
def test_an_accepted_request_is_sent(case, client, novu):
    assert validate_reply(case["body"]) == []
    client.send_reply(AGENT, case["body"])
    assert [received["status"] for received in novu.requests()] == [200]
