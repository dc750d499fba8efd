"""Starting and stopping the VM, whose files are all in one folder."""

import contextlib
import json
import shutil
import socket
import subprocess
from pathlib import Path

import psutil

from tests.support.containers.image import USER
from tests.support.shell import run, sh, wait_until
from tests.support.vm import image

# Serial number and device model. In the VM they are /dev/disk/by-id/virtio-* and nvme-QEMU_NVMe_Ctrl_*.
DATA_DISKS = [("data1", "virtio-blk-pci"), ("data2", "nvme"), ("part1", "virtio-blk-pci"), ("part2", "nvme")]
ROOT_DISK = ("root", "virtio-blk-pci")
DISK_BYTES = 512 * 2**20
QEMU = "qemu-system-x86_64 -accel tcg,thread=multi -cpu qemu64 -machine q35 -m 1G -nodefaults -display none"
# The root disk is found by its label, since it does not keep its name.
KERNEL_LINE = "root=LABEL=root rw console=ttyS0 quiet mitigations=off"
SSH_CONFIG = """\
Host *
    HostName 127.0.0.1
    Port {port}
    User {user}
    IdentityFile "{key}"
    IdentitiesOnly yes
    UserKnownHostsFile "{folder}/known_hosts"
    BatchMode yes
    ConnectTimeout 60
    KexAlgorithms curve25519-sha256
"""


class Machine:
    def __init__(self, folder):
        self.folder = Path(folder).absolute()
        self.ssh_config = self.folder / "ssh_config"

    def create(self):
        self.folder.mkdir(parents=True)
        sh("cp", "--sparse=always", image.disk() / "root.img", self.folder)
        for serial, _ in DATA_DISKS:
            sh("truncate", f"--size={DISK_BYTES}", self.folder / f"{serial}.img")
        host_key = (image.tree() / "etc/ssh/ssh_host_ed25519_key.pub").read_text()
        (self.folder / "known_hosts").write_text(f"* {host_key}")
        self._boot([ROOT_DISK, *DATA_DISKS])

    def reboot(self):
        """Shut down, and boot with the disks in another order, so that the kernel renames them."""
        self._ssh("sudo systemctl poweroff")
        wait_until(lambda: not self._process(), 300, "the VM to shut down")
        self._boot([DATA_DISKS[-1], *DATA_DISKS[:-1], ROOT_DISK])

    def remove(self):
        if process := self._process():
            process.kill()
            wait_until(lambda: not self._process(), 60, "QEMU to end")
        if (self.folder / "root.img").exists():
            shutil.rmtree(self.folder)

    def _boot(self, disks):
        port = self._write_access()
        boot = image.tree() / "boot"
        argv = [*QEMU.split(), "-append", KERNEL_LINE]
        argv += ["-kernel", max(boot.glob("vmlinuz-*")), "-initrd", max(boot.glob("initrd.img-*"))]
        argv += ["-netdev", f"user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:22"]
        argv += ["-device", "virtio-net-pci,netdev=net,romfile=", "-device", "virtio-rng-pci"]
        for serial, model in disks:
            argv += ["-drive", f"file={serial}.img,id={serial},if=none,format=raw,cache=unsafe"]
            argv += ["-device", f"{model},drive={serial},serial={serial}"]
        argv += ["-serial", "file:console.log", "-pidfile", self.folder / "qemu.pid", "-daemonize"]
        sh(*argv, cwd=self.folder, stdin=subprocess.DEVNULL)
        try:
            wait_until(self._booted, 600, "the VM to boot")
        except TimeoutError as error:
            error.add_note((self.folder / "console.log").read_text(errors="replace")[-3000:])
            raise

    def _write_access(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        key = image.disk() / "key"
        self.ssh_config.write_text(SSH_CONFIG.format(port=port, user=USER, key=key, folder=self.folder))
        variables = {
            "ansible_ssh_common_args": f"-F '{self.ssh_config}'",
            "ansible_pipelining": True,
            "ansible_timeout": 120,
            "ansible_python_interpreter": "/usr/bin/python3",
        }
        (self.folder / "hosts.yml").write_text(json.dumps({"all": {"hosts": {"vm": variables}}}))
        return port

    def _ssh(self, command):
        return run("ssh", "-F", self.ssh_config, "vm", command)

    def _booted(self):
        # Knocking earlier would slow the boot.
        if "login:" not in (self.folder / "console.log").read_text(errors="replace"):
            return False
        return self._ssh("systemctl is-system-running --wait").stdout.strip() in ("running", "degraded")

    def _process(self):
        pidfile = self.folder / "qemu.pid"
        with contextlib.suppress(FileNotFoundError, psutil.NoSuchProcess):
            process = psutil.Process(int(pidfile.read_text()))
            if str(pidfile) in process.cmdline():
                return process
        return None
