"""Every JSON value arrives as given, and everything else is refused."""

import collections
import datetime
import decimal
import enum
import random
import types

import pydantic
import pytest

from novu_agents import ToolResult, ValidationError, validate_reply
from support import AGENT, HELLO, as_text, places, request

OUTPUT = "$.toolResults[0].output"


def holding(value):
    return request(toolResults=[ToolResult("call", output=value)])


def arrival_of(value, client, novu):
    client.send_reply(AGENT, holding(value))
    return novu.bodies()[-1]["toolResults"][0]["output"]


def nested(depth, width=1):
    value = "leaf"
    for _ in range(depth):
        value = [value] * width
    return value


def cyclic():
    value = {}
    value["self"] = [value]
    return value


def random_json(rng, depth):
    choices = [
        lambda: rng.choice([None, True, False]),
        lambda: rng.randint(-(2**63), 2**64 - 1),
        lambda: rng.uniform(-1, 1) * 10 ** rng.randint(-300, 300),
        lambda: "".join(rng.choices('a"\\\0\né\u2028😀', k=rng.randint(0, 5))),
        lambda: [random_json(rng, depth - 1) for _ in range(rng.randint(0, 4))],
        lambda: {f"k_{rng.random()}": random_json(rng, depth - 1) for _ in range(rng.randint(0, 4))},
    ]
    return rng.choice(choices if depth else choices[:4])()


def test_every_json_value_arrives_as_given(client, novu):
    rng = random.Random(7)
    edges = [None, False, 0, 1.0, -0.0, "", [], {}, {"a": None}, -(2**63), 2**64 - 1, nested(100)]
    values = edges + [random_json(rng, 4) for _ in range(300)]
    assert as_text(arrival_of(values, client, novu)) == as_text(values)


def test_other_mappings_sequences_and_enums_arrive_as_their_json(client, novu):
    colour, size = enum.Enum("Colour", {"RED": "red"}, type=str), enum.IntEnum("Size", {"BIG": 3})
    reordered = collections.OrderedDict(a=1, b=2)
    reordered.move_to_end("a")
    shared = [1]
    given = [
        reordered,
        types.MappingProxyType({"c": (1, 2)}),
        collections.deque([colour.RED, size.BIG]),
        [shared, shared],
    ]
    arrived = arrival_of(given, client, novu)
    assert arrived == [{"b": 2, "a": 1}, {"c": [1, 2]}, ["red", 3], [[1], [1]]]
    assert list(arrived[0]) == ["b", "a"]


def test_a_pydantic_model_arrives_as_its_json(client, novu):
    class Refund(pydantic.BaseModel):
        euros: decimal.Decimal
        due: datetime.date
        note: str | None = None

    given = [Refund(euros="12.50", due="2026-10-01"), pydantic.RootModel[set[int]]({7})]
    assert arrival_of(given, client, novu) == [{"euros": "12.50", "due": "2026-10-01", "note": None}, [7]]


REFUSED = {
    "cycle": (cyclic, "json-value", f"{OUTPUT}.self[0]", "contains itself"),
    "nan": (lambda: [0, float("nan")], "json-value", f"{OUTPUT}[1]", "NaN"),
    "infinity": (lambda: {"a b": float("-inf")}, "json-value", f'{OUTPUT}["a b"]', "infinite"),
    "huge integer": (lambda: 2**64, "json-value", OUTPUT, "as a string"),
    "lone surrogate": (lambda: "a\ud83d", "json-value", OUTPUT, "surrogate"),
    "lone surrogate in a key": (lambda: {"\ud83d": 1}, "json-value", OUTPUT, "surrogate"),
    "integer key": (lambda: {1: "a"}, "json-value", OUTPUT, "`int`"),
    "bytes": (lambda: b"a", "json-value", OUTPUT, "bytes"),
    "set": (lambda: {1}, "json-value", OUTPUT, "`set`"),
    "date": (lambda: datetime.date(2030, 1, 1), "json-value", OUTPUT, "`date`"),
    "decimal": (lambda: decimal.Decimal(1), "json-value", OUTPUT, "`Decimal`"),
    "generator": (lambda: (n for n in [1]), "json-value", OUTPUT, "`generator`"),
    "a class for its instance": (lambda: ToolResult, "json-value", OUTPUT, "`type`"),
    "1,000 deep": (lambda: nested(1000), "json-depth", "$", "flatten"),
    "100 MB": (lambda: "x" * 100_000_000, "body-size", "$", "8 MiB"),
    "9 MB in fewer characters": (lambda: "€" * 3_000_000, "body-size", "$", "8 MiB"),
    "one list many times over": (lambda: ["x" * 1000] * 1_000_000, "body-size", "$", "8 MiB"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_json_cannot_hold_is_refused_where_it_stands(name, connect, novu):
    make, rule, path, words = REFUSED[name]
    given = holding(make())
    assert places(validate_reply(given)) == [(rule, path)]
    with pytest.raises(ValidationError, match=words) as raised:
        connect().send_reply(AGENT, given)
    assert places(raised.value.violations) == [(rule, path)]
    with pytest.raises(ValidationError, match=words):
        connect().raw_request("POST", "/v1/anything", given)
    assert novu.requests() == []


def test_bad_values_are_reported_together_up_to_a_limit():
    assert places(validate_reply(holding([b"", 1, {2}]))) == [
        ("json-value", f"{OUTPUT}[0]"),
        ("json-value", f"{OUTPUT}[2]"),
    ]
    assert len(validate_reply(holding([b""] * 10_000))) == 100


@pytest.mark.parametrize("given", [None, "{}", [], 7])
def test_a_request_that_is_no_object_is_a_violation(given):
    assert places(validate_reply(given)) == [("wrong-type", "$")]


@pytest.mark.parametrize(("agent", "rule"), [("..", "path-id"), ("", "path-id"), ("a\ud83d", "json-value")])
def test_a_bad_agent_id_is_refused(agent, rule, client, novu):
    with pytest.raises(ValidationError) as raised:
        client.send_reply(agent, HELLO)
    assert places(raised.value.violations) == [(rule, "agentId")]
    assert novu.requests() == []


def test_an_exception_of_the_callers_own_container_reaches_the_caller(client):
    class Broken(collections.UserDict):
        def __getitem__(self, key):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        client.send_reply(AGENT, holding(Broken(a=1)))


def test_a_dict_that_changes_while_it_is_read_arrives_as_it_was(client, novu):
    class Meddling(collections.UserDict):
        def __getitem__(self, key):
            given["late"] = True
            return super().__getitem__(key)

    given = {"first": Meddling(a=1), "second": 2}
    assert arrival_of(given, client, novu) == {"first": {"a": 1}, "second": 2}
