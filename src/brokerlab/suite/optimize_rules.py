"""Which goals a suite's base can show, and how a search spends its budget."""

from collections.abc import Iterable, Iterator

from brokerlab.suite import mix, rules
from brokerlab.suite.model import Dimension, Goal, Point, Suite, is_search, uses_kafka
from brokerlab.suite.shape import Shape

FEWEST_TRIALS = 12  # to search, and then confirm
# Each restart, and each recovery from one, nests the playbook's tasks once more. Ansible fails at some depth
# between 130 and 260.
_MOST_RESTARTS = 40


def most_restarts(space: Iterable[Dimension], trials: int) -> int:
    """How often a search of so many trials may restart, confirmation included. Estimates rest on it."""
    return min(max(6, trials // 5), _MOST_RESTARTS) if any(each.restart for each in space) else 0


def is_paced(suite: Suite) -> bool:
    """Whether each trial is a short search for the highest rate within the `slo`."""
    return bool(suite.optimize and suite.base and _needs_pacing(suite.base))


def _needs_pacing(base: Point) -> bool:
    """At full speed, latency is mostly the wait in the client's buffer. Only throughput runs at it."""
    is_plain = not base.workloads and not is_search(base) and base.mode != "consume"
    return is_plain and base.rate == "max" and bool(base.slo)


def default_goal(base: Point) -> Goal:
    return "latency" if _has_set_rates(base) else "throughput"


def _has_set_rates(base: Point) -> bool:
    return not is_search(base) and all(load.rate != "max" for load in mix.parts(base))


def goal_faults(goal: Goal, base: Point, shape: Shape) -> Iterator[str]:
    """Why trials of this base would not show the goal, each with the fix."""
    if not uses_kafka(base):
        yield f"driver {base.driver} writes a file, and no setting of Kafka moves it. Use driver java."
    elif goal == "throughput":
        if _has_set_rates(base):
            yield (
                "at set rates, throughput is the same whatever the settings. "
                "Set `load_factor: search` in base, or choose the goal latency or cpu."
            )
        if _needs_pacing(base):
            why = "at `rate: max` with an slo, each trial searches for the highest rate within it"
            faults = rules.faults(base.model_copy(update={"rate": "search"}))
            yield from (f"{why}, so {key} cannot stay: {problem}" for key, problem in faults)
    elif not _has_set_rates(base):
        fix = "Set load_factor to a number" if base.load_factor == "search" else "Set rate to a number"
        each = " in each workload" if base.workloads and base.load_factor != "search" else ""
        fix += " and producers too" if base.producers == "search" else each
        yield f"{goal} can be compared only at the same load. {fix}, or choose the goal throughput."
    elif goal == "latency" and base.mode == "consume":
        yield "mode consume reads old records, which have no latency. Set mode to end_to_end."
    elif goal == "latency" and base.driver not in ("java", "wire"):
        yield f"the tool behind driver {base.driver} gives no latency to go by. Use driver java."
    if goal == "cpu" and shape.kind == "external":
        yield "the lab cannot see the CPU of an external cluster. Choose the goal latency or throughput."
