from typing import Any

from brokerlab.cluster.topology import join

from ..plugin_utils.cluster import ClusterAction, defaults


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        target = self._task.delegate_to
        own = task_vars["hostvars"][target] if target else task_vars
        config_dir = self._templar.template(own.get("cluster_config_dir", defaults()["cluster_config_dir"]))
        # The role lab's folder for a host that has no root.
        templar = self._templar.copy_with_new_env(
            available_variables={**task_vars, "_lab_delegate": target or task_vars["inventory_hostname"]}
        )
        if local_root := templar.template(task_vars.get("_lab_local_root")):
            config_dir = join(local_root, "config")
        return self.module("cluster_service", **args | {"config_dir": args["config_dir"] or str(config_dir)})
