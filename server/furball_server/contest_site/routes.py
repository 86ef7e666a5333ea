"""Every address of the site, and who may use it."""

from functools import partial
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.convertors import IntegerConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from furball_server.contest_site import organiser, results, sign_in, uploads
from furball_server.contest_site.guard import Access, Body, Endpoint, answer, answer_unrouted
from furball_server.contest_site.visit import MAX_ID_DIGITS, Site, Visit, site_templates


class IdConvertor(IntegerConvertor):
    regex = f"[0-9]{{1,{MAX_ID_DIGITS}}}"


register_url_convertor("id", IdConvertor())


def health(visit: Visit) -> Response:
    if visit.site.contest.status().problems:
        return PlainTextResponse("games are held up\n", HTTPStatus.SERVICE_UNAVAILABLE)
    return PlainTextResponse("ok\n")


def style_sheet(_: Visit) -> Response:
    sheets = (site_templates().get_template(name).render() for name in ("report.css", "site.css"))
    return Response("\n".join(sheets), media_type="text/css")


def script(_: Visit) -> Response:
    return Response(site_templates().get_template("site.js").render(), media_type="text/javascript")


ENTRANT, GAME = "/entrants/{entrant:id}", "/games/{game:id}"
VERSION = f"{ENTRANT}/versions/{{number:id}}"
ENDPOINTS = (
    Endpoint("GET", "/healthz", Access.ANYONE, health),
    Endpoint("GET", "/site.css", Access.ANYONE, style_sheet),
    Endpoint("GET", "/site.js", Access.ANYONE, script),
    Endpoint("GET", "/join", Access.ANYONE, sign_in.join_page),
    Endpoint("POST", "/join", Access.ANYONE, sign_in.join),
    Endpoint("POST", "/sign-out", Access.ANYONE, sign_in.sign_out),
    Endpoint("GET", "/", Access.READER, results.standings_page),
    Endpoint("GET", "/ratings", Access.READER, results.ratings_page),
    Endpoint("GET", "/final", Access.READER, results.final_page),
    Endpoint("GET", "/games", Access.READER, results.games_page),
    Endpoint("GET", GAME, Access.READER, results.game_page),
    Endpoint("GET", f"{GAME}/replay", Access.READER, results.replay_page),
    Endpoint("GET", f"{GAME}/debrief", Access.READER, results.debrief_page),
    Endpoint("GET", f"{GAME}/replay.furball", Access.READER, results.replay_file),
    Endpoint("GET", ENTRANT, Access.READER, results.entrant_page),
    Endpoint("GET", "/starters/{language}.zip", Access.READER, uploads.starter),
    Endpoint("POST", f"{ENTRANT}/versions", Access.OWNER, uploads.upload, Body.BOT),
    Endpoint("GET", VERSION, Access.OWNER, uploads.version_page),
    Endpoint("GET", f"{VERSION}/bot.zip", Access.OWNER, uploads.version_zip),
    Endpoint("GET", "/api/me", Access.SIGNED_IN, sign_in.me),
    Endpoint("GET", f"/api{ENTRANT}/versions", Access.OWNER, uploads.api_versions),
    Endpoint("POST", f"/api{ENTRANT}/versions", Access.OWNER, uploads.api_upload, Body.BOT),
    Endpoint("GET", f"/api{VERSION}", Access.OWNER, uploads.api_version),
    Endpoint("GET", "/organiser", Access.ORGANISER, organiser.organiser_page),
    Endpoint("POST", "/organiser/invite", Access.ORGANISER, organiser.invite, Body.CLASS_LIST),
    Endpoint("GET", "/organiser/links.csv", Access.ORGANISER, organiser.links_file),
    Endpoint("GET", "/organiser/results.csv", Access.ORGANISER, organiser.results_file),
    Endpoint("GET", "/organiser/deadline", Access.ORGANISER, organiser.deadline_page),
    Endpoint("POST", "/organiser/deadline", Access.ORGANISER, organiser.set_deadline),
    Endpoint("POST", f"{ENTRANT}/link", Access.ORGANISER, organiser.replace_link),
    Endpoint("POST", f"{ENTRANT}/name", Access.ORGANISER, organiser.rename),
    Endpoint("POST", f"{ENTRANT}/disqualify", Access.ORGANISER, organiser.disqualify),
    Endpoint("POST", f"{ENTRANT}/reinstate", Access.ORGANISER, organiser.reinstate),
)
# A route is named after its handler. Starlette's own `url_for` is too slow for a page of 600 links.
PATHS = {each.handler.__name__: each.path.replace(":id}", "}") for each in ENDPOINTS}


def make_app(site: Site) -> Starlette:
    """The site as an ASGI application."""
    routes = [Route(each.path, partial(answer, site, each), methods=[each.method]) for each in ENDPOINTS]
    return Starlette(routes=routes, exception_handlers={HTTPException: partial(answer_unrouted, site)})
