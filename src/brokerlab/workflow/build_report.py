"""Writing a run's summary.csv and report.html."""

from pathlib import Path

from brokerlab.analysis import gaps, scorecard, sweeps
from brokerlab.drills import page as drills_page
from brokerlab.drills import record as drills_record
from brokerlab.drills import summary as drills_summary
from brokerlab.errors import LabError
from brokerlab.files import write_atomically
from brokerlab.report import page, summary, terminal
from brokerlab.results.folder import RunFolder


def build(folder: RunFolder) -> str:
    """Write both files, for a run in any state, and return a short table for the terminal."""
    if (folder.path / drills_record.FILE).exists():
        return _build_drills(folder)
    analysis, missing = gaps.read(folder)
    card = scorecard.of(analysis, missing)
    grouped = sweeps.group(analysis.results)
    save(folder.path / "summary.csv", summary.render(analysis, card))
    save(folder.path / "report.html", page.render(analysis, grouped, card))
    return terminal.render(analysis, grouped, card)


def _build_drills(folder: RunFolder) -> str:
    record = drills_record.read(folder.path)
    save(folder.path / "summary.csv", drills_summary.as_csv(record.outcomes))
    save(folder.path / "report.html", drills_page.render(folder.read(), record))
    return drills_summary.terminal(record.outcomes)


def save(path: Path, text: str | bytes) -> None:
    try:
        write_atomically(path, text)
    except OSError as error:
        raise LabError(f"cannot write {path}: {error.strerror}.") from None
