"""A ladder driven by hand."""

from furball.game import straight_on
from furball_server.effects import Peer
from furball_server.ladder.leaderboard import fit_leaderboard
from tests.server.lobby_harness import LobbyHarness

TURN, BANK, WAIT = 20, 40, 5
ILLEGAL = {"legs": [{"forward": 9_999}]}


class LadderHarness(LobbyHarness):
    def __init__(self, **settings):
        clock = {"ladder_turn_seconds": TURN, "ladder_bank_seconds": BANK, "ladder_wait_seconds": WAIT}
        super().__init__(**clock | settings)
        self.run(lambda now, effects: self.lobby.registry.abort(self.match, "expired", effects))

    def queue(self, name, **fields):
        """On a new connection, which it gives."""
        peer = Peer(name=name, verified=True)
        seated = self.send(peer, "queue", **fields)
        self.id = seated["match"]
        return peer

    def seat(self, peer):
        return self.got(peer, "seated")[-1]["seat"]

    def fly(self, peer, **changes):
        return self.order(peer, self.seat(peer), **changes)

    def leave(self, peer):
        return self.send(peer, "leave", match=self.got(peer, "seated")[-1]["match"])

    def pair(self):
        return self.queue("ada"), self.queue("bo")

    def opponents(self):
        return {seat.name or f"built-in {seat.pilot}" for seat in self.match.seating.seats.values()}

    def rate(self):
        ladder = self.lobby.ladder
        ladder.leaderboard, ladder.leaderboard_revision = fit_leaderboard(ladder.records()), ladder.revision

    def rows(self):
        self.rate()
        return self.send(Peer(), "ladder")["standings"]

    def scores(self):
        """Each name's wins, draws, losses and faults."""
        rows = [row for row in self.rows() if "anchor" not in row]
        return {row["name"]: (row["wins"], row["draws"], row["losses"], row["faults"]) for row in rows}

    def straight(self, peer):
        return straight_on(self.game.view(self.seat(peer)))
