import subprocess

import pytest

from brokerlab.suite.model import Point
from brokerlab.trials.search import search_rate
from brokerlab.trials.trial import run_trial
from tests.support.kafka import LocalKafka

QUOTA = 2_000_000
RECORD_SIZE = 2000


@pytest.mark.kafka
@pytest.mark.slow
@pytest.mark.parametrize("entity", ["clients", "users"])
def test_the_search_finds_a_brokers_quota(tmp_path, entity):
    point = Point(
        rate="search",
        record_size=RECORD_SIZE,
        partitions=1,
        replication_factor=1,
        warmup=1,
        duration=5,
        producer={"acks": "1", "batch.size": "131072", "linger.ms": "20", "buffer.memory": "4194304"},
    )
    with LocalKafka(tmp_path) as kafka, kafka.fleet() as fleet:
        quota = ["--add-config", f"producer_byte_rate={QUOTA}", "--entity-type", entity, "--entity-default"]
        subprocess.run(kafka.tool("ConfigCommand", "--alter", *quota, flags=()), check=True, timeout=120)
        hold, steps = search_rate(point, lambda probe: run_trial(fleet, probe, "quota"))
    print(*steps, sep="\n")
    assert hold.offered_rate * RECORD_SIZE == pytest.approx(QUOTA, rel=0.05)
    assert len(steps) <= 10
