"""One test host: systemd and sshd in a container, with an address and disks of its own."""

import shlex
import shutil
import subprocess
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from tests.support.containers import image, loops, network
from tests.support.containers.cgroups import Cgroup
from tests.support.shell import sh, wait_until

# Runs in a mount namespace of its own, so the mounts end with the guest.
BOOT = """
for group in {groups}; do echo $$ > "$group"; done
mount -t overlay overlay -o {layers} root
mkdir -p /run/systemd
mount -t tmpfs tmpfs /run/systemd
SYSTEMD_NSPAWN_API_VFS_WRITABLE=network exec systemd-nspawn --boot --directory=root {options}
"""


@dataclass(frozen=True)
class Spec:
    """A guest to boot. `groups` and `variables` go into the inventory."""

    name: str
    groups: tuple = ()
    disks: int = 0
    disk_bytes: int = 4 * 2**30
    variables: dict = field(default_factory=dict)


class Guest:
    def __init__(self, spec, address, folder, hub):
        self.spec = spec
        self.name = spec.name
        self.address = address
        self.folder = folder
        self.hub = hub
        self.port = f"veth{address.rpartition('.')[2]}"
        self.namespace = f"{hub}.{spec.name}"
        self.cgroup = Cgroup(self.namespace)
        #: The disks' stable paths, as the guest sees them.
        self.disks = [f"/dev/disk/by-id/test-disk{n + 1}" for n in range(spec.disks)]
        #: The files behind the disks, on this machine.
        self.disk_files = [folder / f"disk{n + 1}.img" for n in range(spec.disks)]

    @property
    def devices(self):
        """The disks' loop devices, which have the same names inside the guest and outside."""
        return [loops.devices_of(file)[0] for file in self.disk_files]

    def command(self, *argv):
        """The argv that runs `argv` as root in the guest, without SSH and outside its limits."""
        enter = ["nsenter", f"--target={self._init()}", "--mount", "--uts", "--ipc", "--net", "--pid"]
        env = ["env", "-i", "PATH=/usr/sbin:/usr/bin", "HOME=/root", "LANG=C.UTF-8"]
        return [*enter, "--cgroup", "--root", "--wd", *env, *map(str, argv)]

    def sh(self, script, **options):
        """Run a shell script as root in the guest and return its output. Raises if it fails."""
        return sh(*self.command("sh", "-ec", script), **options)

    def path(self, inside):
        """Where this machine sees a file of the running guest. Absolute links lead astray."""
        return Path(f"/proc/{self._init()}/root", str(inside).lstrip("/"))

    def authorize(self, public_key, user=image.USER):
        """Let a key log in, as a new user with sudo if need be."""
        if not self.path(f"/home/{user}").exists():
            self.sh(f"useradd --create-home --shell /bin/bash {shlex.quote(user)}")
            self.path(f"/etc/sudoers.d/{user}").write_text(f"{user} ALL=(ALL) NOPASSWD: ALL\n")
        image.authorize(self.path("/"), public_key, user)

    def link_disk(self, index, path):
        """Give a disk (counted from 0) another name under /dev/disk, as a cloud's udev rules would."""
        link = self.folder / "dev-disk" / Path(path).relative_to("/dev/disk")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(self.devices[index])

    def limit_cpu(self, cores):
        """Cap the guest at so many cores (0.2 is a fifth of one). None lifts the cap."""
        self.cgroup.limit_cpu(cores)

    def limit_disks(self, bytes_per_s):
        """Cap each data disk's writes, buffered ones too. None lifts the cap."""
        for device in self.devices:
            self.cgroup.limit_writes(device, bytes_per_s)

    def limit_network(self, bytes_per_s):
        """Cap the guest's link, each way. None lifts the cap."""
        network.limit(self.namespace, "eth0", bytes_per_s)
        network.limit(self.hub, self.port, bytes_per_s)

    def reboot(self):
        """Cut the power and boot again. CPU and disk limits go, and fstab's disks stay unmounted."""
        self.power_off()
        self.boot()
        self.wait()

    def renew(self):
        """Become a new machine at the same address, with empty disks."""
        hosts_file = (self.folder / "upper/etc/hosts").read_text()
        self.power_off()
        for file in self.disk_files:
            loops.detach(file)
        shutil.rmtree(self.folder)
        self.create(hosts_file)
        self.boot()
        self.wait()

    def create(self, hosts_file):
        for name in ("root", "work", "upper/etc", "dev-disk"):
            (self.folder / name).mkdir(parents=True)
        (self.folder / "lower").symlink_to(image.container())
        etc = self.folder / "upper/etc"
        (etc / "hostname").write_text(f"{self.name}\n")
        (etc / "machine-id").write_text(f"{uuid.uuid4().hex}\n")
        (etc / "hosts").write_text(hosts_file)
        for file in self.disk_files:
            loops.attach(file, self.spec.disk_bytes)
        for index, path in enumerate(self.disks):
            self.link_disk(index, path)

    def boot(self):
        options = [
            f"--machine={self.name}",
            f"--network-namespace-path={network.path_of(self.namespace)}",
            f"--bind-ro={self.folder / 'dev-disk'}:/dev/disk",
            "--register=no",
            "--keep-unit",
            "--capability=CAP_IPC_LOCK,CAP_NET_ADMIN",
            "--resolv-conf=off",
            "--link-journal=no",
            "--console=read-only",
        ]
        for device in self.devices:
            options += [
                f"--bind={device}",
                f"--bind={loops.sysfs(device) / 'queue'}:/run/queues/{device.name}",
            ]
        script = BOOT.format(
            groups=shlex.join(map(str, self.cgroup.create())),
            layers="lowerdir=lower/,upperdir=upper,workdir=work",
            options=shlex.join(options),
        )
        with (self.folder / "console.log").open("w") as log:
            argv = ["setsid", "--fork", "unshare", "--mount", "sh", "-ec", script]
            env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            subprocess.run(argv, cwd=self.folder, env=env, check=True, **streams)

    def wait(self):
        try:
            wait_until(self._booted, 90, f"{self.name} to boot")
        except TimeoutError as error:
            error.add_note((self.folder / "console.log").read_text(errors="replace")[-3000:])
            raise
        # Only now, since nspawn mounts /sys last. The rest of it stays read-only.
        for device in self.devices:
            self.sh(f"mount --bind /run/queues/{device.name} {loops.sysfs(device)}/queue")

    def power_off(self):
        # Under its limits, a guest could take minutes to die.
        if self.cgroup.pids():
            self.limit_disks(None)
            self.limit_cpu(None)
        self.cgroup.remove()

    def remove(self):
        self.power_off()
        network.remove(self.namespace)
        for file in self.disk_files:
            loops.detach(file)

    def _init(self):
        """The id, on this machine, of the guest's first process."""
        for pid in self.cgroup.pids():
            try:
                process = psutil.Process(pid)
                if process.name() == "systemd" and psutil.Process(process.ppid()).name() == "systemd-nspawn":
                    return pid
            except psutil.NoSuchProcess:
                continue
        raise RuntimeError(f"{self.name} is not running")

    def _booted(self):
        try:
            self.sh("systemctl is-active multi-user.target && systemctl is-active ssh")
        except RuntimeError:
            return False
        return True
