"""Handles `fly-again`, which makes a match from a position in a finished one."""

import msgspec
from msgspec.structs import replace

from furball import RULES_VERSION, ReplayError
from furball.dice_secret import EarlierDice, commitment
from furball.plain_data import to_json
from furball.protocol import Created, ErrorCode, FlyAgain, Refusal
from furball.replay.entries import FORMAT_WITH_EARLIER_DICE, HeaderEntry
from furball.replay.file_format import MIB, read_first_lines
from furball_server.auth.hashing import digest, new_token
from furball_server.effects import Effects, Peer
from furball_server.journal.rows import ArchiveReader, SaveIdleMatch, SaveReplayEntry
from furball_server.lobby.catalogue import Catalogue
from furball_server.lobby.expiry import KEPT_SECONDS
from furball_server.lobby.matchmaker import check_may_create, stored_scenario
from furball_server.lobby.registry import MATCH_ID_BYTES, MatchRegistry
from furball_server.match.base import MatchState, check_password
from furball_server.match.finished_match import FinishedMatch
from furball_server.match.listing import infos_by_player
from furball_server.match.live_match import LiveMatch
from furball_server.match.stored import MatchOptions, StoredHost, decode_match, encode_match

MAX_EARLIER_BYTES = 4 * MIB  # of the turns before the position, which are unpacked on the event loop


class _Orders(msgspec.Struct):
    """What is needed of a replay's turn."""

    orders: dict[str, msgspec.Raw]


class FlyAgainMaker:
    """Stores the new match as an idle one, which has the finished match's earlier turns as its own.

    The `resume` that follows then plays those turns a step at a time, as it does for any idle match.
    """

    def __init__(self, catalogue: Catalogue, registry: MatchRegistry, archive: ArchiveReader) -> None:
        self._catalogue = catalogue
        self._registry = registry
        self._archive = archive

    def fly_again(
        self, finished: FinishedMatch, peer: Peer, request: FlyAgain, now: float, effects: Effects
    ) -> None:
        """Make the match, unless this request has been sent before, and answer with `created`."""
        check_password(finished.options, request.password)
        token = request.token or new_token()
        # An idle match is found by its id alone, so the id follows from the request.
        name = digest(f"{finished.id} {request.seat} {request.turn} {token}")[:MATCH_ID_BYTES].hex()
        match_id = f"{finished.id.rpartition('-')[0]}-{name}"
        if (promised := self._commitment_of(match_id)) is None:
            check_may_create(peer)
            lines = self._earlier_lines(finished, request)
            match = self._build(finished, peer, request, token)
            match.id, match.earlier_dice = match_id, _dice_before(finished, request.turn)
            lines[0], promised = _new_header(lines[0], match), match.commitment
            effects.rows.append(_idle_row(match, request.seat, lines, now))
            effects.log(
                "match created", match=match_id, scenario=match.options.scenario, position=finished.id
            )
        effects.send(peer, Created(id=request.id, match=match_id, token=token, commitment=promised))

    def _commitment_of(self, match_id: str) -> str | None:
        if match := self._registry.matches.get(match_id):
            return match.commitment
        if rows := self._archive.idle(match_id) or self._archive.finished(match_id):
            stored = decode_match(rows.stored)
            return commitment(stored.secret, stored.earlier_dice)
        return None

    def _earlier_lines(self, finished: FinishedMatch, request: FlyAgain) -> list[bytes]:
        """Return the replay's header and the turns before the position, or raise `Refusal`."""
        seat, turn, turns = finished.seating.get(request.seat).id, request.turn, finished.final.result.turns
        if turn > turns:
            raise Refusal(ErrorCode.WRONG_TURN, f"turn {turn} was not flown: the match had {turns}")
        try:
            lines = read_first_lines(self._archive.replay(finished.id) or b"", turn + 1, MAX_EARLIER_BYTES)
        except ReplayError:
            lines = []
        if lines is None:
            problem = f"the turns up to {turn} are too large to fly again from: choose an earlier turn"
            raise Refusal(ErrorCode.NOT_ALLOWED, problem)
        if len(lines) <= turn:
            raise Refusal(ErrorCode.UNKNOWN_MATCH, "the match's replay is damaged")
        if (rules := msgspec.json.decode(lines[0], type=HeaderEntry).rules_version) != RULES_VERSION:
            problem = f"the match was played under rules version {rules}, and this server has {RULES_VERSION}"
            raise Refusal(ErrorCode.NOT_ALLOWED, problem)
        if seat not in msgspec.json.decode(lines.pop(), type=_Orders).orders:
            problem = f"{seat} could take no order in turn {turn}: choose an earlier turn"
            raise Refusal(ErrorCode.NOT_AWAITED, problem)
        return lines

    def _build(self, finished: FinishedMatch, peer: Peer, request: FlyAgain, token: str) -> LiveMatch:
        """Make a match in which the peer holds one seat, and the finished match's pilots fly the others."""
        options = MatchOptions(
            scenario=finished.options.scenario,
            turn_seconds=0,
            creator_digest=digest(token),
            password_hash=finished.options.password_hash,  # since its replay shows the earlier turns
            maker=peer.identity,
            client_digest=peer.client_digest,
            private=True,
        )
        pilots = {seat.id: self._catalogue.still_offered(seat) for seat in finished.seating.seats.values()}
        host = StoredHost(identity=peer.identity, name=peer.name, creator=peer.identity)
        dice_salt = f"{finished.secret.hex()} {request.seat} {request.turn} {token}"
        match = self._registry.build(stored_scenario(finished), options, pilots, host, dice_salt)
        seat = match.seating.seats[request.seat]
        seat.holder, seat.name, seat.verified = peer.identity, peer.name, peer.verified
        seat.add_token(token)
        return match


def _dice_before(finished: FinishedMatch, turn: int) -> tuple[EarlierDice, ...]:
    """Return the dice of a match's turns before this one."""
    kept = [dice for dice in finished.earlier_dice if dice.last_turn < turn - 1]
    last_secret = [*(dice.secret for dice in finished.earlier_dice), finished.secret.hex()][len(kept)]
    return (*kept, EarlierDice(secret=last_secret, last_turn=turn - 1))


def _new_header(line: bytes, match: LiveMatch) -> bytes:
    """Return the finished match's header with the new match's dice."""
    header = replace(
        msgspec.json.decode(line, type=HeaderEntry),
        format=FORMAT_WITH_EARLIER_DICE,
        commitment=match.commitment,
        earlier_dice=match.earlier_dice,
    )
    return to_json(header)


def _idle_row(match: LiveMatch, seat: str, lines: list[bytes], now: float) -> SaveIdleMatch:
    stored = replace(match.to_stored(), deserted_at=now)
    info = replace(match.info(), state=MatchState.PLAYING, turn=len(lines), open_seats=[])
    entries = [SaveReplayEntry(match.id, turn, line, now) for turn, line in enumerate(lines)]
    players = infos_by_player(info, stored, [seat])
    return SaveIdleMatch(match.id, encode_match(stored), entries, [], now + KEPT_SECONDS, players)
