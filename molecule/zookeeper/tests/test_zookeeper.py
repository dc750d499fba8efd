import testinfra

SSH_CONFIG = "/var/tmp/brokerlab-hosts/molecule-zookeeper/ssh_config"
HOSTS = {
    name: testinfra.get_host(f"ssh://{name}", ssh_config=SSH_CONFIG, sudo=True)
    for name in ("broker1", "broker2", "zk1")
}


def ask(name, word):
    # No newline: ZooKeeper would close with it unread, and the reset that follows can lose the answer.
    return HOSTS[name].check_output("printf %s | nc %s 2181", word, name).splitlines()


def test_the_ensemble_has_one_leader_and_the_new_setting():
    answers = [line for name in HOSTS for line in ask(name, "srvr")]
    modes = [line for line in answers if line.startswith("Mode")]
    assert sorted(modes) == ["Mode: follower", "Mode: follower", "Mode: leader"], answers
    assert all("maxClientCnxns=77" in ask(name, "conf") for name in HOSTS)


def test_tuning_zookeeper_restarted_no_broker():
    for name in ("broker1", "broker2"):
        log = HOSTS[name].file("/var/log/brokerlab/kafka/server.log").content_string
        assert log.count("] started (kafka.server.KafkaServer)") == 1


def test_kafka_keeps_to_its_chroot():
    listing = HOSTS["zk1"].check_output(
        "printf 'ls /\\nls /labs/one/brokers/ids\\n' | java -cp \"$(echo /opt/brokerlab/kafka-*/libs)/*\" "
        "org.apache.zookeeper.ZooKeeperMain -server zk1:2181"
    )
    assert "[labs, zookeeper]" in listing
    assert "[1, 2]" in listing


def test_data_is_where_it_was_asked_to_be():
    assert HOSTS["zk1"].file("/var/lib/brokerlab-disks/1/zookeeper/version-2").is_directory
    assert not HOSTS["zk1"].file("/etc/systemd/system/brokerlab-kafka.service").exists
    for folder in ("zookeeper/version-2", "kafka/meta.properties"):
        assert HOSTS["broker1"].file(f"/var/lib/dépôt 100% $HOME/{folder}").user == "kafka"


def test_records_are_produced_and_consumed(client_on):
    assert client_on(HOSTS["zk1"]).round_trip("check", replicas=2) == (2000, 2000)
