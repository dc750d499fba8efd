"""What an inventory says of a live cluster."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from brokerlab.errors import InputError
from brokerlab.kafka.admin_agent import HEAP_MB, TIMEOUT
from brokerlab.kafka.safety import Waivers
from brokerlab.kafka.view import Node, Role

Model = TypeVar("Model", bound=BaseModel)


class Host(BaseModel):
    """One host's SSH settings, and its systemd units. The role `production` gives one for each."""

    name: str
    prefix: tuple[str, ...] = ()  # of a Reach
    python: str = "python3"
    units: dict[Role, str]


class Client(BaseModel):
    """How the admin agent reaches Kafka. Whatever is left empty is worked out from a broker."""

    admin_host: str = ""  # an inventory host, or localhost for the control machine
    bootstrap: str = ""
    client_properties: str = ""  # a file on that host
    admin_heap_mb: int = Field(HEAP_MB, ge=32)
    admin_timeout_seconds: float = Field(TIMEOUT, gt=0, le=86400, allow_inf_nan=False)


class Limits(BaseModel):
    """How long to wait, and the outages that the user accepts."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    wait_seconds: float = Field(gt=0)
    stop_seconds: int = Field(gt=0)
    return_seconds: float = Field(gt=0)
    accept_unavailable: list[str]
    accept_quorum_loss: bool

    @property
    def waivers(self) -> Waivers:
        return Waivers(tuple(self.accept_unavailable), self.accept_quorum_loss)


def parse(model: type[Model], role: str, variables: Mapping[str, Any]) -> Model:
    """From a role's variables. A list may come as text with commas, as `-e name=a,b` gives it."""
    values = {}
    for name, field in model.model_fields.items():
        if f"{role}_{name}" not in variables and not field.is_required():
            continue
        value = variables[f"{role}_{name}"]
        if get_origin(field.annotation) is list and not isinstance(value, list | tuple):
            value = [word for word in re.split(r"""[\s,'"\[\]]+""", str(value)) if word]
        values[name] = "" if value is None and field.annotation is str else value
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = (
            f"{role}_{each['loc'][0]} is {each['input']!r}: {each['msg'].removeprefix('Value error, ')}."
            for each in error.errors()
        )
        raise InputError(" ".join(faults)) from None


def nodes_of(hosts: Sequence[Host]) -> list[Node]:
    """A node for each unit. A broker and a controller that share one are a single node."""
    nodes = []
    for host in hosts:
        roles: dict[str, list[Role]] = {}
        for role in ("broker", "controller", "zookeeper"):
            if role in host.units:
                roles.setdefault(_unit_name(host.name, host.units[role]), []).append(role)
        for index, (unit, its_roles) in enumerate(roles.items()):
            if "zookeeper" in its_roles and len(its_roles) > 1:
                raise InputError(
                    f"{host.name}: Kafka and ZooKeeper are both given the unit {unit}. "
                    "Set production_kafka_unit and production_zookeeper_unit to their own."
                )
            name = f"{host.name}/{its_roles[0]}" if index else host.name
            nodes.append(Node(name=name, host=host.name, unit=unit, roles=its_roles))
    return nodes


def _unit_name(host: str, typed: str) -> str:
    name = typed.strip()
    if not name or name.startswith(("-", ".")) or not all(c.isalnum() or c in ":_.@\\-" for c in name):
        raise InputError(
            f"{host}: {typed!r} is not the name of a systemd unit. Give one such as kafka.service."
        )
    return name if name.endswith(".service") else f"{name}.service"
