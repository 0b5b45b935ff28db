from os import PathLike
from socket import socket
from typing import Any, final

__all__ = [
    "VERSION",
    "Call",
    "Client",
    "Mailbox",
    "Task",
    "file_from_bytes",
    "file_from_path",
    "validate_reply",
]

VERSION: str

@final
class Call:
    def wait(self) -> Any: ...

@final
class Task:
    def result(self) -> Any: ...
    def cancel(self) -> None: ...

@final
class Mailbox:
    def __new__(cls, bell: socket) -> Mailbox: ...
    def spawn(self, call: Call, ticket: int) -> Task: ...
    def collect(self) -> list[int]: ...

@final
class Client:
    def __new__(
        cls,
        secret_key: str | None,
        api_url: str | None,
        region: str | None,
        timeout: float | None,
        max_retries: int | None,
        resend_when_unsure: bool,
        ca_file: str | PathLike[str] | None,
    ) -> Client: ...
    @property
    def api_url(self) -> str: ...
    def send_reply(
        self, agent_id: str, request: object, idempotency_key: str | None, timeout: float | None
    ) -> Call: ...
    def raw_request(
        self, method: str, path: str, json: object, idempotency_key: str | None, timeout: float | None
    ) -> Call: ...

def validate_reply(request: object) -> list[dict[str, str]]: ...
def file_from_bytes(filename: str, data: bytes) -> dict[str, str]: ...
def file_from_path(path: str | PathLike[str]) -> dict[str, str]: ...
