"""Made-up hosts for the planner, which needs no real ones."""

import itertools

from ansible_collections.brokerlab.kafka.plugins.plugin_utils.cluster import defaults

from brokerlab.cluster.assignment import Assignment
from brokerlab.cluster.inspection import Inspection, Record
from brokerlab.cluster.plan import make_plan
from brokerlab.cluster.topology import Layout
from brokerlab.cluster.variables import parse
from brokerlab.lab.cluster import Hardware

COMBINED = ["kafka_broker", "kafka_controller"]


def host(number, groups=COMBINED, variables=None, **found):
    parsed = parse(f"h{number}", defaults() | (variables or {}))
    usual = {
        "hardware": Hardware(machine_id=f"m{number}", cores=4, memory_bytes=16 * 2**30),
        "address": f"10.0.0.{number}",
        "local": False,
        "user": "admin",
    }
    return Inspection(groups=groups, variables=parsed, layout=Layout.of(parsed, None), **usual | found)


def three(**variables):
    return {f"h{number}": host(number, variables=variables) for number in (1, 2, 3)}


def plan(hosts, profile="stock", overrides=None, **options):
    return make_plan("lab", hosts, profile, overrides or {}, itertools.count(20000).__next__, **options)


def deployed(hosts, topology):
    """`hosts` as they would report themselves while running `topology`."""
    record = Record(lab="lab", topology=topology, client_user="admin")
    for name in set(hosts) & set(topology.sites):
        site = topology.sites[name]
        hosts[name].record, hosts[name].running = record, site.services
        hosts[name].listening = list(site.ports.values())
        hosts[name].cluster_ids = [topology.cluster_id] if site.services else []
    return hosts


def assignment(hosts, name="h1", mounts=(), **options):
    return Assignment(plan(hosts, **options), name, hosts[name], "/usr/bin/java", mounts)
