"""A cluster that moves replicas as Kafka does, on a clock of its own. It can be killed at any change."""

import copy
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from brokerlab.kafka import admin
from brokerlab.kafka.view import Node, Partition, Status, View
from brokerlab.production.inventory import Client
from brokerlab.rebalance import run, throttles
from brokerlab.rebalance.cleaning import Cleaner
from brokerlab.rebalance.record import Record
from brokerlab.rebalance.snapshot import Partition as Seen
from brokerlab.rebalance.snapshot import Replica, Snapshot
from brokerlab.rebalance.target import RebalanceTarget
from brokerlab.remote.link import CommandFailed
from tests.rebalance.made_up import chosen
from tests.rollout.real import LIMITS
from tests.rollout.simulated import Killed


@dataclass
class Log:
    write: float
    size: int
    leader: int
    replicas: list
    dirs: dict  # by broker
    adding: dict = field(default_factory=dict)  # by broker, the bytes copied
    target: list | None = None
    future: dict = field(default_factory=dict)  # by broker, [directory, bytes copied]


class Simulated:
    def __init__(self, snapshot):
        self.first = snapshot
        self.nodes = [
            Node(name=b.host, host=b.host, unit="kafka", roles=["broker"], id=b.id) for b in snapshot.brokers
        ]
        self.logs = {
            each.key: Log(
                each.write, each.size, each.leader, [p.broker for p in each.places], dict(each.places)
            )
            for each in snapshot.partitions
        }
        self.configs = {("TOPIC", t.name): {"retention.ms": str(t.retention_ms)} for t in snapshot.topics}
        self.configs |= {("BROKER", str(node.id)): {} for node in self.nodes}
        self.cleaners = {node.id: Cleaner("4.4.0") for node in self.nodes}
        self.preferred, self.down, self.stuck = {}, set(), False
        self.clock, self.changes, self.kill_at, self.events = 0.0, 0, None, {}
        self.journal, self.said, self.copied, self.unread = None, [], 0, {}

    def play(self, folder, plan=None, check=False, **values):
        """One run of the playbook, with nothing kept from the last but the journal."""
        limits = LIMITS.model_copy(update={"wait_seconds": 30})
        options = chosen(**{"apply": "plan.yml" if plan else "", **values})
        job = run.Job([], Client(), limits, options, Path(), folder, self.said.append, check)
        site = RebalanceTarget(self, self, self.observe, self.save, self.said.append, self.cleaners)
        last = Record.model_validate_json(self.journal) if self.journal else None
        if options.cancel:
            return run.cancel(job, site, last)
        return (
            run.apply(job, site, last, run.accepted(plan, options)) if plan else run.advise(job, site, last)
        )

    def play_until_killed(self, moment, folder, plan, **values):
        def kill():
            raise Killed

        self.events[moment] = kill
        with pytest.raises(Killed):
            self.play(folder, plan, **values)

    def save(self, record):
        self._change()
        self.journal = record.model_dump_json()

    def placement(self):
        return {key: tuple((b, log.dirs[b]) for b in log.replicas) for key, log in self.logs.items()}

    def moving(self):
        return [
            f"{t}-{n}" for (t, n), log in self.logs.items() if log.target or log.future.keys() - self.down
        ]

    def observe(self, seconds):
        self.sleep(seconds)
        first = self.first
        partitions = [
            Seen(*key, log.leader, [Replica(b, log.dirs[b], log.size) for b in log.replicas], log.write)
            for key, log in self.logs.items()
        ]
        topics = copy.deepcopy(first.topics)
        for topic in topics:
            topic.retention_ms = int(self.configs["TOPIC", topic.name]["retention.ms"])
        return Snapshot(
            1, first.cluster_id, first.taken, seconds, first.brokers, first.mounts, topics, partitions
        )

    def now(self):
        return self.clock

    def sleep(self, seconds):
        self.clock += seconds
        for moment in [moment for moment in self.events if moment <= self.clock]:
            self.events.pop(moment)()
        for key, log in self.logs.items():
            if not self.stuck:
                self._copy(key, log, seconds)

    def _copy(self, key, log, seconds):
        def gain(broker, setting):
            # An unthrottled copy fails the test here, for want of the key.
            rate = int(self.configs["BROKER", str(broker)][setting]) - log.write
            self.copied += min(log.size, rate * seconds)
            return rate * seconds

        for broker in log.future.keys() - self.down:
            log.future[broker][1] += gain(broker, throttles.DIRECTORY_RATE)
            if log.future[broker][1] >= log.size:
                log.dirs[broker] = log.future.pop(broker)[0]
        for broker in log.adding.keys() - self.down:
            listed = self.configs["TOPIC", key[0]][throttles.FOLLOWERS].split(",")
            assert listed == ["*"] or f"{key[1]}:{broker}" in listed
            log.adding[broker] += gain(broker, throttles.FOLLOWER_RATE)
        if log.target and all(size >= log.size for size in log.adding.values()):
            self._settle(log, log.target)

    def _settle(self, log, brokers):
        log.replicas, log.target, log.adding = list(brokers), None, {}
        log.dirs = {broker: log.dirs[broker] for broker in brokers}
        log.future = {broker: own for broker, own in log.future.items() if broker in brokers}
        log.leader = log.leader if log.leader in brokers else brokers[0]

    def view(self):
        partitions = [
            Partition(
                *key,
                log.leader,
                tuple(log.replicas),
                tuple(set(log.replicas) - self.down - set(log.adding)),
                1,
            )
            for key, log in self.logs.items()
        ]
        statuses = {node.name: Status(None if node.id in self.down else "jvm") for node in self.nodes}
        up = frozenset(node.id for node in self.nodes) - self.down
        return View("made-up", statuses, up, partitions, {}, frozenset(), moving=tuple(self.moving()))

    def elect(self, partitions):
        self._change()
        for each in partitions:
            self.logs[each.topic, each.partition].leader = each.replicas[0]

    def log_dirs(self):
        dirs = {
            (m.broker, path): admin.LogDir(
                node_id=m.broker, path=path, total_bytes=m.total_bytes, usable_bytes=m.free_bytes
            )
            for m in self.first.mounts
            for path in m.log_dirs
        }
        for (topic, number), log in self.logs.items():
            held = [(b, path, log.adding.get(b, log.size), False) for b, path in log.dirs.items()]
            for broker, path, size, future in held + [(b, *own, True) for b, own in log.future.items()]:
                replica = admin.Replica(topic=topic, partition=number, bytes=int(size), future=future)
                dirs[broker, path].replicas.append(replica)
        return [each for each in dirs.values() if each.node_id not in self.down]

    def some_configs(self, kind, names, keys):
        source = {"source": f"DYNAMIC_{kind}_CONFIG", "read_only": False, "sensitive": False}
        return {
            name: {
                k: admin.Setting(value=v, **source) for k, v in self._config(kind, name).items() if k in keys
            }
            for name in names
        }

    def unread_older_than(self, topic, age_ms):
        return self.unread

    def alter_configs(self, kind, name, changes):
        self._change()
        merged = self._config(kind, name) | changes
        self.configs[kind, name] = {key: value for key, value in merged.items() if value is not None}

    def reassign(self, targets):
        self._change()
        for key, brokers in targets.items():
            log = self.logs[key]
            if brokers is None:
                self._settle(log, [broker for broker in log.replicas if broker not in log.adding])
            elif set(brokers) == set(log.replicas):
                self._settle(log, brokers)
            else:
                log.target = list(brokers)
                for broker in set(brokers) - set(log.replicas):
                    log.adding[broker], log.dirs[broker] = 0, self._first_dir(key, broker)
                log.replicas = list(dict.fromkeys([*brokers, *log.replicas]))

    def move_to_dirs(self, targets):
        self._change()
        for key, broker, path in targets:
            self._config("BROKER", str(broker))
            self.preferred[key, broker] = path
            log = self.logs.get(key)
            if log and log.dirs.get(broker) == path:
                log.future.pop(broker, None)
            elif log and broker in log.dirs and log.future.get(broker, [None])[0] != path:
                log.future[broker] = [path, 0]

    def add_partitions(self, topic, total, brokers):
        self._change()
        assert (topic, total - 1) not in self.logs
        for number, own in enumerate(brokers, total - len(brokers)):
            dirs = {broker: self._first_dir((topic, number), broker) for broker in own}
            self.logs[topic, number] = Log(0, 0, own[0], list(own), dirs)

    def _first_dir(self, key, broker):
        return self.preferred.get((key, broker), "/a/kafka")

    def _config(self, kind, name):
        if kind == "BROKER" and int(name) in self.down:
            raise CommandFailed("timed out", "TimeoutException")
        return self.configs[kind, name]

    def _change(self):
        self.changes += 1
        if self.changes == self.kill_at:
            raise Killed
