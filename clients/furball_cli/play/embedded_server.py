"""The server that `furball play` hosts for a player who is alone."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from furball import load_scenario
from furball_cli.output import tell
from furball_cli.play.options import NAME_CHARACTERS, Plan

EMBEDDED_SCENARIO = "chosen"
DEFAULT_SCENARIO = "dogfight"


@asynccontextmanager
async def server_for(plan: Plan) -> AsyncIterator[str]:
    """Its URL."""
    if plan.url is not None:
        yield plan.url
        return
    scenario = load_scenario(plan.scenario or DEFAULT_SCENARIO)
    from furball_agents.pilots.registry import load_pilot
    from furball_server import Settings, running

    failures: dict[object, str] = {}
    settings = Settings(
        port=0,
        scenarios={EMBEDDED_SCENARIO: scenario},
        pilots={name: load_pilot(spec) for name, spec in fill_pilots(plan)},
        seed=plan.seed,
        turn_seconds=0,
        log=False,
        on_log=partial(note_failure, failures),
    )
    async with running(settings) as server:
        try:
            yield server.url
        finally:
            for failure in failures.values():  # only now, when the screen has closed
                tell(failure)


def fill_pilots(plan: Plan) -> list[tuple[str, str]]:
    """Seat by seat, each one's name on the server and its spec, which may be too long for a name."""
    if not plan.fill:
        return []
    if plan.url:
        return [(name, name) for name in plan.fill.split("+")]
    from furball_agents.pilots.registry import split_team

    return [
        (f"fill-{place} {Path(spec).name[-NAME_CHARACTERS:]}", spec)
        for place, spec in enumerate(split_team(plan.fill), 1)
    ]


def note_failure(failures: dict[object, str], what: str, fields: Mapping[str, object]) -> None:
    """Each seat's first. The embedded server has no log, where a broken --fill pilot would show."""
    if what == "pilot failed":
        words = "The pilot of {seat} failed on turn {turn} and flew straight on: {why}"
        failures.setdefault(fields["seat"], words.format_map(fields))
    elif what in ("match failed", "request failed"):
        failures.setdefault(what, f"The server failed: {fields['exc_info']!r}")
