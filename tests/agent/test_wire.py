"""What `wire` sends is what the official consumer reads."""

import hashlib
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from brokerlab.suite import payloads
from brokerlab.tools import agent
from brokerlab.tools.java import java
from brokerlab.trials.agent_trial import AgentTrial
from brokerlab.trials.topics import Topics
from brokerlab.trials.watch import Hooks, Watch
from tests.agent.common import PREFIX, point
from tests.support.kafka import LIGHT
from tests.support.shell import sh

pytestmark = pytest.mark.kafka
CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]  # in the order of their numbers in a batch's attributes
LINES = [hashlib.sha256(bytes([n])).hexdigest() * (1 + n % 5) for n in range(256)]


@pytest.fixture
def write(fleet, tmp_path):
    """Runs a trial, and keeps its topic until the test ends."""
    (file := tmp_path / "payloads.txt").write_text("\n".join(LINES))
    with ExitStack() as stack:

        def run(hooks=None, **changes):
            asked, watch = point(driver="wire", payload_file=str(file), **changes), Watch(hooks or Hooks())
            topics = stack.enter_context(Topics(fleet.admin, asked, PREFIX, watch))
            return topics.names[0], AgentTrial(fleet, asked, payloads.for_point(asked), watch).write(topics)

        yield run


def read_back(kafka, topics):
    program = [java(), *LIGHT, "-cp", f"{agent.jars()}/*", Path(__file__).with_name("ReadBack.java")]
    printed = sh(*program, kafka.bootstrap, *topics, timeout=120)
    found = defaultdict(list)
    for topic, timestamp, value in map(str.split, printed.splitlines()):
        found[topic].append((int(timestamp) / 1000, value))
    return found


def test_every_codec_is_read_back_intact_with_fresh_timestamps(kafka, write):
    written = {
        codec: write(records=1003, warmup=0, rate=1000, producer={"compression.type": codec})
        for codec in CODECS
    }
    found = read_back(kafka, [topic for topic, _ in written.values()])
    for codec, (topic, seen) in written.items():
        times, values = zip(*found[topic], strict=True)
        assert len(values) == seen.produced.records == 1003
        assert set(values) <= set(LINES)
        assert sum(map(len, values)) == seen.produced.bytes
        assert (
            seen.window_start - 0.1 < min(times) < max(times) - 0.3 < seen.window_start + seen.window_seconds
        )
        segment = next(kafka.folder.glob(f"data-*/{topic}-0/*.log")).read_bytes()
        assert segment[22] & 7 == CODECS.index(codec)


def test_writing_and_fetching_follow_a_leader_change(kafka, fleet, write):
    leaders = []

    def move_leaders(tick):
        if tick.phase == "measure" and not leaders:
            leaders.extend(each.leader for each in fleet.admin.partitions(fleet.admin.list_topics()))
            stopping.append(pool.submit(kafka.stop, 2))

    stopping = []
    try:
        with ThreadPoolExecutor() as pool:
            topic, seen = write(
                Hooks(tick=move_leaders), mode="end_to_end", consumers=2, replication_factor=2, records=7000,
                rate=1000, warmup=0, producer={"acks": "all", "compression.type": "lz4"},
            )  # fmt: skip
            finished = time.time()
            stopping[0].result()
        assert set(leaders) == {1, 2}
        assert {each.leader for each in fleet.admin.partitions([topic])} == {1}
        # Broker 2 took its last record well before the trial did, so its partitions went on elsewhere.
        last_write = max(file.stat().st_mtime for file in kafka.log_dir(2).glob(f"{topic}-*/*.log"))
        assert last_write < finished - 1
        values = [value for _, value in read_back(kafka, [topic])[topic]]
    finally:
        if 2 not in kafka.processes:
            kafka.start(2)
            kafka.wait_until_ready()
    assert (seen.produced.records, seen.errors) == (7000, 0)
    # A batch in flight at the change may be written twice, as with any producer that is not idempotent.
    assert 7000 <= len(values) == seen.log_records == seen.consumed.records < 8000
    assert set(values) <= set(LINES)
