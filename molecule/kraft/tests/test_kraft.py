import re

import pytest
import testinfra

SSH_CONFIG = "/var/tmp/brokerlab-hosts/molecule-kraft/ssh_config"
DISKS = ["/var/lib/brokerlab-disks/1", "/var/lib/brokerlab-disks/2"]
# Sends ApiVersions, and prints whether the broker answered.
HANDSHAKE = """
import socket, ssl, sys
context = ssl.create_default_context(cafile="/etc/brokerlab/client/ca.pem")
if sys.argv[3] == "certificate":
    context.load_cert_chain("/etc/brokerlab/client/host.pem")
with context.wrap_socket(socket.create_connection(sys.argv[1:3], 20), server_hostname=sys.argv[1]) as link:
    try:
        link.sendall(bytes.fromhex("0000000a 0012 0000 00000001 ffff"))
        print("answered" if link.recv(8) else "refused")
    except (ssl.SSLError, ConnectionError):
        print("refused")
"""


def as_ssh_user(name):
    return testinfra.get_host(f"ssh://{name}", ssh_config=SSH_CONFIG)


def test_kafka_runs_under_systemd_as_its_own_user_under_g1(host):
    assert host.service("brokerlab-kafka").is_running
    assert host.service("brokerlab-kafka").is_enabled
    [broker] = host.process.filter(comm="java")
    assert broker.user == "kafka"
    assert {"-XX:+UseG1GC", "-Xms384m", "-Xmx384m", "-XX:G1HeapRegionSize=16m"} <= set(broker.args.split())
    assert host.check_output("systemctl show -P LimitNOFILE brokerlab-kafka") == "100000"


def test_a_slow_shutdown_is_never_cut_short(host):
    assert host.check_output("systemctl show -P TimeoutStopUSec brokerlab-kafka") == "infinity"


def test_it_was_started_once(host):
    """Neither the second deploy, from a machine with no state, nor --check restarted it."""
    assert host.file("/var/log/brokerlab/kafka/server.log").content_string.count("Kafka Server started") == 1


def test_private_keys_are_private(host):
    for folder, user in (("tls", "kafka"), ("client", "tester")):
        key = host.file(f"/etc/brokerlab/{folder}/host.pem")
        assert (key.user, key.mode) == (user, 0o600)
    assert "PRIVATE KEY" not in host.check_output("journalctl --no-pager")


@pytest.fixture(scope="module")
def traffic(client_on):
    client = client_on(as_ssh_user("load1"))
    return client.bootstrap, client.round_trip("outside", replicas=3)


def test_an_outside_client_produces_and_consumes(traffic):
    assert traffic == ("broker1:9094,broker2:9094,broker3:9094", (2000, 2000))


@pytest.mark.usefixtures("traffic")
def test_both_disks_hold_partitions_and_are_tuned(host):
    for disk in DISKS:
        assert any(name.startswith("outside-") for name in host.file(f"{disk}/kafka").listdir())
        mount = host.mount_point(disk)
        assert "noatime" in mount.options
        assert host.check_output("blockdev --getra %s", mount.device) == "16384"
    assert not host.file("/var/lib/brokerlab/kafka").exists


def test_inside_clients_see_the_racks(client_on):
    client = client_on(as_ssh_user("broker1"))
    listing = client.tool(
        f"BrokerApiVersionsCommand --bootstrap-server {client.bootstrap} "
        "--command-config /etc/brokerlab/client/client.properties"
    )
    assert sorted(re.findall(r":9092 \(id: (\d) rack: (\w)", listing)) == [("1", "a"), ("2", "b"), ("3", "c")]


@pytest.mark.parametrize("port", [9091, 9092, 9093, 9094])
def test_every_listener_requires_a_certificate(port):
    load = as_ssh_user("load1")
    answers = [
        load.check_output("python3 -c %s broker1 %s %s", HANDSHAKE, str(port), shown)
        for shown in ("certificate", "none")
    ]
    assert answers == ["answered", "refused"]


def test_kafka_does_not_start_on_the_root_disk():
    host = testinfra.get_host("ssh://broker3", ssh_config=SSH_CONFIG, sudo=True)
    device = host.mount_point(DISKS[1]).device
    host.check_output("systemctl kill -s KILL brokerlab-kafka; systemctl stop brokerlab-kafka")
    # As after a boot at which the disk did not appear.
    host.check_output("cp /etc/fstab /tmp/fstab && sed -i '\\|%s|d' /etc/fstab", DISKS[1])
    host.check_output("umount %s && systemctl daemon-reload", DISKS[1])
    try:
        assert host.run("systemctl start brokerlab-kafka").failed
        assert not host.process.filter(comm="java")
        assert host.file(DISKS[1]).listdir() == []
    finally:
        host.check_output("mv /tmp/fstab /etc/fstab && mount %s %s", device, DISKS[1])
