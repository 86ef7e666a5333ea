"""Gives the lobby its clock, timers, pilots and sockets, and carries out each outbox."""

import asyncio
from math import inf

from structlog.typing import FilteringBoundLogger
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from furball.protocol import CODECS, JSON, Codec, Refusal
from furball_server.connection import Connection
from furball_server.encoding import Encoder
from furball_server.errors import error_reply
from furball_server.fill import Answer, FillPilots
from furball_server.lobby import Lobby
from furball_server.outbox import Outbox, Peer, Question


class Host:
    def __init__(self, lobby: Lobby, log: FilteringBoundLogger) -> None:
        self.lobby = lobby
        self.pilots = FillPilots(lobby.catalogue.pilots, self._answer, log)
        self.connections: dict[Peer, Connection] = {}
        self.timers: dict[str, asyncio.TimerHandle] = {}
        self._log = log
        self._loop = asyncio.get_running_loop()
        self._stopped = False

    async def attend(self, socket: ServerConnection) -> None:
        """One connection, from its opening to its close."""
        peer, codec = Peer(), CODECS.get(socket.subprotocol or "", JSON)
        self.connections[peer] = Connection(socket, codec, self.lobby.settings.backlog_bytes)
        try:
            while True:
                self._receive(peer, codec, await socket.recv(decode=False))
        except ConnectionClosed:
            pass
        finally:
            del self.connections[peer]
            out = Outbox()
            self.lobby.disconnect(peer, self._loop.time(), out)
            self._carry_out(out)

    def stop(self) -> None:
        self._stopped = True
        for timer in self.timers.values():
            timer.cancel()
        self.timers.clear()

    def _receive(self, peer: Peer, codec: Codec, frame: bytes) -> None:
        out, now = Outbox(), self._loop.time()
        try:
            messages = codec.decode(frame)
        except Refusal as refusal:
            out.send(peer, error_reply(None, refusal))
        else:
            for data in messages:
                self.lobby.receive(peer, data, now, out)
        self._carry_out(out)

    def _answer(self, question: Question, answer: Answer) -> None:
        out = Outbox()
        self.lobby.answer(question, answer, self._loop.time(), out)
        self._carry_out(out)

    def _wake(self, match_id: str) -> None:
        del self.timers[match_id]
        out = Outbox()
        self.lobby.wake(match_id, self._loop.time(), out)
        self._carry_out(out)

    def _carry_out(self, out: Outbox) -> None:
        if self._stopped:
            return
        self._deliver(out)
        for question in out.questions:
            self.pilots.ask(question)
        for match_id in out.touched:
            self._tend(match_id)
        for what, fields in out.notes:
            (self._log.error if "exc_info" in fields else self._log.info)(what, **fields)
            if on_log := self.lobby.settings.on_log:
                on_log(what, fields)

    def _deliver(self, out: Outbox) -> None:
        encoder = Encoder()
        encoded: dict[Peer, list[bytes]] = {}
        for peer, message in out.messages:
            encoded.setdefault(peer, []).extend(encoder.encode(message, self.connections[peer].codec))
        for peer, messages in encoded.items():
            if not self.connections[peer].write(messages, peer.wants_batches):
                self._log.warning("slow reader cut off", name=peer.name)

    def _tend(self, match_id: str) -> None:
        match = self.lobby.matches.get(match_id)
        if match is None:
            self.pilots.dismiss(match_id, None)
            if timer := self.timers.pop(match_id, None):
                timer.cancel()
            return
        if result := match.game.result:
            self.pilots.dismiss(match_id, result)
        self._set_timer(match_id, self.lobby.alarm(match_id))

    def _set_timer(self, match_id: str, alarm: float) -> None:
        """A timer that is early is left to ring and be set again, so a quick turn sets none."""
        timer = self.timers.get(match_id)
        if alarm >= (timer.when() if timer else inf):
            return
        if timer:
            timer.cancel()
        self.timers[match_id] = self._loop.call_at(max(alarm, self._loop.time()), self._wake, match_id)
