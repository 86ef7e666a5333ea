"""A lobby driven by hand: the test is its clock, its sockets, its journal and its pilots."""

from collections import defaultdict

from furball import Replay
from furball.game import straight_on
from furball_server.lobby import Lobby
from furball_server.outbox import Outbox, Peer
from furball_server.rows import Drop, Finish, OpenMatch, SaveEntry, SaveOrder, SaveStanding
from furball_server.settings import Settings


def token_of(seat):
    return f"{seat:-<16}"


def as_heard(peer, message):
    return peer.codec.load(peer.codec.encode(message))


class Shelf:
    """Keeps rows as rows.py says that a journal does."""

    def __init__(self):
        self.standings, self.done, self.records = {}, {}, {}
        self.entries, self.orders = defaultdict(list), defaultdict(dict)
        self.last_reading = 0.0

    def keep(self, row):
        match row:
            case SaveStanding():
                self.standings[row.match] = row.standing
            case SaveOrder():
                self.orders[row.match][row.seat] = row
            case SaveEntry():
                assert row.match in self.standings
                assert row.turn == len(self.entries[row.match])
                self.entries[row.match].append(row)
                self.orders.pop(row.match, None)
            case Finish() | Drop():
                for rows in (self.standings, self.entries, self.orders):
                    rows.pop(row.match, None)
                if isinstance(row, Finish):
                    self.done[row.match] = row
                    self.records |= {(it.scenario, it.name): it for it in row.ladder}
        self.last_reading = getattr(row, "at", self.last_reading)

    def open_matches(self):
        return [
            OpenMatch(match, standing, list(self.entries[match]), list(self.orders[match].values()))
            for match, standing in self.standings.items()
        ]

    def finished(self, match_id):
        return self.done.get(match_id)

    def ladder(self):
        return list(self.records.values())

    def listing(self, before, limit):
        listed = [match for match, row in reversed(self.done.items()) if row.listed]
        first = listed.index(before) + 1 if before in listed else 0
        return [self.done[match].info for match in listed[first : first + limit]], len(listed)


class Table:
    def __init__(self, scenario="duel", create=None, **settings):
        self.settings = Settings(**{"seed": 1, "turn_seconds": 30} | settings)
        self.shelf = Shelf()
        self.lobby = Lobby(self.settings, self.shelf)
        self.now = 0.0
        self.heard = defaultdict(list)
        self.questions = []
        self.notes = []
        self.creator = Peer()
        self.created = self.send(self.creator, "create", scenario=scenario, **create or {})
        self.id = self.created["match"]
        self._game = self.match.game

    @property
    def match(self):
        return self.lobby.matches[self.id]

    @property
    def game(self):
        """It is kept once the match has left the lobby."""
        if self.id in self.lobby.matches:
            self._game = self.match.game
        return self._game

    def run(self, step, *arguments):
        out = Outbox()
        step(*arguments, self.now, out)
        for row in out.rows:
            self.shelf.keep(row)
        for peer, message in out.messages:
            self.heard[peer].append(as_heard(peer, message))
        self.questions += out.questions
        self.notes += out.notes
        return out

    def restart(self):
        """As after a crash: only the rows are left, and no peer is connected."""
        self.lobby, self.questions = Lobby(self.settings, self.shelf), []
        for rows in self.shelf.open_matches():
            self.run(self.lobby.restore, rows)
        return self.game

    def send(self, peer, kind, **fields):
        """Returns the one answer."""
        out = self.run(self.lobby.receive, peer, {"type": kind, "id": "it"} | fields)
        [answer] = [
            as_heard(peer, message) for to, message in out.messages if to is peer and message.id == "it"
        ]
        return answer

    def ask(self, peer, kind, **fields):
        return self.send(peer, kind, match=self.id, **fields)

    def command(self, kind, **fields):
        return self.ask(self.creator, kind, token=self.created["token"], **fields)

    def seated(self, seat, **options):
        peer = Peer(**options)
        assert self.ask(peer, "join", seat=seat, token=token_of(seat))["type"] == "seated"
        return peer

    def resumed(self, seat):
        peer = Peer()
        assert self.ask(peer, "resume", seat=seat, token=token_of(seat))["type"] != "error"
        return peer

    def watcher(self, **fields):
        peer = Peer()
        assert self.ask(peer, "watch", **fields)["type"] != "error"
        return peer

    def drop(self, *peers):
        for peer in peers:
            self.run(self.lobby.disconnect, peer)

    def start(self):
        return self.command("start")

    def order(self, peer, seat, **changes):
        order = straight_on(self.game.view(seat)).to_data() | changes
        return self.ask(peer, "order", seat=seat, turn=self.game.turn, order=order)

    def answer_questions(self, pilot=straight_on):
        questions, self.questions = self.questions, []
        for question in questions:
            self.run(self.lobby.answer, question, pilot(question.view))

    def wait(self, seconds):
        self.now += seconds
        for match in list(self.lobby.matches):
            if self.lobby.alarm(match) <= self.now:
                self.run(self.lobby.wake, match)

    def play_out(self):
        """Everyone misses every deadline."""
        for _ in range(200):
            if self.id not in self.lobby.matches:
                return
            self.wait(0 if self.questions else 30)
            self.answer_questions()
        raise AssertionError("the match did not end")

    def replay(self, password=None):
        return Replay(self.lobby.replay(self.id, password))

    def got(self, peer, kind):
        return [message for message in self.heard[peer] if message["type"] == kind]

    def noted(self, what):
        return [fields for note, fields in self.notes if note == what]


def duel(**options):
    table = Table(**options)
    return table, table.seated("blue-1"), table.seated("red-1")
