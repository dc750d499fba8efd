"""Giving each host its ids, addresses and ports, keeping those that it already has."""

import base64
import itertools
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from brokerlab.cluster.inspection import Inspection
from brokerlab.cluster.topology import HostPlacement, Topology, services_of
from brokerlab.cluster.variables import SHARED, Variables
from brokerlab.errors import InputError
from brokerlab.lab.cluster import Group

Hosts = Mapping[str, Inspection]

PORTS: dict[Group, tuple[str, ...]] = {
    "kafka_broker": ("kafka_broker_port", "kafka_client_port", "kafka_outside_port"),
    "kafka_controller": ("kafka_controller_port",),
    "zookeeper": ("zookeeper_client_port", "zookeeper_peer_port", "zookeeper_election_port"),
    "load": (),
}


def shared_variables(hosts: Hosts) -> Variables:
    """The first broker's variables, once all brokers are seen to agree on what describes the cluster."""
    brokers = {name: host.variables for name, host in hosts.items() if "kafka_broker" in host.groups}
    if not brokers:
        raise InputError("The inventory's group kafka_broker is missing or empty. Put the brokers in it.")
    for variable in SHARED:
        values: dict[Any, str] = {getattr(each, variable): name for name, each in brokers.items()}
        if len(values) > 1:
            listed = ", ".join(f"{value!r} on {name}" for value, name in values.items())
            raise InputError(
                f"The inventory gives {variable} several values: {listed}. Set it once, for `all`."
            )
    return next(iter(brokers.values()))


def installed_sites(hosts: Hosts) -> dict[str, HostPlacement]:
    """The sites of the last deploy. After one that was cut short, a host's word on itself counts most."""
    records = {name: host.record.topology.sites for name, host in hosts.items() if host.record}
    sites = {name: site for known in records.values() for name, site in known.items()}
    return sites | {name: known[name] for name, known in records.items() if name in known}


def place(hosts: Hosts, free_port: Callable[[], int]) -> Topology:
    shared, before = shared_variables(hosts), installed_sites(hosts)
    unused = "zookeeper" if shared.kafka_metadata_mode == "kraft" else "kafka_controller"
    groups = {name: [group for group in host.groups if group != unused] for name, host in hosts.items()}
    node_ids = _number(
        {name: hosts[name].variables.kafka_node_id for name in hosts if "kafka" in services_of(groups[name])},
        {name: site.node_id for name, site in before.items()},
    )
    zookeeper_ids = _number(
        dict.fromkeys(name for name in hosts if "zookeeper" in groups[name]),
        {name: site.zookeeper_id for name, site in before.items()},
    )
    sites = {}
    for name, host in hosts.items():
        variables, is_broker = host.variables, "kafka_broker" in groups[name]
        public_address = (variables.kafka_public_address or None) if is_broker else None
        wanted = [port for group in groups[name] for port in PORTS[group]]
        wanted = [port for port in wanted if public_address or port != "kafka_outside_port"]
        kept = before[name].ports if name in before else {}
        sites[name] = HostPlacement(
            groups=groups[name],
            layout=host.layout,
            systemd=not host.local,
            user=variables.kafka_user if services_of(groups[name]) and not host.local else None,
            address=_address(name, host),
            public_address=public_address,
            outside=variables.kafka_outside and not services_of(groups[name]),
            rack=variables.kafka_rack or None,
            node_id=node_ids.get(name),
            zookeeper_id=zookeeper_ids.get(name),
            ports={
                port: kept.get(port) or free_port()
                if host.local and port not in host.chosen_ports
                else getattr(variables, port)
                for port in wanted
            },
        )
    kraft = shared.kafka_metadata_mode == "kraft"
    cluster_id = _cluster_id(hosts, shared.kafka_cluster_id)
    return Topology(
        kafka_version=shared.kafka_version,
        metadata_mode=shared.kafka_metadata_mode,
        cluster_id=cluster_id if kraft else "",
        chroot="" if kraft else shared.zookeeper_chroot,
        tls=shared.tls_enabled,
        sites=sites,
    )


def _number(chosen: Mapping[str, int | None], before: Mapping[str, int | None]) -> dict[str, int]:
    """The inventory's id, else the one that the host has, else the lowest that no host has."""
    known = {name: before.get(name) if number is None else number for name, number in chosen.items()}
    taken = {*known.values(), *before.values()}
    free = (number for number in itertools.count(1) if number not in taken)
    numbers = {name: next(free) if number is None else number for name, number in known.items()}
    for (one, number), (other, twin) in itertools.combinations(numbers.items(), 2):
        if number == twin:
            raise InputError(f"{one} and {other} both have kafka_node_id {number}. Give each its own.")
    return numbers


def _address(name: str, host: Inspection) -> str:
    if host.address:
        return host.address
    if chosen := host.variables.kafka_address:
        raise InputError(
            f"{name}: kafka_address is {chosen}, which is not an address of that host. "
            "An address behind NAT belongs in kafka_public_address."
        )
    raise InputError(f"{name}: cannot tell which address other hosts reach it at. Set kafka_address for it.")


def _cluster_id(hosts: Hosts, chosen: str) -> str:
    formatted = {found: name for name, host in hosts.items() for found in host.cluster_ids}
    if len(formatted) > 1:
        listed = ", ".join(f"{found} on {name}" for found, name in formatted.items())
        raise InputError(f"The hosts hold the data of different clusters: {listed}. Check the inventory.")
    recorded = [host.record.topology.cluster_id for host in hosts.values() if host.record]
    existing = next(iter(formatted), "")
    if chosen and existing and chosen != existing:
        raise InputError(
            f"kafka_cluster_id is {chosen}, but the hosts are formatted as {existing}. Unset it."
        )
    fresh = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    return next(filter(None, [existing, chosen, *recorded, fresh]))
