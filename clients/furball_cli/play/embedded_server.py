"""The server that `furball play` runs when it is given no URL."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path

from furball import load_scenario
from furball_cli.output import tell
from furball_cli.play.options import NAME_CHARACTERS, PlayOptions

EMBEDDED_SCENARIO = "chosen"
DEFAULT_SCENARIO = "dogfight"


@asynccontextmanager
async def server_for(options: PlayOptions) -> AsyncIterator[str]:
    """Yield the URL to play on: the one given, or that of a server which runs for the length of the block."""
    if options.url is not None:
        yield options.url
        return
    scenario = load_scenario(options.scenario or DEFAULT_SCENARIO)
    from furball_agents import load_pilot
    from furball_agents.pilots.registry import BUILT_IN_PILOTS
    from furball_server import Settings, running

    pilots = dict(fill_pilots(options))
    if options.wingman:
        pilots[wingman_name(options.wingman)] = options.wingman
    failures: dict[object, str] = {}
    settings = Settings(
        port=0,
        scenarios={EMBEDDED_SCENARIO: scenario},
        pilots={name: load_pilot(spec) for name, spec in pilots.items() if name not in BUILT_IN_PILOTS},
        seed=options.seed,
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


def quick_start(options: PlayOptions) -> AbstractContextManager[None]:
    """Return a block in which a local match of built-in pilots does not wait for the compiler.

    A user's own pilot might play thousands of turns to choose one order, which takes compiled rules.
    """
    if options.url is not None:
        return nullcontext()
    from furball_agents.pilots.registry import BUILT_IN_PILOTS
    from furball_agents.pilots.spec import split_team
    from furball_agents.precompile import compiling_in_background

    specs = [
        spec for team in (options.fill, options.wingman, options.pilot) if team for spec in split_team(team)
    ]
    return compiling_in_background() if BUILT_IN_PILOTS.keys() >= set(specs) else nullcontext()


def fill_pilots(options: PlayOptions) -> list[tuple[str, str]]:
    """Return each --fill pilot's name on the server, and its spec, which may be too long for a name."""
    if not options.fill:
        return []
    if options.url:
        return [(name, name) for name in options.fill.split("+")]
    from furball_agents.pilots.spec import split_team

    return [
        (f"fill-{place} {Path(spec).name[-NAME_CHARACTERS:]}", spec)
        for place, spec in enumerate(split_team(options.fill), 1)
    ]


def wingman_name(spec: str) -> str:
    """Return the embedded server's name for --wingman."""
    from furball_agents.pilots.registry import BUILT_IN_PILOTS

    return spec if spec in BUILT_IN_PILOTS else f"your {Path(spec).name[-NAME_CHARACTERS:]}"


def note_failure(failures: dict[object, str], what: str, fields: Mapping[str, object]) -> None:
    """Record each seat's first failure. The embedded server has no log where a broken pilot would show."""
    if what == "pilot failed":
        words = "The pilot of {seat} failed on turn {turn} and flew straight on: {why}"
        failures.setdefault(fields["seat"], words.format_map(fields))
    elif what in ("match failed", "request failed"):
        failures.setdefault(what, f"The server failed: {fields['exc_info']!r}")
