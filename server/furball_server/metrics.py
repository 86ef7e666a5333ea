"""What `/metrics` reports. No label holds anything that a client chose."""

from collections import Counter
from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from furball_server.host import Host

LAG_BUCKETS_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Tally:
    """Plain counters, which cost a message a tenth of what prometheus-client's do."""

    def __init__(self) -> None:
        self.messages = 0
        self.received_bytes = 0
        self.events: Counter[str] = Counter()
        self.refusals: Counter[str] = Counter()


class Metrics(Collector):
    def __init__(self, host: Host, tally: Tally) -> None:
        self._host = host
        self._tally = tally
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        self.lag = Histogram(
            "furball_loop_lag_seconds",
            "How late a timer rang",
            buckets=LAG_BUCKETS_SECONDS,
            registry=self._registry,
        )

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        host, tally = self._host, self._tally
        yield GaugeMetricFamily("furball_healthy", "Whether the journal takes rows", int(host.healthy))
        yield GaugeMetricFamily("furball_connections", "Open websockets", len(host.connections))
        states = Counter({"waiting": 0, "playing": 0})
        states.update(str(match.state) for match in host.lobby.matches.values())
        yield _by(GaugeMetricFamily("furball_matches", "Matches in memory", labels=["state"]), states)
        yield CounterMetricFamily("furball_turns", "Turns resolved and committed", host.writer.turns)
        yield CounterMetricFamily("furball_journal_commits", "Groups of rows committed", host.writer.commits)
        yield GaugeMetricFamily(
            "furball_journal_waiting_bytes", "Not yet committed", host.writer.waiting_bytes
        )
        yield CounterMetricFamily("furball_messages", "Messages received", tally.messages)
        yield CounterMetricFamily("furball_received_bytes", "Bytes of frames received", tally.received_bytes)
        yield _by(
            CounterMetricFamily("furball_events", "What befell matches", labels=["event"]), tally.events
        )
        yield _by(
            CounterMetricFamily("furball_refusals", "Refused at the door", labels=["why"]), tally.refusals
        )


def _by(family: GaugeMetricFamily | CounterMetricFamily, counts: Mapping[str, int]) -> Metric:
    for label, count in sorted(counts.items()):
        family.add_metric([label], count)
    return family
