"""Limits what one client can have sent to the others in a match, who may read far slower than it writes."""

from furball.protocol import Chat, Leave, Peek, PreviewOrder, Reply, Request, SubmitOrder
from furball_server.effects import Peer
from furball_server.net.rate_limit import TokenBucket

CHAT_LINES_PER_SECOND, CHAT_BURST = 2, 20
CHANGES_PER_SECOND, CHANGES_BURST = 5, 100  # a class behind one address joins all at once
# The rules set the pace of orders, a `leave` needs a `join` before it, and the others tell nobody else.
UNLIMITED = frozenset((SubmitOrder, Leave, PreviewOrder, Peek))

BucketKey = tuple[str, str, bool]  # the client, the match, and whether it is for chat


class RoomLimits:
    """Counts each client's requests that reach another client in a match: chat, and changes to the roster."""

    def __init__(self) -> None:
        self.buckets: dict[BucketKey, TokenBucket] = {}

    def check(self, peer: Peer, request: Request, now: float) -> BucketKey | None:
        """Refuse a request with `too-fast`, or return the key to `charge`, or None if it has no limit."""
        if type(request) in UNLIMITED or not (peer.quota_key and (match := getattr(request, "match", ""))):
            return None
        key = peer.quota_key, match, type(request) is Chat
        if bucket := self.buckets.get(key):
            bucket.check(now)
        return key

    def charge(self, key: BucketKey, sent: list[tuple[Peer, Reply]], now: float) -> None:
        """Count a request if any of the messages that it caused is for another client."""
        client, _, is_chat = key
        if any(receiver.quota_key != client for receiver, _ in sent):
            self.buckets.setdefault(key, _new_bucket(is_chat, now)).charge()

    def forget_idle(self, now: float) -> None:
        """Drop the buckets that have refilled."""
        self.buckets = {key: bucket for key, bucket in self.buckets.items() if not bucket.is_full(now)}


def _new_bucket(is_chat: bool, now: float) -> TokenBucket:
    if is_chat:
        rate, burst, what = CHAT_LINES_PER_SECOND, CHAT_BURST, "lines of chat"
    else:
        rate, burst, what = CHANGES_PER_SECOND, CHANGES_BURST, "changes to the roster"
    return TokenBucket(rate, burst, f"{rate} {what} a second in one match", refilled_at=now)
