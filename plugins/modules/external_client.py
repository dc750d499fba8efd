"""Keeps, or removes, a private folder with the client settings of an external cluster."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

from ..module_utils.cluster_host import differences, serve, write_all
from ..module_utils.cluster_machine import hardware

ARGUMENTS = {
    "folder": {"type": "str", "required": True},
    "state": {"type": "str", "required": True, "choices": ["present", "absent"]},
    # By name.
    "files": {"type": "dict", "default": {}},
}


def converge(params: dict[str, Any], check: bool) -> dict[str, Any]:
    folder = Path(params["folder"])
    if params["state"] == "absent":
        found = folder.exists()
        if found and not check:
            shutil.rmtree(folder)
        return {"changed": found}
    files = [
        {"path": str(folder / name), "text": text, "mode": 0o600, "owner": None}
        for name, text in params["files"].items()
    ]
    changed = bool(differences(files))
    if not check:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_all(files)
    return {"changed": changed, "hardware": hardware()}


if __name__ == "__main__":
    serve(ARGUMENTS, converge)
