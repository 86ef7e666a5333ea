"""The browser client's files, over HTTP."""

import hashlib
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from websockets import Request, Response

from furball_server.responses import respond
from furball_server.settings import ServerError

INDEX = "index.html"
KINDS = {  # not `mimetypes`, which on Windows may call a script plain text
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}
POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # text cannot become markup, even by mistake
)
HEADERS = {
    "Cache-Control": "no-cache",  # kept, but checked on each use, so that an upgrade never mixes versions
    "Content-Security-Policy": "; ".join(POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
}


class File(NamedTuple):
    body: bytes
    kind: str
    tag: str


class Site:
    """Every file is read at the start. A request only looks up a key, so no path can leave the folder."""

    def __init__(self, folder: Path | None) -> None:
        try:
            self._files = _read(folder.resolve()) if folder else {}
        except OSError as error:
            raise ServerError(f"cannot read {error.filename} for the browser: {error.strerror}") from error

    def answer(self, path: str, request: Request) -> Response | None:
        file = self._files.get(path)
        if file is None:
            return None
        response = respond(HTTPStatus.OK, file.body, file.kind, HEADERS | {"ETag": file.tag})
        if file.tag not in ",".join(request.headers.get_all("If-None-Match")):
            return response
        unchanged = HTTPStatus.NOT_MODIFIED
        return replace(response, status_code=unchanged, reason_phrase=unchanged.phrase, body=b"")


def _read(folder: Path) -> dict[str, File]:
    files = {"/": _file(folder / INDEX)}
    for path in folder.rglob("*"):
        name = f"/{path.relative_to(folder).as_posix()}"
        if path.suffix in KINDS and "/." not in name and path.is_file() and _is_own(path, folder):
            files[name] = _file(path)
    return files


def _is_own(path: Path, folder: Path) -> bool:
    """Some installers link every file from a store. The index's real folder is then the client's."""
    return path.resolve().is_relative_to((folder / INDEX).resolve().parent)


def _file(path: Path) -> File:
    body = path.read_bytes()
    return File(body, KINDS[path.suffix], f'"{hashlib.blake2b(body, digest_size=12).hexdigest()}"')
