"""The checker against damage done to a real broker's log."""

import shutil
import struct

import pytest

from brokerlab.drills.checked import CheckedLoad
from brokerlab.drills.model import Account, Loss
from brokerlab.suite.model import Point
from tests.support.kafka import LIGHT, LocalKafka

pytestmark = pytest.mark.kafka

SIZE = 64
POINT = Point(partitions=3, replication_factor=1, record_size=SIZE, producers=2, consumers=2)


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    with LocalKafka(tmp_path_factory.mktemp("kafka")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def fleet(kafka):
    with kafka.fleet(agents=2) as agents:
        agents.restart(LIGHT)
        yield agents


class Segment:
    """Partition 1's log, in which producer 0's records are found by their stamps."""

    def __init__(self, kafka, topic):
        [self._file] = (kafka.log_dir(1) / f"{topic}-1").glob("*.log")
        self._original = self._file.read_bytes()

    def place(self, number):
        return self._original.index(struct.pack(">iiq", 0, 1, number)) - 4

    def value(self, number):
        return self._original[self.place(number) :][:SIZE]

    def write(self, place, data):
        with self._file.open("r+b") as file:
            file.seek(place)
            file.write(data)


def test_planted_duplicates_reordering_and_corruption_are_counted_exactly(kafka, fleet):
    with CheckedLoad(fleet, POINT, "planted") as load:
        load.fill(6000)
        seen = load.finish()
        assert load.audit(seen).total == Account(sent=6000, read=6000)

        log = Segment(kafka, "planted")
        for number in (100, 200):
            log.write(log.place(number), log.value(number - 50))
        for number in (300, 400, 500):
            log.write(log.place(number), log.value(number + 1))
            log.write(log.place(number + 1), log.value(number))
        for number, byte in ((600, 0), (601, 15), (700, 30), (800, SIZE - 1), (900, 5)):
            log.write(log.place(number) + byte, bytes([log.value(number)[byte] ^ 1]))
        books = load.audit(seen)

    assert books.total == Account(sent=6000, read=5993, lost=7, duplicated=2, out_of_order=3, corrupt=5)
    assert books.partitions[0] == books.partitions[2] == Account(sent=2000, read=2000)
    assert [(each.first, each.records) for each in books.losses] == [
        (100, 1), (200, 1), (600, 2), (700, 1), (800, 1), (900, 1),
    ]  # fmt: skip


def test_a_batch_that_cannot_be_unpacked_is_corrupt_and_the_rest_is_read(kafka, fleet):
    with CheckedLoad(fleet, POINT.model_copy(update={"consumers": 0}), "torn") as load:
        load.fill(6000)
        log = Segment(kafka, "torn")
        log.write(log.place(500) - 2, b"\xff\x7e")  # the value's length
        account = load.audit(load.finish()).total
    assert 0 < account.lost == account.corrupt <= 16384 // SIZE
    assert account.read == 6000 - account.lost


def test_records_that_the_broker_rejects_are_refused(fleet):
    point = POINT.model_copy(
        update={"consumers": 0, "record_size": 20_000, "topic": {"max.message.bytes": "999"}}
    )
    with CheckedLoad(fleet, point, "refused") as load:
        load.fill(12)
        assert load.audit(load.finish()).total == Account(sent=12, refused=12)


def test_wiping_the_only_replica_loses_just_what_the_offsets_say_was_there(kafka, fleet):
    with CheckedLoad(fleet, POINT.model_copy(update={"consumers": 0}), "wiped") as load:
        load.fill(3001)
        ends = fleet.admin.end_offsets(["wiped"], 3)
        kafka.kill(1)
        shutil.rmtree(kafka.log_dir(1) / "wiped-2")
        kafka.start(1)
        assert fleet.admin.end_offsets(["wiped"], 3, timeout=180) == [*ends[:2], 0]
        load.fill(6000)
        books = load.audit(load.finish())
    assert [each.lost for each in books.partitions] == [0, 0, ends[2]]
    assert books.total == Account(sent=9001, read=9001 - ends[2], lost=ends[2])
    assert books.losses == [Loss(partition=2, producer=each, first=0, records=500) for each in (0, 1)]
