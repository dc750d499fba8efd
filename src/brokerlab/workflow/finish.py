"""The end of a run: its last status, its summary and its report."""

from dataclasses import dataclass
from datetime import UTC, datetime

from brokerlab.results import payload_hashes
from brokerlab.results.folder import RunFolder


@dataclass(frozen=True)
class Ending:
    """What to tell the user, and why the run is no success, if it is not."""

    text: str
    failure: str | None


def close_run(folder: RunFolder, interrupted: bool = False) -> Ending:
    """Give the run its last status, and write its summary and report."""
    # It brings in scipy, which the start of a run has no use for.
    from brokerlab.workflow.build_report import build

    statuses = [(trial.status, trial.point, trial.reason) for trial in folder.trials()]
    failed = [(point, reason) for status, point, reason in statuses if status == "failed"]
    with folder.editing() as run:
        # To a search, a trial that fails is a bad result like any other.
        if run.search and any(status == "ok" for status, *_ in statuses):
            failed = []
        run.ended = datetime.now(UTC)
        # Each trial reads the file anew.
        run.notes += [
            f"The payload file {path} changed during the run, so its trials may have sent different records."
            for path in payload_hashes.changed(run.payload_hashes)
        ]
        if run.status == "running" and interrupted:
            run.status = "interrupted"
            run.reason = "The playbook was stopped by a signal, or could not go on with its hosts."
        elif run.status == "running" and failed:
            run.status = "failed"
            run.reason = (
                f"{len(failed)} of {len(statuses)} trials failed. The first, {': '.join(map(str, failed[0]))}"
            )
        elif run.status == "running":
            run.status = "complete"
    lines = [build(folder).rstrip(), ""]
    # A search's own summary says how to resume.
    if run.status != "complete" and run.stages and not run.search:
        lines.append(
            f"Finished trials kept: {len(statuses)}. To go on, run again with lab_resume={folder.path}"
        )
    lines.append(f"Report: {folder.path / 'report.html'}")
    return Ending("\n".join(lines), None if run.status == "complete" else run.reason)
