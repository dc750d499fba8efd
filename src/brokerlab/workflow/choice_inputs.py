"""The inputs of `brokerlab choose`, with all their faults at once."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from brokerlab.analysis.demand import Target
from brokerlab.choose import load, sizing, suites
from brokerlab.choose.load import Load
from brokerlab.choose.sizing import Candidate
from brokerlab.choose.suites import Study
from brokerlab.cloud import candidates, settings, state
from brokerlab.cloud.root import Root
from brokerlab.errors import Faults, InputError
from brokerlab.inputs.model_faults import advice
from brokerlab.lab.model import Lab
from brokerlab.lab.stated_limits import TypeLimits
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import resolve_sections
from brokerlab.suite.model import Suite
from brokerlab.suite.shape import Shape
from brokerlab.workflow import inventory, parallel
from brokerlab.workflow.inventory import Inventory
from brokerlab.workflow.shape import expected_shape

# The variables that decide a price, a limit or an estimate.
_DECIDING = re.compile(
    r"cloud_(?!ssh_cidrs|ssh_user|tags|backend|(load_)?account|image).+|benchmark_warmup_limit|lab_(?!suite).+"
)


@dataclass(frozen=True)
class Site:
    """An inventory, with only the variables that can be read outside a playbook."""

    source: Path
    lab: Lab
    variables: Mapping[str, Any]

    def shape(self, variables: Mapping[str, Any]) -> Shape:
        return expected_shape(self.lab, {**self.variables, **variables}, {})

    def broker_settings(self) -> load.BrokerSettings:
        """As far as they are known before a deploy, which also finds a profile's faults."""
        tuned: Mapping[str, str] = {}
        with suppress(InputError):
            tuned = resolve_sections(load_profile(self.lab.profile), Shape().host(), only=["broker"])[
                "broker"
            ]
        own = self.variables.get("kafka_settings")
        return {key: str(value) for key, value in {**tuned, **(own if isinstance(own, dict) else {})}.items()}


@dataclass(frozen=True)
class Inputs:
    study: Study
    suite: Suite  # of one point, the load
    shape: Shape  # that it was read for
    load: Load
    sites: Mapping[str, Site]  # by the inventory, as it was typed
    candidates: Sequence[Candidate]
    max_brokers: int

    @property
    def spending_limit(self) -> float | None:
        limits = (each.settings.spending_limit for each in self.candidates)
        return min((each for each in limits if each is not None), default=None)


def read(suite: str, sources: Sequence[Path], extra_vars: Sequence[str], target: Target, most: int) -> Inputs:
    faults, sites = Faults(), dict[str, Site]()
    found: list[Candidate] = []
    clouds: list[Inventory] = []
    for source in sources:
        with faults.collect():
            given = inventory.read(source, extra_vars)
            sites[str(source)] = site = _site(source, given)
            clouds.append(given)
            faults.add(InputError(*(f"{source}: {fault}" for fault in _lab_faults(site.lab))))
            found += _candidates(str(source), site, len(sources) > 1, faults)
    with faults.collect():
        parallel.labs_of(clouds)
    if len({each.settings.prices.currency for each in found if each.settings.prices}) > 1:
        faults.add(
            InputError("The inventories' cloud_prices are in different currencies. Convert them to one.")
        )
    wanted = None
    with faults.collect():
        study, brokers = Study.read(suite), [site.broker_settings() for site in sites.values()]
        first = sites[found[0].inventory].shape(sizing.variables(found[0].settings)) if found else Shape()
        shape = first.model_copy(update={"brokers": max(most, 3), "disk_bytes": None})
        expanded = suites.checked_load(study, shape, brokers)
        wanted = load.bounded(expanded.points[0], target, brokers, may_change=study.optimizes)
    for name in sites:
        missing = [
            key for each in found if each.inventory == name for key in sizing.missing_prices(each, wanted)
        ]
        if missing:
            faults.add(
                InputError(
                    f"{name}: these prices are missing: {', '.join(dict.fromkeys(missing))}. "
                    f"Save what `brokerlab prices -i {name}` prints in the inventory."
                )
            )
    if wanted and found and most < (fewest := min(sizing.fewest(each, wanted.replicas) for each in found)):
        faults.add(InputError(f"--max-brokers is {most}, and writes with one broker down need {fewest}."))
    faults.check()
    assert wanted
    return Inputs(study, expanded, shape, wanted, sites, found, most)


def _site(source: Path, given: Inventory) -> Site:
    if not given.variables["cloud_provider"]:
        raise InputError(
            f"{source} sets no cloud_provider, so it has no machines to choose from. Name a cloud's "
            "inventory, such as inventories/aws. For your own hosts, run the suite and `brokerlab capacity`."
        )
    variables = inventory.plain_values(given.variables, source, _DECIDING)
    return Site(given.source, given.lab(), variables)


def _lab_faults(lab: Lab) -> Iterator[str]:
    if lab.keep:
        yield "lab_keep is set, and each candidate's lab must be destroyed before the next. Unset it."
    if lab.resume:
        yield "lab_resume is set, and each candidate needs a run of its own. Unset it."
    if lab.scale != 1:
        yield f"lab_scale is {lab.scale:g}, which would choose a cluster for a smaller load. Set it to 1."
    if is_up(lab):
        yield f"the lab {lab.name} is up already. Run the destroy playbook, or give -e lab_name=NAME."


def is_up(lab: Lab) -> bool:
    root = Root.of(lab)
    return root.was_killed() or bool(state.read(root).resources)


def _candidates(name: str, site: Site, is_one_of_many: bool, faults: Faults) -> list[Candidate]:
    own, found = Faults(), []
    with own.collect():
        settings.refuse_misspellings(site.variables)
    type_limits: TypeLimits = {}
    try:
        type_limits = TypeAdapter(TypeLimits).validate_python(site.variables["cloud_type_limits"])
    except ValidationError as error:
        places = ((".".join(map(str, ["cloud_type_limits", *each["loc"]])), each) for each in error.errors())
        own.add(InputError(*(f"{place} is wrong. {advice(fault)}." for place, fault in places)))
    with own.collect():
        wanted = settings.read(site.variables)
        if not wanted.candidates:
            raise InputError(
                "cloud_candidates is empty. List the machine types to compare, "
                "as in `cloud_candidates: [TYPE, {broker_type: TYPE, disk_throughput: 500}]`."
            )
        for label, times in Counter(map(str, wanted.candidates)).items():
            if times > 1:
                own.add(InputError(f"cloud_candidates has {label} more than once. Keep one."))
        for each in wanted.candidates:
            with own.collect():
                chosen = candidates.settings_of(each, wanted)
                if not chosen.disk_count and not chosen.local_disks:
                    raise InputError(f"cloud_disk_count is 0, so {each} has no data disks to size. Raise it.")
                label = f"{site.lab.name}: " * is_one_of_many + str(each)
                found.append(Candidate(label, name, chosen, type_limits))
    try:
        own.check()
    except InputError as error:
        faults.add(InputError(*(f"{name}: {fault}" for fault in error.faults)))
    return found
