"""Finding a cluster that somebody else installed, and the journal on its hosts."""

import pytest

from brokerlab.errors import InputError, LabError
from brokerlab.production import credentials, discovery
from brokerlab.production.discovery import Process
from brokerlab.production.inventory import Host, nodes_of
from brokerlab.production.journal import Journal


def test_a_host_has_a_node_for_each_unit():
    hosts = [
        Host(name="a", units={"broker": "kafka", "controller": "kafka.service"}),
        Host(name="b", units={"zookeeper": "zk", "broker": "kafka@2"}),
    ]
    assert [(node.name, node.unit, node.roles) for node in nodes_of(hosts)] == [
        ("a", "kafka.service", ["broker", "controller"]),
        ("b", "kafka@2.service", ["broker"]),
        ("b/zookeeper", "zk.service", ["zookeeper"]),
    ]


@pytest.mark.parametrize("unit", ["", "kafka*", "--all", "../x", "a b"])
def test_a_unit_is_one_plain_name(unit):
    with pytest.raises(InputError, match="not the name of a systemd unit"):
        nodes_of([Host(name="a", units={"broker": unit})])


def test_a_node_is_what_its_process_says():
    text = "process.roles=controller, broker\nlog.dirs=/wrong\nbroker.rack=r1 \n"
    arguments = ["c.cfg", "--override", "log.dirs=data, /d2/"]
    process = Process(config_path="/k/c.cfg", config_text=text, folder="/k", arguments=arguments)
    broker, keeper = nodes_of([Host(name="a", units={"broker": "k", "zookeeper": "z"})])
    node = discovery.identify(broker, process, {"node.id": "7"})
    assert (node.id, node.rack, node.roles, node.log_dirs) == (
        7,
        "r1",
        ["broker", "controller"],
        ["/k/data", "/d2"],
    )
    with pytest.raises(InputError, match="makes it a zookeeper"):
        discovery.identify(keeper, process, {})
    with pytest.raises(InputError, match="a: not in the cluster one"):
        discovery.check_one_cluster([node], {"a": "two"}, "one")
    with pytest.raises(InputError, match="both node 7"):
        discovery.check_one_cluster([node, node.model_copy(update={"name": "b"})], {}, "one")


@pytest.mark.parametrize(
    ("jar", "version"), [("kafka_2.13-3.9.2.jar", "3.9.2"), ("kafka_2.13-8.0.1-ccs.jar", "4.0.1")]
)
def test_the_version_is_read_from_the_open_jars(jar, version):
    assert (
        Process(config_path="", config_text="", jars=["kafka-clients-1.0.0.jar", jar]).kafka_version
        == version
    )


def test_the_admin_client_logs_in_as_the_broker_does_to_its_peers():
    settings = {
        "listeners": "OUT://:9092, in://:9094",
        "inter.broker.listener.name": "in",
        "listener.security.protocol.map": "OUT:SSL, in:SASL_SSL",
        "sasl.mechanism.inter.broker.protocol": "SCRAM-SHA-512",
        "ssl.truststore.location": "/general",
        "listener.name.in.ssl.truststore.location": "/own",
        "listener.name.out.ssl.keystore.location": "/other",
        "ssl.client.auth": "required",
    }
    jaas = "Client { zk required; };\n// KafkaServer { old; }\n"
    jaas += 'KafkaServer {\n scram required password="a;b//c";\n};'
    assert credentials.address_of(settings, "host") == "host:9094"
    assert credentials.client_settings(settings, jaas) == {
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "SCRAM-SHA-512",
        "sasl.jaas.config": 'scram required password="a;b//c";',
        "ssl.truststore.location": "/own",
    }
    with pytest.raises(InputError, match="production_client_properties"):
        credentials.client_settings(settings, None)


def test_a_listener_is_chosen_by_the_port_of_the_users_bootstrap():
    settings = {"listeners": "OUT://:9092, IN://inner:9094", "inter.broker.listener.name": "IN"}
    assert credentials.address_for(settings, "host", "a:9092, b:9092") == "host:9092"
    assert credentials.address_for(settings, "host", "balancer:443") == "inner:9094"
    assert credentials.address_for(settings, "host", "") == "inner:9094"


def test_a_controller_is_reached_as_the_other_voters_reach_it():
    settings = {
        "node.id": "2",
        "listeners": "IN://:9092,quorum://0.0.0.0:9093",
        "advertised.listeners": "IN://two:9092",
        "controller.listener.names": "quorum",
        "listener.security.protocol.map": "IN:SSL,quorum:SASL_PLAINTEXT",
        "sasl.mechanism.controller.protocol": "PLAIN",
        "listener.name.quorum.plain.sasl.jaas.config": "plain required;",
    }
    assert credentials.address_of(credentials.of_controller(settings), "host") == "host:9093"
    voting = credentials.of_controller(settings | {"controller.quorum.voters": "1@one:9093, 2@two:9093"})
    assert credentials.address_of(voting, "host") == "two:9093"
    assert credentials.client_settings(voting, None) == {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.jaas.config": "plain required;",
    }


class Shelves:
    """The journals of three hosts, of which only some can be reached."""

    def __init__(self):
        self.kept = {host: {} for host in "abc"}
        self.up = "abc"

    def majority(self, command, heading=None, body=None):
        for host in self.up if heading else "":
            self.kept[host][heading["id"]] = (heading, body)
        return {host: [heading for heading, _ in self.kept[host].values()] for host in self.up}

    def call(self, host, command, operation):
        return self.kept[host][operation][1]


def test_any_majority_of_the_hosts_has_the_newest_record():
    hosts = Shelves()
    for step, hosts.up in enumerate(["abc", "bc", "ab", "ac", "bc"]):
        journal = Journal(hosts)
        assert not step or journal.read("one") == {"step": step - 1}
        journal.write("one", "rollout", {"step": step}, unfinished=True)


def test_an_unfinished_operation_keeps_other_kinds_out():
    journal = Journal(Shelves())
    journal.write("one", "rebalance", {}, unfinished=True)
    with pytest.raises(LabError, match="The rebalance one is unfinished"):
        journal.headings("rollout")
    journal.write("one", "rebalance", {}, unfinished=False)
    assert journal.headings("rollout") == []


def test_the_latest_operation_is_the_unfinished_one_or_else_the_last():
    journal = Journal(Shelves())
    assert journal.latest("rollout") is None
    for operation, unfinished, latest in [("a", False, "a"), ("b", False, "b"), ("a", True, "a")]:
        journal.write(operation, "rollout", {}, unfinished)
        assert journal.latest("rollout").id == latest
