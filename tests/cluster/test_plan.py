"""Placing, refusing and tuning, with no host."""

import socket

import pytest

from brokerlab.cluster import ports, preflight
from brokerlab.cluster.health import roll_order
from brokerlab.cluster.inspection import Asked
from brokerlab.cluster.installation import installation
from brokerlab.cluster.services import node
from brokerlab.cluster.variables import misspelt
from brokerlab.errors import InputError
from tests.support.inspections import assignment, deployed, host, plan, three

ZOOKEEPER = {"kafka_version": "3.9.2", "kafka_metadata_mode": "zookeeper"}


def server_properties(hosts, name="h1", **options):
    files = node(assignment(hosts, name, **options), "kafka").files
    [text] = [file.text for file in files if file.path.endswith("server.properties")]
    return dict(line.split("=", 1) for line in text.splitlines()[1:])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"h3": host(3, ["kafka_broker"])}, "kafka_controller has 2 hosts. An even quorum"),
        ({f"h{n}": host(n, ["kafka_broker"]) for n in (1, 2, 3)}, "group kafka_controller is missing"),
        ({f"h{n}": host(n, ["kafka_controller"]) for n in (1, 2, 3)}, "group kafka_broker is missing"),
        (three(**ZOOKEEPER), "group zookeeper is missing"),
        (three(kafka_metadata_mode="zookeeper"), "4.4.0 has no ZooKeeper mode"),
        (three(kafka_version="3.6.1"), "installs 3.9 and later"),
        ({"h2": host(2, listening=[22, 9092])}, "h2: port 9092 is in use. Free it, or set kafka_client_port"),
        (three(kafka_client_port=9093), "are both 10.0.0.1:9093"),
        ({"h2": host(2, clock_offset=-400)}, "h2: its clock is 400 s slow"),
        ({"h2": host(2, strangers={"kafka": [77]})}, "h2: it runs a kafka that the lab did not install"),
        (
            {"h2": host(2, occupied=["/var/lib/brokerlab/kafka"])},
            "kafka holds what the lab did not put there",
        ),
        ({"h2": host(2, has_systemd=False)}, "does not run systemd"),
        ({"h2": host(2, address=None)}, "h2: .* Set kafka_address"),
        ({"h2": host(2, variables={"kafka_rack": "a"})}, "Set it for h1, h3"),
        ({"h2": host(2, variables={"kafka_version": "4.1.0"})}, "kafka_version several values"),
        ({"h4": host(4, ["load"], {"kafka_outside": True})}, "kafka_public_address on every broker"),
        (three(kafka_node_id=5), "both have kafka_node_id 5"),
        ({"h1": host(1, cluster_ids=["a"]), "h2": host(2, cluster_ids=["b"])}, "different clusters"),
        (three(kafka_settings={"num.io.thread": 8}), "kafka_settings.*num.io.threads.*kafka_allowed_keys"),
        (three(kafka_settings={"num.io.threads": "many"}), "num.io.threads"),
        (three(kafka_settings={"log.dirs": "/data"}), "log.dirs cannot be set.*disks_devices"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(InputError, match=message):
        plan(three() | changes)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("kafka_version", 4.4),
        ("kafka_metadata_mode", "raft"),
        ("kafka_jvm_flags", ["\N{EN DASH}Xms4G"]),
        ("kafka_client_port", 99999),
        ("kafka_address", "a b"),
        ("kafka_cluster_id", "mine"),
        ("cluster_data_dir", "data"),
        ("cluster_data_dir", "/a,b"),
        ("zookeeper_chroot", "kafka"),
    ],
)
def test_a_bad_variable_is_named_with_its_host(name, value):
    with pytest.raises(InputError, match=f"for h1: {name}"):
        host(1, variables={name: value})


def test_a_misspelt_variable_gets_a_warning():
    assert misspelt(["kafka_verison", "kafka_version", "kafka_team", "other"]) == [
        "The variable kafka_verison has no effect. Did you mean kafka_version?"
    ]


def test_a_run_needs_load_hosts_and_a_deploy_does_not():
    plan(three())
    with pytest.raises(InputError, match="group load is missing"):
        plan(three(), needs_load=True)


def test_heaps_must_fit_in_the_memory_that_they_share():
    hosts, overrides = three(), {"jvm": {"heap": "6GiB"}}
    plan(hosts, overrides=overrides)
    for each in hosts.values():
        each.hardware.machine_id = "one"
    with pytest.raises(InputError, match=r"18.0 GiB of heap do not fit in 16.0 GiB"):
        plan(hosts, overrides=overrides)


def test_a_plugins_key_can_be_allowed():
    hosts = three(kafka_settings={"acme.audit.topic": "audit"}, kafka_allowed_keys=["acme.*"])
    assert server_properties(hosts)["acme.audit.topic"] == "audit"


def test_a_suite_beats_the_inventory_which_beats_the_profile():
    hosts = three(kafka_settings={"num.io.threads": 3, "num.replica.fetchers": 3})
    found = server_properties(
        hosts, profile="throughput", overrides={"broker": {"num.replica.fetchers": "7"}}
    )
    assert [found[f"num.{key}"] for key in ("network.threads", "io.threads", "replica.fetchers")] == list(
        "537"
    )


@pytest.mark.parametrize(("brokers", "replicas", "in_sync"), [(1, "1", "1"), (2, "2", "1"), (5, "3", "2")])
def test_replication_follows_the_number_of_brokers(brokers, replicas, in_sync):
    found = server_properties(
        {"h1": host(1)} | {f"h{n}": host(n, ["kafka_broker"]) for n in range(2, brokers + 1)}
    )
    assert (found["offsets.topic.replication.factor"], found["min.insync.replicas"]) == (replicas, in_sync)


def test_a_second_plan_keeps_ids_whatever_the_order_and_numbers_newcomers_after():
    first = plan(three()).topology
    hosts = {"h0": host(9, ["kafka_broker"])} | dict(reversed(deployed(three(), first).items()))
    second = plan(hosts).topology
    assert second.cluster_id == first.cluster_id
    assert {name: site for name, site in second.sites.items() if name != "h0"} == first.sites
    assert second.sites["h0"].node_id == 4
    assert server_properties(hosts) == server_properties(deployed(three(), first))


@pytest.mark.parametrize(
    ("hosts", "message"),
    [
        (three(kafka_version="4.1.0"), "kafka_version was installed as 4.4.0"),
        (three(tls_enabled=True), "tls_enabled was installed as False"),
        (three(kafka_controller_port=9193), "kafka_controller_port was installed as 9093"),
        (three(kafka_cluster_id="A" * 22), "the hosts are formatted as"),
        ({"h1": host(1)}, "h2 is part of the installed cluster"),
        (three() | {"h4": host(4), "h5": host(5)}, "The quorum was installed as h1, h2, h3"),
    ],
)
def test_what_a_rolling_restart_cannot_change_is_refused(hosts, message):
    with pytest.raises(InputError, match=message):
        plan(deployed(hosts, plan(three()).topology))


def test_another_labs_hosts_are_refused():
    hosts = deployed(three(), plan(three()).topology)
    hosts["h1"].record.lab = "theirs"
    with pytest.raises(InputError, match="lab_name=theirs"):
        plan(hosts)


def test_disks_can_be_added_but_not_dropped_or_reordered():
    hosts = three()
    hosts["h1"].asked = Asked(profile="stock", data_dirs=["/d/1/kafka", "/d/2/kafka"])
    assert server_properties(hosts, mounts=["/d/1", "/d/2", "/d/3"])["log.dirs"].count("/kafka") == 3
    for mounts in ([], ["/d/1"], ["/d/2", "/d/1"]):
        with pytest.raises(InputError, match="its data is in /d/1/kafka"):
            server_properties(hosts, mounts=mounts)


def test_the_outside_listener_is_tls_when_the_others_are_not():
    hosts = {f"h{n}": host(n, variables={"kafka_public_address": f"192.0.2.{n}"}) for n in (1, 2, 3)}
    hosts |= {"near": host(4, ["load"]), "far": host(5, ["load"], {"kafka_outside": True})}
    found = server_properties(hosts)
    assert "OUTSIDE://:9094" in found["listeners"]
    assert "OUTSIDE://192.0.2.1:9094" in found["advertised.listeners"]
    assert found["listener.security.protocol.map"].endswith("CONTROLLER:PLAINTEXT,OUTSIDE:SSL")
    assert found["ssl.client.auth"] == "required"
    near, far = (installation(assignment(hosts, name)).record["client"] for name in ("near", "far"))
    assert (near["bootstrap"].split(",")[0], near["properties_file"]) == ("10.0.0.1:9092", None)
    assert far["bootstrap"].split(",")[0] == "192.0.2.1:9094"
    assert far["properties_file"]


def test_plain_text_on_a_public_address_gets_a_warning():
    assert not list(preflight.warnings(plan(three()).topology))
    [warning] = preflight.warnings(plan(three() | {"h2": host(2, address="100.200.0.1")}).topology)
    assert warning.startswith("h2 will listen on the public address")


def test_brokers_restart_first_and_the_active_controller_last():
    topology = plan({"h0": host(9, ["kafka_broker"])} | three()).topology
    order = roll_order(topology, {(name, "kafka"): name == "h1" for name in topology.sites})
    assert [name for name, _ in order] == ["h0", "h2", "h3", "h1"]


def test_a_reserved_port_is_closed_to_other_labs_and_open_to_its_node():
    address = ("127.0.0.1", ports.reserve())
    with socket.socket() as other_lab, pytest.raises(OSError, match="in use"):
        other_lab.bind(address)
    socket.create_server(address).close()


def test_unit_overrides_come_last_in_the_service_section():
    overrides = {
        "LimitNOFILE": 5000,
        "Environment": ["A=1", "B={{ x }}"],
        "PrivateTmp": False,
        "CPUQuota": "50%",
    }
    files = node(assignment(three(kafka_service_overrides=overrides), profile="throughput"), "kafka").files
    [unit] = [file.text for file in files if file.path.endswith(".service")]
    assert (
        "LimitNOFILE=100000\nCPUQuota=50%\nEnvironment=A=1\nEnvironment=B={{ x }}\nLimitNOFILE=5000\n"
        "PrivateTmp=false\n\n[Install]"
    ) in unit


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"Nice": "1\nUser=root"}, "Give one line"),
        ({"Nice": "1\\"}, "Give one line"),
        ({"Service": {"Nice": 1}}, "Service"),
        ({"Nice=1": ""}, "Give a key of systemd's"),
        ({"ExecStart": "/bin/true"}, "The role sets that key"),
    ],
)
def test_a_unit_override_that_would_break_the_unit_is_refused(overrides, message):
    with pytest.raises(InputError, match=f"kafka_service_overrides.*{message}"):
        three(kafka_service_overrides=overrides)


def test_kafka_may_come_to_a_host_after_its_zookeeper():
    hosts = {"h1": host(1, ["kafka_broker", "zookeeper"], ZOOKEEPER)}
    hosts["h1"].asked = Asked(profile="stock", data_dirs=["/var/lib/brokerlab/zookeeper"])
    assert server_properties(hosts, mounts=["/d/1"])["log.dirs"] == "/d/1/kafka"
