"""Measures the links, one at a time, and puts them and the disks' figures in run.json."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.utils.display import Display
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.action import LabAction
from ansible_collections.brokerlab.kafka.plugins.plugin_utils.described import described

from brokerlab.baseline import kept, network, parse, plan
from brokerlab.lab.cluster import Host
from brokerlab.remote.ssh import Connection
from brokerlab.results.folder import RunFolder


class ActionModule(LabAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if self._task.check_mode:
            return {}
        cluster, hostvars = described(task_vars), task_vars["hostvars"]
        settings = plan.Settings(**args["plan"]["settings"])

        def end(host: Host) -> network.End:
            way = hostvars[host.name]["_load_access"]
            outside = boolean(hostvars[host.name].get("kafka_outside", False))
            return network.End(host, Connection(tuple(way["prefix"])), way["python"], outside)

        rows = [
            row
            for host in cluster.hosts
            for outcome in hostvars[host.name]["_baseline_disks"].get("outcomes", [])
            for row in parse.rows(host.name, outcome)
        ]
        for sender, receiver in plan.pairs(cluster) if args["plan"]["network"] else []:
            rows += network.measure(end(sender), end(receiver), settings)
        if args["run_dir"]:
            with RunFolder(Path(args["run_dir"])).editing() as run:
                run.baselines = rows
                run.cluster = run.cluster or cluster
            kept.save(Path(args["state_dir"]), cluster, run.id, rows)
        for row in rows:
            if row.value is None:
                Display().warning(f"No {row.tool} baseline from {row.host} for {row.target}: {row.note}")
        return {}
