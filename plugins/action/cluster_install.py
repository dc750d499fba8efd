"""Installs this host's part of the plan, pushing Kafka's jars if it lacks them."""

from __future__ import annotations

from typing import Any

from brokerlab.cluster import jars

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        builder, libs = self.builder(), None
        builder.refuse_moved_data()
        if builder.lacks_libs:
            libs = {"path": builder.libs}
            if not self._task.check_mode:
                archive, libs["sha256"] = jars.archive(self.plan.libs, self.plan.libs_digest)
                libs["archive"] = self._connection._shell.join_path(self._make_tmp_path(), archive.name)
                self._transfer_file(str(archive), libs["archive"])
        installation = builder.installation().model_dump()
        return self.module(
            "cluster_install", config_dir=builder.site.layout.config, libs=libs, **installation
        )
