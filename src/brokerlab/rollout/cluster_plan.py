"""The plan for a whole cluster: what a rollout would do, and what stands against it."""

from dataclasses import dataclass

from brokerlab.errors import InputError
from brokerlab.kafka import safety
from brokerlab.kafka.view import Node, View
from brokerlab.production.inventory import Limits
from brokerlab.production.journal import new_id
from brokerlab.rollout import order
from brokerlab.rollout.model import Change, NodePlan, Options, Record, Wave, nodes_by_text
from brokerlab.rollout.plan import MIN_ISR


@dataclass(frozen=True)
class Survey:
    nodes: list[Node]
    view: View
    plans: dict[str, NodePlan]  # of the nodes that are serving

    @property
    def pending(self) -> list[Node]:
        return [node for node in self.nodes if node.name in self.plans and self.plans[node.name].own_changes]

    @property
    def restarting(self) -> list[Node]:
        return [node for node in self.pending if self.plans[node.name].restarts]

    @property
    def cluster_wide(self) -> list[Change]:
        changes = (change for plan in self.plans.values() for change in plan.changes)
        return list({change.key: change for change in changes if change.how == "cluster-wide"}.values())

    @property
    def is_empty(self) -> bool:
        return not self.pending and not self.cluster_wide

    def waves(self, options: Options) -> list[Wave]:
        return order.waves(self.pending, options.waves, bool(self.cluster_wide))

    def notes(self) -> list[str]:
        notes = self._gathered({name: plan.notes for name, plan in self.plans.items()})
        if strangers := sorted(self.view.brokers - {node.id for node in self.nodes}):
            listed = safety.listed(map(str, strangers))
            notes.append(f"These brokers are not in the inventory, and stay as they are: {listed}.")
        if not self.view.voters:
            notes.append(
                "The inventory has no group zookeeper, so the ensemble is neither checked nor tuned."
            )
        return notes

    def objections(self, limits: Limits) -> list[str]:
        found = self._gathered({name: plan.refusals for name, plan in self.plans.items()})
        if self.is_empty and len(self.plans) == len(self.nodes):
            return found
        if ailments := safety.ailments(self.nodes, self.view):
            found += ailments
            risks = (safety.at_risk(node, self.nodes, self.view, limits.waivers) for node in self.restarting)
            if risky := list(dict.fromkeys(each.name for partitions in risks for each in partitions)):
                found.append(
                    "A restart now would take these partitions offline or under min.insync.replicas: "
                    f"{safety.listed(risky)}."
                )
        raised = [
            int(each.after) for plan in self.plans.values() for each in plan.changes if each.key == MIN_ISR
        ]
        least = max(raised, default=0)
        thin = {
            each.topic for each in self.view.partitions if not each.own_min_isr and len(each.replicas) < least
        }
        if thin := {topic for topic in thin if not limits.waivers.cover(topic)}:
            found.append(
                f"With {MIN_ISR} at {least}, these topics would have too few replicas for it: "
                f"{safety.listed(sorted(thin))}. Give them a value of their own, or more replicas."
            )
        return found + safety.unavoidable_outages(self.restarting, self.view, limits.waivers, least)

    def record(self, profile: str, digest: str, options: Options) -> Record:
        brokers = [node.name for node in self.pending if node.is_broker]
        if options.canary and options.canary not in brokers:
            raise InputError(
                f"rollout_canary is {options.canary}. Name a broker that has something to change: "
                f"{safety.listed(brokers) or 'there is none'}."
            )
        return Record(
            id=new_id(),
            profile=profile,
            digest=digest,
            nodes=self.nodes,
            pending=[node.name for node in self.pending],
            cluster_wide=self.cluster_wide,
            waves=self.waves(options),
            notes=self.notes(),
        )

    def _gathered(self, sentences: dict[str, list[str]]) -> list[str]:
        """Each sentence once, after the nodes that it holds for."""
        nodes = nodes_by_text((name, sentence) for name, own in sentences.items() for sentence in own)
        return [f"{safety.listed(names)}: {sentence}" for sentence, names in nodes.items()]
