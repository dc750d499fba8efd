"""Runs a Prometheus of the lab's own, beside any that the host has, or removes it."""

from __future__ import annotations

DOCUMENTATION = """
module: prometheus_server
short_description: Run or remove the lab's own Prometheus
description:
  - It runs beside any Prometheus that the host has, and scrapes the JMX exporter of each host in the group
    C(kafka_broker).
author: The brokerlab maintainers
options:
  state: {type: str, required: true, choices: [started, absent], description: Whether it should run.}
  lab: {type: str, required: true, description: "The lab's name, for a label."}
  work_dir: {type: str, required: true, description: The folder under which it keeps its files.}
  systemd:
    type: bool
    required: true
    description: Run it as a systemd unit, and not as a plain process.
  program: {type: str, description: Its name or path. Needed to start it.}
  address: {type: str, description: Where it listens. Needed to start it.}
  port: {type: int, description: Its port. Needed to start it.}
  interval: {type: raw, description: The time between scrapes. Needed to start it.}
  retention: {type: str, description: The most that it keeps on disk. Needed to start it.}
"""

EXAMPLES = """
- name: Remove the lab's Prometheus
  brokerlab.kafka.prometheus_server:
    state: absent
    lab: "{{ _lab.name }}"
    work_dir: "{{ _prometheus_work_dir }}"
    systemd: "{{ _lab.kind != 'local' }}"
  become: "{{ _lab.kind != 'local' }}"
"""

RETURN = """
missing: {type: bool, returned: if started, description: Whether the host lacks O(program).}
url: {type: str, returned: if it runs, description: Where it listens.}
"""

import json
import os
import shutil
import signal
import subprocess
import urllib.request
from pathlib import Path
from typing import Any

from ..module_utils.cluster_health import wait_until
from ..module_utils.cluster_host import HostError, read, run, serve, write
from ..module_utils.cluster_process import UNIT_DIR, processes, send_signal

ARGUMENTS = {
    "state": {"type": "str", "choices": ["started", "absent"], "required": True},
    "lab": {"type": "str", "required": True},
    "work_dir": {"type": "str", "required": True},
    "systemd": {"type": "bool", "required": True},
    "program": {"type": "str"},
    "endpoint": {"type": "str"},
    "retention": {"type": "str"},
    "configuration": {"type": "str"},
}
_UNIT = UNIT_DIR / "brokerlab-prometheus.service"


def _servers(config: Path) -> dict[int, list[str]]:
    return processes(f"--config.file={config}")


def _stop(config: Path, systemd: bool) -> None:
    if systemd and str(config) in (read(_UNIT) or ""):
        run(["systemctl", "disable", "--now", _UNIT.name])
        _UNIT.unlink()
        run(["systemctl", "daemon-reload"])
    send_signal(_servers(config), signal.SIGTERM)
    wait_until(lambda: "it is still running" if _servers(config) else None, 60, "Prometheus to stop")


def _start(argv: list[str], folder: Path, systemd: bool) -> None:
    if not systemd:
        with (folder / "console.log").open("wb") as log:
            subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        return
    words = [json.dumps(word, ensure_ascii=False).replace("%", "%%").replace("$", "$$") for word in argv]
    lines = [
        "[Unit]",
        f"Description=brokerlab's Prometheus, from {folder / 'prometheus.yml'}",
        "After=network-online.target",
        "Wants=network-online.target",
        "[Service]",
        "Type=exec",
        f"User={folder.stat().st_uid}",
        f"ExecStart={' '.join(words)}",
        "NoNewPrivileges=true",
        "[Install]",
        "WantedBy=multi-user.target",
    ]
    write(_UNIT, "\n".join(lines) + "\n")
    run(["systemctl", "daemon-reload"])
    run(["systemctl", "enable", "--now", _UNIT.name])


def _wait(endpoint: str, config: Path, systemd: bool) -> None:
    """Until the server on that port is ours: another Prometheus would answer too."""

    def problem() -> str | None:
        if not _servers(config):
            journal = ["journalctl", "--no-pager", "--lines=8", f"--unit={_UNIT.name}"]
            log = run(journal) if systemd else read(config.with_name("console.log")) or ""
            raise HostError(f"Prometheus did not start. Is {endpoint} (prometheus_port) free?\n{log[-1200:]}")
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"http://{endpoint}/api/v1/status/flags", timeout=5) as reply:
                return None if json.load(reply)["data"]["config.file"] == str(config) else "another answers"
        except (OSError, ValueError, KeyError) as error:
            return str(error)

    wait_until(problem, 120, "Prometheus to start")


def converge(params: dict[str, Any], check: bool) -> dict[str, Any]:
    folder = Path(params["work_dir"], "prometheus")
    config, systemd = folder / "prometheus.yml", params["systemd"]
    if params["state"] == "absent":
        present = folder.exists()
        if not check:
            _stop(config, systemd)
            shutil.rmtree(folder, ignore_errors=True)
        return {"changed": present}
    program = shutil.which(params["program"])
    if not program:
        return {"changed": check, "missing": True}
    argv = [
        program,
        f"--config.file={config}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--storage.tsdb.retention.size={params['retention']}",
        f"--web.listen-address={params['endpoint']}",
    ]
    changed = list(_servers(config).values()) != [argv] or read(config) != params["configuration"]
    if changed and not check:
        _stop(config, systemd)
        folder.mkdir(exist_ok=True)
        owner = folder.parent.stat()
        os.chown(folder, owner.st_uid, owner.st_gid)
        write(config, params["configuration"])
        _start(argv, folder, systemd)
        _wait(params["endpoint"], config, systemd)
    return {"changed": changed, "missing": False, "url": f"http://{params['endpoint']}"}


if __name__ == "__main__":
    serve(ARGUMENTS, converge)
