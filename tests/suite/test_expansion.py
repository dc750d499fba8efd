import pytest

from brokerlab.errors import InputError
from brokerlab.suite.keys import READERS, SECTIONS, WORKLOADS
from brokerlab.suite.model import Point
from tests.support.suites import point_of, suite_of

GIB = 1 << 30


def varied(text, **shape):
    return [list(point.varied.values()) for point in suite_of(text, **shape).points]


def test_every_field_of_a_point_can_be_set():
    labels = {"id", "sweep", "varied", "skipped", "ramp", "exploratory"}
    assert {*READERS, *SECTIONS, WORKLOADS} == set(Point.model_fields) - labels


def test_a_name_is_enough():
    assert suite_of("name: bare").points == [Point()]


def test_values_are_resolved():
    point = point_of(
        "mode: End-to-End, record_size: 1 KiB, records: 1e6, rate: 30k, slo: {p99.9: 50ms}, warmup: 500ms, "
        "producer: {acks: \u20131, compression.type: LZ4, batch.size: 16KiB, linger.ms: 1s}, "
        "topic.cleanup.policy: [compact, delete], consumer.check.crcs: Off"
    )
    assert (point.mode, point.record_size, point.rate, point.warmup) == ("end_to_end", 1024, 30_000, 0.5)
    assert (point.records, point.duration, point.slo) == (10**6, None, {"p999": 0.05})
    assert point.producer == {
        "acks": "all",
        "compression.type": "lz4",
        "batch.size": "16384",
        "linger.ms": "1000",
    }
    assert (point.topic, point.consumer) == ({"cleanup.policy": "compact,delete"}, {"check.crcs": "false"})


def test_defaults_follow_the_mode_and_the_cluster():
    assert (point_of("mode: consume").consumers, point_of("mode: consume").backlog) == (1, GIB)
    assert point_of("mode: consume, records: 10, record_size: 100").backlog == 1000
    assert (point_of("mode: end_to_end").consumers, point_of("consumers: 2").mode) == (1, "end_to_end")
    assert point_of("", brokers=1).replication_factor == 1
    modes = suite_of("base: {consumers: 2}\nsweeps: [vary: {mode: [produce, consume]}]")
    assert [point.consumers for point in modes.points] == [0, 2]


def test_layers():
    suite = suite_of("""
        base: {records: 500, threads: 2, producer: {acks: 1, linger.ms: 9}}
        sweeps:
          - name: s
            fixed: {duration: 3s, producer.linger.ms: unset}
            vary:
              producer: {batch.size: [1, 2]}
              record_size: [10, {value: 20, with: {threads: 7}}]
    """)
    assert [(p.id, p.producer["batch.size"], p.record_size, p.threads) for p in suite.points] == [
        *(("s/1", "1", 10, 2), ("s/2", "1", 20, 7), ("s/3", "2", 10, 2), ("s/4", "2", 20, 7))
    ]
    last = suite.points[-1]
    assert (last.duration, last.records, last.producer) == (3, None, {"acks": "1", "batch.size": "2"})
    assert last.varied == {"producer.batch.size": "2", "record_size": 20}
    assert (suite.base.records, suite.base.producer) == (500, {"acks": "1", "linger.ms": "9"})


def test_listed_combinations():
    assert varied("sweeps: [vary: [{threads: 1, topics: 2}, {threads: [3, 4], topics: 5}]]") == [
        *([1, 2], [3, 5], [4, 5])
    ]


def test_values_that_depend_on_the_cluster():
    assert varied("sweeps: [vary: {threads: 1..cores + 1}]", cores=2) == [[1], [2], [3]]
    assert varied("sweeps: [vary: {threads: [1, cores, 2 * cores]}]", cores=1) == [[1], [2]]
    assert varied("sweeps: [vary: {threads: [1, 1]}]") == [[1], [1]]


def test_an_acks_sweep_varies_nothing_else():
    points = suite_of("sweeps: [vary: {producer.acks: [1, all]}]").points
    assert [point.producer["enable.idempotence"] for point in points] == ["false", "false"]


def test_a_ramp():
    points = suite_of("base: {rate: 1001}\nsweeps: [ramp: [12.5%, 500, 100%]]").points
    assert [(point.rate, point.ramp) for point in points] == [(125.125, True), (500, True), (1001, True)]


def test_each_driver_has_its_own_keys():
    suite = suite_of("""
        base: {producer: {buffer.memory: 64MiB}}
        sweeps:
          - fixed: {driver: librdkafka, producer: {buffer.memory: unset, queue.buffering.max.ms: 0.5}}
    """)
    assert suite.points[0].producer == {"queue.buffering.max.ms": "0.5"}


def test_a_payload_file_sets_the_record_size(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my data").write_text("ab\nabcd\n")
    point = point_of("payload_file: my data")
    assert (point.payload_file, point.record_size) == (str(tmp_path / "my data"), 3)
    with pytest.raises(InputError, match="average 3 bytes"):
        suite_of("base: {payload_file: my data}\nsweeps: [vary: {record_size: [10, 20]}]")


@pytest.mark.parametrize(
    ("base", "shape", "reason"),
    [
        ("replication_factor: 5", {}, "5 replicas, and the number of brokers is 3"),
        ("replication_factor: 1, topic.min.insync.replicas: 2", {}, "2 replicas in sync"),
        ("kernel.vm.swappiness: 1", {"kind": "local"}, "kernel settings"),
        ("disk.nr_requests: 64", {"kind": "local"}, "disk settings"),
        ("broker.num.io.threads: 2", {"kind": "external"}, "external"),
        ("profile: stock", {"kind": "external"}, "external"),
        ("mode: consume, cache: cold", {"kind": "external"}, "page cache"),
        ("zookeeper.forceSync: no", {}, "KRaft"),
        ("broker.log.message.format.version: '3.0'", {}, "was last in 3.9"),
        ("jvm.heap: 6g", {"kind": "local", "memory_bytes": 16 * GIB}, "heap of 6.4 GB"),
        ("mode: consume, backlog: 10GB", {"disk_bytes": 10**10}, "backlog takes 10 GB"),
    ],
)
def test_a_point_that_the_cluster_cannot_hold_is_skipped(base, shape, reason):
    assert reason in point_of(base, **shape).skipped


def test_scale():
    point = point_of(
        "duration: 100s, warmup: 2s, repeats: 30, rate: 50k, threads: 1000, consumers: 1, backlog: 10GB, "
        "jvm.heap: 10g, client_jvm.flags: -Xmx4G -Xmn3G",
        scale=0.1,
    )
    assert (point.duration, point.warmup, point.repeats, point.rate) == (10, 0.5, 3, 5000)
    assert (point.threads, point.backlog, point.jvm) == (100, 10**9, {"heap": str(GIB)})
    assert point.client_jvm == {"heap": str(GIB // 2), "flags": "-Xmn384m"}


def test_a_shrunk_sweep_shows_what_will_run():
    points = suite_of("sweeps: [vary: {threads: [4, 10, 20, 200]}]", scale=0.1).points
    assert [point.varied["threads"] for point in points] == [4, 8, 8, 20]
    assert [point.skipped for point in points] == [
        None,
        None,
        "At scale 0.1 it is the same as threads/2.",
        None,
    ]


@pytest.mark.parametrize("scale", [0, -1, 2, float("nan")])
def test_a_bad_scale_is_refused(scale):
    with pytest.raises(InputError, match="above 0 and up to 1"):
        point_of("", scale)


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("partitons: 3", "Did you mean partitions"),
        ("acks: 1", "Did you mean producer.acks"),
        ("produer.acks: 1", "Did you mean producer.acks"),
        ("producer: {bach.size: 1}", "Did you mean batch.size"),
        ("producer: {acks: 1}, producer.acks: 0", "repeated key"),
        ("producer.acks: 2", "not one of 0, 1, all"),
        ("producer.compression.type: brotli", "not one of"),
        ("producer.linger.ms: ", "has no value"),
        ("producer.bootstrap.servers: x", "from the inventory"),
        ("producer.sasl.jaas.config: x", "secret"),
        ("driver: librdkafka, producer.buffer.memory: 1", "librdkafka has its own"),
        ("partitions: [1, 2]", "found a list"),
        ("partitions: 0", "least is 1"),
        ("rate: maximum", "nor max or search"),
        ("duration: 5s, records: 5", "both set"),
        ("slo: {p90: 1ms}", "unknown key"),
        ("mode: produce, consumers: 2", "reads nothing"),
        ("mode: consume, consumers: 0", "at least 1 consumer"),
        ("mode: consume, rate: search", "needs producers"),
        ("driver: stock, threads: 2", "one thread"),
        ("mode: end_to_end, cache: cold", "only a backlog"),
        ("rate: search, records: 5", "Set duration"),
        ("rate: search, producers: search", "needs rate max"),
        ("driver: log4j, mode: consume", "only writes a file"),
        ("producer: {acks: 1, enable.idempotence: true}", "needs acks all"),
        ("record_size: 2MiB", "max.request.size"),
        ("producer.batch.size: 64MiB", "buffer.memory"),
        ("payload_file: /no/such/file", "cannot be read"),
        ("profile: thruput", "Did you mean throughput"),
    ],
)
def test_bad_settings_are_refused_with_their_line(base, message):
    with pytest.raises(InputError, match=rf"^my\.yml:2: base\..*{message}"):
        suite_of(f"name: x\nbase: {{{base}}}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("partitions: 3", "go under `base`"),
        ("sweep: []", "Did you mean sweeps"),
        ("- a", "expected `key: value` pairs"),
        ("sweeps: [{name: a}, {name: a}]", "also named 'a'"),
        ("sweeps: [{name: a, threads: 2}]", "under `fixed`"),
        ("sweeps: [vary: {threads: []}]", "no values"),
        ("sweeps: [vary: {}]", "is empty"),
        ("sweeps:\n- vary:\n    threads: 100,200", "in brackets"),
        ("sweeps: [vary: {threads: 5..1}]", "Write 1..5"),
        ("sweeps: [vary: [{threads: 1}, {topics: 1}]]", "same keys"),
        ("sweeps: [{vary: {threads: 1}, fixed: {threads: 2}}]", "both fixed and varied"),
        ("sweeps: [ramp: [50%]]", "planned load"),
        ("sweeps: [ramp: [5, 4]]", "higher than the one before"),
        ("sweeps: [vary: {threads: 1..1e15}]", "10,000 points"),
        ("sweeps: [vary: {threads: &a 1..999, topics: *a, partitions: *a}]", "10,000 points"),
        ("sweeps: [vary: {threads: 1..5000}, vary: {topics: 1..5001}]", "10,000 points"),
    ],
)
def test_bad_structure_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        suite_of(text)
