import re

DISK = "/var/lib/brokerlab-disks/1"


def test_records_flow_over_tls_onto_the_tuned_disk(host, client_on):
    assert "security.protocol=SSL" in host.file("/etc/brokerlab/client/client.properties").content_string
    assert client_on(host).round_trip("own", replicas=1) == (2000, 2000)
    assert "own-0" in host.file(f"{DISK}/kafka").listdir()
    assert "noatime" in host.mount_point(DISK).options


def test_the_override_is_in_force_in_the_broker(host):
    [broker] = host.process.filter(comm="java")
    assert re.search(r"open files +12345 ", host.check_output(f"cat /proc/{broker.pid}/limits"))
    environment = host.check_output(f"cat /proc/{broker.pid}/environ").split("\0")
    assert {"TEAM=streams", "SITE=a", "LC_ALL=C.UTF-8"} <= set(environment)


def test_the_second_run_restarted_nothing(host):
    assert (
        host.file("/var/log/brokerlab/kafka/server.log").content_string.count("] started (kafka.server") == 1
    )
