"""Runs dd, hdparm and fio on the disk of each directory, in turn, and returns what they printed."""

from __future__ import annotations

DOCUMENTATION = """
module: baseline_disks
short_description: Measure disks with dd, hdparm and fio
description:
  - Measures the filesystem of each directory in turn, in a temporary file. In check mode it measures
    nothing.
author: The brokerlab maintainers
options:
  directories: {type: list, elements: str, required: true, description: The folders whose disks to measure.}
  tools: {type: list, elements: str, required: true, description: "Any of C(dd), C(hdparm) and C(fio)."}
  size: {type: int, required: true, description: The test file's size in bytes.}
  dd_seconds: {type: float, required: true, description: "The longest that dd writes, and reads."}
  test_seconds: {type: float, required: true, description: The length of each fio test.}
"""

EXAMPLES = """
- name: Measure the disks
  brokerlab.kafka.baseline_disks:
    directories: "{{ _baseline_plan.directories[inventory_hostname] }}"
    tools: "{{ _baseline_plan.settings.tools }}"
    size: "{{ _baseline_plan.settings.size }}"
    dd_seconds: "{{ _baseline_plan.settings.dd_seconds }}"
    test_seconds: "{{ _baseline_plan.settings.test_seconds }}"
  become: "{{ _lab.kind != 'local' }}"
  register: _baseline_disks
"""

RETURN = """
outcomes: {type: list, returned: success, description: "What each tool printed, or why it did not run."}
"""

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
