"""What `/metrics` reports. No label holds anything that a client chose."""

from collections import Counter
from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from furball_server.runtime.session_handler import SessionHandler

LAG_BUCKETS_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class ServerMetrics(Collector):
    """Reads the server's plain counts on each scrape. They cost a tenth of prometheus-client's counters."""

    def __init__(self, sessions: SessionHandler) -> None:
        self._runtime, self._inbox = sessions.runtime, sessions.inbox
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        lag = Histogram(
            "furball_loop_lag_seconds",
            "How late a timer fired",
            buckets=LAG_BUCKETS_SECONDS,
            registry=self._registry,
        )
        sessions.on_loop_lag = lag.observe

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        runtime, inbox, writer = self._runtime, self._inbox, self._runtime.writer
        states = Counter({"waiting": 0, "playing": 0})
        states.update(str(match.state) for match in runtime.lobby.matches.values())
        gauge, counter = GaugeMetricFamily, CounterMetricFamily
        yield gauge("furball_healthy", "Whether the journal can be written", int(runtime.healthy))
        yield gauge("furball_connections", "Open websockets", len(runtime.connections))
        yield _labelled(gauge("furball_matches", "Matches in memory", labels=["state"]), states)
        yield counter("furball_turns", "Turns resolved and committed", writer.turns)
        yield counter("furball_journal_commits", "Groups of rows committed", writer.commits)
        yield gauge("furball_journal_waiting_bytes", "Not yet committed", writer.waiting_bytes)
        space = runtime.monitor.space
        yield gauge("furball_disk_low", "Whether new matches are refused for lack of space", int(space.low))
        yield gauge("furball_disk_free_bytes", "That the journal can still write", space.free_bytes)
        yield gauge("furball_disk_needed_bytes", "Kept for the matches under way", space.needed_bytes)
        yield gauge("furball_damaged_rows", "Found since the start", len(runtime.journal.damage.rows))
        yield counter("furball_messages", "Messages received", inbox.message_count)
        yield counter("furball_received_bytes", "Bytes of frames received", inbox.received_bytes)
        yield _labelled(
            counter("furball_events", "Log lines, by event", labels=["event"]), runtime.log.counts
        )
        yield _labelled(
            counter("furball_refusals", "Refused before the lobby", labels=["why"]), inbox.refusals
        )


def _labelled(family: GaugeMetricFamily | CounterMetricFamily, counts: Mapping[str, int]) -> Metric:
    for label, count in sorted(counts.items()):
        family.add_metric([label], count)
    return family
