"""Signing in and out. Opening a link changes nothing and uses nothing up, so a mail scanner may do it."""

from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from furball.text import printable
from furball_server.contest_site.guard import BAD_LINK, cookie_name, is_https, visitor_with
from furball_server.contest_site.links import token_in
from furball_server.contest_site.visit import Visit


def join_page(visit: Visit) -> Response:
    return visit.page("join.html", problem="")


def join(visit: Visit) -> Response:
    """Keep the link's token in a cookie, which lasts until the browser closes: computers may be shared."""
    token = token_in(visit.fields.get("link", ""))
    visitor = visitor_with(visit.site, token)
    if not visitor.holder:
        raise HTTPException(HTTPStatus.UNAUTHORIZED, BAD_LINK)
    visit.visitor = visitor
    visit.record("signed in")
    if visitor.is_organiser:
        response = visit.redirect("organiser_page")
    else:
        response = visit.redirect("entrant_page", entrant=visitor.entrant)
    response.set_cookie(cookie_name(visit.request), token, secure=is_https(visit.request), httponly=True)
    return response


def sign_out(visit: Visit) -> Response:
    response = visit.redirect("join_page")
    response.delete_cookie(cookie_name(visit.request), secure=is_https(visit.request), httponly=True)
    return response


def me(visit: Visit) -> Response:
    """Tell a program whose token it has, and how much it may upload."""
    contest = visit.site.contest
    return JSONResponse(
        {
            "contest": printable(contest.title),
            "name": printable(visit.visitor.name),
            "entrant": visit.visitor.entrant,
            "upload_mib": contest.settings.upload_mib,
            "unpacked_mib": contest.settings.unpacked_mib,
            "upload_files": contest.settings.upload_files,
        }
    )
