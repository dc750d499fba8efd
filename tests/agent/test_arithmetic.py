"""The decisions and sums of a trial, with no Kafka."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brokerlab.errors import InputError
from brokerlab.kafka import clock
from brokerlab.kafka.fleet import with_defaults
from brokerlab.results.model import Flow, Measurement
from brokerlab.suite import driver_limits, payloads
from brokerlab.trials import shares
from brokerlab.trials.job import Member, settled
from brokerlab.trials.measurement import discount
from brokerlab.trials.programs import series
from brokerlab.trials.topics import audit
from brokerlab.trials.watch import TrialFailed
from tests.agent.common import point

few = st.integers(1, 12)


@given(few, few, few, few, few)
def test_every_client_is_on_one_agent_and_every_topic_gets_the_same_load(
    agents, producers, consumers, groups, n
):
    asked = point(
        mode="end_to_end",
        producers=producers,
        consumers=consumers,
        consumer_groups=groups,
        assignment="assigned",
    )
    specs = shares.specs(asked, "t", [f"t-{each}" for each in range(n)], agents)
    writers = [each for spec in specs for each in spec["producers"]]
    assert sorted(each["index"] for each in writers) == list(range(producers))
    assert len({len(each["topics"]) for each in writers}) == 1
    loads = Counter(topic for each in writers for topic in each["topics"])
    assert (len(loads), len(set(loads.values()))) == (n, 1)
    read = [(each["group"], slot) for spec in specs for each in spec["consumers"] for slot in each["slots"]]
    assert sorted(read) == [(group, slot) for group in range(groups) for slot in range(n * 6)]
    clients = [len(spec["producers"]) + len(spec["consumers"]) for spec in specs]
    assert max(clients) - min(clients) <= 1


@given(
    st.integers(-(10**12), 10**12),
    st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 999)), min_size=1),
)
def test_the_true_offset_is_within_the_stated_error_however_lopsided_the_trips(truth, trips):
    found = clock.narrowest((truth - there, truth + back) for there, back in trips)
    assert abs(found.us - truth) <= found.error_us <= min(map(sum, trips)) / 2 + 1


def test_drift_between_hosts_adds_to_the_error_and_a_shared_one_does_not():
    before = [clock.Offset(0, 10), clock.Offset(500, 20)]
    assert clock.error_between(before, [clock.Offset(7000, 10), clock.Offset(7500, 20)]) == 30
    assert clock.error_between(before, [clock.Offset(0, 10), clock.Offset(600, 20)]) == 130


def test_a_group_is_not_ready_in_mid_rebalance():
    def member(generation, partitions):
        return Member(group=0, generation=generation, partitions=partitions)

    assert settled([member(2, 6), member(2, 0)], 6)
    assert not settled([member(1, 6), None], 6)
    assert not settled([member(1, 3), member(2, 3)], 6)
    assert not settled([member(2, 3), member(2, 0)], 6)


def test_acknowledged_records_missing_from_the_log_fail_the_trial():
    with pytest.raises(TrialFailed, match=r"acknowledged 1,000 records.*only 999"):
        audit(1000, 0, 999, acknowledged=True)
    assert audit(1000, 5, 1005, acknowledged=True).notes == []
    assert "twice" in audit(1000, 5, 1006, acknowledged=True).notes[0]


def test_what_acks_0_lost_is_not_counted():
    seen = Measurement(window_start=0, window_seconds=1, load_seconds=1)
    flow = Flow(records=800, bytes=8000, seconds=1, total_records=1000)
    discount(seen, flow, point(producer={"acks": "0"}), in_log=900)
    assert (flow.records, flow.bytes, flow.total_records, seen.error_kinds) == (
        700,
        7000,
        900,
        {"NotInLog": 100},
    )


def test_a_tool_that_prints_its_last_total_late_keeps_its_rate():
    read = series.Series([0, 1_000_000, 1_100_000, 1_200_000, 2_200_000], [0, 10, 110, 210, 215])
    flow = series.flow([read], *series.busy_span([read]), size=10, total=215)
    assert flow.records / flow.seconds == pytest.approx(1000)
    assert series.whole_span([read]) == (0, 2_200_000)
    at_once = series.Series([0, 20_000], [0, 50])
    assert series.busy_span([at_once]) == (0, 20_000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_text_payload_file_is_a_record_a_line(encoding):
    assert payloads.split("één\r\n\r\ntwo\u2028too\n".encode(encoding)) == [
        "één".encode(),
        "two\u2028too".encode(),
    ]


def test_a_binary_payload_file_is_one_record_and_a_bad_one_is_named(tmp_path):
    for record in (b"\x80\n\x01", b"\x08\x00\x10\x01", b"\x00\x01\x00\n\x00\x02", b"ab\x00\n"):
        assert payloads.split(record) == [record]
    (tmp_path / "blank").write_text("\n\n")
    for name, why in (("blank", "is empty"), ("absent", "cannot be read")):
        with pytest.raises(InputError, match=f"payload_file: .*{why}"):
            payloads.read_file(tmp_path / name)


def test_a_small_payload_file_under_a_codec_is_flagged(tmp_path):
    (file := tmp_path / "one").write_text("the same every time")
    assert (
        "repeat"
        in payloads.for_point(point(payload_file=str(file), producer={"compression.type": "lz4"})).notes[0]
    )
    assert not payloads.for_point(point(payload_file=str(file))).notes


def test_a_codec_is_refused_for_a_tool_that_repeats_one_message():
    asked = point(driver="librdkafka", producer={"compression.codec": "lz4"})
    assert [key for key, _ in driver_limits.faults(asked)] == ["producer.compression.codec"]


def test_default_flags_give_way_to_those_that_they_would_clash_with():
    flags = with_defaults(["-XX:+UseZGC", "-Xmx128m"])
    assert [flag for flag in flags if flag.endswith("GC") or flag.startswith("-Xm")] == [
        "-XX:+UseZGC",
        "-Xmx128m",
    ]
