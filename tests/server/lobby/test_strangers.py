"""People at different addresses take random steps, with as many keys and connections as they like.

The model knows only what each person was sent. After every step the lobby must agree with it.
"""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import inf

import pytest
from msgspec.structs import replace

from furball import load_scenario
from tests.server.lobby_harness import LobbyHarness, guest, holder

SCENARIOS = {"dogfight": replace(load_scenario("dogfight"), turn_limit=6)}
SEATS = ["blue-1", "blue-2", "red-1", "red-2"]
STEPS = {
    "join": 12,
    "connect": 6,
    "leave": 7,
    "move": 4,
    "resume": 4,
    "chat": 8,
    "wait": 2,
    "quick": 1,
    "watch": 2,
    "disconnect": 2,
    "kick": 3,
    "pause": 2,
    "start": 1,
    "rematch": 2,
    "create": 1,
    "restart": 1,
    "revoke": 0.3,
}


@dataclass(eq=False)
class Person:
    name: str  # and their address
    has_token: bool
    peers: list = field(default_factory=list)
    tokens: list = field(default_factory=list)  # of their seats


class Model(LobbyHarness):
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.people = [Person("ann", True), Person("bob", True), Person("cy", False), Person("di", False)]
        self.person_at = {holder(person.name).address: person for person in self.people}
        self.known_teams = defaultdict(set)  # by match and person
        self.kicked_from, self.revoked, self.counts = set(), set(), Counter()
        super().__init__("dogfight", self.options(), holder("ann"), scenarios=SCENARIOS, seed=seed)
        self.people[0].peers.append(self.creator)
        self.ids = [self.id]

    def options(self):
        turn_seconds = self.random.choice([0, 30])
        return {
            "late_join": self.random.random() < 0.7,
            "reveal_after_turns": 1,
            "turn_seconds": turn_seconds,
        }

    def play(self, steps):
        weights = [weight * self.random.choice([0, 1, 1, 3]) + 0.1 for weight in STEPS.values()]
        for step in self.random.choices(list(STEPS), weights, k=steps):
            self.id = self.random.choice(self.ids[-3:]) if self.random.random() < 0.1 else self.oldest_match()
            person = self.random.choice(self.people)
            if not person.peers:
                self.on_connect(person, None)
            peer = self.random.choice(person.peers[-2:])
            if step in ("kick", "pause", "start") and self.random.random() < 0.8:
                person, peer = self.someone_hosting() or (person, peer)
            getattr(self, f"on_{step}")(person, peer)
            assert [fields for _, fields in self.log_lines if "exc_info" in fields] == []
            self.check_matches_of(peer)
            for match in self.lobby.matches.values():
                self.check_teams(match)
                self.check_host(match)
        return self.counts

    def oldest_match(self):
        """Most steps are in one match, so that they meet. Once it is over, another is made."""
        if not any(match in self.lobby.matches for match in self.ids):
            person = self.random.choice(self.people)
            self.on_connect(person, None)
            self.on_create(person, person.peers[-1])
        return next(match for match in self.ids if match in self.lobby.matches)

    def someone_hosting(self):
        match = self.lobby.matches.get(self.id)
        everyone = [(person, peer) for person in self.people for peer in person.peers]
        return next((it for it in everyone if match and match.host.includes(it[1], match.seating)), None)

    def run(self, step, *arguments):
        effects = super().run(step, *arguments)
        for peer, _ in effects.messages:
            while self.received[peer]:
                self.note(self.person_at[peer.address], self.received[peer].pop(0))
        return effects

    def note(self, person, message):
        kind, key = message["type"], (message.get("match"), person)
        self.counts[message.get("code") or message.get("reason") or kind] += 1
        if kind == "seated":
            person.tokens.append(message["token"] or None)
            self.ids += [message["match"]] * (message["match"] not in self.ids)
        elif kind == "snapshot" and "seat" in message:
            self.known_teams[key].add(team_of(message["seat"]))
        elif kind == "said" and message["to"] == "team":
            self.known_teams[key].add(team_of(message["speaker"]))
        elif kind == "snapshot" and any("rounds" in unit for unit in message["view"]["aircraft"].values()):
            self.known_teams[key] |= {"blue", "red"}

    def check_teams(self, match):
        """With two people in a match, each knows one team: their own."""
        teams = defaultdict(set)
        for seat in match.seating.held():
            teams[self.person_at[seat.holder.address]].add(seat.team)
        self.counts["among strangers"] += len(teams) > 1
        for person, own in teams.items():
            assert len(teams) == 1 or len(own | self.known_teams[match.id, person]) == 1

    def check_host(self, match):
        """A match has a host if it needs one, and nobody waits for ever on a host who is not there."""
        host, held = match.host.identity, match.seating.held()
        if match.options.creator_digest and held:
            assert host is not None
        peers = [peer for person in self.people for peer in person.peers]
        is_there = host and any(peer.address == host.address and match.id in peer.matches for peer in peers)
        others = [seat for seat in held if not host or seat.holder.address != host.address]
        if others and not is_there and (match.state == "waiting" or match.turn.paused):
            assert match.auto_start_at < inf
        if match.state == "waiting" and not held and not host:
            assert self.lobby.alarm(match.id) <= self.now + 60
        players = [host, match.host.creator, match.options.maker, *(seat.holder for seat in held)]
        assert not {identity.player for identity in players if identity} & self.revoked

    def check_matches_of(self, peer):
        """A connection follows only live matches, and "my matches" has every seat of its player."""
        assert all(it.matches <= set(self.lobby.matches) for person in self.people for it in person.peers)
        mine = self.mine(peer)
        for match in self.lobby.matches.values():
            seats = [seat.id for seat in match.seating.held() if seat.holder.player == peer.identity.player]
            assert mine.get(match.id, {"seats": []})["seats"] == seats

    def on_connect(self, person, _):
        as_holder = person.has_token and self.random.random() < 0.6
        key = self.random.choice([None, f"{person.name}'s", f"{person.name}'s", str(self.random.random())])
        person.peers.append(holder(person.name) if as_holder else guest(person.name, key))

    def on_disconnect(self, person, peer):
        person.peers.remove(peer)
        self.drop(peer)

    def on_create(self, _, peer):
        self.ids.append(self.send(peer, "create", **self.options())["match"])

    def on_join(self, person, peer):
        match = self.lobby.matches.get(self.id)
        before = match and (match.state, {seat.id for seat in match.seating.seats.values() if seat.holder})
        answer = self.ask(peer, "join", seat=self.random.choice([None, *SEATS]), rejoin=self.flip())
        if before and answer["type"] == "seated" and answer["seat"] not in before[1] and not peer.verified:
            is_host = match.host.includes(peer, match.seating) or peer.is_player(match.host.creator)
            assert is_host or (self.id, person) not in self.kicked_from
            if match.host.identity and match.host.identity.address != peer.address:
                assert match.state == before[0]

    def on_kick(self, _, peer):
        match, seat = self.lobby.matches.get(self.id), self.random.choice(SEATS)
        held = match and {it.id: it.holder for it in match.seating.held()}
        is_done = self.ask(peer, "kick", seat=seat)["type"] == "done"
        if is_done and held and seat in held and held[seat].address != peer.address:
            self.kicked_from.add((self.id, self.person_at[held[seat].address]))

    def on_leave(self, _, peer):
        self.ask(peer, "leave", seat=self.random.choice([None, self.own_seat(peer)]))

    def on_move(self, _, peer):
        self.ask(peer, "move", seat=self.own_seat(peer), to=self.random.choice(SEATS))

    def on_resume(self, person, peer):
        self.ask(peer, "resume", token=self.random.choice([None, *person.tokens[-2:]]))

    def on_rematch(self, person, peer):
        self.id = next(reversed(self.journal.done), self.id)
        self.ask(peer, "rematch", token=self.random.choice([None, *person.tokens[-1:]]))

    def on_chat(self, _, peer):
        self.ask(peer, "chat", seat=self.own_seat(peer), to="team", text="dive left")

    def on_quick(self, _, peer):
        first = self.send(peer, "quick")
        if self.lobby.matches[first["match"]].state == "waiting":
            second = self.send(peer, "quick")
            assert (second["match"], second["seat"]) == (first["match"], first["seat"])

    def on_watch(self, person, peer):
        all_seeing = self.flip()
        if self.ask(peer, "watch", all_seeing=all_seeing)["type"] == "snapshot" and all_seeing:
            self.known_teams[self.id, person] |= {"blue", "red"}

    def on_start(self, _, peer):
        self.ask(peer, "start")

    def on_pause(self, _, peer):
        self.ask(peer, "pause", paused=self.flip())

    def on_wait(self, *_):
        self.wait_until(self.now + self.random.choice([5, 31, 31, 301, 301, 4000]))

    def on_restart(self, *_):
        for person in self.people:
            person.peers.clear()
        self.restart()

    def on_revoke(self, person, _):
        if person.has_token:
            person.has_token = False
            self.revoked.add(holder(person.name).player)
            self.revoke(*(other.name for other in self.people[:2] if not other.has_token))
            for peer in [peer for peer in person.peers if peer.verified]:
                self.on_disconnect(person, peer)

    def own_seat(self, peer):
        match = self.lobby.matches.get(self.id)
        return self.random.choice(
            [seat.id for seat in match.seating.seats_of(peer)] or SEATS if match else SEATS
        )

    def flip(self):
        return self.random.random() < 0.5


def team_of(seat):
    return seat.rpartition("-")[0]


@pytest.mark.parametrize("seeds", [range(30), pytest.param(range(30, 200), marks=pytest.mark.slow)])
def test_no_sequence_of_steps_breaks_a_rule_among_strangers(seeds):
    counts = Counter()
    for seed in seeds:
        try:
            counts += Model(seed).play(120)
        except AssertionError as error:
            error.add_note(f"in the steps of seed {seed}")
            raise
    for seen in ("among strangers", "not-allowed", "kicked", "revoked", "offered", "said", "clock"):
        assert counts[seen], seen
