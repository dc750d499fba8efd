"""A rollout's sysctls and disk settings beside those of the role `tuning`, on a host with no Kafka."""

import json
from contextlib import contextmanager

import pytest

from brokerlab.production.hosts import Hosts
from brokerlab.production.inventory import Host
from brokerlab.production.journal import Journal
from brokerlab.rollout import live_target
from tests.support.containers import Spec, need_containers, start
from tests.support.containers.roles import run_role

pytestmark = pytest.mark.hosts

DATA = "/srv/kafka data"
RMEM, BACKLOG = "net.ipv4.tcp_rmem", "net.core.somaxconn"
SMALL, LARGE = "4096 131072 8388608", "4096 131072 16777216"
ROLE_FILES = (
    "/etc/sysctl.d/zz-brokerlab.conf",
    "/var/lib/brokerlab-tuning/at-boot.sh",
    "/etc/systemd/system/brokerlab-tuning.service",
    "/var/lib/brokerlab-tuning/state.json",
)


class Machine:
    def __init__(self, hosts):
        self.hosts, self.guest = hosts, hosts["host"]
        self.queue = f"/sys/block/{self.guest.devices[0].name}/queue"

    def tune(self, kernel=None, disk=None, **options):
        asked = {"tuning_kernel": kernel or {}, "tuning_disk": disk or {}, "tuning_paths": [DATA]}
        done = run_role(self.hosts, "host", "tuning", **asked, **options)
        assert done.ok, done.output
        return done

    @contextmanager
    def helper(self):
        host = Host(
            name="host", prefix=("ssh", "-F", str(self.hosts.ssh_config), "host"), units={"broker": "kafka"}
        )
        with Hosts([host], self.hosts.folder / "logs", live_target.extensions()) as helpers:
            helpers.lock("test")
            yield helpers

    def call(self, command, **args):
        with self.helper() as helpers:
            return helpers.call("host", command, **args)

    def plan(self, kernel, disk):
        asked = {"kernel": kernel, "disk": disk, "paths": [DATA]}
        return asked | self.call("plan_kernel", **asked)

    def roll_out(self, kernel, disk):
        plan = self.plan(kernel, disk)
        self.call("put_kernel", kernel=kernel, disk=disk, paths=[DATA])
        return plan

    def roll_out_as_released(self, kernel, disk):
        """That release wrote to the role's files as the role does, and kept the old ones in its journal."""
        plan = self.plan(kernel, disk)
        files = {path: self.guest.path(path) for path in ROLE_FILES}
        plan["boot_files"] = {path: file.read_text() if file.exists() else "" for path, file in files.items()}
        self.tune(kernel, disk)
        self.journal(plan, "changed")
        return plan

    def journal(self, plan, stage):
        with self.helper() as helpers:
            record = {"progress": {"host": {"plan": {"kernel": plan}, "stage": stage}}}
            Journal(helpers).write("20261225-185749-584e", "rollout", record, False)

    def roll_back(self, plan):
        self.call("put_kernel_back", before=plan["before"], boot_files=plan["boot_files"])

    def values(self):
        script = f"""
            cat /proc/sys/net/ipv4/tcp_rmem /proc/sys/net/core/somaxconn
            cd {self.queue}; cat read_ahead_kb nr_requests; grep -o '\\[.*\\]' scheduler
        """
        lines = self.guest.sh(script).replace("\t", " ").splitlines()
        return dict(zip([RMEM, BACKLOG, "read_ahead_kb", "nr_requests", "scheduler"], lines, strict=True))

    def files(self):
        return self.guest.sh("""
            find /etc/sysctl.d /etc/systemd/system $(ls -d /var/lib/brokerlab-[tr]* 2> /dev/null) \\
              -type f -exec sha256sum {} + -o -printf '%p %l\\n' | sort
        """)

    def values_after_boot(self):
        """Spoils the values, and starts what a boot starts, together, so that systemd picks the order."""
        self.guest.sh(f"""
            echo 4096 4096 4096 > /proc/sys/net/ipv4/tcp_rmem; echo 64 > {self.queue}/read_ahead_kb
            cd /etc/systemd/system/multi-user.target.wants
            systemctl stop brokerlab-*; systemctl restart systemd-sysctl; systemctl start multi-user.target
        """)
        return self.values()


@pytest.fixture
def machine():
    need_containers()
    with start([Spec("host", disks=1, disk_bytes=32 * 2**20)]) as hosts:
        disk = hosts["host"].disks[0]
        hosts["host"].sh(f"mkfs.ext4 -q {disk}; mkdir '{DATA}'; mount {disk} '{DATA}'")
        yield Machine(hosts)


def test_the_role_leaves_rolled_out_values_and_a_rollback_leaves_the_roles(machine):
    original, files = machine.values(), machine.files()
    plan = machine.roll_out({RMEM: LARGE}, {"read_ahead_kb": "2048"})
    rolled = original | {RMEM: LARGE, "read_ahead_kb": "2048"}

    done = machine.tune({BACKLOG: "8192"}, {"read_ahead_kb": "512"})
    assert "is 2048, not 512: a rollout set it" in done.output
    assert machine.values() == machine.values_after_boot() == rolled | {BACKLOG: "8192"}
    assert machine.plan(plan["kernel"], plan["disk"])["kept"]

    machine.roll_back(plan)
    assert machine.values() == original | {BACKLOG: "8192"}
    machine.tune(tasks_from="restore")
    assert (machine.values(), machine.files()) == (original, files)


@pytest.mark.slow
def test_a_rollout_wins_over_the_role_and_its_rollback_returns_to_the_roles_values(machine):
    original, untouched = machine.values(), machine.files()
    asked = {RMEM: SMALL, BACKLOG: "8192"}, {"read_ahead_kb": "512", "nr_requests": "32"}
    machine.tune(*asked)
    tuned, files = machine.values(), machine.files()

    plan = machine.roll_out({RMEM: LARGE}, {"read_ahead_kb": "2048", "scheduler": "mq-deadline"})
    rolled = tuned | {RMEM: LARGE, "read_ahead_kb": "2048", "scheduler": "[mq-deadline]"}
    assert plan["rivals"] == []
    assert machine.values() == machine.values_after_boot() == rolled
    assert "brokerlab-tuning.service" in machine.guest.sh("systemctl show -p After brokerlab-rollout")
    assert not machine.tune(*asked).changed
    machine.roll_back(plan)
    assert (machine.values(), machine.files()) == (tuned, files)

    plan = machine.roll_out({RMEM: LARGE}, {"read_ahead_kb": "2048"})
    assert f"{RMEM} is {LARGE}, not {original[RMEM]}: a rollout" in machine.tune(tasks_from="restore").output
    assert machine.values() == original | {RMEM: LARGE, "read_ahead_kb": "2048"}
    machine.roll_back(plan)
    assert machine.values() == machine.values_after_boot() == original | {RMEM: SMALL, "read_ahead_kb": "512"}
    machine.tune(tasks_from="restore")
    assert (machine.values(), machine.files()) == (original, untouched)


@pytest.mark.slow
def test_an_earlier_releases_rollout_survives_the_role_and_rolls_back(machine):
    original, files = machine.values(), machine.files()
    plan = machine.roll_out_as_released({RMEM: LARGE}, {"read_ahead_kb": "2048"})
    rolled = original | {RMEM: LARGE, "read_ahead_kb": "2048"}
    assert machine.plan(plan["kernel"], plan["disk"])["kept"]
    assert not machine.tune(tasks_from="restore").changed

    machine.tune({BACKLOG: "8192"})
    assert machine.values() == machine.values_after_boot() == rolled | {BACKLOG: "8192"}
    machine.roll_back(plan)
    machine.journal(plan, "undone")
    assert machine.values() == original | {BACKLOG: "8192"}
    state = json.loads(machine.guest.path(ROLE_FILES[-1]).read_text())
    assert state["originals"] == [["sysctl", "", BACKLOG, original[BACKLOG]]]
    machine.tune(tasks_from="restore")
    assert (machine.values(), machine.files()) == (original, files)

    # That release was killed halfway through this host, and this one resumed.
    plan = machine.roll_out_as_released({RMEM: LARGE}, {"read_ahead_kb": "2048"})
    machine.roll_out(plan["kernel"], plan["disk"])
    machine.roll_back(plan)
    assert (machine.values(), machine.files()) == (original, files)
