from typing import Any

from brokerlab.tools.java import java_home

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if args.pop("local") and not args["home"]:
            args["home"] = str(java_home())
        result = self.module("java_runtime", **args)
        return {**result, "ansible_facts": {"_java_path": result["java"]}}
