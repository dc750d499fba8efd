"""Where a rollout's spans lie on the report's timeline.

A rollout may wait days for approval between waves of minutes, so long waits are cut out and marked.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from brokerlab.rollout.model import Span

# These are shares of the time that all the spans took.
_CUT_WIDTH = 0.05  # a longer wait is drawn this wide
_OPEN_WIDTH = 0.02  # of a span whose length nobody knows
_SHORTEST_CUT_SECONDS = 60.0


@dataclass(frozen=True)
class Bar:
    """`left` and `width` are percentages of the chart's width."""

    span: Span
    left: float
    width: float


@dataclass(frozen=True)
class Cut:
    began: float
    ended: float
    left: float
    width: float


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    cuts: list[Cut]


def lay_out(spans: Sequence[Span]) -> Chart:
    """In the journal's order: two control machines' clocks may disagree, and that order is still true."""
    busy = sum(length(span) or 0 for span in spans) or 1.0
    bars: list[tuple[Span, float, float]] = []
    cuts: list[tuple[float, float, float, float]] = []
    at, clock = 0.0, spans[0].began if spans else 0.0
    for span in spans:
        wait = max(0.0, span.began - clock)
        if wait > max(_SHORTEST_CUT_SECONDS, _CUT_WIDTH * busy):
            wait = _CUT_WIDTH * busy
            cuts.append((clock, span.began, at, wait))
        seconds = length(span)
        width = _OPEN_WIDTH * busy if seconds is None else seconds
        bars.append((span, at + wait, width))
        at, clock = at + wait + width, span.began + (seconds or 0)
    scale = 100 / (at or 1)
    return Chart(
        [Bar(span, left * scale, width * scale) for span, left, width in bars],
        [Cut(began, ended, left * scale, width * scale) for began, ended, left, width in cuts],
    )


def length(span: Span) -> float | None:
    return None if span.ended is None else max(0.0, span.ended - span.began)
