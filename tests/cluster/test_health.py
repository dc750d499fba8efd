"""The lab's restart gate, on an admin agent's made-up answers."""

import pytest

from brokerlab.cluster.health import LabCluster, roll_order
from brokerlab.cluster.topology import HostPlacement, Layout, Topology
from brokerlab.kafka.restart_gate import Unsafe
from brokerlab.remote.link import CommandFailed

COMBINED = ["kafka_broker", "kafka_controller"]
LAYOUT = Layout(install="/i", config="/c", data="/d", logs="/l")


def sites(groups, count=3, racks=""):
    common = {"groups": groups, "layout": LAYOUT, "systemd": True, "address": "127.0.0.1"}
    return {f"h{n}": HostPlacement(**common, node_id=n, rack=racks[n - 1 : n]) for n in range(1, count + 1)}


def partition(replicas=(1, 2, 3), isr=None, leader=1, min_isr=None):
    where = {"topic": "t", "partition": 0, "leader": leader}
    return where | {"replicas": replicas, "isr": isr or replicas, "own_min_isr": min_isr}


def brokers(*ids):
    return [{"id": each, "min_isr": max(1, len(ids) - 1), "failed_dirs": []} for each in ids]


def voters(*behind_ms):
    return [{"id": n, "behind_ms": each} for n, each in enumerate(behind_ms, 1)]


class Agent:
    def __init__(self, **changes):
        self.answer = {
            "cluster_id": "id",
            "controller": 1,
            "brokers": brokers(1, 2, 3),
            "voters": voters(0, 100, 100),
            "partitions": [partition()],
            "moving": [],
            "eligible_leaders": False,
        } | changes

    def health(self, kraft):
        if "error" in self.answer:
            raise CommandFailed(self.answer["error"])
        return self.answer


def restart_h1(hosts=None, modes=dict, service="kafka", **answer):
    return LabCluster(Agent(**answer), hosts or sites(COMBINED), modes, 0).wait_to_restart(("h1", service))


def test_a_healthy_cluster_spares_a_node_with_nothing_waived():
    assert restart_h1() == []


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"partitions": [partition(isr=(1, 2))]}, "out of sync: t-0"),
        ({"partitions": [partition(isr=(1, 2), min_isr=3)]}, "out of sync: t-0"),
        ({"partitions": [partition(replicas=(1,), leader=None)]}, "no leader: t-0"),
        ({"brokers": brokers(1, 3)}, "h2 .*does not answer"),
        ({"controller": None}, "no active controller"),
        ({"voters": voters(0, 100, None)}, "h3 is not keeping up with the quorum"),
        ({"moving": ["t-0"]}, "being reassigned"),
        ({"error": "no answer"}, "health is unknown"),
    ],
)
def test_an_unhealthy_cluster_is_refused(answer, reason):
    with pytest.raises(Unsafe, match=f"(?s)before restarting h1 .kafka_health_timeout.*{reason}"):
        restart_h1(**answer)


@pytest.mark.parametrize("thin", [partition(min_isr=3), partition(replicas=(1, 2)), partition(replicas=(1,))])
def test_going_below_min_insync_replicas_is_waived_aloud_where_no_order_avoids_it(thin):
    assert restart_h1(partitions=[thin]) == [
        "Without h1, these partitions would be offline or under min.insync.replicas: t-0."
    ]


def test_a_cluster_of_one_node_can_restart():
    alone = {"brokers": brokers(1), "voters": voters(0), "partitions": [partition(replicas=(1,))]}
    outage, quorum = restart_h1(sites(COMBINED, 1), **alone)
    assert "t-0" in outage
    assert "0 of its 1 voters" in quorum


def test_zookeeper_restarts_only_while_the_ensemble_is_whole():
    hosts, modes = sites(["kafka_broker", "zookeeper"]), {"h1": "follower", "h2": "leader", "h3": "follower"}
    assert restart_h1(hosts, lambda: modes, "zookeeper", voters=[]) == []
    with pytest.raises(Unsafe, match="h3/zookeeper is not keeping up"):
        restart_h1(hosts, lambda: modes | {"h3": None}, "zookeeper", voters=[])


def test_brokers_restart_rack_by_rack_and_then_zookeeper_with_each_leader_last():
    hosts = sites(["kafka_broker", "zookeeper"], 4, "abab")
    topology = Topology(kafka_version="3.9.2", metadata_mode="zookeeper", cluster_id="", sites=hosts)
    stale = {(host, "zookeeper"): host == "h1" for host in ("h1", "h2")}
    stale |= {(host, "kafka"): host == "h2" for host in hosts}
    assert [" ".join(turn) for turn in roll_order(topology, stale)] == [
        *("h1 kafka", "h3 kafka", "h4 kafka", "h2 kafka"),
        *("h2 zookeeper", "h1 zookeeper"),
    ]
