"""A lobby driven by hand: the test is its clock, its sockets, its journal and its pilots."""

from collections import defaultdict

from furball import Order, Replay
from furball.game import straight_on
from furball.protocol import MSGPACK
from furball.protocol.codec import InvalidRequest
from furball_server.auth.hashing import digest
from furball_server.auth.identity import key_player, name_quota_key, token_player
from furball_server.auth.token_players import TokenPlayers
from furball_server.auth.tokens import AccessToken
from furball_server.effects import Effects, Peer
from furball_server.journal.rows import (
    DropIdleMatch,
    DropMatch,
    FinishMatch,
    MatchRows,
    SaveIdleMatch,
    SaveMatch,
    SaveOrder,
    SaveReplayEntry,
)
from furball_server.lobby.lobby import Lobby
from furball_server.settings import Settings


def token_of(seat):
    return f"{seat:-<16}"


def guest(address, key=None):
    """A new connection of a guest, as a session sets it up."""
    player, quota_key = key_player(key) if key else "", f"address {address}"
    return Peer(name=key or "guest", player=player, address=digest(quota_key), quota_key=quota_key)


def holder(name, address=None, **options):
    """A new connection with this name's access token."""
    player, address = token_player(name, digest(name)), digest(f"address {address or name}")
    fields = {"token_players": {player}, "address": address, "quota_key": name_quota_key(name)}
    return Peer(name=name, verified=True, player=player, **fields | options)


def as_received(peer, message):
    return peer.codec.load(peer.codec.encode(message))


def deliver(lobby, peer, data, now, effects):
    """Pass one message to a lobby through a real frame, as the inbox would."""
    [request] = MSGPACK.decode_requests(MSGPACK.encode(data))
    if isinstance(request, InvalidRequest):
        effects.send(peer, request.refusal.reply_to(request))
    else:
        lobby.receive(peer, request, now, effects)


def load_due(driver):
    """Load the idle matches that are due, as the runtime does. A step's rows are stored before the next."""
    while driver.journal.idle_due(driver.now, 1):
        driver.run(driver.lobby.load_due)


class MemoryJournal:
    """Keeps rows in memory, with the meanings that journal/rows.py gives them."""

    def __init__(self):
        self.stored, self.done, self.records = {}, {}, {}
        self.entries, self.orders = defaultdict(list), defaultdict(dict)
        self.idle_rows, self.players, self.damaged = {}, defaultdict(dict), set()
        self.last_reading, self.low_on_space, self.usable_bytes = 0.0, False, 2**50

    def add(self, row):
        match row:
            case SaveMatch():
                self.stored[row.match] = row.stored
            case SaveOrder():
                self.orders[row.match][row.seat] = row
            case SaveReplayEntry():
                assert row.match in self.stored
                assert row.turn == len(self.entries[row.match])
                self.entries[row.match].append(row)
                self.orders.pop(row.match, None)
            case DropIdleMatch():
                del self.idle_rows[row.match]
            case FinishMatch() | DropMatch() | SaveIdleMatch():
                for rows in (self.stored, self.entries, self.orders):
                    rows.pop(row.match, None)
                if isinstance(row, SaveIdleMatch):
                    self.idle_rows[row.match] = row
                if isinstance(row, FinishMatch):
                    for player, info in row.players:
                        self.players[player][row.match] = info
                    self.done[row.match] = self.done.get(row.match, row)._replace(stored=row.stored)
                    self.records |= {(it.scenario, it.name): it for it in row.ladder}
        self.last_reading = getattr(row, "at", self.last_reading)

    def live_matches(self):
        return [
            MatchRows(match, stored, list(self.entries[match]), list(self.orders[match].values()))
            for match, stored in self.stored.items()
        ]

    def finished(self, match_id):
        row = self.done.get(match_id)
        return row and row._replace(replay=b"", ladder=(), players=())

    def replay(self, match_id):
        return self.done[match_id].replay

    def ladder(self):
        return list(self.records.values())

    def listing(self, before, limit):
        return page({match: row.info for match, row in self.done.items() if row.listed}, before, limit)

    def finished_of(self, player, before, limit):
        return page(self.players[player], before, limit)

    def idle(self, match_id):
        row = self.idle_rows.get(match_id)
        return row and MatchRows(*row[:4])

    def idle_due(self, now, limit):
        due = [match for match, row in self.idle_rows.items() if row.wake_at <= now]
        return [match for match in due if match not in self.damaged][:limit]

    def idle_of(self, player, before, limit):
        rows = self.idle_rows.values()
        return page(
            {it.match: info for it in rows for name, info in it.players if name == player}, before, limit
        )

    def set_aside(self, match_id, why):
        self.damaged.add(match_id)

    def is_set_aside(self, match_id):
        return match_id in self.damaged

    def is_low_on_space(self):
        return self.low_on_space

    def bytes_for_matches(self):
        return self.usable_bytes


def page(infos, before, limit):
    listed = list(reversed(infos))
    first = listed.index(before) + 1 if before in listed else 0
    return [infos[match] for match in listed[first : first + limit]], len(listed)


class LobbyHarness:
    def __init__(self, scenario="duel", create=None, creator=None, **settings):
        self.settings = Settings(**{"seed": 1, "turn_seconds": 30} | settings)
        self.journal = MemoryJournal()
        self.lobby = Lobby(self.settings, self.journal)
        self.now = 0.0
        self.received = defaultdict(list)
        self.order_requests = []
        self.log_lines = []
        self.creator = creator or Peer()
        self.token_players = TokenPlayers()
        self.lobby.revocations.token_players = lambda: self.token_players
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
        effects = Effects()
        step(*arguments, self.now, effects)
        for row in effects.rows:
            self.journal.add(row)
        for peer, message in effects.messages:
            self.received[peer].append(as_received(peer, message))
        self.order_requests += effects.order_requests
        self.log_lines += effects.log_lines
        return effects

    def restart(self):
        """As after a crash: only the rows are left, and no peer is connected."""
        self.lobby, self.order_requests = Lobby(self.settings, self.journal), []
        for rows in self.journal.live_matches():
            self.run(self.lobby.restore, rows)
        self.lobby.revocations.token_players = lambda: self.token_players
        self.run(self.lobby.check)
        return self.game

    def revoke(self, *names, new_digest=None):
        self.token_players = TokenPlayers(AccessToken(name, new_digest, False, "") for name in names)
        self.run(self.lobby.check)

    def mine(self, peer, **fields):
        """The player's part in each of their matches."""
        return {it["match"]: it["mine"] for it in self.send(peer, "list", mine=True, **fields)["matches"]}

    def roster(self, peer):
        return self.got(peer, "roster")[-1]

    def send(self, peer, kind, /, **fields):
        """Returns the one answer."""
        effects = self.run(deliver, self.lobby, peer, {"type": kind, "id": "it"} | fields)
        [answer] = [
            as_received(peer, message)
            for to, message in effects.messages
            if to is peer and message.id == "it"
        ]
        return answer

    def ask(self, peer, kind, /, **fields):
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

    def answer_order_requests(self, pilot=straight_on):
        order_requests, self.order_requests = self.order_requests, []
        for request in order_requests:
            answer = pilot(request.game.view(request.seat)) if request.is_open else Order(legs=[])
            self.run(self.lobby.take_pilot_answers, [(request, answer)])

    def start_pilots_thinking(self):
        for request in self.order_requests:
            self.run(self.lobby.set_pilot_clock, request, True)

    def wait(self, seconds):
        self.now += seconds
        self.run(self.lobby.check)
        load_due(self)
        for match in list(self.lobby.matches):
            if self.lobby.alarm(match) <= self.now:
                self.run(self.lobby.wake, match)

    def wait_until(self, moment):
        """Pass the time alarm by alarm, those of idle matches too, with pilots that answer at once."""
        while self.now < moment:
            self.answer_order_requests()
            alarms = [*map(self.lobby.alarm, self.lobby.matches)]
            alarms += [row.wake_at for row in self.journal.idle_rows.values()]
            self.wait(max(0, min([moment, *alarms]) - self.now))

    def play_out(self):
        """Everyone misses every deadline."""
        for _ in range(200):
            if self.id not in self.lobby.matches:
                return
            self.wait(0 if self.order_requests else 30)
            self.answer_order_requests()
        raise AssertionError("the match did not end")

    def replay(self, password=None):
        return Replay(self.lobby.replay(self.id, password))

    def got(self, peer, kind):
        return [message for message in self.received[peer] if message["type"] == kind]

    def logged(self, what):
        return [fields for note, fields in self.log_lines if note == what]


def duel(**options):
    harness = LobbyHarness(**options)
    return harness, harness.seated("blue-1"), harness.seated("red-1")
