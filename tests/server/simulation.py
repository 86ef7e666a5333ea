"""Clients who do things at random to a lobby, and check that it keeps to all that it has told them."""

import random
from collections import Counter
from dataclasses import dataclass, field
from math import inf

import msgspec
from msgspec.structs import replace

from furball import Replay, View, load_scenario, verify_replay
from furball import protocol as wire
from furball.game import straight_on
from furball.patch import apply_patch
from furball_server.effects import Effects, Peer
from furball_server.lobby.lobby import Lobby
from furball_server.match.recovery import Recovery
from furball_server.settings import Settings
from tests.server.lobby_harness import MemoryJournal, as_received, deliver, load_due

SCENARIOS = {
    "duel": replace(load_scenario("duel"), turn_limit=5),
    "dogfight": replace(load_scenario("dogfight"), turn_limit=3),
}
CLOCKS = [0, 0.1, 30, 30, 86_400]
ACTIONS = {
    "order": 14,
    "answer": 6,
    "join": 4,
    "resume": 4,
    "wait": 3,
    "chat": 2,
    "command": 3,
    "drop": 2,
    "restart": 0.7,
    "leave": 1,
    "move": 1,
    "watch": 1,
    "rematch": 1,
    "quick": 0.2,
}
ROUNDING_SECONDS = 0.002


@dataclass(eq=False)
class SimulatedClient:
    peer: Peer = field(default_factory=Peer)
    tokens: dict = field(default_factory=dict)  # by match and seat
    views: dict = field(default_factory=dict)  # by match and seat, on this connection


class Simulation:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.settings = Settings(seed=seed, scenarios=SCENARIOS, idle_seconds=600)
        self.journal, self.now, self.order_requests = MemoryJournal(), 0.0, []
        self.lobby = Lobby(self.settings, self.journal)
        self.clients = [SimulatedClient() for _ in range(3)]
        self.accepted = {}  # the last order, by match, seat and turn
        self.promised = {}  # the moment before which no pilot may take over, by the same
        self.shown = {}  # each view that a seat was sent, by the same
        self.counts = Counter()
        create = {
            "scenario": self.random.choice(list(SCENARIOS)),
            "turn_seconds": self.random.choice(CLOCKS),
            "bank_seconds": self.random.choice([0, 20]),
            "late_join": self.random.random() < 0.5,
            "reveal_after_turns": self.random.choice([None, 1]),
        }
        self.created = self.send(self.clients[0], "create", **create)
        self.match = self.created.match

    def play(self, steps):
        opening = self.random.sample(["join", "join", "join", "move", "command", "chat", "restart"], 5)
        for action in [*opening, *self.random.choices(list(ACTIONS), list(ACTIONS.values()), k=steps)]:
            getattr(self, action)(self.random.choice(self.clients))
        self.disconnect_and_expire()
        self.check_replays()
        return self.counts

    def run(self, step, *arguments):
        effects = Effects()
        step(*arguments, self.now, effects)
        for row in effects.rows:
            self.journal.add(row)
        self.order_requests += effects.order_requests
        for what, fields in effects.log_lines:
            self.check_log_line(what, fields)
        for peer, message in effects.messages:
            [client] = [client for client in self.clients if client.peer is peer]  # never one that has gone
            self.receive(client, wire.parse_reply(as_received(peer, message)))
        return effects

    def send(self, client, kind, **fields):
        idle_before = set(self.journal.idle_rows)
        effects = self.run(deliver, self.lobby, client.peer, {"type": kind, "id": 1} | fields)
        [(peer, answer)] = [(peer, message) for peer, message in effects.messages if message.id == 1]
        assert peer is client.peer
        was_idle = idle_before != set(self.journal.idle_rows)  # then its rows have moved
        if isinstance(answer, wire.Error):
            assert was_idle or (effects.rows, len(effects.messages), effects.order_requests) == ([], 1, [])
        else:
            self.counts[kind] += 1
        return answer

    def check_log_line(self, what, fields):
        assert "exc_info" not in fields, fields
        self.counts[what] += 1
        if what == "deadline missed":
            key = (fields["match"], fields["seat"], fields["turn"])
            assert key not in self.accepted
            assert self.now >= self.promised.get(key, self.now) - ROUNDING_SECONDS

    def receive(self, client, message):
        if match := self.lobby.matches.get(getattr(message, "match", None)):
            assert match.secret.hex().encode() not in msgspec.json.encode(message)
        match message:
            case wire.Seated():
                client.tokens[message.match, message.seat] = message.token
            case wire.Snapshot():
                self.see(client, message, message.view)
                if match and message.seat:
                    assert message.order == self.accepted.get((message.match, message.seat, message.turn))
            case wire.Delta():
                before = client.views[message.match, message.seat]
                assert message.turn == before["turn"] + 1  # each turn resolves once
                self.see(client, message, apply_patch(before, message.patch))
            case wire.Clock():
                self.note_promise(message)
            case wire.Said() if message.to != "all":
                seats = [seat for match, seat in client.tokens if match == message.match]
                if message.to == "team":
                    assert team_of(message.speaker) in map(team_of, seats)
                else:
                    assert (message.match, None) in client.views

    def see(self, client, message, view):
        client.views[message.match, message.seat] = view
        if message.seat:
            key = (message.match, message.seat, message.turn)
            assert self.shown.setdefault(key, view) == view
            self.note_promise(message)

    def note_promise(self, message):
        if message.deadline_ms is not None and (left_ms := message.deadline_ms + (message.bank_ms or 0)):
            key = (message.match, message.seat, message.turn)
            self.promised[key] = max(self.now + left_ms / 1000, self.promised.get(key, -inf))

    def place(self, client):
        """One of the client's seats, which it may have lost, and mostly the latest."""
        places = list(client.tokens) or [(self.match, "blue-1")]
        match, seat = self.random.choice(places[-2:])
        return {"match": match, "seat": seat, "token": client.tokens.get((match, seat), "none")}

    def some_seat(self):
        return self.random.choice(["blue-1", "red-1", "red-2"])

    def order(self, client):
        place = self.place(client)
        if place["match"] in self.journal.done and self.random.random() < 0.5:
            self.send(client, "rematch", **place)
        elif (place["match"], place["seat"]) not in client.views:
            self.send(client, "resume", **place)
        if view := client.views.get((place["match"], place["seat"])):
            me = view["aircraft"][place["seat"]]
            order = {"legs": [{"forward": min(me["min_speed"] + self.random.randrange(20), me["points"])}]}
            turn = view["turn"] - (self.random.random() < 0.1)
            if isinstance(self.send(client, "order", **place, turn=turn, order=order), wire.Accepted):
                self.accepted[place["match"], place["seat"], turn] = order

    def answer(self, _):
        self.random.shuffle(self.order_requests)
        for _ in range(min(3, len(self.order_requests))):
            request = self.order_requests.pop()
            view = request.is_open and request.game.view(request.seat)
            answer = straight_on(view) if self.random.random() < 0.9 and view else ValueError("oops")
            self.run(self.lobby.take_pilot_answers, [(request, answer)])

    def join(self, client):
        self.send(client, "join", match=self.match, seat=self.random.choice([None, None, self.some_seat()]))

    def resume(self, client):
        """With its own token or, as from another device, with another client's."""
        place = self.place(self.random.choice([client, client, client, *self.clients]))
        client.tokens[place["match"], place["seat"]] = place["token"]
        self.send(client, "resume", **place)

    def chat(self, client):
        place = self.place(client) | self.random.choice([{}, {}, {"seat": None}])
        self.send(client, "chat", **place, to=self.random.choice(["all", "team"]), text="tally-ho")

    def command(self, client):
        kind = self.random.choice(["start", "start", "start", "pause", "pause", "kick", "fill"])
        fields = {"seat": self.some_seat(), "pilot": "random", "paused": self.random.random() < 0.4}
        self.send(client, kind, match=self.match, token=self.created.token, **fields)

    def leave(self, client):
        self.send(client, "leave", **self.place(client) | self.random.choice([{}, {"seat": None}]))

    def move(self, client):
        self.send(client, "move", **self.place(client), to=self.some_seat())

    def watch(self, client):
        self.send(client, "watch", match=self.match, all_seeing=self.random.random() < 0.5)

    def rematch(self, client):
        self.send(client, "rematch", **self.place(client))

    def quick(self, client):
        self.send(client, "quick", scenario="duel")

    def drop(self, client):
        peer, client.peer, client.views = client.peer, Peer(), {}
        self.run(self.lobby.disconnect, peer)
        assert (peer.matches, peer.finished) == (set(), [])

    def wait(self, _):
        until = self.now + self.random.choice([0.05, 4, 20, 31, 31, 31, 700, 86_401])
        for _ in range(2):
            self.run_next_alarm(until)

    def run_next_alarm(self, until):
        alarms = [(self.lobby.alarm(match), match) for match in self.lobby.matches]
        alarms += [(row.wake_at, "") for row in self.journal.idle_rows.values()]
        alarm, match = min(alarms, default=(until, None))
        self.now = max(self.now, min(alarm, until))
        load_due(self)
        if match and alarm <= until:
            turn = self.lobby.matches[match].turn.number
            self.run(self.lobby.wake, match)
            after = self.lobby.matches.get(match)
            assert not after or after.turn.number > turn or self.lobby.alarm(match) > self.now

    def restart(self, _):
        """The clock goes back to its last stored reading, and every promise with it."""
        before = self.match_states()
        lost_seconds, self.now = self.now - self.journal.last_reading, self.journal.last_reading
        self.promised = {key: moment - lost_seconds for key, moment in self.promised.items()}
        self.lobby, self.order_requests = Lobby(self.settings, self.journal), []
        for client in self.clients:
            client.peer, client.views = Peer(), {}
        effects = Effects()
        for rows in self.journal.live_matches():
            self.lobby.registry.restore(Recovery(rows, self.lobby.registry.pilot_timeouts), self.now, effects)
        assert self.match_states() == before
        self.lobby = Lobby(self.settings, self.journal)
        for rows in self.journal.live_matches():
            self.run(self.lobby.restore, rows)

    def match_states(self):
        return {
            match.id: (
                match.to_stored(),
                match.state,
                match.turn.number,
                match.turn.orders,
                match.turn.paused,
            )
            for match in self.lobby.matches.values()
        }

    def disconnect_and_expire(self):
        """Once everyone has gone, time alone clears everything away."""
        for client in self.clients:
            self.drop(client)
        for _ in range(200):
            if self.order_requests:
                self.answer(None)
            elif self.lobby.matches or self.journal.idle_rows:
                self.run_next_alarm(self.now + 1e7)
        registry, journal = self.lobby.registry, self.journal
        assert not any(
            [
                registry.matches,
                registry.by_token,
                self.lobby.finished.followers,
                journal.stored,
                journal.idle_rows,
            ]
        )

    def check_replays(self):
        replays = {match: Replay(row.replay) for match, row in self.journal.done.items()}
        for replay in replays.values():
            verify_replay(replay)
            self.counts[replay.result.reason] += 1
        for (match, seat, turn), order in self.accepted.items():
            replay = replays[match]
            if replay.result.reason != "abandoned" or turn <= replay.turns:
                assert replay.entries[turn - 1].orders[seat] == order
        for (match, seat, turn), view in self.shown.items():
            assert View.from_data(view) == replace(
                replays[match].view(turn - 1, team_of(seat)), seat=seat, events=[]
            )


def team_of(seat):
    return seat.rpartition("-")[0]
