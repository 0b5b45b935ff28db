"""Hosts that freeze a process once it has answered, and AWS Lambda's events."""

from __future__ import annotations

import base64
import os
import sys
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from ._http import BridgeRequest, BridgeResponse

_HOST_BY_VARIABLE = {
    "VERCEL": "Vercel",
    "AWS_LAMBDA_FUNCTION_NAME": "AWS Lambda",
    "FUNCTION_TARGET": "Cloud Run functions",
    "FUNCTIONS_WORKER_RUNTIME": "Azure Functions",
}
_NOTICE_SECONDS = 3


def freeze_warning() -> str | None:
    """What to tell a bridge that does nothing to stay awake, if this host is known to freeze it."""
    host = next((host for variable, host in _HOST_BY_VARIABLE.items() if os.environ.get(variable)), None)
    # Mangum answers only once the ASGI call and the lifespan are over, and so after the turn.
    if host is None or "mangum" in sys.modules:
        return None
    fix = "Use `bridge.lambda_handler`, or give" if host == "AWS Lambda" else "Give"
    return (
        f"{host} may freeze this process after the response, and the turn's answer would be lost. "
        f"{fix} the bridge `finish_before_response=True`"
    )


def lambda_request(event: Mapping[str, Any]) -> BridgeRequest:
    given = event if isinstance(event, Mapping) else {}
    if "httpMethod" in given:
        method, query = event["httpMethod"], urlencode(event.get("queryStringParameters") or {})
    elif "http" in (given.get("requestContext") or {}):
        method, query = event["requestContext"]["http"]["method"], event.get("rawQueryString") or ""
    else:
        raise ValueError(
            "This event is not an HTTP request. Put `lambda_handler` behind a function URL, "
            "or behind API Gateway with a proxy integration."
        )
    text = event.get("body") or ""
    body = base64.b64decode(text) if event.get("isBase64Encoded") else text.encode(errors="replace")
    return BridgeRequest(method=method, query=query, headers=event.get("headers") or {}, body=body)


def lambda_response(response: BridgeResponse) -> dict[str, Any]:
    body = response.body.decode()
    return {
        "statusCode": response.status,
        "headers": response.headers,
        "body": body,
        "isBase64Encoded": False,
    }


def seconds_for_turn(context: Any) -> float | None:
    """Leaves time to tell the user before Lambda ends the process."""
    if not hasattr(context, "get_remaining_time_in_millis"):
        return None
    left: float = context.get_remaining_time_in_millis() / 1000
    return left - min(_NOTICE_SECONDS, left / 5)
