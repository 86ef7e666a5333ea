"""The browser client's files, over HTTP."""

import gzip
import hashlib
import posixpath
import re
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
    "Content-Security-Policy": "; ".join(POLICY),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Vary": "Accept-Encoding",
}
CHECKED = "no-cache"  # kept, but asked after on each use
LASTING = "max-age=31536000, immutable"
OWN_LINK = re.compile(rb'\b((?:href|src)=")(?=[\w/.-]+")')
ENTRY = "/main.js"
IMPORT = re.compile(rb'^(?:import|export) [^;]*? from "([^"]+)', re.MULTILINE)


class File(NamedTuple):
    body: bytes
    packed: bytes
    kind: str
    tag: str


class Site:
    """Every file is read at the start. A request only looks up a key, so no path can leave the folder.

    The page names its files under a digest of them all. So a browser keeps them without asking again,
    and an upgrade never mixes versions.
    """

    def __init__(self, folder: Path | None) -> None:
        try:
            files = _read(folder.resolve()) if folder else {}
        except OSError as error:
            raise ServerError(f"cannot read {error.filename} for the browser: {error.strerror}") from error
        edition = f"v/{_digest(repr([(name, files[name].tag) for name in sorted(files)]).encode())}"
        self._lasting = {f"/{edition}{name}": file for name, file in files.items()}
        if index := files.get(f"/{INDEX}"):
            page = _file(OWN_LINK.sub(rf"\1{edition}/".encode(), _preloading(index.body, files)), index.kind)
            files |= {"/": page, f"/{INDEX}": page}
        self._files = files | self._lasting

    def answer(self, path: str, request: Request) -> Response | None:
        file = self._files.get(path)
        if file is None:
            return None
        caching = {"ETag": f"W/{file.tag}", "Cache-Control": LASTING if path in self._lasting else CHECKED}
        body, headers = file.body, HEADERS | caching
        if "gzip" in ",".join(request.headers.get_all("Accept-Encoding")):
            body, headers["Content-Encoding"] = file.packed, "gzip"
        response = respond(HTTPStatus.OK, body, file.kind, headers)
        if file.tag not in ",".join(request.headers.get_all("If-None-Match")):
            return response
        unchanged = HTTPStatus.NOT_MODIFIED
        return replace(response, status_code=unchanged, reason_phrase=unchanged.phrase, body=b"")


def _preloading(page: bytes, files: dict[str, File]) -> bytes:
    """Name every module that the page starts with, which a browser would find one level at a time."""
    modules = [ENTRY] if ENTRY in files else []
    for module in modules:  # it grows as we go
        for path in IMPORT.findall(files[module].body):
            imported = posixpath.normpath(f"{module}/../{path.decode()}")
            if imported in files and imported not in modules:
                modules.append(imported)
    links = "".join(f'<link rel="modulepreload" href="{module[1:]}">' for module in modules[1:])
    return page.replace(b"</head>", f"{links}</head>".encode())


def _read(folder: Path) -> dict[str, File]:
    files = {f"/{INDEX}": _file((folder / INDEX).read_bytes(), KINDS[".html"])}
    for path in folder.rglob("*"):
        name = f"/{path.relative_to(folder).as_posix()}"
        if path.suffix in KINDS and "/." not in name and path.is_file() and _is_own(path, folder):
            files[name] = _file(path.read_bytes(), KINDS[path.suffix])
    return files


def _is_own(path: Path, folder: Path) -> bool:
    """Some installers link every file from a store. The index's real folder is then the client's."""
    return path.resolve().is_relative_to((folder / INDEX).resolve().parent)


def _file(body: bytes, kind: str) -> File:
    return File(body, gzip.compress(body, mtime=0), kind, f'"{_digest(body)}"')


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()
