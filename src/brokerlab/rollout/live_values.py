"""Putting live values back on many nodes, whatever state the cluster is in. It waits for nobody's health."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

from brokerlab.errors import LabError
from brokerlab.formatting import sentence
from brokerlab.kafka.view import Node
from brokerlab.production.lockout import LockedOut
from brokerlab.rollout.model import Record
from brokerlab.rollout.steps import Steps, is_silence
from brokerlab.rollout.target import RolloutTarget

# When so many brokers in a row store nothing, the fault is the controller's. The rest would fare the same.
_MOST_SILENT = 3
_SILENT = (
    "Kafka did not answer for it, so its dynamic values may still be the profile's. "
    "See that it takes connections and that the cluster has a controller."
)


class LiveValues:
    """`faults` has, by node, what the last try left undone, and `cluster_faults` the same for the cluster."""

    def __init__(self, site: RolloutTarget, record: Record, steps: Steps, withheld: Collection[str]) -> None:
        self._site = site
        self._record = record
        self._steps = steps
        self._withheld = withheld
        self._cluster_wide = [each for each in record.begun_cluster_wide if each.key not in withheld]
        self.faults: dict[str, list[str]] = {}
        self.cluster_faults: list[str] = []

    def put_back(self, nodes: Sequence[Node], cluster_wide: bool) -> None:
        # The hosts' values need no answer from Kafka, so they do not queue behind its time limits.
        for node in nodes:
            self.faults[node.name] = self._steps.put_host_values_back(node, self._withheld)
        if cluster_wide:
            self._put_cluster_wide_back()
        self._put_brokers_back([node for node in nodes if self._has_dynamic(node)])

    def _put_cluster_wide_back(self) -> None:
        self.cluster_faults = []
        for change in list(self._cluster_wide):
            try:
                self._steps.set_one_cluster_wide(change, back=True)
                self._cluster_wide.remove(change)
            except LabError as error:
                self.cluster_faults.append(
                    f"{change.key} could not be put back: {sentence(str(error))} "
                    "See that the cluster has a controller."
                )

    def _put_brokers_back(self, nodes: Sequence[Node]) -> None:
        silent: dict[str, str] | None = None
        in_a_row = 0
        for index, node in enumerate(nodes):
            if in_a_row == _MOST_SILENT or node.name in (silent or {}):
                self.faults[node.name].append((silent or {}).get(node.name, _SILENT))
                continue
            try:
                self.faults[node.name] += self._steps.put_broker_values_back(node, self._withheld)
                in_a_row = 0
            except LabError as error:
                self.faults[node.name].append(_why_silent(error))
                in_a_row += 1
                if silent is None:
                    silent = self._silent(nodes[index + 1 :])

    def _silent(self, nodes: Sequence[Node]) -> dict[str, str]:
        """Asked all at once, so that a hundred silent brokers cost one time limit."""

        def ask(node: Node) -> str | None:
            try:
                self._site.settings(node)
            except LabError as error:
                return _why_silent(error) if is_silence(error) else None
            return None

        with ThreadPoolExecutor(len(nodes) or 1) as pool:
            return {node.name: why for node, why in zip(nodes, pool.map(ask, nodes), strict=True) if why}

    def _has_dynamic(self, node: Node) -> bool:
        changes = self._record.progress[node.name].plan.changes
        return any(each.is_dynamic and each.key not in self._withheld for each in changes)


def _why_silent(error: LabError) -> str:
    return f"{_SILENT} {error}" if isinstance(error, LockedOut) else _SILENT
