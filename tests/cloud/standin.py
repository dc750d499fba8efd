"""A workspace whose cloud is a fake, and whose machines are test containers.

Each host is sent to its container by `host_vars/`, which beats what Terraform reports, so nothing ever
connects to an address that a fake made up.
"""

import json
import re
import shutil
import threading
import time

from ruamel.yaml import YAML

from brokerlab import paths
from brokerlab.lab.owner import Owner
from tests.support.job import LIGHT, write_suite
from tests.support.shell import sh, spawn, wait_until

# Round numbers for arithmetic, and no cloud's.
PRICES = {
    "date": "2001-01-01",
    "source": "made up for a test",
    "machine_hour": {"m7a.medium": 1, "c6i.xlarge": 2},
    "disk_gb_month": {"gp3": 0.73},
    "address_hour": 0,
}
SMALLEST = LIGHT | {
    "cloud_ssh_cidrs": ["203.0.113.7/32"],
    "cloud_broker_count": 1,
    "cloud_disk_size_gb": 4,
    "cloud_boot_seconds": 60,
    "baseline_tools": ["dd"],
    "baseline_size": "8MiB",
    "tuning_accept_read_only": True,
}


class Workspace:
    #: The longest that a command may take.
    seconds = 1200

    def __init__(self, folder, hosts, cloud, environment):
        self.folder, self.hosts, self.cloud = folder, hosts, cloud
        self.environment = environment | cloud.environment
        #: By host name: a function that changes the guest once its instance has booted.
        self.on_boot = {}
        #: Whether a container that has been a machine is made anew for the next.
        self.renews = False
        self._used = set()
        self._guests, self._booted, self._booting = {}, set(), threading.Lock()
        folder.mkdir(exist_ok=True)
        write_suite(folder, name="tiny")
        cloud.on_boot = self._boot

    def inventory(self, name=None, guests=None, cloud=None, more_hosts=(), **variables):
        """A copy of the shipped inventory. `guests` maps hosts to containers, by default of the same name."""
        name, cloud = name or self.cloud.name, cloud or self.cloud.name
        folder = self.folder / "inventories" / name
        shutil.copytree(paths.shipped("inventories", cloud), folder, dirs_exist_ok=True)
        least = {"cloud_disk_size_gb": 10} if cloud == "gcp" else {}  # pd-balanced starts there
        chosen = SMALLEST | least | {"lab_suite": str(self.folder / "tiny.yml")} | variables
        (folder / "group_vars" / "all" / "test.yml").write_text(json.dumps(chosen))
        (folder / "host_vars").mkdir(exist_ok=True)
        for host in ("broker-1", "load-1", *more_hosts):
            guest = next((each for each in self.hosts if each.name == (guests or {}).get(host, host)), None)
            self._guests[name, host] = guest
            # Nothing listens on the namespace's own loopback, so a host with no container is unreachable.
            self.override(name, host, ansible_host=guest.address if guest else "127.0.0.1")
            self.override(name, host, kafka_address=guest.address if guest else "127.0.0.1")
        return folder

    def override(self, inventory, host, **variables):
        file = self.folder / "inventories" / inventory / "host_vars" / f"{host}.yml"
        file.write_text(json.dumps((json.loads(file.read_text()) if file.exists() else {}) | variables))

    def start(self, *argv, **environment):
        """Start a command in the hosts' network. Its output goes to a file, which watchers write to too."""
        log = self.folder / f"output-{time.monotonic_ns()}.log"
        env = {name: value for name, value in (self.environment | environment).items() if value}
        process = spawn(self.hosts.command(*argv), log, cwd=self.folder, env=env, start_new_session=True)
        process.log = log
        return process

    def start_playbook(self, name, *args, inventory=None, **environment):
        playbook = paths.shipped("playbooks", f"{name}.yml")
        return self.start(
            "ansible-playbook",
            playbook,
            "-i",
            f"inventories/{inventory or self.cloud.name}",
            *args,
            **environment,
        )

    def finish(self, process):
        """The exit status and the output, once the watchers have ended too."""
        code = process.wait(timeout=self.seconds)
        for file in self.folder.glob(".brokerlab/*/owner.json"):
            if watcher := Owner.model_validate_json(file.read_bytes()).watcher:
                wait_until(lambda watcher=watcher: not watcher.is_alive(), 900, "the watcher to end")
        return code, process.log.read_text()

    def playbook(self, name, *args, fails=False, **options):
        """The output of a playbook that must succeed, or must fail."""
        code, output = self.finish(self.start_playbook(name, *args, **options))
        assert bool(code) == fails, output
        return output

    def runs(self):
        return sorted((self.folder / "results").glob("*"))

    def _boot(self, machine):
        with self._booting:
            for (lab, host), guest in self._guests.items():
                if (
                    guest
                    and machine.name.startswith(f"brokerlab-{lab}-")
                    and machine.name.endswith(f"-{host}")
                ):
                    if self.renews and machine.name not in self._booted and guest.name in self._used:
                        guest.renew()
                    self._used.add(guest.name)
                    for index, link in enumerate(machine.disk_links):
                        guest.link_disk(index, link)
                    if machine.name not in self._booted:
                        self._booted.add(machine.name)
                        _cloud_init(guest, machine)
                        self.on_boot.get(host, lambda _: None)(guest)


def _cloud_init(guest, machine):
    """What cloud-init would do."""
    guest.authorize(machine.public_key, user=machine.user)
    config = YAML(typ="safe").load(machine.user_data)
    for file in config["write_files"]:
        # There is no metadata service here, so the deadline falls back on its file.
        guest.path(file["path"]).write_text(file["content"].replace("http://169.254.169.254", "file:///none"))
        guest.path(file["path"]).chmod(int(file.get("permissions", "0644"), 8))
    for command in config.get("runcmd", []):
        sh(*guest.command(*command))


def failures(output):
    """The messages of a playbook's failed tasks, each on one line."""
    found = re.findall(r"(?ms)^\[ERROR\]: Task failed: (?:Action failed: )?(.*?)\nOrigin: ", output)
    return [" ".join(text.split()) for text in found]
