"""The MBeans that the reader samples. Totals are taken where Kafka has them: its rates lag by a minute."""

from brokerlab.probe.names import PHASES, REQUESTS

_TOPICS = "kafka.server:type=BrokerTopicMetrics,name="
_HANDLERS = "kafka.server:type=KafkaRequestHandlerPool,name="
_REPLICAS = "kafka.server:type=ReplicaManager,name="
_REQUESTS = "kafka.network:type=RequestMetrics,name="
_COLLECTORS = "java.lang:type=GarbageCollector,name=*"
_TIMERS = ("Total", "RequestQueue", "Local", "Remote", "Throttle", "ResponseQueue", "ResponseSend")

# Metrics that are the rate of a meter's count, or of several meters' together.
METERS = {
    "bytes_in_per_s": [f"{_TOPICS}BytesInPerSec"],
    "bytes_out_per_s": [f"{_TOPICS}BytesOutPerSec"],
    "replication_in_bytes_per_s": [f"{_TOPICS}ReplicationBytesInPerSec"],
    "replication_out_bytes_per_s": [f"{_TOPICS}ReplicationBytesOutPerSec"],
    "records_in_per_s": [f"{_TOPICS}MessagesInPerSec"],
    "isr_shrinks_per_s": [f"{_REPLICAS}IsrShrinksPerSec"],
    "conversions_per_s": [f"{_TOPICS}{kind}MessageConversionsPerSec" for kind in ("Produce", "Fetch")],
    "failed_requests_per_s": [f"{_TOPICS}Failed{kind}RequestsPerSec" for kind in ("Produce", "Fetch")],
}


def queries() -> list[str]:
    """Lines for the reader."""
    rows: list[tuple[str, ...]] = [
        ("heap_used_bytes", "java.lang:type=Memory", "HeapMemoryUsage/used"),
        ("under_replicated_partitions", f"{_REPLICAS}UnderReplicatedPartitions", "Value"),
        ("compiler.ms", "java.lang:type=Compilation", "TotalCompilationTime"),
        ("gc.ms", _COLLECTORS, "CollectionTime", "name"),
        ("gc.count", _COLLECTORS, "CollectionCount", "name"),
        ("handlers.idle_ns", f"{_HANDLERS}RequestHandlerAvgIdlePercent", "Count"),
        ("handlers.broker_idle_ns", f"{_HANDLERS}BrokerRequestHandlerAvgIdlePercent", "Count"),
        ("produce.replies", f"{_REQUESTS}ErrorsPerSec,request=Produce,error=*", "Count", "error"),
        # Only a KRaft controller has this one.
        ("controller", "kafka.controller:type=KafkaController,name=LastAppliedRecordOffset", "Value"),
        (
            "selector.idle_ns",
            "kafka.server:type=socket-server-metrics,listener=*,networkProcessor=*",
            "io-wait-time-ns-total",
            "listener",
            "networkProcessor",
        ),
    ]
    rows += [(f"meter.{name}", bean, "Count", "name") for name, meters in METERS.items() for bean in meters]
    for request, kafka in REQUESTS.items():
        for phase, timer in zip(PHASES, _TIMERS, strict=True):
            bean = f"{_REQUESTS}{timer}TimeMs,request={kafka}"
            rows += [(f"{request}.{phase}.{field.lower()}", bean, field) for field in ("Count", "Mean")]
    return ["\t".join(row) for row in rows]


def with_totals(values: dict[str, float]) -> dict[str, float]:
    """Kafka gives a time's mean since it started. Times the count, that is a total to take rates of."""
    totals = {name: value for name, value in values.items() if not name.endswith(".mean")}
    for name, mean in values.items():
        stem = name.removesuffix(".mean")
        if stem != name and f"{stem}.count" in values:
            totals[f"{stem}.ms"] = mean * values[f"{stem}.count"]
    return totals
