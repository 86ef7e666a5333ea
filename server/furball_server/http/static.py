"""Serves the browser client's files."""

import gzip
import hashlib
import posixpath
import re
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from websockets import Request, Response

from furball.narration import sentences_module
from furball_server.http.responses import response
from furball_server.net.client_address import header_value
from furball_server.settings import ServerError

INDEX = "index.html"
CONTENT_TYPES = {  # not `mimetypes`, which on Windows may call a script plain text
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}
CONTENT_SECURITY_POLICY = (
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
    "Content-Security-Policy": "; ".join(CONTENT_SECURITY_POLICY),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Vary": "Accept-Encoding",
}
REVALIDATE = "no-cache"  # the browser keeps the file, but checks its ETag on each use
IMMUTABLE = "max-age=31536000, immutable"
LOCAL_LINK = re.compile(rb'\b((?:href|src)=")(?=[\w/.-]+")')
ENTRY_MODULE = "/main.js"
IMPORT = re.compile(rb'^(?:import|export) [^;]*? from "([^"]+)', re.MULTILINE)


class CachedFile(NamedTuple):
    body: bytes
    gzipped: bytes
    content_type: str
    etag: str


class StaticFiles:
    """The client's files, all read at the start. A request only looks up a key, so no path leaves the folder.

    The page links to its files under a digest of them all. So a browser can cache them for good,
    and an upgrade never mixes versions.
    """

    def __init__(self, folder: Path | None) -> None:
        try:
            files = _read_folder(folder.resolve()) if folder else {}
        except OSError as error:
            raise ServerError(f"cannot read {error.filename} for the browser: {error.strerror}") from error
        prefix = f"v/{_digest(repr([(name, files[name].etag) for name in sorted(files)]).encode())}"
        self._versioned = {f"/{prefix}{name}": file for name, file in files.items()}
        if index := files.get(f"/{INDEX}"):
            html = LOCAL_LINK.sub(rf"\1{prefix}/".encode(), _add_preloads(index.body, files))
            files |= dict.fromkeys(("/", f"/{INDEX}"), _cached_file(html, index.content_type))
        self._files = files | self._versioned

    def get(self, path: str, request: Request) -> Response | None:
        """Return the response for a file, or None if there is no such file."""
        file = self._files.get(path)
        if file is None:
            return None
        cache_control = IMMUTABLE if path in self._versioned else REVALIDATE
        body, headers = file.body, HEADERS | {"ETag": f"W/{file.etag}", "Cache-Control": cache_control}
        if "gzip" in header_value(request.headers, "Accept-Encoding"):
            body, headers["Content-Encoding"] = file.gzipped, "gzip"
        answer = response(HTTPStatus.OK, body, file.content_type, headers)
        if file.etag not in header_value(request.headers, "If-None-Match"):
            return answer
        unchanged = HTTPStatus.NOT_MODIFIED
        return replace(answer, status_code=unchanged, reason_phrase=unchanged.phrase, body=b"")


def _add_preloads(page: bytes, files: dict[str, CachedFile]) -> bytes:
    """Link to every module that the page imports at its start, which a browser would find level by level."""
    modules = [ENTRY_MODULE] if ENTRY_MODULE in files else []
    for module in modules:  # it grows as we go
        for path in IMPORT.findall(files[module].body):
            imported = posixpath.normpath(f"{module}/../{path.decode()}")
            if imported in files and imported not in modules:
                modules.append(imported)
    links = "".join(f'<link rel="modulepreload" href="{module[1:]}">' for module in modules[1:])
    return page.replace(b"</head>", f"{links}</head>".encode())


def _read_folder(folder: Path) -> dict[str, CachedFile]:
    files = {f"/{INDEX}": _cached_file((folder / INDEX).read_bytes(), CONTENT_TYPES[".html"])}
    files["/sentences.js"] = _cached_file(sentences_module(), CONTENT_TYPES[".js"])  # shared with Python
    for path in folder.rglob("*"):
        name = f"/{path.relative_to(folder).as_posix()}"
        if path.suffix in CONTENT_TYPES and "/." not in name and path.is_file() and _is_inside(path, folder):
            files[name] = _cached_file(path.read_bytes(), CONTENT_TYPES[path.suffix])
    return files


def _is_inside(path: Path, folder: Path) -> bool:
    """Whether a file really lies under the index's real folder. Some installers make every file a link."""
    return path.resolve().is_relative_to((folder / INDEX).resolve().parent)


def _cached_file(body: bytes, content_type: str) -> CachedFile:
    return CachedFile(body, gzip.compress(body, mtime=0), content_type, f'"{_digest(body)}"')


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()
