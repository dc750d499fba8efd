"""Writing a run's summary.csv and report.html, and what it recommends."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from brokerlab.analysis import gaps, scorecard, sweeps
from brokerlab.analysis.recommend import Recommendation
from brokerlab.drills import page as drills_page
from brokerlab.drills import record as drills_record
from brokerlab.drills import summary as drills_summary
from brokerlab.errors import LabError
from brokerlab.files import write_atomically
from brokerlab.report import advice, page, summary, terminal
from brokerlab.report.optimum import advice as optimum_advice
from brokerlab.report.optimum import answer as optimum
from brokerlab.report.optimum import data as optimum_data
from brokerlab.report.optimum import page as optimum_page
from brokerlab.report.optimum import text as optimum_text
from brokerlab.report.options import check_output
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Run

ADVICE = "recommend"


def build(folder: RunFolder) -> str:
    """Write the files, for a run in any state, and return a short table for the terminal."""
    if (folder.path / drills_record.FILE).exists():
        return _build_drills(folder)
    if answer := optimum.read(folder):
        return _build_search(folder, answer)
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


def _build_search(folder: RunFolder, answer: optimum.Answer) -> str:
    found, place = optimum_advice.recommendation(answer), folder.path / ADVICE
    if answer.finished:
        write_advice(answer.run, found, place)
    else:
        _remove_advice(answer.run, place)
        with suppress(OSError):
            place.rmdir()
    save(folder.path / optimum_data.FILE, json.dumps(optimum_data.of(answer, found), indent=2) + "\n")
    save(
        folder.path / "summary.csv",
        summary.render(answer.analysis, scorecard.of(answer.analysis, answer.gaps)),
    )
    save(folder.path / "report.html", optimum_page.render(answer, found))
    return optimum_text.render(answer, found, folder.path, place)


def write_advice(run: Run, found: Recommendation, folder: Path, must_be_new: bool = False) -> list[str]:
    """Gives the files' names. A file that could not be copied is added to the cautions."""
    copied = advice.copies_for(run)
    written: dict[str, str | bytes] = {**advice.files(run, found, copied), **copied.files}
    found.cautions += [
        f"{why} Put the file that the run used at {folder / name}."
        for name, why in copied.missing.items()
        if not (folder / name).exists()
    ]
    if must_be_new:
        check_output(folder, (*advice.file_names(run), *copied.files))
    for name, content in written.items():
        save(folder / name, content)
    _remove_advice(run, folder, written)
    return list(written)


def _remove_advice(run: Run, folder: Path, kept: Iterable[str] = ()) -> None:
    for name in set(advice.file_names(run)).difference(kept):
        (folder / name).unlink(missing_ok=True)


def save(path: Path, text: str | bytes) -> None:
    try:
        write_atomically(path, text)
    except OSError as error:
        raise LabError(f"cannot write {path}: {error.strerror}.") from None
