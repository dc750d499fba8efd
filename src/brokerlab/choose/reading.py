"""What a job's run says of its candidate."""

import math
from collections.abc import Iterator, Sequence

from brokerlab import formatting as fmt
from brokerlab.analysis import allowances, cautions, limits, offered, sustained, verdicts
from brokerlab.analysis.holding import holds
from brokerlab.analysis.ranges import Range
from brokerlab.analysis.rate_steps import Step as Rate
from brokerlab.analysis.results import Analysis, Measured, Result
from brokerlab.choose.model import Job, Step
from brokerlab.choose.suites import stops_with_one_down
from brokerlab.errors import LabError
from brokerlab.suite.model import holders


def steps(analysis: Analysis, job: Job, factors: Sequence[float]) -> list[Step]:
    """The run has a point for each of the job's counts. Raises LabError if it tells nothing."""
    if not analysis.measured:
        raise LabError(analysis.run.reason or next((e.reason for e in analysis.results), "No trial ran."))
    for name, each in offered.writers(analysis.measured[0]).items():
        in_sync = int(each.measurements[0].settings.get("topic", {}).get("min.insync.replicas", 1))
        if why := stops_with_one_down(each.point.replication_factor, in_sync):
            raise LabError(f"As it ran, {f'the workload {name}' if name else 'the load'} {why}")
    return [
        _judged(analysis, result, Step(brokers=brokers, status="unsure", load_factor=factor))
        for result, brokers, factor in zip(analysis.results, job.counts, factors, strict=True)
    ]


def nearest_the_load(analysis: Analysis, factors: Sequence[float]) -> Measured | None:
    """The point whose batches, and so its bytes for each record, are most like the load's own."""
    held = [
        (abs(math.log(factor)), place, result.measured)
        for place, (result, factor) in enumerate(zip(analysis.results, factors, strict=True))
        if result.measured and all(each.held for each in offered.writers(result.measured).values())
    ]
    return min(held)[2] if held else None


def cautions_of(analysis: Analysis) -> Iterator[str]:
    """What a reader must know of a run that a choice rests on."""
    yield from sustained.of_run(analysis.run)
    yield from cautions.cold(analysis.run)
    brokers = analysis.run.cluster.brokers if analysis.run.cluster else 0
    for measured in analysis.measured[:1]:
        writers = offered.writers(measured).items()
        if few := [name or "The load" for name, each in writers if holders(each.point, brokers) < brokers]:
            yield f"{fmt.listed(few)} had too few partitions to spread over {brokers} brokers."
        if (share := offered.peak_share(measured)) < 1:
            yield (
                f"The trials wrote only {fmt.percent(share)} of their peak within a second: the bursts did "
                "not all meet in the window, or they queued."
            )


def _judged(analysis: Analysis, result: Result, step: Step) -> Step:
    def found(status: str, *why: object) -> Step:
        return step.model_copy(update={"status": status, "why": " ".join(str(each) for each in why if each)})

    if not (measured := result.measured):
        return found("unsure", f"No trial of it succeeded. {fmt.sentence(result.reason)}")
    if measured.sustained_share < 1:
        return found("missed", "It ran above a sustained limit.", allowances.fullest(measured.uses, True))
    verdict = verdicts.as_run(measured)
    assert verdict
    # A workload with no slo of its own must keep up too, and no verdict says whether it did.
    behind = [_behind(each) for each in measured.parts if not each.point.slo]
    sometimes = [why for each in behind for why in each if why][:1]
    if verdict.status != "missed" and not any(all(each) for each in behind):
        return found("unsure" if sometimes else verdict.status, verdict, *sometimes)
    why = sometimes[0] if verdict.status != "missed" else str(verdict)
    if excuse := _not_the_brokers(analysis, measured):
        return found("unsure", why, excuse)
    return found("missed", why, measured.fell_short and measured.limit.evidence)


def _behind(part: Measured) -> list[str]:
    """For each repeat, why it did not keep up, or nothing."""
    answers = (holds(part.point, each) for each in part.measurements)
    return ["" if held else f"{part.workload}: {why}" for held, why in answers]


def _not_the_brokers(analysis: Analysis, measured: Measured) -> str | None:
    """What else may have broken the bounds."""
    # A generator can be full at a rate that it still holds, where nothing else looks at it.
    seen = (limits.Seen(measured.point, e.measurement, e.usage, analysis.ceilings) for e in measured.repeats)
    full = next(filter(None, map(limits.load_generator, seen)), None)
    if full or measured.limit.on_load_host or measured.limit.name == "load_generator":
        return (
            f"The load generator may be to blame. {full or measured.limit.evidence} "
            "Add producers, or raise cloud_load_count or cloud_load_type."
        )
    rate = Rate(measured, None, Range(0, None))
    if not rate.settled:
        return "The JVMs had not settled, which may be to blame. Raise benchmark_warmup_limit."
    if not rate.blames_cluster:
        return "processing_time kept the consumers nearly full, which no broker can mend. Add consumers."
    return None
