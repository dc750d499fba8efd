"""The figures are true, against real Kafka."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from brokerlab.analysis.figures import records_per_s
from brokerlab.kafka.fleet import Fleet
from brokerlab.remote.ssh import Connection
from brokerlab.results.histogram import decode, percentiles_ms
from brokerlab.trials.trial import Hooks
from tests.agent.common import trial

pytestmark = pytest.mark.kafka
both_drivers = pytest.mark.parametrize("driver", ["java", "wire"])


def timed(latency):
    return sum(decode(each).total for each in latency.histograms)


@both_drivers
@pytest.mark.parametrize("acks", ["0", "1", "all"])
def test_acknowledged_counts_equal_the_growth_of_the_offsets(fleet, driver, acks):
    seen = trial(fleet, driver=driver, producers=3, threads=2, replication_factor=2, producer={"acks": acks})
    assert (seen.errors, seen.notes) == (0, [])
    assert seen.produced.total_records == seen.log_records == 2600
    assert timed(seen.produce_latency) == 2000
    assert len(seen.produce_latency.histograms) == len(seen.generators) == 2
    assert seen.settings["producer"]["acks"] == acks


@both_drivers
def test_a_count_is_sent_exactly_and_read_by_every_group(fleet, driver):
    seen = trial(
        fleet, driver=driver, mode="end_to_end", records=10_007, rate="max", warmup=0,
        producers=3, topics=2, consumers=3, consumer_groups=2,
    )  # fmt: skip
    assert seen.produced.records == seen.log_records == 10_007
    assert seen.produced.bytes == 10_007 * 200
    assert seen.consumed.records == timed(seen.end_to_end_latency) == 2 * 10_007
    assert seen.produce_latency.origin == "send"
    assert (seen.join_seconds is not None) == (driver == "java")


def test_a_warm_up_is_no_part_of_a_count(fleet):
    seen = trial(fleet, mode="end_to_end", records=501, consumers=7, assignment="assigned", keys="skewed")
    assert (seen.produced.records, seen.consumed.records) == (501, 501)
    assert seen.log_records == 600 + 501


def test_a_frozen_broker_shows_in_the_tail_and_the_rate_still_holds(kafka):
    """Frozen for 3 s of 20, a twentieth of the records wait over 2 s, and a hundredth over 2.8 s."""
    clients = [{}, {"producer": {"buffer.memory": "131072"}}, {"driver": "wire"}]
    measuring = [threading.Event() for _ in clients]

    def run(fleet, changes, started):
        hooks = Hooks(tick=lambda tick: started.set() if tick.phase == "measure" else None)
        return trial(fleet, hooks, rate=1000, warmup=4, duration=20, **changes)

    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        fleets = [stack.enter_context(kafka.fleet()) for _ in clients]
        trials = pool.map(run, fleets, clients, measuring)
        assert all(started.wait(60) for started in measuring)
        time.sleep(5)
        kafka.freeze_for(3)
        for seen in trials:
            found = percentiles_ms(seen.produce_latency.histograms)
            print(found, seen.produced.records)
            assert found["p95"] == pytest.approx(2000, rel=0.2)
            assert found["p99"] == pytest.approx(2800, rel=0.2)
            assert seen.produced.records / seen.produced.seconds == pytest.approx(1000, rel=0.01)
            assert sorted(seen.produced.per_second)[1] == 0
            assert (timed(seen.produce_latency), seen.unsent, seen.errors) == (20_000, 0, 0)


@both_drivers
def test_a_stall_across_the_end_of_the_window_is_not_hidden(kafka, fleet, driver):
    def freeze_once(tick):
        if tick.phase == "measure" and not frozen:
            frozen.append(True)
            kafka.freeze_for(3)

    frozen = []
    small = {"buffer.memory": "131072"}
    seen = trial(fleet, Hooks(tick=freeze_once), driver=driver, warmup=0, duration=2.5, producer=small)
    assert seen.unsent > 0
    assert seen.log_records + seen.unsent == timed(seen.produce_latency) == 5000
    assert percentiles_ms(seen.produce_latency.histograms)["p95"] > 2000


@both_drivers
@pytest.mark.parametrize(
    "changes",
    [{"rate": 100, "producer": {"linger.ms": "5000", "batch.size": "1000000"}}, {"rate": 0.5}],
    ids=["a long linger", "rare records"],
)
def test_the_edges_of_the_window_do_not_move_a_set_rate(fleet, driver, changes):
    seen = trial(fleet, driver=driver, mode="end_to_end", consumers=1, warmup=1, duration=2, **changes)
    assert records_per_s(seen.produced) == pytest.approx(changes["rate"], rel=0.01)
    assert records_per_s(seen.consumed) == pytest.approx(changes["rate"], rel=0.01)
    assert seen.window_seconds == 2


def test_the_warm_ups_backlog_is_not_counted_in_the_window(kafka, fleet):
    freezer = threading.Thread(target=kafka.freeze_for, args=[1.4])
    seen = trial(fleet, Hooks(before_load=freezer.start), warmup=1, duration=3)
    freezer.join()
    assert sum(seen.produced.per_second) > 7000
    assert records_per_s(seen.produced) == pytest.approx(2000, rel=0.01)


def test_a_backlog_that_grows_in_the_clients_buffer_lowers_the_figure(kafka, fleet):
    freezer = threading.Timer(1, kafka.freeze_for, [3])
    seen = trial(fleet, Hooks(before_load=freezer.start), rate=500, warmup=0, duration=3)
    freezer.join()
    assert (seen.unsent, seen.log_records) == (0, 1500)
    assert records_per_s(seen.produced) < 425


@both_drivers
def test_a_consumer_that_runs_out_of_data_is_timed_to_its_last_record(fleet, driver):
    reads = []
    hooks = Hooks(before_read=lambda: reads.append(time.time()))
    seen = trial(
        fleet, hooks, driver=driver, mode="consume", rate="max", backlog=4_000_000, consumers=2, duration=30
    )
    assert seen.consumed.records == seen.log_records == 20_000
    assert seen.consumed.seconds == seen.window_seconds == seen.drain_seconds < 10
    assert len(reads) == 1
    assert reads[0] <= seen.window_start
    assert seen.produced is None


@both_drivers
def test_a_backlog_is_drained_while_producing(fleet, driver):
    seen = trial(fleet, driver=driver, mode="end_to_end", backlog=2_000_000, consumers=2, duration=3)
    assert seen.consumed.total_records == 10_000 + seen.log_records
    assert seen.consumed.records > 10_000
    assert 0 < seen.drain_seconds < 3
    assert seen.lag[-1] < 2000
    assert timed(seen.end_to_end_latency) == 6000


@pytest.mark.parametrize(
    ("driver", "codec", "compressibility", "keys", "ratio"),
    [("java", "zstd", 0, "random", 1), ("java", "lz4", 0.5, "none", 2), ("wire", "gzip", 0.75, "none", 4)],
)
def test_payloads_compress_as_asked_even_in_huge_batches(fleet, driver, codec, compressibility, keys, ratio):
    seen = trial(
        fleet, driver=driver, records=8000, record_size=1000, rate="max", warmup=0, threads=4, partitions=2,
        keys=keys, compressibility=compressibility,
        producer={"compression.type": codec, "batch.size": "900000", "linger.ms": "500"},
    )  # fmt: skip
    assert seen.compression_ratio == pytest.approx(ratio, rel=0.1)


def test_distant_load_hosts_compare_their_clocks_through_a_broker(kafka):
    far = Connection((sys.executable, str(Path(__file__).with_name("far_host.py"))))
    with Fleet([kafka.launch("near"), kafka.launch("far", reach=far)]) as fleet:
        seen = trial(fleet, mode="end_to_end", consumers=1, assignment="assigned", rate=200, duration=2)
        direct = fleet.offsets()[1].error_us
    latency = seen.end_to_end_latency
    assert 0 < latency.clock_error_us < direct / 3
    assert timed(latency) == 400
    # Taking the way there to be as long as the way back would put every latency 100 ms out.
    acknowledged = percentiles_ms(seen.produce_latency.histograms)["p50"]
    assert 0 < percentiles_ms(latency.histograms)["p50"] < acknowledged + 50
