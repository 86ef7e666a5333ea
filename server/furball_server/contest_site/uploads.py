"""Starters, uploads and trials: the pages and the API of an entrant's own bot."""

from http import HTTPStatus

import msgspec
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from furball_agents.contest import Version, VersionState
from furball_server.contest_site.visit import Visit, download

UNSETTLED = (VersionState.WAITING, VersionState.ON_TRIAL)
REFRESH_SECONDS = 2
ZIP = "application/zip"


def starter(visit: Visit) -> Response:
    language = visit.request.path_params["language"]
    if language not in visit.site.settings.starters:
        raise HTTPException(HTTPStatus.NOT_FOUND, "There is no starter in that language.")
    return download(visit.site.settings.starters[language], f"{language}-bot.zip", ZIP)


def upload(visit: Visit) -> Response:
    version = _store_upload(visit)
    return visit.redirect("version_page", entrant=version.entrant, number=version.number)


def version_page(visit: Visit) -> Response:
    version = _version(visit)
    waiting = version.state in UNSETTLED
    playing = (each for each in visit.queries.versions(version.entrant) if each.state == VersionState.PLAYING)
    return visit.page(
        "version.html",
        refresh_seconds=REFRESH_SECONDS if waiting else 0,
        entrant=visit.queries.entrant(version.entrant),
        version=version,
        waiting=waiting,
        playing=next(playing, None),
        log=visit.queries.trial_log(version.entrant, version.number),
    )


def version_zip(visit: Visit) -> Response:
    entrant, number = visit.path_id("entrant"), visit.path_id("number")
    return download(visit.queries.zip_file(entrant, number), f"entrant-{entrant}-version-{number}.zip", ZIP)


def api_upload(visit: Visit) -> Response:
    return _with_log(visit, _store_upload(visit))


def api_version(visit: Visit) -> Response:
    return _with_log(visit, _version(visit))


def api_versions(visit: Visit) -> Response:
    versions = visit.queries.versions(visit.path_id("entrant"))
    return JSONResponse({"versions": [_describe(visit, version) for version in versions]})


def _version(visit: Visit) -> Version:
    return visit.queries.version(visit.path_id("entrant"), visit.path_id("number"))


def _store_upload(visit: Visit) -> Version:
    if not visit.file:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "Nothing was uploaded: choose the zip file of your bot.")
    version = visit.site.contest.upload(visit.path_id("entrant"), visit.file)
    visit.record("upload", entrant=version.entrant, version=version.number, bytes=len(visit.file))
    return version


def _with_log(visit: Visit, version: Version) -> Response:
    log = visit.queries.trial_log(version.entrant, version.number)
    return JSONResponse(_describe(visit, version) | {"log": log})


def _describe(visit: Visit, version: Version) -> dict[str, object]:
    return {
        "number": version.number,
        "state": version.state,
        "settled": version.state not in UNSETTLED,
        "rating": msgspec.to_builtins(version.rating),
        "games": version.games.total,
        "page": visit.url("version_page", entrant=version.entrant, number=version.number),
    }
