"""What is refused before anything is created."""

from brokerlab import formatting as fmt
from brokerlab.errors import Faults, InputError
from brokerlab.lab.model import Lab
from brokerlab.optimize.space import risk_warnings
from brokerlab.profile.load import load_profile
from brokerlab.results import payload_hashes
from brokerlab.results.folder import RunFolder
from brokerlab.results.lifecycle import check_results_dir
from brokerlab.suite.captured import broker_count_warnings
from brokerlab.suite.estimate import estimate
from brokerlab.suite.fit import check_runnable
from brokerlab.suite.load import load_suite
from brokerlab.suite.model import Suite
from brokerlab.suite.shape import Shape
from brokerlab.trials import resume
from brokerlab.trials.progress import duration


def check_inputs(
    lab: Lab, shape: Shape, has_load_hosts: bool, warmup_limit: float = 0.0
) -> tuple[Suite, str]:
    """The suite as it expands for `shape`, and a line that says how much work it is."""
    faults = Faults()
    if not has_load_hosts and not lab.is_cloud:
        advice = "Add a host to make the load from."
        faults.add(InputError(f"The inventory's group `load` is missing or empty. {advice}"))
    with faults.collect():
        load_profile(lab.profile)
    with faults.collect():
        check_results_dir(lab)
    with faults.collect():
        checked = _check_suite(lab, shape, warmup_limit)
    faults.check()
    return checked


def _check_suite(lab: Lab, shape: Shape, warmup_limit: float) -> tuple[Suite, str]:
    earlier = RunFolder(lab.resume).read() if lab.resume else None
    if earlier and earlier.shape:
        # An older run did not record the brokers' limits.
        shape = Shape.model_validate({"broker_settings": None} | earlier.shape)
    suite = load_suite(lab.suite, shape, lab.scale)
    if earlier and earlier.shape and lab.resume:
        resume.check_suite(lab.resume, earlier.suite, suite)
        payload_hashes.check_unchanged(lab.resume, earlier.payload_hashes)
    # Only the cluster itself can tell how many brokers an external one has.
    if lab.kind != "external":
        check_runnable(suite)
    work = estimate(suite, shape, warmup_limit=warmup_limit)
    time = f"about {duration(work.seconds - work.settling_seconds - work.spending_seconds)}"
    if work.settling_seconds:
        time += f", and up to {duration(work.settling_seconds)} for the JVMs to settle"
    if work.spending_seconds:
        time += f", and up to {duration(work.spending_seconds)} to spend any burst credits"
    summary = f"Suite {suite.name}: {work.points} points, {work.trials} trials, {time}."
    if optimize := suite.optimize:
        budget = duration(optimize.seconds) if optimize.seconds else f"{optimize.trials} trials"
        keys = fmt.count(len(optimize.space), "setting")
        search = (
            f"Suite {suite.name}: optimising {optimize.goal} over {keys} in {budget}. "
            f"Allow {duration(work.seconds)}, with any restarts and settling."
        )
        summary = " ".join([search, *risk_warnings(optimize)])
    return suite, " ".join([summary, *broker_count_warnings(suite, shape.own_brokers())])


def has_baselines(lab: Lab) -> bool:
    """Whether this resumes a run that got as far as recording its baselines."""
    return bool(lab.resume and RunFolder(lab.resume).read().baselines)
