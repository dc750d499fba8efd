"""What it costs to account for every record, against the `java` driver, which checks nothing.

    python -m benchmarks.checker [RECORDS]

One producer and one consumer move 100-byte records as fast as they can, through one broker. The unchecked
load runs before and after the checked one, with a tenth of the records each time, and the same settings
and heap. It exits with 1 if the agent's peak resident memory reached 256 MB, if the checked load kept under
80% of the unchecked rate, or if a record is not accounted for. 100 million records need 11 GB of disk.
"""

import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from brokerlab.analysis.figures import headline
from brokerlab.drills.checked import CheckedLoad
from brokerlab.drills.model import Account
from brokerlab.kafka.fleet import Fleet
from brokerlab.profile import jvm
from brokerlab.suite.model import Point
from brokerlab.trials.trial import run_trial
from tests.support.kafka import LocalKafka

MOST_BYTES = 256e6
LEAST_SHARE = 0.8
POINT = Point(
    mode="end_to_end",
    consumers=1,
    replication_factor=1,
    record_size=100,
    duration=None,
    producer={"acks": "all", "batch.size": "262144", "linger.ms": "5", "buffer.memory": str(4 << 20)},
    consumer={"max.poll.records": "5000"},
    client_jvm={"heap": str(72 << 20), "flags": "-Xmn36m"},
)


def unchecked(fleet: Fleet, records: int) -> float:
    point = POINT.model_copy(update={"records": records})
    return headline(point, run_trial(fleet, point, "unchecked"))


def checked(fleet: Fleet, records: int) -> tuple[float, float, Account]:
    """Seconds to write and consume the records, seconds to audit them, and their account."""
    with CheckedLoad(fleet, POINT, "checked") as load:
        began = time.monotonic()
        load.fill(records)
        moved = time.monotonic()
        account = load.audit(load.finish()).total
        return moved - began, time.monotonic() - moved, account


def peak_bytes(fleet: Fleet) -> int:
    return (
        int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{fleet.links[0].pid}/status").read_text())[0]) * 1024
    )


def main() -> int:
    records = int(float(sys.argv[1])) if len(sys.argv) > 1 else 100_000_000
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalKafka(folder, heap="1g", flags=["-XX:+UseParallelGC"]) as kafka,
        kafka.fleet() as fleet,
    ):
        before = unchecked(fleet, records // 10)
        # A new agent, so that the peak is the checker's own. It starts cold, where the peer is warmed up.
        fleet.restart(jvm.flags(POINT.client_jvm))
        moving, auditing, account = checked(fleet, records)
        peak = peak_bytes(fleet)
        fleet.restart(jvm.flags(POINT.client_jvm))
        after = unchecked(fleet, records // 10)
    peer, rate, overall = statistics.mean([before, after]), records / moving, records / (moving + auditing)
    print(f"unchecked: {before:,.0f} records/s before, {after:,.0f} after")
    print(f"checked: {rate:,.0f} records/s ({rate / peer:.0%})")
    print(f"with the audit's second reading: {overall:,.0f} records/s ({overall / peer:.0%})")
    print(f"peak resident memory of the agent: {peak / 1e6:.0f} MB")
    print(f"account: {account.model_dump(exclude_defaults=True)}")
    whole = account == Account(sent=records, read=records)
    return 0 if whole and peak < MOST_BYTES and rate >= LEAST_SHARE * peer else 1


if __name__ == "__main__":
    sys.exit(main())
