"""What a page's handler is given, and the answers that it can make."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlencode

import jinja2
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from structlog.typing import FilteringBoundLogger

from furball import Replay
from furball.debrief import Debrief
from furball_agents.contest import Contest, Queries
from furball_agents.tournament.report.page import report_templates
from furball_server.contest_site import wording
from furball_server.contest_site.links import ORGANISER, SignInLinks, entrant_of
from furball_server.contest_site.replay_work import ReplayWork

MAX_ID_DIGITS = 15


@dataclass(frozen=True, kw_only=True)
class SiteSettings:
    """How a contest is served. The command supplies the parts that belong to the clients."""

    replay_page: Callable[[Replay, Debrief | None], bytes]
    starters: Mapping[str, bytes]  # zip files, by language
    url: str  # the address that sign-in links lead to, with no slash at its end


@dataclass(frozen=True)
class Site:
    contest: Contest
    settings: SiteSettings
    links: SignInLinks
    replays: ReplayWork
    log: FilteringBoundLogger
    paths: Mapping[str, str]  # by route, as format strings
    files_arriving: Counter[str] = field(default_factory=Counter)  # by holder


class Visitor(NamedTuple):
    holder: str = ""  # of the access token; empty if not signed in
    name: str = ""

    @property
    def is_organiser(self) -> bool:
        return self.holder == ORGANISER

    @property
    def entrant(self) -> int | None:
        return entrant_of(self.holder)

    def owns(self, entrant: int) -> bool:
        """Whether this visitor may see an entrant's code, logs and sketches, and upload for them."""
        return self.is_organiser or self.entrant == entrant


@dataclass
class Visit:
    """One request, with its visitor and its body once they have been read."""

    site: Site
    request: Request
    visitor: Visitor = field(default_factory=Visitor)
    fields: dict[str, str] = field(default_factory=dict)  # of a form
    file: bytes = b""  # a form's file, or a program's whole body

    @property
    def queries(self) -> Queries:
        return self.site.contest.queries

    @property
    def may_read(self) -> bool:
        """Whether the visitor may see the contest's results, and so its entrants' names."""
        return bool(self.visitor.holder) or self.site.contest.settings.public

    def path_id(self, name: str) -> int:
        return int(self.request.path_params[name])

    def query_id(self, name: str) -> int | None:
        typed = self.request.query_params.get(name)
        if typed and not (typed.isascii() and typed.isdecimal() and len(typed) <= MAX_ID_DIGITS):
            raise HTTPException(HTTPStatus.BAD_REQUEST, f"In this address, {name} must be a whole number.")
        return int(typed) if typed else None

    def url(self, route: str, /, query: Mapping[str, object] | None = None, **path: object) -> str:
        """Return the address of a route, without its host. Values of None are left out of the query."""
        address = self.site.paths[route].format_map(path)
        given = query and {key: value for key, value in query.items() if value is not None}
        return f"{address}?{urlencode(given)}" if given else address

    def page(self, template: str, /, *, refresh_seconds: int = 0, **values: object) -> Response:
        """Render a page. With `refresh_seconds`, the browser loads it again after that long."""
        contest = self.site.contest
        html = (
            site_templates()
            .get_template(template)
            .render(
                visitor=self.visitor,
                may_read=self.may_read,
                title=contest.title,
                status=contest.status(),
                settings=contest.settings,
                times=wording.Times(contest.zone, datetime.now(UTC)),
                url=self.url,
                path=self.request.scope["path"],
                **values,
            )
        )
        headers = {"Refresh": str(refresh_seconds)} if refresh_seconds else None
        return HTMLResponse(html.encode(errors="replace"), headers=headers)

    def redirect(self, route: str, /, query: Mapping[str, object] | None = None, **path: object) -> Response:
        """Send the browser on to a page, so that a reload does not repeat the form."""
        return RedirectResponse(self.url(route, query, **path), HTTPStatus.SEE_OTHER)

    def record(self, event: str, **fields: object) -> None:
        """Log what a visitor did. The log names entrants by their ids alone."""
        self.site.log.info(event, by=self.visitor.holder, **fields)


def download(content: bytes, name: str, media_type: str) -> Response:
    """A file to save. No user may have chosen its `name`."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)


@cache
def site_templates() -> jinja2.Environment:
    """The site's templates, over the report's style sheet, escaping and filters."""
    report = report_templates()
    assert report.loader
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(__package__), report.loader])
    templates = report.overlay(loader=loader, auto_reload=False)
    templates.globals = {**report.globals, "wording": wording}
    return templates
