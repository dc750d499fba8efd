import base64
import zlib
from pathlib import Path
from typing import Any

from ..plugin_utils.cluster import ClusterAction


class ActionModule(ClusterAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        most_bytes = args["most_mib"] * 2**20
        result = self.module(
            "cluster_logs", config_dir=args["config_dir"], lab=args["lab"], most_bytes=most_bytes
        )
        folder = Path(args["dest"])
        for name, data in result["logs"].items() if not self._task.check_mode else ():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / Path(name).name).write_bytes(zlib.decompress(base64.b64decode(data)))
        return {"files": sorted(result["logs"])}
