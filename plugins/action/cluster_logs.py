"""Fetches this host's logs into the run's folder."""

from __future__ import annotations

import base64
import zlib
from pathlib import PurePosixPath
from typing import Any

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        most_bytes = int(args["most_mib"]) * 2**20
        result = self.module(
            "cluster_logs", config_dir=self.config_dir(), lab=self.lab.name, most_bytes=most_bytes
        )
        folder = (self.lab.run_dir or self.lab.state_dir) / "logs" / self.host
        for name, data in result["logs"].items() if not self._task.check_mode else ():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / PurePosixPath(name).name).write_bytes(zlib.decompress(base64.b64decode(data)))
        return {"files": sorted(result["logs"])}
