"""The pages of results: standings, ratings over time, entrants, games and the final."""

from contextlib import suppress
from functools import partial
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from furball import Replay
from furball.debrief import Debrief
from furball.replay.file_format import with_sketches
from furball_agents.contest import (
    ContestEntrant,
    GameSide,
    GameSummary,
    NotFoundError,
    Outcome,
    Phase,
    VersionState,
)
from furball_agents.tournament.records import FaultLog
from furball_server.contest_site.chart import RatingChart, rating_axis
from furball_server.contest_site.links import entrant_holder, sign_in_link
from furball_server.contest_site.visit import Visit, download

PASSED = (VersionState.PLAYING, VersionState.RETIRED)
CHARTED_LEADERS = 6
SHOWN_VERSIONS = 100
DEBRIEF_WAIT_SECONDS = 0.02
FINAL_REFRESH_SECONDS = 5
# The viewer's page has a policy of its own, in a meta element, which cannot forbid framing.
VIEWER_HEADERS = {"Content-Security-Policy": "frame-ancestors 'none'"}


def standings_page(visit: Visit) -> Response:
    standings = visit.queries.standings()
    axis = rating_axis(row.version.rating for row in standings)
    return visit.page("standings.html", standings=standings, axis=axis)


def ratings_page(visit: Visit) -> Response:
    ranked = [row.entrant for row in visit.queries.standings() if row.rank]
    shown = ranked[:CHARTED_LEADERS]
    shown += [entrant for entrant in ranked[CHARTED_LEADERS:] if entrant.id == visit.visitor.entrant]
    chart = RatingChart.of({entrant: visit.queries.rating_history(entrant.id) for entrant in shown})
    return visit.page("ratings.html", chart=chart)


def entrant_page(visit: Visit) -> Response:
    entrant = _shown_entrant(visit, visit.path_id("entrant"))
    queries, site, version = visit.queries, visit.site, visit.query_id("version")
    link = email = ""
    if visit.visitor.is_organiser and not entrant.built_in:
        link = sign_in_link(site.settings.url, *site.links.tokens([entrant_holder(entrant.id)]))
        email = queries.emails().get(entrant.id, "")
    owned = visit.visitor.owns(entrant.id) and not entrant.built_in
    versions = [each for each in queries.versions(entrant.id) if owned or each.state in PASSED]
    return visit.page(
        "entrant.html",
        entrant=entrant,
        owned=owned,
        versions=versions if "all" in visit.request.query_params else versions[:SHOWN_VERSIONS],
        version_count=len(versions),
        version=version,
        chart=RatingChart.of({entrant: queries.rating_history(entrant.id)}),
        rivals=queries.rivals(entrant.id, version),
        languages=list(site.settings.starters),
        site_url=site.settings.url,
        link=link,
        email=email,
        new_link="new-link" in visit.request.query_params,
    )


def games_page(visit: Visit) -> Response:
    query = visit.request.query_params
    entrant, rival = (
        None if number is None else _shown_entrant(visit, number)
        for number in (visit.query_id("entrant"), visit.query_id("rival"))
    )
    version, before, faults = visit.query_id("version"), visit.query_id("before"), "faults" in query
    outcome = next((each for each in Outcome if each == query.get("outcome")), None)
    if entrant is None:
        rival, version, outcome, faults = None, None, None, False
    entrant_id, rival_id = entrant.id if entrant else None, rival.id if rival else None
    games = visit.queries.games(
        entrant_id, version=version, rival=rival_id, outcome=outcome, faults=faults, before=before
    )
    return visit.page(
        "games.html",
        games=games,
        entrant=entrant,
        rival=rival,
        before=before,
        chosen={"entrant": entrant_id, "rival": rival_id, "version": version},
        narrowed={"outcome": outcome, "faults": 1 if faults else None},
    )


def game_page(visit: Visit) -> Response:
    game = visit.queries.game(visit.path_id("game"))
    return visit.page("game.html", game=game, logs=_own_logs(visit, game))


async def replay_file(visit: Visit) -> Response:
    game = visit.path_id("game")
    replay = await visit.site.replays.run(partial(visit.queries.replay, game))
    return download(replay, f"game-{game}.furball", "application/octet-stream")


async def replay_page(visit: Visit) -> Response:
    return await _viewer(visit, None)


async def debrief_page(visit: Visit) -> Response:
    """The viewer with the game's debrief, or a page that waits for the debrief."""
    game, load = visit.path_id("game"), partial(_load_replay, visit)
    debrief = await visit.site.replays.debrief(game, load, visit.visitor.holder, DEBRIEF_WAIT_SECONDS)
    if isinstance(debrief, Debrief):
        return await _viewer(visit, debrief)
    waiting = partial(visit.page, "debrief.html", refresh_seconds=1, game=game, progress=debrief)
    return await run_in_threadpool(waiting)


def final_page(visit: Visit) -> Response:
    under_way = visit.site.contest.status().phase in (Phase.CLOSING, Phase.FINAL)
    final = visit.queries.final()
    return visit.page(
        "final.html",
        refresh_seconds=FINAL_REFRESH_SECONDS if under_way else 0,
        final=final,
        by_entrant={row.entrant: row for row in (final and final.ranks) or []},
    )


def _shown_entrant(visit: Visit, number: int) -> ContestEntrant:
    """Return an entrant. Until they upload, only they and the organiser learn that they were invited."""
    with suppress(NotFoundError):
        entrant = visit.queries.entrant(number)
        if entrant.built_in or visit.visitor.owns(number) or visit.queries.versions(number):
            return entrant
    raise HTTPException(HTTPStatus.NOT_FOUND, "No such entrant has uploaded a bot.")


def _own_logs(visit: Visit, game: GameSummary) -> list[tuple[GameSide, FaultLog | None]]:
    """Return the visitor's own bots in a game, each with its log unless that was dropped."""
    return [
        (side, visit.queries.game_log(game.id, side.entrant))
        for side in game.sides
        if visit.visitor.owns(side.entrant) and not visit.queries.entrant(side.entrant).built_in
    ]


def _load_own_replay(visit: Visit) -> Replay:
    """Return the replay with the visitor's own sketches. It must not be kept for another visitor."""
    game = visit.queries.game(visit.path_id("game"))
    own = {seat: drawn for _, log in _own_logs(visit, game) if log for seat, drawn in log.sketches.items()}
    return Replay(with_sketches(visit.queries.replay(game.id), own))


def _load_replay(visit: Visit) -> Replay:
    return Replay(visit.queries.replay(visit.path_id("game")))


async def _viewer(visit: Visit, debrief: Debrief | None) -> Response:
    page = await visit.site.replays.run(
        lambda: visit.site.settings.replay_page(_load_own_replay(visit), debrief)
    )
    return HTMLResponse(page, headers=VIEWER_HEADERS)
