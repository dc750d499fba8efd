import pytest

from brokerlab.errors import InputError
from brokerlab.inputs import units
from brokerlab.inputs.node import Node

NAMES = {"cores": 4, "memory": 16 << 30}


@pytest.mark.parametrize(
    ("unit", "value", "spellings"),
    [
        (
            units.count,
            10_000,
            ["10000", "10_000", "1e4", "1E+4", "10k", "10 K", "10,000", "10\u202f000", "10000.0"],
        ),
        (units.count, 1_500_000, ["1.5M", "1,500,000", "1.5 million", "1'500'000"]),
        (units.count, -1, ["-1", "\u20131", "\u22121"]),
        (units.rate, 30_000, ["30k/s", "30000 records/s", "30,000 msg/sec"]),
        (units.size, 1024, ["1024", "1KiB", "1 KiB", "1\u00a0kib", "1Ki", "1024 B", "0.5 * 2KiB"]),
        (units.size, 500_000_000, ["500MB", "0.5 GB", "5e8"]),
        (units.jvm_size, 6 << 30, ["6g", "6G", "6GiB", "6144m"]),
        (units.seconds, 90, ["90", "90s", "1.5min", "1m30s", "1 min 30 s", "90000ms", "90 Seconds"]),
        (units.time_in("ms"), 600_000, ["600000", "10min", "600k"]),
        (units.latency, 0.00025, ["250us", "250\u00b5s", "0.25ms"]),
        (units.share, 0.05, ["0.05", "5%", "5 %", ".05"]),
        (
            units.count,
            8,
            ["2 * cores", "2 x cores", "2\u00d7cores", "cores+4", "max(cores, 8)", "(cores - 2) * 4"],
        ),
        (units.size, 4 << 30, ["min(6GiB, memory / 4)", "1 GiB if memory < 8 GiB else 4 GiB"]),
    ],
)
def test_spellings(unit, value, spellings):
    read = {text: Node(text, "f").number(unit, least=-1, names=NAMES) for text in spellings}
    assert read == dict.fromkeys(spellings, value)


@pytest.mark.parametrize(
    ("unit", "text", "message"),
    [
        (units.size, "1k", r"1KiB \(1024 bytes\) or 1KB \(1000 bytes\)"),
        (units.size, "1,500 KiB", "comma .* ambiguous"),
        (units.size, "5s", "not a size"),
        (units.count, "30.000", "point .* ambiguous"),
        (units.count, "1.5", "not a whole number"),
        (units.count, "1e99", "too large"),
        (units.count, "1e999999999", "not a number"),
        (units.count, "-1", "too small"),
        (units.count, ".nan", "not a number"),
        (units.count, "true", "not a number"),
        (units.rate, "10MB/s", "records per second"),
        (units.latency, "50", "needs a unit"),
        (units.share, "5", "write 5%"),
        (units.count, "2 * core", "Did you mean cores"),
        (units.count, "cores / 0", "divides by zero"),
        (units.count, "cores ** 99", "cannot be worked out"),
        (units.count, "cores.real", "is not known"),
        (units.count, "min(cores", "put it in quotes"),
    ],
)
def test_refusals(unit, text, message):
    with pytest.raises(InputError, match=f"^f:3: key: .*{message}"):
        Node(text, "f", 3, "key").whole(unit, names=NAMES)


def test_an_expression_rounds_down():
    assert Node("cores / 3", "f").whole(names=NAMES) == 1
