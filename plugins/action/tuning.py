from pathlib import Path
from typing import Any

from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import HostShape, resolve_sections
from brokerlab.profile.sections import overlay, without_unset

from ..plugin_utils.action import LabAction

_SECTIONS = ("kernel", "disk")


class ActionModule(LabAction):
    _requires_connection = True

    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if name := args.pop("profile"):
            profile = load_profile(name, beside=Path(self._loader.get_basedir()))
            host = self.module("tuning", apply=False)["hardware"]
            brokers = len(task_vars["groups"].get("kafka_broker") or task_vars["ansible_play_hosts_all"])
            shape = HostShape(
                host["cores"], host["memory_bytes"], brokers, kafka_version="", metadata_mode=""
            )
            values = resolve_sections(profile, shape, only=_SECTIONS)
            args |= {each: without_unset(overlay(each, values[each], args[each])) for each in _SECTIONS}
        if args["disk"] and not args["paths"]:
            self._display.warning(
                "No disk was tuned. Set tuning_paths to the folders that hold Kafka's data."
            )
        return self.module("tuning", **args)
