"""What the drill role's actions share."""

from __future__ import annotations

from typing import Any

from ansible.template import Templar
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.choices import agreed, lab_groups

from brokerlab.drills.load import chosen
from brokerlab.inputs import units
from brokerlab.inputs.node import Node
from brokerlab.lab.model import Lab
from brokerlab.roles import role_defaults
from brokerlab.suite.shape import Shape
from brokerlab.workflow.shape import expected_shape


def drill_names(templar: Templar, task_vars: dict[str, Any]) -> list[str]:
    return chosen(agreed(["lab_drill"], templar, task_vars)["lab_drill"])


def patience(templar: Templar, task_vars: dict[str, Any]) -> float:
    name = "drill_recovery_timeout"
    typed = str(agreed([name], templar, task_vars)[name])
    return Node(typed, "The inventory", key=name).number(units.seconds, least=1)


def shape(lab: Lab, templar: Templar, task_vars: dict[str, Any]) -> Shape:
    """What the inventory tells of the cluster."""
    defaults = role_defaults()
    names = [name for name in defaults if name.startswith("cloud_")] + [
        "kafka_version",
        "kafka_metadata_mode",
    ]
    return expected_shape(lab, defaults | agreed(names, templar, task_vars), lab_groups(task_vars))
