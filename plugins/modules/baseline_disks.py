"""Runs dd, hdparm and fio on the disk of each directory, in turn, and returns what they printed."""

from __future__ import annotations

from typing import Any

from ..module_utils.baseline_disk import Limits, measure, one_for_each_filesystem
from ..module_utils.cluster_host import serve

ARGUMENTS = {
    "directories": {"type": "list", "elements": "str", "required": True},
    "tools": {"type": "list", "elements": "str", "required": True},
    "size": {"type": "int", "required": True},
    "dd_seconds": {"type": "float", "required": True},
    "test_seconds": {"type": "float", "required": True},
}


def take(params: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    limits = Limits(params["size"], params["dd_seconds"], params["test_seconds"])
    directories = [] if check_mode else one_for_each_filesystem(params["directories"])
    return {"outcomes": [each for folder in directories for each in measure(folder, params["tools"], limits)]}


if __name__ == "__main__":
    serve(ARGUMENTS, take)
