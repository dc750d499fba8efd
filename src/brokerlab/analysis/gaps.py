"""The trials that a run scheduled and does not have."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from brokerlab import formatting as fmt
from brokerlab.analysis import naming
from brokerlab.analysis.findings import Finding
from brokerlab.analysis.ledger import Ledger
from brokerlab.analysis.results import Analysis, analyse
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Run, Trial


@dataclass(frozen=True)
class Gaps:
    """Trials that `precision` or a decided contest saved are not among them."""

    by_point: Mapping[str, int] = field(default_factory=dict)
    present: int = 0

    @property
    def total(self) -> int:
        return sum(self.by_point.values())


def read(folder: RunFolder) -> tuple[Analysis, Gaps]:
    return of(folder.read(), folder.trials())


def of(run: Run, recorded: Iterable[Trial]) -> tuple[Analysis, Gaps]:
    """Both from one pass over the trials."""
    ledger, seen = Ledger(run, []), set()

    def trials() -> Iterator[Trial]:
        for trial in recorded:
            # The analysis comes first: it refuses a trial of another run.
            yield trial
            ledger.add(trial)
            seen.add((trial.point, trial.repeat))

    analysis = analyse(run, trials())
    missing = Counter(point.id for stage in range(len(run.stages)) for point, _ in ledger.pending(stage))
    return analysis, Gaps(missing, len(seen))


def problem(analysis: Analysis, gaps: Gaps) -> Finding | None:
    names = [naming.name(each.point) for each in analysis.results if each.point.id in gaps.by_point]
    share = f"{gaps.total:,} of {fmt.count(gaps.total + gaps.present, 'trial')}"
    if analysis.run.status != "complete":
        return (
            Finding("problem", f"{share} did not run.", f"That affects {fmt.listed(names)}.")
            if names
            else None
        )
    absent = [naming.name(each.point) for each in analysis.results if each.status == "not_run"]
    if not (names or absent):
        return None
    what = share if names else f"The trials of {fmt.count(len(absent), 'point')}"
    return Finding(
        "problem",
        f"{what} {'is' if gaps.total == 1 else 'are'} missing from trials.jsonl, though the run completed.",
        f"That affects {fmt.listed(names or absent)}. The figures are from the rest. "
        "Restore the file, or run the suite again.",
    )
