"""A server's nodes, each reached by a link of its own once one of its matches is asked for."""

import asyncio

from furball import protocol as wire
from furball_clients.address import node_of, on_node
from furball_clients.channel import Answer, OnAnswer
from furball_clients.dialling import Manner
from furball_clients.link import Link, Listener


class Nodes:
    def __init__(self, url: str, manner: Manner, listener: Listener) -> None:
        self.home = Link(url, manner, listener)
        self._url = url
        self._manner = manner
        self._listener = listener
        self._others: dict[str, Link] = {}
        self._dialling = asyncio.Lock()

    def link_of(self, match: str) -> Link:
        return self._others.get(node_of(match), self.home)

    async def ask(
        self, request: wire.Request, kind: type[Answer], on_answer: OnAnswer[Answer] = None
    ) -> Answer:
        for_ladder = isinstance(request, wire.Queue | wire.AskLadder)
        node = wire.LADDER_NODE if for_ladder else node_of(getattr(request, "match", ""))
        if node in self._others and self._others[node].lost:
            await self._others.pop(node).close()
        try:
            return await self._others.get(node, self.home).ask(request, kind, on_answer)
        except wire.Refusal as refusal:
            if refusal.code != wire.ErrorCode.WRONG_NODE:
                raise
        await self._reach(node)
        return await self._others[node].ask(request, kind, on_answer)

    async def close(self) -> None:
        await asyncio.gather(*(link.close() for link in (self.home, *self._others.values())))

    async def _reach(self, node: str) -> None:
        async with self._dialling:
            if node not in self._others:
                link = Link(on_node(self._url, node), self._manner, self._listener)
                await link.open(node)
                self._others[node] = link
