"""A set of guests on one private network, with an inventory and SSH settings that reach them."""

import dataclasses
import ipaddress
import json
import os
import re
import shlex
import shutil
import uuid
from pathlib import Path

import psutil

from brokerlab.tools.cached import lock_for
from tests.support.containers import image, network
from tests.support.containers.guest import Guest, Spec
from tests.support.needs import need_programs, need_root
from tests.support.shell import run, sh

# Short, because SSH's control sockets go under it, and the same for every process.
HOME = Path("/var/tmp/brokerlab-hosts")
NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,29}")
SSH_CONFIG = """\
{aliases}
Host *
    User {user}
    IdentityFile {folder}/key
    IdentitiesOnly yes
    UserKnownHostsFile {folder}/known_hosts
    StrictHostKeyChecking yes
    BatchMode yes
    KexAlgorithms curve25519-sha256
    ProxyCommand nsenter --net={namespace} chroot {tree} nc -N %h %p
"""


class HostSet:
    """A set that exists already, by its name. Leaving a `with` block removes it."""

    def __init__(self, name):
        self.name = name
        self.folder = HOME / name
        self.inventory = self.folder / "hosts.yml"
        self.ssh_config = self.folder / "ssh_config"
        self.key = self.folder / "key"
        self.namespace = f"brokerlab.{name}"
        record = json.loads((self.folder / "set.json").read_text())
        self.owner = record["owner"]
        self.subnet = ipaddress.ip_network(record["subnet"])
        #: The control side's own address, as guests see it.
        self.address = str(self.subnet[1])
        self.guests = [
            Guest(spec, str(self.subnet[11 + n]), self.folder / spec.name, self.namespace)
            for n, spec in enumerate(Spec(**fields) for fields in record["guests"])
        ]

    def __getitem__(self, name):
        return {guest.name: guest for guest in self.guests}[name]

    def __iter__(self):
        return iter(self.guests)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.remove()

    def command(self, *argv):
        """The argv that runs `argv` on this machine but in the set's network, with no route out."""
        return ["nsenter", f"--net={network.path_of(self.namespace)}", *map(str, argv)]

    def playbook(self, playbook, *args, timeout=900, **options):
        """Run ansible-playbook on the set's inventory. Everything that it prints is in `.stdout`."""
        argv = ["ansible-playbook", "-i", self.inventory, playbook, *args]
        return run(*argv, merged=True, timeout=timeout, **options)

    def remove(self):
        for guest in self:
            guest.remove()
        network.remove(self.namespace)
        # SSH removes its control sockets from here as the guests go.
        shutil.rmtree(self.folder, ignore_errors=True)
        assert not self.folder.exists()

    def boot(self):
        prefix = self.subnet.prefixlen
        network.create_hub(self.namespace, f"{self.address}/{prefix}")
        hosts_file = "127.0.0.1 localhost\n" + "".join(f"{guest.address} {guest.name}\n" for guest in self)
        for guest in self:
            network.create_spoke(self.namespace, guest.namespace, guest.port, f"{guest.address}/{prefix}")
            guest.create(hosts_file)
            guest.boot()
        self._write_ssh_settings()
        self.inventory.write_text(json.dumps(self._inventory(), indent=2))
        for guest in self:
            guest.wait()
            guest.authorize(self.key.with_suffix(".pub").read_text())

    def _write_ssh_settings(self):
        tree = image.container()
        sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", self.name, "-f", self.key)
        host_key = (tree / "etc/ssh/ssh_host_ed25519_key.pub").read_text()
        (self.folder / "known_hosts").write_text(f"* {host_key}")
        config = SSH_CONFIG.format(
            aliases="".join(f"Host {guest.name}\n    HostName {guest.address}\n" for guest in self),
            user=image.USER,
            folder=self.folder,
            namespace=network.path_of(self.namespace),
            tree=shlex.quote(str(tree)),
        )
        self.ssh_config.write_text(config)

    def _inventory(self):
        hosts, groups = {}, {}
        for guest in self:
            hosts[guest.name] = {
                "ansible_host": guest.address,
                "ansible_user": image.USER,
                "ansible_ssh_private_key_file": str(self.key),
                "ansible_ssh_common_args": f"-F {self.ssh_config}",
                # Sets share addresses, so they must not share SSH connections.
                "ansible_control_path_dir": str(self.folder / "ssh"),
                "ansible_pipelining": True,
                "ansible_python_interpreter": "/usr/bin/python3",
                **({"disks_devices": guest.disks, "disks_scan_mib": 16} if guest.disks else {}),
                **guest.spec.variables,
            }
            for group in guest.spec.groups:
                groups.setdefault(group, {"hosts": {}})["hosts"][guest.name] = {}
        return {"all": {"hosts": hosts, "children": groups}}


def need_containers():
    need_root()
    need_programs("debootstrap", "systemd-nspawn", "ip", "losetup", "nsenter", "ssh")


def start(specs, name=None, subnet="10.77.0.0/24"):
    """Boot a set. One with a name outlives this process, until `stop(name)`."""
    need_containers()
    owner = None if name else os.getpid()
    name = name or uuid.uuid4().hex[:8]
    for each in (name, *(spec.name for spec in specs)):
        if not NAME.fullmatch(each):
            raise ValueError(f"{each!r} is no good as a name: use up to 30 of a-z, 0-9 and -")
    image.container()
    _remove_orphans()
    (HOME / name).mkdir(parents=True)
    record = {"owner": owner, "subnet": subnet, "guests": [dataclasses.asdict(spec) for spec in specs]}
    draft = HOME / name / "set.draft"
    draft.write_text(json.dumps(record))
    draft.rename(draft.with_suffix(".json"))
    hosts = HostSet(name)
    try:
        hosts.boot()
    except BaseException:
        hosts.remove()
        raise
    return hosts


def names():
    return sorted(record.parent.name for record in HOME.glob("*/set.json"))


def stop(name):
    """Remove a set, if it exists."""
    if name in names():
        HostSet(name).remove()


def _remove_orphans():
    """Remove the unnamed sets of processes that were killed."""
    with lock_for(HOME):
        for name in names():
            try:
                hosts = HostSet(name)
            except FileNotFoundError:
                continue
            if hosts.owner and not psutil.pid_exists(hosts.owner):
                hosts.remove()
