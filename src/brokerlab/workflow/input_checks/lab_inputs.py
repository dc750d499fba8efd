"""The inputs of the playbooks that build a lab or measure it."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from brokerlab.baseline import plan as baseline
from brokerlab.cloud import cost, custom_module, layout, settings, state
from brokerlab.cloud.root import Root
from brokerlab.cluster import jars
from brokerlab.cluster.variables import Variables
from brokerlab.drills import run as drills
from brokerlab.drills.load import chosen
from brokerlab.errors import InputError, LabError
from brokerlab.lab.model import Lab
from brokerlab.profile.load import load_profile
from brokerlab.roles import variables_of
from brokerlab.suite.load import load_suite
from brokerlab.suite.shape import Shape, configured
from brokerlab.trials.guard import Limits
from brokerlab.workflow import requirements
from brokerlab.workflow.checks import check_inputs
from brokerlab.workflow.input_checks import agent_files, cluster_inputs, external_inputs
from brokerlab.workflow.input_checks.review import Review
from brokerlab.workflow.shape import expected_shape

_BUILD = {"cloud", "machines", "deploy", "converge", "profile", "baseline", "benchmark"}
# A fault in a part that a playbook does not need is only a warning.
NEEDS = {
    "full_benchmark": {*_BUILD, "run"},
    # The bill starts here, so the playbooks that follow must not be the first to refuse.
    "provision": _BUILD,
    "deploy": {"deploy", "converge", "profile"},
    "tune": {"converge", "profile"},
    "baseline": {"baseline"},
    "benchmark": {"cloud", "profile", "baseline", "benchmark", "run"},
    "drill": {"cloud", "profile", "drill"},
}


def check(review: Review, playbook: str, lab: Lab) -> None:
    needs, given = NEEDS[playbook], review.given
    described = _check_cloud(review, needs, lab) if lab.is_cloud else {}
    if playbook != "provision":
        is_whole = lab.kind != "external" and needs & {"converge", "drill"}
        review.check_limit(review.hosts if is_whole else [])
    if lab.kind == "external":
        login = {"java_only_login": external_inputs.check(review)}
        hosts = {host: cluster_inputs.read(review, host, ["kafka_rack"]) for host in review.hosts}
        shape = expected_shape(lab, {}, given.groups).model_copy(update=login)
        with review.collect("run" in needs):
            load_profile(lab.profile)
    else:
        hosts = {host: cluster_inputs.read(review, host) for host in review.hosts}
        broker = hosts[given.groups["kafka_broker"][0]]
        kafka = broker.model_dump(include={"kafka_version", "kafka_metadata_mode"})
        kafka["tuning_apply"] = all(
            review.typed(["tuning_apply"], host)["tuning_apply"] for host in given.groups["kafka_broker"]
        )
        shape = expected_shape(lab, described | kafka, given.groups)
        cluster_inputs.check(review, needs, lab, shape, hosts)
        if "deploy" in needs:
            # A lab that is already up may have had other settings. The profile's faults are noted above.
            with suppress(InputError):
                brokers = [hosts[host].model_dump() for host in given.groups["kafka_broker"]]
                shape = configured(shape, load_profile(lab.profile), brokers)
    with review.collect("deploy" in needs):
        for host in review.hosts:
            review.typed(["java_lock_timeout", "packages_lock_timeout"], host)
    with review.collect("baseline" in needs):
        for host in review.hosts:
            review.typed(["baseline_install"], host)
        baseline.settings(
            review.values([name for name in variables_of("baseline") if name != "baseline_install"])
        )
    with review.collect("benchmark" in needs):
        values = review.values(variables_of("benchmark"))
        Limits.parse(
            *(values[f"benchmark_{name}"] for name in ("disk_reserve", "settle_seconds", "warmup_limit"))
        )
    with review.collect("benchmark" in needs):
        if "run" in needs:
            _check_run(review, needs, lab, shape, described, hosts)
        else:
            load_suite(lab.suite, shape, lab.scale)
    if "drill" in needs:
        values = review.values(variables_of("drill"))
        with review.collect():
            drills.recovery_timeout(values["drill_recovery_timeout"])
        with review.collect():
            drills.check(lab, chosen(values["lab_drill"]), shape)


def download(review: Review, playbook: str, lab: Lab) -> None:
    """Only that shows whether a version exists or a tarball is sound. A deploy does it in its preflight."""
    if lab.kind != "external" and "machines" in NEEDS.get(playbook, ()):
        try:
            jars.fetch(cluster_inputs.read(review, review.given.groups["kafka_broker"][0]))
        except InputError:
            raise
        except LabError as error:  # no fault of the inputs, and the deploy tries again
            review.warnings.append(str(error))


def _check_cloud(review: Review, needs: Collection[str], lab: Lab) -> dict[str, Any]:
    """Adds the machines to the inventory. Returns variables that can be laid out."""
    with review.collect("cloud" in needs):
        values = review.values([*variables_of("cloud"), "kafka_metadata_mode"])
    kept = state.kept_sites(Root.of(lab))
    usable = {"cloud_provider": lab.kind, "kafka_metadata_mode": str(values["kafka_metadata_mode"])}
    with review.collect("cloud" in needs):
        wanted = settings.read(values)
        if "machines" in needs:
            with review.collect():
                layout.check_access(wanted)
        with review.collect("machines" in needs):
            custom_module.find(wanted)
        cost.rates(wanted, layout.lay_out(wanted, kept))
        usable = values
    if not review.given.groups["kafka_broker"]:
        for site in layout.lay_out(settings.read(usable), kept).values():
            for name, machine in site.machines.items():
                zone = f"zone {site.zone_of(machine) + 1} of {site.region}"
                # The role `cloud` sets these, above any group's values.
                own = {"kafka_rack": zone, "kafka_address": "", "kafka_outside": False}
                review.given.add_host(name, machine.groups, own)
    return usable


def _check_run(
    review: Review,
    needs: Collection[str],
    lab: Lab,
    shape: Shape,
    cloud: Mapping[str, Any],
    hosts: Mapping[str, Variables],
) -> None:
    groups = review.given.groups
    suite, _ = check_inputs(lab, shape, bool(groups["load"]))
    if shape.java_only_login and any(point.driver == "librdkafka" for point in suite.points):
        review.warnings.append(
            f"The driver librdkafka cannot log in with {shape.java_only_login}, so its points are skipped."
        )
    with review.collect():
        agent_files.check(lab, suite, shape, (flag for own in hosts.values() for flag in own.kafka_jvm_flags))
    promised = requirements.Promised(lab, shape, groups, cloud, hosts.__getitem__)
    if lab.kind != "external":
        with review.collect():
            requirements.check_versions(suite, promised)
    # A kept cloud lab's zones are in its state, which has not been read yet.
    if "kafka_rack" not in review.unknown and ("machines" in needs or not lab.is_cloud):
        requirements.check_zones(suite, promised)
