"""A suite's `optimize`: what is read, what is refused, where it starts and what it costs."""

import itertools
import json
import random
import re
from datetime import UTC, datetime

import pytest

from brokerlab import paths
from brokerlab.analysis import durability
from brokerlab.drills.load import load_drills
from brokerlab.errors import InputError
from brokerlab.kafka_keys import risk
from brokerlab.lab.cluster import Cluster, Hardware, Host
from brokerlab.lab.model import Lab
from brokerlab.optimize.space import risks, with_starts
from brokerlab.results.model import Run
from brokerlab.suite import space_values
from brokerlab.suite.estimate import estimate, restart_seconds, trial_seconds
from brokerlab.suite.load import load_variants
from brokerlab.suite.model import Suite
from brokerlab.suite.optimize_rules import is_paced
from brokerlab.suite.shape import Shape
from brokerlab.trials.resume import check_suite
from brokerlab.workflow.checks import _check_suite
from tests.support.shell import run
from tests.support.suites import suite_of

MANUAL = paths.shipped("docs", "optimize.md").read_text(encoding="utf-8")
EXAMPLE = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[0]
MIX = "workloads: {a: {rate: 100, producer.linger.ms: 20}, b: {rate: 200, consumers: 1}}"
DOZEN = ", ".join(f"w{n}: {{rate: {n}00, consumers: 1, producer.linger.ms: {n}}}" for n in range(1, 13))
CAPTURED = f"workloads: {{{DOZEN}}}"


def text_of(optimize="", base=""):
    return f"base: {{{base}}}\noptimize: {{{optimize}}}"


def searching(space, base="", scale=1.0, **shape):
    return suite_of(text_of(f"space: {{{space}}}", base), scale, **shape)


def shown(space):
    """By key, its values, with the start in brackets."""
    return {
        each.key: " ".join(f"[{v}]" if at == each.start else v for at, v in enumerate(each.values))
        for each in space
    }


def test_the_manuals_example():
    suite = suite_of(EXAMPLE)
    assert (suite.optimize.goal, suite.optimize.trials, len(suite.points)) == ("throughput", 60, 1)
    assert shown(suite.optimize.space) == {
        "producer.batch.size": "4KiB 8KiB [16KiB] 32KiB 64KiB 128KiB 256KiB 512KiB 1MiB",
        "producer.compression.type": "[none] lz4 zstd",
        "broker.num.io.threads": "2 3 4 6 8 10 15 20 24",
        "jvm.heap": "1GiB 4GiB",
    }
    assert [each.ordered for each in suite.optimize.space] == [True, False, True, True]
    assert [each.restart for each in suite.optimize.space] == [False, False, False, True]
    assert is_paced(suite)


def test_the_manuals_ranges():
    rows = re.findall(r"^\| `(\w+\.\.\w+)` \| (.*) \|$", MANUAL, re.MULTILINE)
    assert rows
    for typed, values in rows:
        [found] = searching(
            f"broker.replica.fetch.{'max.bytes' if 'B' in typed else 'backoff.ms'}: {typed}"
        ).optimize.space
        assert ", ".join(found.values) == values


@pytest.mark.parametrize(
    ("space", "base", "values", "ordered", "restart"),
    [
        ("producer: {linger.ms: 0..1s}", "", "0 1 3 [5] 10 30 100 300 1000", True, False),
        (
            "producer.batch.size: [1MB, 16384, 16KiB]",
            "producer.batch.size: 20000",
            "16KiB [20KB] 1MB",
            True,
            False,
        ),
        ("producer.linger.ms: [unset, 50]", "", "[5] 50", True, False),
        ("producer.linger.ms: 50", "client_version: 3.9.2", "[0] 50", True, False),
        ("producer.linger.ms: 50", "driver: librdkafka", "[unset] 50", False, False),
        ("producer.acks: [1, -1]", "", "[all] 1", False, False),
        ("producer.send.buffer.bytes: [1MiB, -1]", "", "-1 [128KiB] 1MiB", False, False),
        (
            "consumer.fetch.min.bytes: 1..1MiB",
            "consumers: 1",
            "[1] 1KiB 4KiB 16KiB 64KiB 256KiB 1MiB",
            True,
            False,
        ),
        ("partitions: 100..120", "partitions: 110", "100 105 [110] 115 120", True, False),
        ("topic.min.cleanable.dirty.ratio: [0.5, 25%]", "", "0.25 0.5", True, False),
        ("topic.cleanup.policy: [[compact, delete]]", "keys: random", "compact,delete", False, False),
        ("jvm.heap: 1.5GiB..4g", "jvm.flags: -Xmx2g", "1536MiB [2GiB] 3GiB 4GiB", True, True),
        ("jvm.G1HeapRegionSize: [16m, 16MiB, 4m]", "", "4MiB 16MiB", True, True),
        ("jvm.flags: [[-Xss1m, -Da=b], -Xss2m]", "", "-Xss1m -Da=b -Xss2m", False, True),
        ("disk.read_ahead_kb: 128KiB..8MiB", "", "128 256 512 1024 2048 4096 8192", True, True),
        ("client_jvm.heap: 2g", "", "[unset] 2GiB", False, True),
        ("kernel.net.ipv4.tcp_rmem: [4KiB 128KiB 1MiB]", "", "4096 131072 1048576", False, True),
        ("broker.num.io.threads: [4, unset]", "", "unset 4", False, True),
        ("broker.num.io.threads: 4", "broker.num.io.threads: unset", "[unset] 4", False, True),
        ("broker.queued.max.requests: [1k, 100]", "", "100 1000", True, True),
        ("producer.linger.ms: 50", MIX, "[5] 50", True, False),
        ("workloads: {a: {producer: {linger.ms: 50}}}", MIX, "[20] 50", True, False),
        ("workloads.b.partitions: 12", f"partitions: 3, {MIX}", "[3] 12", True, False),
    ],
)
def test_a_keys_values(space, base, values, ordered, restart):
    [found] = searching(space, base).optimize.space
    assert (shown([found])[found.key], found.ordered, found.restart) == (values, ordered, restart)


def test_any_range_gives_a_few_rising_values_with_both_ends():
    draw = random.Random(1)
    for key, _ in itertools.product(("producer.batch.size", "producer.linger.ms"), range(300)):
        low, high = sorted(draw.choice((1, 1000, 1024)) * int(2 ** draw.uniform(-1, 20)) for _ in "ab")
        steps = space_values.round_steps(key, low, high)
        assert steps == sorted(set(steps))
        assert (steps[0], steps[-1]) == (low, high)
        assert min(3, high - low + 1) <= len(steps) <= 9, (key, steps)
        assert [space_values.amount(space_values.spelt(key, str(each))) for each in steps] == steps


@pytest.mark.parametrize(
    ("base", "goal"),
    [
        ("", "throughput"),
        ("rate: 100", "latency"),
        (MIX, "latency"),
        (f"load_factor: search, {MIX}", "throughput"),
    ],
)
def test_the_default_goal(base, goal):
    assert suite_of(text_of(base=base)).optimize.goal == goal


@pytest.mark.parametrize(
    ("budget", "scale", "expected"),
    [
        ("12", 1, (12, None)),
        ("30 trials", 0.1, (30, None)),
        ("1h 30min", 1, (None, 5400)),
        ("2h", 0.5, (None, 3600)),
        ("1h", 0.001, (None, 36)),
    ],
)
def test_the_budget(budget, scale, expected):
    found = suite_of(text_of(f"budget: {budget}"), scale).optimize
    assert (found.trials, found.seconds) == expected


@pytest.mark.parametrize(
    ("optimize", "base", "shape", "said"),
    [
        ("goal: speed", "", {}, "not one of throughput, latency, cpu"),
        ("goal: throughput", "rate: 100", {}, "load_factor: search"),
        ("goal: latency", "", {}, "Set rate to a number"),
        ("goal: cpu", f"load_factor: search, {MIX}", {}, "Set load_factor to a number"),
        ("goal: cpu", "rate: 100", {"kind": "external"}, "cannot see the CPU"),
        ("", "rate: 100, driver: stock", {}, "gives no latency"),
        ("", "rate: 100, mode: consume", {}, "have no latency"),
        ("", "driver: log4j", {}, "writes a file"),
        ("", "records: 1M, slo: {p99: 1s}", {}, "Set duration"),
        ("", "driver: wire", {"kind": "external"}, "no setting to try"),
        ("budget: 11", "", {}, "12 trials or more"),
        ("budget: 5min", "", {}, "Give 6min or more"),
        ("budget: lots", "", {}, "such as 60"),
        ("producer.linger.ms: 0..5", "", {}, "go under `space`"),
        ("space: {}", "", {}, "remove `space`"),
        ("space: {record_size: [1, 2]}", "", {}, "describes the load"),
        ("space: {workloads.a: [on, off]}", MIX, {}, "describes the load"),
        ("space: {kafka_version: [3.9.2]}", "", {}, "A version is no setting"),
        ("space: {slo.p99: [1s]}", "", {}, "Move it to base"),
        ("space: {profile: [throughput]}", "", {}, "many settings"),
        ("space: {producer.linger.ms: 0..5}", "driver: wire", {}, "Use driver java"),
        ("space: {consumer.fetch.min.bytes: 2}", "", {}, "nothing is consumed"),
        ("space: {producer.lingr.ms: 0..5}", "", {}, "Did you mean linger.ms"),
        ("space: {producer.linger.ms: 5ms}", "", {}, "is where the search starts"),
        ("space: {producer.linger.ms: 100..0}", "", {}, "Write 0..100"),
        ("space: {producer.batch.size: 4..1024KiB}", "", {}, "start at 4KiB, or at 4B"),
        ("space: {producer.linger.ms: []}", "", {}, "has no values"),
        ("space: {producer.linger.ms: [{value: 1, with: {threads: 2}}]}", "", {}, "its own values"),
        ("space: {topic.min.cleanable.dirty.ratio: 0.1..0.9}", "", {}, "List these values"),
        ("space: {producer.batch.size: 1MiB..64MiB}", "", {}, "larger than producer.buffer.memory"),
        ("space: {workloads.c.partitions: 2}", MIX, {}, "no workload c"),
        ("space: {partitions: 2, workloads.a.partitions: 3}", MIX, {}, "in the space too"),
        (
            "space: {producer.linger.ms: 1}",
            f"workloads.b.producer.linger.ms: 9, {MIX}",
            {},
            "Name the workload",
        ),
        ("space: {broker.num.io.threads: 2}", "", {"kind": "external"}, "external cluster"),
        ("space: {kernel.vm.swappiness: 1}", "", {"kind": "local"}, "local run"),
        ("space: {disk.read_ahead_kb: 128}", "", {"tuning_apply": False}, "tuning_apply is false"),
        ("space: {zookeeper.tickTime: 1s}", "", {}, "runs on KRaft"),
        ("space: {jvm.heap: 64GiB}", "", {"memory_bytes": 8 << 30}, "none of its values"),
    ],
)
def test_what_is_refused(optimize, base, shape, said):
    with pytest.raises(InputError) as refused:
        suite_of(text_of(optimize, base), **shape)
    [fault] = refused.value.faults
    assert fault.startswith("my.yml:2: optimize")
    assert said in fault


def test_all_faults_come_at_once():
    wrong = text_of("goal: x, budget: 3, space: {rate: [1], jvm.heep: 1g}", "topics: 0")
    with pytest.raises(InputError) as refused:
        suite_of(f"{wrong}\nsweeps: [vary: {{threads: [1, 2]}}]")
    keys = {fault.split(": ")[1] for fault in refused.value.faults}
    assert keys == {
        "base.topics",
        "sweeps",
        *(f"optimize.{key}" for key in ("goal", "budget", "space.rate", "space.jvm.heep")),
    }


def variants_of(tmp_path, text, scale=1.0, **shape):
    (file := tmp_path / "s.yml").write_text(text)
    return load_variants(file, Shape(**shape), scale)


def test_a_variant_is_the_point_that_a_sweep_would_make(tmp_path):
    changes = {"producer.linger.ms": "50", "workloads.a.producer.batch.size": "64KiB", "jvm.heap": "4GiB"}
    point = variants_of(tmp_path, text_of(base=MIX), 0.5).point(changes)
    [swept] = suite_of(
        f"base: {{repeats: 1, {MIX}}}\nsweeps: [{{name: search, vary: {changes}}}]", 0.5
    ).points
    assert point == swept
    assert [load.producer["linger.ms"] for load in point.workloads.values()] == ["20", "50"]


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"producer.batch.size": "1MiB", "producer.buffer.memory": "512KiB"}, "is larger than"),
        ({"jvm.heap": "64GiB"}, "needs a heap"),
        ({"producer.linger.ms": "soon"}, "not a time"),
    ],
)
def test_a_variant_that_cannot_run_is_skipped(tmp_path, changes, why):
    point = variants_of(tmp_path, text_of()).point(changes)
    assert why in point.skipped
    assert point.varied.keys() == changes.keys()


def test_heaps_that_shrink_to_one_size_count_once():
    found = searching("jvm.heap: [1g, 2g, 16g]", "jvm.heap: 4g", 0.1).optimize.space
    assert shown(found) == {"jvm.heap": "[4GiB] 16GiB"}


@pytest.mark.parametrize("kind", ["local", "hosts", "external"])
@pytest.mark.parametrize(
    ("goal", "base"),
    [
        ("throughput", ""),
        ("throughput", "consumers: 1, driver: librdkafka"),
        ("throughput", "mode: consume, cache: cold"),
        ("throughput", "consumers: 1, assignment: share, producer.buffer.memory: 64KiB"),
        ("latency", "rate: 100, consumers: 1, slo: {p99: 10ms}"),
        ("latency", f"workloads.b.driver: wire, {MIX}"),
        ("cpu", CAPTURED),
    ],
    ids=range(7),
)
def test_the_default_space_is_small_safe_and_runs(tmp_path, kind, goal, base):
    if kind == "external":
        goal, base = goal.replace("cpu", "latency"), base.replace(", cache: cold", "")
    text = text_of(f"goal: {goal}", base)
    optimize, variants = suite_of(text, kind=kind).optimize, variants_of(tmp_path, text, kind=kind)
    assert (3 if kind == "external" else 5) <= len(optimize.space) <= 12
    assert sum(each.restart for each in optimize.space) <= (3 if kind == "hosts" else 0)
    assert not variants.skipped_values(optimize.space)
    assert not risks(optimize)
    for each in optimize.space:
        section, _, name = each.key.partition(".")
        assert not durability.at_stake({each.key: each.values[0]}, {each.key: each.values[-1]})
        assert (
            section in ("producer", "consumer", "workloads") or risk.of_key(section, name) is risk.Risk.SAFE
        )
        assert not each.key.endswith(("buffer.memory", "partitions"))


def test_the_default_space_reaches_the_workloads_that_have_their_own_values():
    keys = [each.key for each in suite_of(text_of(base=CAPTURED)).optimize.space]
    assert [key for key in keys if "linger" in key] == [
        f"workloads.w{n}.producer.linger.ms" for n in (12, 11)
    ]
    assert "producer.batch.size" in keys


def test_the_default_space_keeps_to_the_bound_and_the_topics_limit():
    found = shown(suite_of(text_of(base="slo: {p99: 10ms}, topic.max.message.bytes: 32KiB")).optimize.space)
    assert (found["producer.linger.ms"], found["producer.batch.size"]) == (
        "0 1 2 [5]",
        "[16KiB] 18KiB 20KiB 22KiB 24KiB 26KiB 28KiB 30KiB 32KiB",
    )


def test_a_base_that_cannot_run_is_blamed_itself():
    assert "5 replicas" in suite_of(text_of(base="replication_factor: 5")).points[0].skipped


def test_risky_keys_may_be_listed_and_are_named():
    suite = searching(
        "workloads.a.producer.acks: 1, topic.segment.bytes: 64MiB, broker.num.io.threads: 2", MIX
    )
    assert risks(suite.optimize) == {
        "workloads.a.producer.acks": "can lose data",
        "topic.segment.bytes": "can refuse clients",
    }


IN_FORCE = {
    "broker": {"num.io.threads": "8", "log.segment.bytes": "1073741824", "compression.type": "producer"},
    "jvm": {"flags": "-Xmx1g -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -Xlog:gc*", "heap_bytes": 2**30 + 8},
    "kernel": {"vm.dirty_background_ratio": "10"},
    "disk": {"read_ahead_kb": "128 (sda); 256 (sdb)", "mount_options": "rw,relatime"},
}


def started(suite, **host):
    hardware = Hardware(machine_id="m", cores=8, memory_bytes=32 << 30)
    broker = Host(name="b", groups=["kafka_broker"], hardware=hardware, settings=IN_FORCE, **host)
    cluster = Cluster.model_construct(kafka_version="4.4.0", hosts=[broker])
    shape, now = Shape().model_dump(), datetime.now(UTC)
    return with_starts(Run(id="r", status="running", started=now, suite=suite, cluster=cluster, shape=shape))


@pytest.mark.parametrize(
    ("space", "base", "values", "ordered"),
    [
        ("broker.num.io.threads: [16, 4]", "", "4 [8] 16", True),
        ("broker.num.io.threads: [16, 4]", "broker.num.io.threads: 2", "[2] 4 16", True),
        ("broker.num.io.threads: [32, 4]", "profile: throughput", "4 [16] 32", True),
        ("broker.group.coordinator.threads: 8", "", "[4] 8", True),
        ("broker.queued.max.requests: [100, 1000]", "", "[unset] 100 1000", False),
        ("topic.segment.bytes: [1024MiB, 64MiB]", "", "64MiB [1GiB]", True),
        (
            "workloads.a.topic.segment.bytes: 64MiB",
            f"broker.log.segment.bytes: 1GB, {MIX}",
            "64MiB [1GB]",
            True,
        ),
        ("topic.compression.type: lz4", "", "[producer] lz4", False),
        ("jvm.heap: [1g, 4g]", "", "[1GiB] 4GiB", True),
        ("jvm.MaxGCPauseMillis: [10, 50]", "", "10 [20] 50", True),
        ("jvm.flags: -Xss1m", "", "[unset] -Xss1m", False),
        ("kernel.vm.dirty_background_ratio: 5%", "", "5 [10]", True),
        ("disk.read_ahead_kb: 512", "", "[unset] 512", False),
        ("disk.mount_options: noatime", "", "[unset] noatime", False),
    ],
)
def test_the_start_is_what_is_in_force(space, base, values, ordered):
    [found] = started(searching(space, base))
    assert (shown([found])[found.key], found.ordered) == (values, ordered)


def test_a_space_of_only_what_is_in_force_is_refused():
    with pytest.raises(InputError, match="in force already"):
        started(searching("broker.num.io.threads: 8"))


def test_the_default_space_leaves_alone_a_kernel_that_cannot_be_tuned():
    key, suite = "kernel.vm.dirty_background_ratio", suite_of(text_of())
    assert key in shown(started(suite))
    assert key not in shown(started(suite, tunable=False))
    assert key not in shown(suite_of(text_of(), tuning_apply=False).optimize.space)


def test_the_estimate_covers_the_whole_budget():
    suite, shape = suite_of(EXAMPLE), Shape()
    stored = Suite.model_validate_json(suite.model_copy(update={"points": []}).model_dump_json())
    trial, restart = trial_seconds(stored, shape), restart_seconds(stored, shape, 300)
    assert (trial, restart) == (5 * 26.5, 3 * 20 + 300)
    work = estimate(stored, shape, warmup_limit=300)
    assert (work.trials, work.stages, work.seconds) == (60, 13, 300 + 60 * trial + 12 * restart)
    one = estimate(suite_of("base: {duration: 20s, repeats: 1}"), shape)
    assert work.produced_bytes > 180 * one.produced_bytes
    timed = suite_of(EXAMPLE.replace("budget: 60", "budget: 1h"))
    assert estimate(timed, shape, warmup_limit=300).seconds == 300 + 3600 + trial + restart
    assert estimate(searching("partitions: 3"), shape, warmup_limit=300).seconds == 300 + 60 * 26.5


def test_a_search_resumes_by_its_base_and_optimize(tmp_path):
    before = suite_of(EXAMPLE).model_copy(update={"points": []})
    check_suite(tmp_path, before, suite_of(EXAMPLE.replace("record_size", "repeats: 9, record_size")))
    for old, new in (
        ("60", "70"),
        ("lz4", "gzip"),
        ("50ms", "5ms"),
        (EXAMPLE[EXAMPLE.index("optimize") :], ""),
    ):
        with pytest.raises(InputError, match="the suite has changed"):
            check_suite(tmp_path, before, suite_of(EXAMPLE.replace(old, new)))


def test_a_drill_borrows_the_base_alone(tmp_path):
    (tmp_path / "s.yml").write_text(text_of("space: {kernel.vm.swappiness: 1}", "rate: 123"))
    (drill := tmp_path / "d.yml").write_text("workload: {suite: s.yml}\ntimeline: [kill: broker, restore]")
    [case] = load_drills([str(drill)], Shape(kind="local"), 1.0)
    assert case.point.rate == 123


def test_the_line_before_the_run_names_the_budget_and_the_risks(tmp_path):
    (file := tmp_path / "s.yml").write_text(EXAMPLE)
    lab = Lab.model_construct(suite=str(file), profile="stock", kind="hosts", scale=1.0, resume=None)
    _, line = _check_suite(lab, Shape(), 0)
    assert "optimising throughput over 4 settings in 60 trials" in line
    assert line.endswith("Risky: a change of jvm.heap can refuse clients.")


def test_plan_shows_the_search(tmp_path):
    (file := tmp_path / "s.yml").write_text(EXAMPLE.replace("4GiB", "64GiB"))
    said = run("brokerlab", "plan", file).stdout
    for line in (
        "Budget: 60 trials",
        "[none], lz4, zstd",
        "64GiB is skipped",
        "Risky: a change of jvm.heap",
        "up to 12 restarts",
    ):
        assert line in said
    found = json.loads(run("brokerlab", "plan", file, "--json").stdout)
    heap = found["optimize"]["space"][-1]
    assert (heap["risk"], list(heap["skipped"]), found["estimate"]["trials"]) == (
        "can refuse clients",
        ["64GiB"],
        60,
    )
