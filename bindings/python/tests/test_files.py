import pytest

from novu_agents import Content, OutgoingFile, ValidationError
from support import AGENT, request


def test_files_go_out_from_bytes_a_path_and_a_url(client, novu, tmp_path):
    (tmp_path / "résumé.pdf").write_bytes(b"\xff\x00")
    files = [
        OutgoingFile.from_bytes("code.txt", b"4711"),
        OutgoingFile.from_bytes("code", bytearray(b"4711")),
        OutgoingFile.from_path(tmp_path / "résumé.pdf"),
        OutgoingFile.from_url("a.png", "https://example.com/a.png"),
    ]
    client.send_reply(AGENT, request(reply=Content(markdown="Attached.", files=files)))
    assert novu.bodies()[0]["reply"]["files"] == [
        {"filename": "code.txt", "mimeType": "text/plain", "data": "NDcxMQ=="},
        {"filename": "code", "data": "NDcxMQ=="},
        {"filename": "résumé.pdf", "mimeType": "application/pdf", "data": "/wA="},
        {"filename": "a.png", "url": "https://example.com/a.png"},
    ]


def test_the_largest_inline_file_is_sent(client, novu):
    file = OutgoingFile.from_bytes("big.bin", bytes(5 << 20))
    client.send_reply(AGENT, request(reply={"markdown": "Big.", "files": [file]}))
    assert novu.conversation()["messages"][0]["files"][0]["size"] == 5 << 20


@pytest.mark.parametrize(
    ("make", "rule", "words"),
    [
        (lambda folder: OutgoingFile.from_path(folder / "missing.pdf"), "file-unreadable", "missing.pdf"),
        (lambda folder: OutgoingFile.from_path(str(folder)), "file-unreadable", "cannot read"),
        (lambda _: OutgoingFile.from_bytes("a.txt", b""), "file-one-source", "empty"),
        (lambda _: OutgoingFile.from_bytes("a.txt", bytes((5 << 20) + 1)), "file-inline-size", "by URL"),
        (lambda _: OutgoingFile.from_bytes("\ud83d", b"a"), "json-value", "surrogate"),
    ],
)
def test_an_unusable_file_is_a_validation_error(make, rule, words, tmp_path):
    with pytest.raises(ValidationError, match=words) as raised:
        make(tmp_path)
    assert [violation.rule for violation in raised.value.violations] == [rule]
