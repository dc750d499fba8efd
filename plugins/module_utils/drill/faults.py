"""The faults that a drill stages on one host. Each is entered in a journal first, so it is always undone."""

from __future__ import annotations

import contextlib
import json
import pwd
import signal
from pathlib import Path
from typing import Any

from ..cluster_health import StillWaiting, wait_until
from ..cluster_host import HostError, Record, empty, read, run, write
from ..cluster_process import Service, send_signal
from . import network, storage

_FORMAT_VERSION = 1
# A wiped broker is still the same node, and still has its vote in the controller quorum.
_KEPT_BY_WIPE = ["meta.properties", "bootstrap.checkpoint", "__cluster_metadata-0"]


class Faults:
    def __init__(self, config_dir: str) -> None:
        self.record = Record(config_dir).data
        # ZooKeeper comes first, as it must start first.
        self.services = {name: Service(config_dir, name) for name in self.record["services"]}
        self._folder = Path(config_dir, self.record["services"][-1])
        self._file = self._folder / "drill.json"
        self.journal: dict[str, Any] = json.loads(read(self._file) or "{}")
        if self.journal.get("format_version", _FORMAT_VERSION) != _FORMAT_VERSION:
            raise HostError(f"{self._file} was written by a later brokerlab. Upgrade brokerlab.")

    def asked(self, key: str) -> list[str]:
        """`data_dirs`, or the `mounts` that hold them, in the same order."""
        return list(json.loads(read(self._folder / "asked.json") or "{}").get(key, []))

    def kill(self, services: list[str]) -> None:
        self._note()
        self._signal(services, signal.SIGKILL)
        for name in reversed(services):
            self.services[name].kill(self.services[name].launch["systemd"])

    def stop(self, services: list[str]) -> None:
        self._note()
        self._signal(services, signal.SIGCONT)
        for name in reversed(services):
            self.services[name].stop()

    def freeze(self, services: list[str]) -> None:
        self._note()
        self._signal(services, signal.SIGSTOP)

    def cut_off(self, host: str) -> None:
        sites = self.record["topology"]["sites"]
        every = [port for site in sites.values() for port in site["ports"].values()]
        before = self.journal.get("cut_off", False)
        self._note(cut_off=True)
        try:
            network.cut(sites[host]["ports"].values(), every, pwd.getpwnam(sites[host]["user"]).pw_uid)
        except (HostError, OSError):
            # nft makes all its changes or none, and an undoing that fails too would hold up all the rest.
            self._note(cut_off=before)
            raise

    def power_cut(self) -> None:
        disks = {point: storage.device_at(point) for point in self.asked("mounts")}
        alive = [point for point in disks if point not in self.journal.get("shut", {})]
        self._note(shut=disks)
        # Frozen first, or it would have time to react to the errors.
        self.freeze(list(self.services))
        for point in alive:
            storage.shut_down(point)
        self.kill(list(self.services))

    def fail_disk(self, disk: int) -> None:
        point = self.asked("mounts")[disk]
        if point not in self.journal.get("shut", {}):
            self._note(shut={point: storage.device_at(point)}, failed={str(disk): True})
            storage.shut_down(point)

    def fill_disk(self, disk: int) -> None:
        storage.device_at(self.asked("mounts")[disk])
        self._note(filled={str(disk): True})
        storage.fill(Path(self.asked("data_dirs")[disk], storage.FILLER))

    def replace_disk(self) -> None:
        """Leave the broker down, with nothing at all where its failed disks' data was."""
        self._take_down_for_repair()
        self._erase({self.asked("data_dirs")[int(disk)]: [] for disk in self.journal.get("failed", {})})

    def wipe(self) -> None:
        self.kill(["kafka"])
        self._erase(dict.fromkeys(self.asked("data_dirs"), _KEPT_BY_WIPE))

    def repair_disks(self) -> None:
        """Leave a broker down if its disks need repair."""
        self._take_down_for_repair()
        self._repair_disks()

    def restore(self) -> None:
        """Undo everything, and return once this host's nodes are serving. It can be run again and again."""
        self._reconnect()
        self._signal(list(self.services), signal.SIGCONT)
        self.repair_disks()
        for name, service in self.services.items():
            if service.pid() is None:
                if name == "kafka":
                    self._prepare_kafka(service)
                service.start()
        for service in self.services.values():
            service.wait_until_ready()
        self._file.unlink(missing_ok=True)
        self.journal = {}

    def repair_host(self) -> None:
        """Put the firewall and the disks right, on a host whose nodes are down for good."""
        self._reconnect()
        self._repair_disks()

    def _reconnect(self) -> None:
        if self.journal.get("cut_off"):
            network.reconnect()
            self._note(cut_off=False)

    def _repair_disks(self) -> None:
        for point, device in self.journal.get("shut", {}).items():
            storage.remount(point, device)
        for disk in self.journal.get("filled", {}):
            Path(self.asked("data_dirs")[int(disk)], storage.FILLER).unlink(missing_ok=True)
        # It is finished even after a crash: half a partition would be damage that the drill never asked for.
        for folder, keep in self.journal.get("erasing", {}).items():
            empty(Path(folder), keep)
        if done := self.journal.keys() & {"shut", "failed", "filled", "erasing"}:
            self.journal = {key: value for key, value in self.journal.items() if key not in done}
            self._note()

    def _erase(self, keep_by_folder: dict[str, list[str]]) -> None:
        self._note(erasing=keep_by_folder)
        self._repair_disks()

    def _take_down_for_repair(self) -> None:
        """Kafka uses a log directory that once failed only after a restart."""
        if not (self.journal.get("shut") or self.journal.get("filled")):
            return
        name = list(self.services)[-1]
        # A controlled shutdown needs the first disk, which holds the metadata, and the network.
        hit = {*self.journal.get("failed", {}), *self.journal.get("filled", {})}
        if "0" not in hit and not self.journal.get("cut_off"):
            with contextlib.suppress(StillWaiting):
                self.stop([name])
        self.kill([name])

    def _prepare_kafka(self, service: Service) -> None:
        launch = service.launch
        blank = not all(Path(folder, "meta.properties").exists() for folder in self.asked("data_dirs"))
        if blank and "format_argv" in launch:
            user = pwd.getpwuid(Path(launch["cwd"]).stat().st_uid).pw_name if launch["systemd"] else None
            run(launch["format_argv"], user, launch["cwd"])
        wait_until(service.health().ensemble_problem, service.timeout("health"), "ZooKeeper")

    def _signal(self, services: list[str], number: int) -> None:
        send_signal(filter(None, (self.services[name].pid() for name in services)), number)

    def _note(self, **entries: Any) -> None:
        """Mappings add up. A journal with no entry says that the nodes may be down or frozen."""
        self.journal["format_version"] = _FORMAT_VERSION
        for key, value in entries.items():
            self.journal[key] = {**self.journal.get(key, {}), **value} if isinstance(value, dict) else value
        write(self._file, json.dumps(self.journal))
