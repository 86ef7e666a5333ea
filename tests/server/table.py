"""A lobby driven by hand: the test is its clock, its sockets and its pilots."""

from collections import defaultdict

from furball.game import straight_on
from furball.plain import to_plain
from furball_server.lobby import Lobby
from furball_server.outbox import Outbox, Peer
from furball_server.settings import Settings


class Table:
    def __init__(self, scenario="duel", create=None, **settings):
        self.lobby = Lobby(Settings(**{"seed": 1, "turn_seconds": 30} | settings))
        self.now = 0.0
        self.heard = defaultdict(list)
        self.questions = []
        self.notes = []
        self.created = self.send(Peer(), "create", scenario=scenario, **create or {})
        self.id = self.created["match"]

    @property
    def game(self):
        return self.lobby.matches[self.id].game

    def run(self, step, *arguments):
        out = Outbox()
        step(*arguments, self.now, out)
        for peer, message in out.messages:
            self.heard[peer].append(to_plain(message))
        self.questions += out.questions
        self.notes += out.notes
        return out

    def send(self, peer, kind, **fields):
        """Returns the one answer."""
        out = self.run(self.lobby.receive, peer, {"type": kind, "id": "it"} | fields)
        [answer] = [to_plain(message) for to, message in out.messages if to is peer and message.id == "it"]
        return answer

    def ask(self, peer, kind, **fields):
        return self.send(peer, kind, match=self.id, **fields)

    def seated(self, seat, **options):
        peer = Peer(**options)
        assert self.ask(peer, "join", seat=seat, token=f"{seat:-<16}")["type"] == "seated"
        return peer

    def start(self):
        return self.ask(Peer(), "start", token=self.created["token"])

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
            if self.game.result:
                return
            self.wait(30)
            self.answer_questions()
        raise AssertionError("the match did not end")

    def got(self, peer, kind):
        return [message for message in self.heard[peer] if message["type"] == kind]
