"""What the agents fill their records with."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brokerlab.errors import InputError
from brokerlab.inputs.text import read_bytes
from brokerlab.suite.model import Point

MIB = 2**20
LARGEST_FILE = 64 * MIB
DEFAULT_BATCH = 16384  # Kafka's batch.size
_SMALLEST_POOL, _LARGEST_POOL = 4 * MIB, 128 * MIB
_MOST_VALUES = 1_000_000


@dataclass(frozen=True)
class Payloads:
    recipe: dict[str, Any]  # Payloads.Recipe, in the agent
    mean_size: float
    notes: tuple[str, ...] = ()


def for_point(point: Point) -> Payloads:
    if point.payload_file is None:
        count = min(max(2, _pool_bytes(point) // max(1, point.record_size)), _MOST_VALUES)
        recipe = {"size": point.record_size, "compressibility": point.compressibility, "count": count}
        return Payloads(recipe, point.record_size)
    values = read_file(Path(point.payload_file))
    size = sum(map(len, values))
    notes = []
    if codec(point) != "none" and size < _batch_bytes(point):
        notes.append(
            f"The payload file holds only {size:,} bytes, so records repeat within a batch, "
            "and compress better than real traffic would."
        )
    lines = [base64.b64encode(value).decode() for value in values]
    return Payloads({"lines": lines}, size / len(values), tuple(notes))


def codec(point: Point) -> str:
    return point.producer.get("compression.type", "none")


def read_file(path: Path) -> list[bytes]:
    try:
        data = read_bytes(path, LARGEST_FILE, "use a sample of it")
    except InputError as error:
        raise InputError(f"payload_file: {error}") from None
    if not (values := split(data)):
        raise InputError(f"payload_file: {path} is empty. Put one record on each line.")
    return values


def split(data: bytes) -> list[bytes]:
    """Text has one record on each line. Anything else is one record, since its newlines are data."""
    encoding = json.detect_encoding(data)
    # These are guessed from a zero in the first two bytes, which Avro and Protobuf records have too.
    if encoding.endswith(("-be", "-le")):
        return [data]
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        return [data]
    return [data] if "\0" in text else [line for line in text.encode().splitlines() if line]


def _batch_bytes(point: Point) -> int:
    """About how much one batch holds before compression."""
    return int(int(point.producer.get("batch.size", DEFAULT_BATCH)) / max(0.02, 1 - point.compressibility))


def _pool_bytes(point: Point) -> int:
    """Enough that no batch holds a payload twice, which a codec would reduce to nothing."""
    # With keys, all partitions' batches fill at once.
    filling = point.topics * (1 if point.keys == "none" else point.partitions)
    return min(max(_SMALLEST_POOL, 4 * filling * _batch_bytes(point)), _LARGEST_POOL)
