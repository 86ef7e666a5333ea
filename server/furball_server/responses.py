"""HTTP responses, which websockets sends in place of a handshake."""

from collections.abc import Mapping
from http import HTTPStatus

from websockets import Headers, Response


def respond(status: HTTPStatus, body: bytes, kind: str, headers: Mapping[str, str] | None = None) -> Response:
    usual = {
        "Content-Type": kind,
        "Content-Length": str(len(body)),
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
        "Connection": "close",
    }
    return Response(status, status.phrase, Headers({**usual, **(headers or {})}), body)


def say(status: HTTPStatus, text: str, headers: Mapping[str, str] | None = None) -> Response:
    return respond(status, f"{text}\n".encode(), "text/plain; charset=utf-8", headers)


def retry_after(seconds: int) -> dict[str, str]:
    return {"Retry-After": str(seconds)}
