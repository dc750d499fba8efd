"""The role `tuning` over SSH, on what a container may change. The VM's test has the rest."""

import json

import pytest

from tests.support.containers import Spec, start
from tests.support.containers.roles import run_role

pytestmark = pytest.mark.hosts

DATA = "/srv/kafka data"
FILES = "find /etc/sysctl.d /etc/systemd/system /var/lib -maxdepth 2 -name '*brokerlab*'"
KERNEL = {"net.ipv4.tcp_rmem": "4096  131072 16777216", "net.core.somaxconn": 8192, "nofile": "100000"}
DISK = {
    "read_ahead_kb": "8192",
    "scheduler": "mq-deadline",
    "nr_requests": "4096",
    "mount_options": "noatime",
}


@pytest.fixture
def hosts():
    with start([Spec("host", disks=1, disk_bytes=32 * 2**20)]) as started:
        guest = started["host"]
        guest.sh(f"mkfs.ext4 -q {guest.disks[0]}; mkdir '{DATA}'; mount -o nosuid {guest.disks[0]} '{DATA}'")
        yield started


def tune(hosts, kernel, disk, *args, **options):
    variables = {"tuning_kernel": kernel, "tuning_disk": disk, "tuning_paths": [f"{DATA}/not/yet"]}
    return run_role(hosts, "host", "tuning", *args, value="_tuning", **variables, **options)


def in_force(guest):
    queue = f"/sys/block/{guest.devices[0].name}/queue"
    script = f"""
        cat /proc/sys/net/ipv4/tcp_rmem /proc/sys/net/core/somaxconn {queue}/read_ahead_kb {queue}/nr_requests
        grep -o '\\[.*\\]' {queue}/scheduler
        findmnt -no VFS-OPTIONS '{DATA}'
    """
    names = ["tcp_rmem", "somaxconn", "read_ahead_kb", "nr_requests", "scheduler", "options"]
    return dict(zip(names, guest.sh(script).splitlines(), strict=True))


def test_values_are_set_read_back_kept_and_restored(hosts):
    guest = hosts["host"]
    guest.sh("echo 'net.core.somaxconn = 99' >> /etc/sysctl.conf")
    original = in_force(guest)

    planned = tune(hosts, KERNEL, DISK, "--check", "--diff")
    assert planned.changed, planned.output
    assert "+net.core.somaxconn = 8192" in planned.output
    assert (in_force(guest), guest.sh(FILES)) == (original, "")

    done = tune(hosts, KERNEL, DISK)
    tuned = in_force(guest)
    most = tuned["nr_requests"]
    assert tuned == {
        "tcp_rmem": "4096\t131072\t16777216",
        "somaxconn": "8192",
        "read_ahead_kb": "8192",
        "nr_requests": most,
        "scheduler": "[mq-deadline]",
        "options": "rw,nosuid,noatime",
    }, done.output
    with pytest.raises(RuntimeError, match="error"):
        guest.sh(f"echo {int(most) + 1} > /sys/block/{guest.devices[0].name}/queue/nr_requests")
    assert done.value["disk"]["nr_requests"] == most
    assert done.value["kernel"]["net.core.somaxconn"] == "8192"
    assert done.value["adjustments"] == [
        f"nr_requests of {guest.disks[0]} is {most}, not 4096: that is the most that the device takes.",
        "/etc/sysctl.conf sets net.core.somaxconn to 99, which can undo net.core.somaxconn = 8192. "
        "Remove it there.",
    ]
    again = tune(hosts, KERNEL, DISK)
    assert (again.changed, again.value) == (False, done.value)
    assert tune(hosts, KERNEL, DISK, tuning_apply=False).value == done.value

    # What a boot runs. Debian links sysctl.conf into sysctl.d, where ours comes later.
    guest.sh(f"""
        echo 1 > /proc/sys/net/core/somaxconn
        cd /sys/block/{guest.devices[0].name}/queue; echo none > scheduler; echo 64 > read_ahead_kb
        mount -o remount,strictatime '{DATA}'
        systemctl restart systemd-sysctl brokerlab-tuning
    """)
    assert in_force(guest) == tuned

    guest.link_disk(0, "/dev/disk/by-id/a-new-name")
    assert tune(hosts, {}, {"read_ahead_kb": "512"}).ok
    assert in_force(guest) == {**original, "read_ahead_kb": "512"}
    assert run_role(hosts, "host", "tuning", tasks_from="restore").ok
    assert (in_force(guest), guest.sh(FILES)) == (original, "")


def test_a_value_that_does_not_take_is_an_error_that_changes_nothing(hosts):
    guest = hosts["host"]
    original = in_force(guest)
    swappiness = guest.sh("cat /proc/sys/vm/swappiness").strip()
    read_only = {**KERNEL, "vm.swappiness": str(int(swappiness) + 1)}
    sentence = f"vm.swappiness is {swappiness}, not {int(swappiness) + 1}: it is read-only on this host."
    cases = [
        (read_only, DISK, f"{sentence} Nothing was tuned"),
        (KERNEL, {**DISK, "read_ahead_kb": "8193"}, "was set to 8193, but the kernel reports 8192"),
        ({"vm.swapiness": "1"}, DISK, "Did you mean vm.swappiness?"),
    ]
    for kernel, disk, message in cases:
        failed = tune(hosts, kernel, disk)
        assert not failed.ok
        assert message in failed.output
        assert (in_force(guest), guest.sh(FILES)) == (original, "")

    accepted = tune(hosts, read_only, {}, tuning_accept_read_only=True)
    assert accepted.value["adjustments"] == [sentence]
    assert accepted.value["read_only"]
    assert accepted.value["kernel"]["vm.swappiness"] == swappiness
    assert in_force(guest)["somaxconn"] == "8192"


def test_disks_and_a_profile_from_a_playbook_of_the_users_own():
    with start([Spec("host", disks=1, disk_bytes=32 * 2**20)]) as hosts:
        guest = hosts["host"]
        # Kafka 4 lacks the broker's key, which is no concern of this role.
        (hosts.folder / "mine.yml").write_text("""
            extends: throughput
            kernel: {net.core.somaxconn: 1000 + cores, net.ipv4.tcp_fin_timeout: 41}
            broker: {log.message.format.version: "3.0"}
        """)
        variables = {
            "disks_filesystem": "ext4",
            "tuning_profile": "mine.yml",
            "tuning_kernel": {"net.ipv4.tcp_fin_timeout": 42, "net.ipv4.tcp_wmem": "unset"},
            "tuning_accept_read_only": True,
        }
        roles = ["brokerlab.kafka.disks", "brokerlab.kafka.tuning"]
        playbook = hosts.folder / "site.yml"
        playbook.write_text(json.dumps([{"hosts": "host", "vars": variables, "roles": roles}]))
        sysctls = "cd /proc/sys/net; cat core/somaxconn ipv4/tcp_fin_timeout ipv4/tcp_rmem ipv4/tcp_wmem"
        before = guest.sh(sysctls).splitlines()

        early = hosts.playbook(playbook, "--tags=tuning")
        assert "Nothing is mounted at /var/lib/brokerlab-disks/1" in early.stdout
        assert guest.sh(sysctls).splitlines() == before

        done = hosts.playbook(playbook)
        assert done.returncode == 0, done.stdout
        cores = int(guest.sh("nproc"))
        assert guest.sh(sysctls).splitlines() == [
            str(1000 + cores),
            "42",
            "4096\t131072\t16777216",
            before[3],
        ]
        assert guest.sh(f"blockdev --getra {guest.disks[0]}").strip() == str(8192 * 2)
        assert "noatime" in guest.sh("findmnt -no VFS-OPTIONS /var/lib/brokerlab-disks/1")
        assert "changed=0" in hosts.playbook(playbook, "--skip-tags=disks").stdout

        misspelt = hosts.playbook(playbook, "-e", "tuning_profile=thruput")
        assert misspelt.returncode == 2
        assert "Did you mean throughput?" in " ".join(misspelt.stdout.split())
