"""Builds HTTP responses, which websockets sends in place of a handshake."""

from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus

from websockets import Headers, Response

from furball_server.net.client_socket import ClientSocket


def response(
    status: HTTPStatus, body: bytes, content_type: str, headers: Mapping[str, str] | None = None
) -> Response:
    defaults = {
        "Content-Type": content_type,
        "Content-Length": str(len(body)),
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
        "Connection": "close",
    }
    return Response(status, status.phrase, Headers({**defaults, **(headers or {})}), body)


def text_response(status: HTTPStatus, text: str, headers: Mapping[str, str] | None = None) -> Response:
    return response(status, f"{text}\n".encode(), "text/plain; charset=utf-8", headers)


def respond(socket: ClientSocket, answer: Response) -> None:
    socket.respond(replace(answer, body=b"") if socket.request.method == "HEAD" else answer)


def retry_after(seconds: int) -> dict[str, str]:
    return {"Retry-After": str(seconds)}
