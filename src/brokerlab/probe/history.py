"""A host's raw readings, and what they say of each second of a window."""

import bisect
import math
from array import array
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]  # one for each second; NaN where unknown

# Readings further apart than this say nothing of the single seconds between them.
_LONGEST_GAP = 10.0
# What belongs to one process, and so starts again with the next.
_MACHINE = ("cpu", "disk.", "network.", "tcp.", "memory_", "page_cache_", "dirty_")


class Ends(NamedTuple):
    """The readings at the two ends of a window."""

    since: float  # when the first was taken
    first: float
    last: float


class History:
    """Readings by name, on the host's own monotonic clock."""

    def __init__(self) -> None:
        self._tracks: dict[str, tuple[array[float], array[float]]] = defaultdict(
            lambda: (array("d"), array("d"))
        )
        self._pids: dict[str, int | None] = {}

    def add(self, at: float, values: dict[str, float], pid: int | None = None) -> None:
        for name, value in values.items():
            times, track = self._tracks[name]
            if times and at <= times[-1]:
                continue
            restarted = self._pids.get(name) != pid and not name.startswith(_MACHINE)
            if times and (restarted or at - times[-1] > _LONGEST_GAP):
                times.append((times[-1] + at) / 2)
                track.append(math.nan)
            self._pids[name] = pid
            times.append(at)
            track.append(value)

    def forget(self, before: float) -> None:
        for times, track in self._tracks.values():
            count = bisect.bisect_left(times, before)
            del times[:count], track[:count]

    def window(self, start: float, seconds: float) -> "Window":
        """A part of a second at the end is left out, unless it is all there is."""
        whole = math.floor(seconds + 0.001)
        edges = start + (np.arange(whole + 1.0) if whole else np.array([0.0, seconds]))
        tracks = {}
        for name, (times, track) in self._tracks.items():
            first = max(bisect.bisect_left(times, edges[0]) - 1, 0)
            last = bisect.bisect_right(times, edges[-1]) + 1
            if times[first:last]:
                tracks[name] = (np.array(times[first:last]), np.array(track[first:last]))
        return Window(edges, tracks)


class Window:
    """Readings fall between the window's seconds, so each second is read off the line that joins them."""

    def __init__(self, edges: Values, tracks: dict[str, tuple[Values, Values]]) -> None:
        self._edges = edges
        self._tracks = tracks

    def members(self, family: str) -> list[str]:
        """What follows the colon, in each name that begins `family:`."""
        return sorted(name.partition(":")[2] for name in self._tracks if name.startswith(f"{family}:"))

    def ends(self, name: str) -> Ends | None:
        """None if no reading reaches into the window."""
        if name not in self._tracks or self._tracks[name][0][-1] < self._edges[0]:
            return None
        times, track = self._tracks[name]
        known = ~np.isnan(track)
        return Ends(times[known][0], *track[known][[0, -1]]) if known.any() else None

    def level(self, name: str) -> Values:
        """A gauge: the reading nearest to the middle of each second."""
        middles = (self._edges[:-1] + self._edges[1:]) / 2
        if name not in self._tracks:
            return np.full(len(middles), np.nan)
        times, track = self._tracks[name]
        nearest = np.rint(np.interp(middles, times, np.arange(len(times)))).astype(int)
        return np.where(np.abs(times[nearest] - middles) <= 1, track[nearest], np.nan)

    def rate(self, name: str) -> Values:
        """How fast a counter rose in each second."""
        if name not in self._tracks:
            return np.full(len(self._edges) - 1, np.nan)
        times, track = self._tracks[name]
        steps = np.diff(track)
        # A small step back is rounding; a large one is a counter that wrapped or was reset.
        broken = np.isnan(steps) | (track[1:] < track[:-1] / 2)
        risen = np.concatenate([[0], np.cumsum(np.where(broken, 0, np.maximum(steps, 0)))])
        known = np.concatenate([[0], np.cumsum(np.where(broken, 0, np.diff(times)))])
        covered = np.diff(np.interp(self._edges, times, known))
        covered[covered < np.diff(self._edges) / 2] = np.nan
        rates: Values = np.diff(np.interp(self._edges, times, risen)) / covered
        return rates
