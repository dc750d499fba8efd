"""Whether a disk with no signature holds anything.

A disk that the lab gives up may still hold Kafka's old bytes. It gets a note in its first sector with
their digest, so that it counts as blank again for as long as nobody writes to it.
"""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

MIB = 2**20
NOTE = re.compile(rb"brokerlab gave up this disk: ([0-9]{1,9}) ([0-9a-f]{64})\n\x00*")
NOTE_BYTES = 512


def offsets(size: int, scan_mib: int) -> list[int]:
    """Where to read a MiB: everywhere on a small disk, else at both ends and evenly in between."""
    pieces = -(-size // MIB)
    if pieces <= scan_mib:
        return [n * MIB for n in range(pieces)]
    edge = max(1, scan_mib // 8)
    between = scan_mib - 2 * edge
    spread = (n * pieces // between for n in range(between))
    return [n * MIB for n in sorted({*range(edge), *spread, *range(pieces - edge, pieces)})]


def _pieces(path: str, scan_mib: int) -> Iterator[tuple[int, bytes]]:
    with Path(path).open("rb", buffering=0) as disk:
        # Read the disk and not a stale cache of it, and no more of it than we ask for.
        os.posix_fadvise(disk.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        os.posix_fadvise(disk.fileno(), 0, 0, os.POSIX_FADV_RANDOM)
        for offset in offsets(disk.seek(0, os.SEEK_END), scan_mib):
            yield offset, os.pread(disk.fileno(), MIB, offset)


def _digest(path: str, scan_mib: int) -> str:
    digest = hashlib.sha256()
    for offset, piece in _pieces(path, scan_mib):
        digest.update(piece if offset else piece[NOTE_BYTES:])
    return digest.hexdigest()


def first_data(path: str, scan_mib: int) -> int | None:
    """The offset of the first byte found that may be someone's, or None if the disk looks blank."""
    for offset, piece in _pieces(path, scan_mib):
        if not offset and (note := NOTE.fullmatch(piece[:NOTE_BYTES])):
            return None if _digest(path, int(note[1])) == note[2].decode() else 0
        if piece != bytes(len(piece)):
            return offset + len(piece) - len(piece.lstrip(b"\0"))
    return None


def give_up(path: str, scan_mib: int) -> None:
    """Erase the filesystem's signature, and leave the disk so that `first_data` finds nothing."""
    _write_at_start(path, bytes(MIB))
    if first_data(path, scan_mib) is not None:
        _write_at_start(path, f"brokerlab gave up this disk: {scan_mib} {_digest(path, scan_mib)}\n".encode())


def _write_at_start(path: str, data: bytes) -> None:
    with Path(path).open("r+b", buffering=0) as disk:
        disk.write(data)
        os.fsync(disk.fileno())
