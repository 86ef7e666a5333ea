"""Limits what one client can have sent to the others in a match, who may read far slower than it writes."""

from furball.protocol import (
    AskHint,
    Chat,
    GiveCommand,
    Leave,
    Peek,
    PreviewOrder,
    Reply,
    Request,
    SubmitOrder,
)
from furball_server.effects import Peer
from furball_server.net.rate_limit import TokenBucket

CHAT_LINES_PER_SECOND, CHAT_BURST = 2, 20
COMMANDS_PER_SECOND, COMMANDS_BURST = 2, 20
CHANGES_PER_SECOND, CHANGES_BURST = 5, 100  # a class behind one address joins all at once
# The rules set the pace of orders, a `leave` needs a `join` before it, and the others tell nobody else.
UNLIMITED = frozenset((SubmitOrder, Leave, PreviewOrder, AskHint, Peek))

BucketKey = tuple[str, str, str]  # the client, the match, and what is counted
CHAT, COMMANDS, CHANGES = "lines of chat", "commands", "changes to the roster"
COUNTED_AS: dict[type[Request], str] = {Chat: CHAT, GiveCommand: COMMANDS}


class RoomLimits:
    """Counts each client's requests that reach others in a match: chat, commands, and roster changes."""

    def __init__(self) -> None:
        self.buckets: dict[BucketKey, TokenBucket] = {}

    def check(self, peer: Peer, request: Request, now: float) -> BucketKey | None:
        """Refuse a request with `too-fast`, or return the key to `charge`, or None if it has no limit."""
        if type(request) in UNLIMITED or not (peer.quota_key and (match := getattr(request, "match", ""))):
            return None
        key = peer.quota_key, match, COUNTED_AS.get(type(request), CHANGES)
        if bucket := self.buckets.get(key):
            bucket.check(now)
        return key

    def charge(self, key: BucketKey, sent: list[tuple[Peer, Reply]], now: float) -> None:
        """Count a request if any of the messages that it caused is for another client.

        A command always counts, since it makes pilots think again at the cost of the match's creator.
        """
        client, _, what = key
        if what == COMMANDS or any(receiver.quota_key != client for receiver, _ in sent):
            self.buckets.setdefault(key, _new_bucket(what, now)).charge()

    def forget_idle(self, now: float) -> None:
        """Drop the buckets that have refilled."""
        self.buckets = {key: bucket for key, bucket in self.buckets.items() if not bucket.is_full(now)}


def _new_bucket(what: str, now: float) -> TokenBucket:
    rate, burst = {
        CHAT: (CHAT_LINES_PER_SECOND, CHAT_BURST),
        COMMANDS: (COMMANDS_PER_SECOND, COMMANDS_BURST),
        CHANGES: (CHANGES_PER_SECOND, CHANGES_BURST),
    }[what]
    return TokenBucket(rate, burst, f"{rate} {what} a second in one match", refilled_at=now)
