"""Removes from a report all that is private to one entrant or to the organiser, so that it can be shared."""

from msgspec.structs import replace

from furball_agents.tournament.public_names import public_names, public_specs
from furball_agents.tournament.records import BrokenEntrant
from furball_agents.tournament.report.model import SampleFaults, SampleGame, TournamentReport

PRIVATE_ERROR = "the cause is on the entrant's own page"
REPLAY_COMMAND = "furball tournament replay FOLDER GAME"


def shared_report(report: TournamentReport) -> TournamentReport:
    """The report without errors, standard error, faults' messages or the organiser's folders."""
    names = public_names({row.pilot: row.name for row in report.standings})
    specs = public_specs([row.pilot for row in report.standings])
    broken = public_specs([*specs, *(each.pilot for each in report.broken)])
    return replace(
        report,
        standings=[replace(row, pilot=specs[row.pilot], name=names[row.name]) for row in report.standings],
        pairings=[replace(row, first=names[row.first], second=names[row.second]) for row in report.pairings],
        broken=[BrokenEntrant(pilot=broken[each.pilot], error=PRIVATE_ERROR) for each in report.broken],
        samples=[_shared_game(game, names) for game in report.samples],
        replay_command=report.replay_command and REPLAY_COMMAND,
    )


def _shared_game(game: SampleGame, names: dict[str, str]) -> SampleGame:
    # What comes before the colon is the seat, the kind of fault and the turn. The rest can quote the bot.
    incidents = [
        SampleFaults(
            name=names[each.name], faults=[fault.partition(":")[0] for fault in each.faults], stderr=""
        )
        for each in game.incidents
    ]
    winner = None if game.winner is None else names[game.winner]
    return replace(game, sides=[names[side] for side in game.sides], winner=winner, incidents=incidents)
