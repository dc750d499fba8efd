from typing import Any

from brokerlab.cluster import jars
from brokerlab.cluster.installation import installation

from ..plugin_utils.cluster import ClusterAction, assignment


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host, libs = assignment(args), None
        host.refuse_moved_data()
        if host.lacks_libs:
            libs = {"path": host.libs}
            if not self._task.check_mode:
                archive, libs["sha256"] = jars.archive(host.plan.libs, host.plan.libs_digest)
                libs["archive"] = self._connection._shell.join_path(self._make_tmp_path(), archive.name)
                self._transfer_file(str(archive), libs["archive"])
        wanted = installation(host).model_dump()
        return self.module("cluster_install", config_dir=host.site.layout.config, libs=libs, **wanted)
