"""What a search is asked, what it has seen, and what it concludes. None of it knows of Kafka."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from brokerlab.results.model import Phase
from brokerlab.suite.model import Dimension

# Each key that is not at its starting value, with the value that it has. The start itself is empty.
Changes = Mapping[str, str]


@dataclass(frozen=True)
class Problem:
    """The budget is `trials` or `seconds`, and includes the confirmation."""

    space: Sequence[Dimension]  # each with its `start`
    higher_is_better: bool
    trials: int | None
    seconds: float | None
    # Guesses, for as long as none has been timed. A restart includes the settling after it.
    trial_seconds: float
    restart_seconds: float
    seed: int
    confirming_times: float = 1.0  # how many times as long as the others a confirming trial is
    # False for values that do not go together. A call takes milliseconds.
    allows: Callable[[Changes], bool] = lambda changes: True


@dataclass(frozen=True)
class Ask:
    """The trial to run next."""

    changes: Changes
    phase: Phase
    # Where higher is better: it may end early once its figure is clearly under this.
    hopeless_below: float | None = None


@dataclass(frozen=True)
class Seen:
    """A trial that has been run."""

    changes: Changes
    phase: Phase
    figure: float | None  # the goal's, above 0. None if the trial gave none
    # The highest of its latencies, each over its bound, so up to 1 is within them all. None if there is no
    # bound, or if the figure is the most load that was held within them.
    strain: float | None
    sound: bool  # false if it failed, lost records or fell behind a set rate, whatever its figure
    seconds: float
    restart_seconds: float = 0.0  # spent on a restart and on settling just before it
    ended_early: bool = False  # its figure is then from a part of the window

    @property
    def worked(self) -> bool:
        return self.sound and bool(self.figure)


@dataclass(frozen=True)
class Gain:
    """With its 95% interval. 0.2 is 20% more throughput, or 20% less latency or CPU."""

    share: float
    low: float
    high: float


Status = Literal[
    "improved",  # the changes keep the bounds, and beat the start by more than the noise
    "mended",  # the start misses the bounds and no trial of the changes did, whatever their gain
    "unbeaten",  # nothing was shown to beat the start, which was not seen to miss a bound
    "out_of_bounds",  # neither the start nor any change was shown to keep the bounds
    "unfinished",
]


@dataclass(frozen=True)
class Effect:
    """By the model of all the search's trials, and so not confirmed."""

    key: str
    # From its worst value to its best, as a share of the larger figure, the others at the best found.
    spread: float
    best: str


@dataclass(frozen=True)
class Outcome:
    status: Status
    changes: Changes = field(default_factory=dict)  # empty unless improved or mended
    finalist: Changes = field(default_factory=dict)  # what was set against the start, whether or not it won
    # The finalist's, from the confirmation alone. None if either side has no figures.
    gain: Gain | None = None
    dropped: Changes = field(default_factory=dict)  # in the best settings found, and added nothing
    effects: Sequence[Effect] = ()  # the largest first
