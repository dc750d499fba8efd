"""A cluster in memory, with Kafka's rules and a clock of its own. It fails the test on any unsafe restart."""

import contextlib
import hashlib
import random
import threading

from brokerlab.kafka import dynamic
from brokerlab.kafka.admin import Setting
from brokerlab.kafka.view import Node, Partition, Status, View
from brokerlab.production.discovery import Process
from brokerlab.production.inventory import Limits, parse
from brokerlab.remote.link import AgentLost, CommandFailed
from brokerlab.rollout import gate
from brokerlab.rollout.cluster_plan import Survey
from brokerlab.rollout.engine import Engine
from brokerlab.rollout.model import Change, KernelPlan, Options, Record
from brokerlab.rollout.plan import Facts, drop_in_path, plan_node
from tests.rollout.machine import CONFIG, SETTLED, Machine, check_restart
from tests.rollout.real import defaults

KEYS = {
    "num.io.threads": "8",
    "num.replica.fetchers": "1",
    "log.retention.ms": None,
    "min.insync.replicas": "1",
    "queued.max.requests": "500",
    "broker.session.timeout.ms": "9000",
}
POOLS = ("num.io.threads", "num.replica.fetchers")
LIVE = (*POOLS, "log.retention.ms", "min.insync.replicas")
# With these values of queued.max.requests, a broker dies on starting, is slow, or slows its leaders.
FATAL, SLOW, SLOW_FOLLOWER = "1", "2", "3"
# What a request that Kafka does not answer costs, in seconds.
SILENCE = 20


class Killed(BaseException):
    """The playbook's end, which no handler sees."""


def sections(**given):
    return {name: {} for name in ("kernel", "disk", "jvm", "broker", "zookeeper")} | given


class Simulated:
    """Both the site and its cluster. `kill_at` counts the moments before and after each change or wait."""

    def __init__(self, seed, brokers=None, layout=None, wanted=None, eligible_leaders=False):
        self.random = rng = random.Random(seed)
        self.cluster = self
        self.wanted = wanted
        self.eligible_leaders = eligible_leaders
        self.clock, self.calls, self.kill_at = 0.0, 0, None
        self.journal = None
        self.log = []  # each restart: (node, the leaders then)
        self.requests_per_s, self.busy = 50.0, 1.0
        self.readings = {}  # by broker, the values to lay over each of its next readings
        self.blind = False
        self.moving = ()
        self.withheld = {}
        self.going_back = False
        self.isrs = {}  # by a partition's number and replicas
        self.cluster_wide = {"min.insync.replicas": "1"} if eligible_leaders else {}
        count = brokers or rng.randint(3, 100)
        self.layout = layout or rng.choice(["combined", "dedicated", "zookeeper"])
        voters = min(rng.choice([3, 5]), count - (count + 1) % 2)
        racks = rng.choice([1, 3, 4])
        self.nodes = [
            Node(name=f"b{n}", host=f"b{n}", unit="bus.service", roles=["broker"], id=n, rack=f"r{n % racks}")
            for n in range(count)
        ]
        if self.layout == "combined":
            self.voters = rng.sample(self.nodes, voters)
        else:
            role, first = ("zookeeper", None) if self.layout == "zookeeper" else ("controller", 1000)
            self.voters = [
                Node(name=f"q{n}", host=f"q{n}", unit="q.service", roles=[role], id=first and first + n)
                for n in range(voters)
            ]
            self.nodes = [*self.nodes, *self.voters]
        self.leader = rng.choice(self.voters).name
        self.machines = {node.name: self._machine(node) for node in self.nodes}
        self.placement = []
        for leader in range(count):
            others = [each for each in range(count) if each != leader]
            replicas = (leader, *rng.sample(others, rng.randint(1, min(3, count - 1))))
            self.placement.append((replicas, rng.randint(1, len(replicas) - 1)))
        self.leaders = [replicas[0] for replicas, _ in self.placement]
        self.original = self.snapshot()

    def _machine(self, node):
        text = f"# {node.name}\nsecret=hunter2\n" + self.random.choice(["", "num.io.threads = 6\r\n"])
        own = {"num.io.threads": "10"} if node.is_broker and self.random.random() < 0.3 else {}
        return Machine(node, {CONFIG: text}, own, loaded={CONFIG: text})

    # The test's side

    def snapshot(self):
        return {
            name: (dict(m.files), dict(m.dynamic), m.swappiness, m.nofile, m.phase, self._in_force(m))
            for name, m in self.machines.items()
        } | {"cluster": dict(self.cluster_wide)}

    def put(self, names, **state):
        """Put each of these machines in that state."""
        for name in names:
            vars(self.machines[name]).update(state)

    def survey(self):
        view = self.view()
        up = [node for node in self.nodes if self.machines[node.name].phase == "up"]
        up = [node for node in up if self.machines[node.name].reachable]
        return Survey(self.nodes, view, {node.name: self.plan(node, view) for node in up})

    def run(self, back=False, **variables):
        """As a new playbook would: from the journal if there is an unfinished one."""
        variables = defaults() | {"rollout_soak_seconds": 10, "rollout_warmup_seconds": 0} | variables
        options, limits = parse(Options, "rollout", variables), parse(Limits, "production", variables)
        record = self.saved()
        if not back and not (record and record.unfinished):
            record = self.survey().record("tuned", "digest", options)
        if record:
            engine = Engine(self, record, options, limits, lambda _: None, lambda _: self.withheld)
            engine.back() if back else engine.forward()
        return record

    def saved(self):
        return Record.model_validate_json(self.journal) if self.journal else None

    @contextlib.contextmanager
    def _call(self):
        self._tick()
        yield
        self._tick()

    def _tick(self):
        self.calls += 1
        if self.calls == self.kill_at:
            raise Killed

    # The cluster's side

    def now(self):
        return self.clock

    def sleep(self, seconds):
        self._tick()
        self.pass_time(seconds)

    def pass_time(self, seconds):
        self.clock += seconds
        for machine in self.machines.values():
            while machine.phase not in SETTLED and machine.until <= self.clock:
                self._advance(machine)
                if machine.phase == "up":
                    self._in_sync()

    def _advance(self, machine):
        if machine.phase == "stopping":
            machine.life += 1
            machine.loaded = dict(machine.files)
            machine.ignores_dynamic = bool(self._leaps(KEYS | machine.static, machine.dynamic))
            limit = machine.files.get(drop_in_path(machine.node, "nofile"), "=1000")
            machine.nofile = int(limit.rpartition("=")[2])
        fatal = machine.broken or machine.static.get("queued.max.requests") == FATAL
        recovers = "recovering" if self.random.random() < 0.3 else "syncing"
        following = {
            "stopping": "starting",
            "starting": "down" if fatal else recovers,
            "recovering": "syncing",
        }
        machine.phase = following.get(machine.phase, "up")
        machine.until += self.random.uniform(0.2, 1.2)

    def _host(self, node):
        if not self.machines[node.name].reachable:
            raise AgentLost(f"The agent on {node.host} is gone.")
        return self.machines[node.name]

    def _no_answer(self):
        # Requests that are made side by side wait together.
        if threading.current_thread() is threading.main_thread():
            self.pass_time(SILENCE)
        return CommandFailed("no answer", "TimeoutException")

    def status(self, node):
        machine = self._host(node)
        process = None if machine.phase == "down" else f"{node.name}:{machine.life}"
        return Status(
            process, machine.phase == "stopping", process is not None, machine.phase == "recovering"
        )

    def _ids(self, *phases):
        return {m.node.id for m in self.machines.values() if m.node.is_broker and m.phase in phases}

    def _in_sync(self):
        """Each partition's ISR. Its last member stays in it, and no other can join until that one is back."""
        up, found = self._ids("up"), []
        for index, (replicas, _) in enumerate(self.placement):
            last = self.isrs.get((index, replicas), replicas)
            isr = tuple(each for each in replicas if each in up) if up.intersection(last) else last[:1]
            self.isrs[index, replicas] = isr
            found.append(isr)
        return found

    def _has_quorum(self):
        running = sum(self.machines[node.name].phase not in ("down", "frozen") for node in self.voters)
        return running > len(self.voters) // 2

    def _votes(self, node):
        phase = self.machines[node.name].phase
        return phase == "up" or (phase == "stuck" and node.is_broker)

    def view(self):
        # Under ZooKeeper the brokers go on answering from what they last knew, as long as any runs.
        frozen = any(self.machines[node.name].phase == "frozen" for node in self.voters)
        if self.blind or not (self._has_quorum() or (self.layout == "zookeeper" and frozen)):
            raise CommandFailed("Kafka did not answer", "TimeoutException")
        up, partitions = self._ids("up"), []
        for index, ((replicas, least), isr) in enumerate(zip(self.placement, self._in_sync(), strict=True)):
            if self.leaders[index] not in up.intersection(isr):
                self.leaders[index] = isr[0] if isr[0] in up else None
            partitions.append(Partition("t", index, self.leaders[index], replicas, isr, least, True))
        machines = self.machines.items()
        return View(
            cluster_id="simulated",
            statuses={name: self.status(m.node) if m.reachable else None for name, m in machines},
            brokers=frozenset(self._ids("up", "syncing") - {m.node.id for _, m in machines if m.deaf}),
            partitions=partitions,
            voters={node.name: self._votes(node) for node in self.voters},
            leaders=frozenset([self.leader]),
            moving=self.moving,
            eligible_leaders=self.eligible_leaders,
        )

    def restart(self, node, stop_seconds):
        with self._call():
            machine = self._host(node)
            if machine.phase != "down":
                check_restart(self, machine)
            self.log.append((node.name, self.leader))
            machine.phase, machine.until = "stopping", self.clock + self.random.uniform(0.2, 1.2)
            machine.restarts += 1
            self._in_sync()
            self.leaders = [None if each == node.id else each for each in self.leaders]
            if node.name == self.leader:
                self.leader = self.random.choice([each for each in self.voters if each != node]).name

    def elect(self, partitions):
        with self._call():
            for each in partitions:
                if each.replicas[0] in self._ids("up"):
                    self.leaders[each.partition] = each.replicas[0]

    def end_restart(self, node):
        self._host(node)
        self._tick()

    def last_words(self, node):
        return "FATAL"

    # The site's side

    def _in_force(self, machine):
        values = {key: setting.value for key, setting in self._settings(machine).items()}
        return values | {"jvm": machine.loaded.get(drop_in_path(machine.node, "jvm"))}

    def _settings(self, machine):
        layers = {
            dynamic.OWN: machine.dynamic,
            "DYNAMIC_DEFAULT_BROKER_CONFIG": self.cluster_wide,
            "STATIC_BROKER_CONFIG": machine.static,
            "DEFAULT_CONFIG": KEYS,
        }
        sources = {key: next(name for name, layer in layers.items() if key in layer) for key in KEYS}
        running = KEYS | machine.static | self.cluster_wide
        running |= {} if machine.ignores_dynamic else machine.dynamic
        return {
            key: Setting(
                value=running[key],
                source=source,
                read_only=key not in LIVE,
                sensitive=False,
                by_source={source: layers[source][key]},
            )
            for key, source in sources.items()
        }

    def _leaps(self, now, new):
        return [k for k in POOLS if k in new and not int(now[k]) // 2 <= int(new[k]) <= int(now[k]) * 2]

    def settings(self, node):
        machine = self.machines[node.name]
        if machine.deaf or machine.phase not in ("up", "syncing"):
            raise self._no_answer()
        return self._settings(machine)

    def alter(self, node, values):
        with self._call():
            if not self._has_quorum():
                raise self._no_answer()
            least = "min.insync.replicas"
            if self.eligible_leaders and least in values and (node or values[least] is None):
                raise CommandFailed("not with ELR", "InvalidConfigurationException")
            if node is None:
                self.cluster_wide |= values
                return
            machine = self.machines[node.name]
            now = {key: setting.value for key, setting in self.settings(node).items()}
            stored = {key: value for key, value in (machine.dynamic | values).items() if value is not None}
            if leaps := self._leaps(now, KEYS | machine.static | stored):
                raise CommandFailed(f"{leaps} would more than halve or double", "InvalidRequestException")
            machine.dynamic, machine.ignores_dynamic = stored, False

    def plan(self, node, view):
        machine = self.machines[node.name]

        def java_options(files):
            return files.get(drop_in_path(node, "jvm"), "").partition("_JAVA_OPTIONS=")[2].rstrip('"\n')

        running = java_options(machine.loaded)
        process = Process(
            config_path=CONFIG,
            config_text=machine.files[CONFIG],
            options=["-Xmx1g"],
            java_variables={"_JAVA_OPTIONS": running} if running else {},
            unit_java_options=java_options(machine.files) or None,
        )
        settings = self.settings(node) if node.is_broker else {}
        facts = Facts(
            node,
            process,
            "4.4.0",
            64 << 30,
            machine.nofile,
            9,
            settings,
            machine.files,
            view.eligible_leaders,
        )
        plan = plan_node(facts, self.wanted)
        goal, now = self.wanted["kernel"].get("vm.swappiness", machine.swappiness), machine.swappiness
        if node.is_broker and goal != now:
            plan.changes.append(
                Change(section="kernel", key="swappiness", before=now, source="", after=goal, how="live")
            )
            plan.kernel = KernelPlan(
                kernel={"s": goal}, disk={}, paths=[], before=[("", "", "swappiness", now)], boot_files={}
            )
        return plan

    def save(self, record):
        with self._call():
            self.going_back = record.state == "going_back"
            # Writing out a large cluster's record at every step would take most of the tests' time.
            if len(self.nodes) < 20 or not record.unfinished or record.passed_over:
                self.journal = record.model_dump_json()
                assert "hunter2" not in self.journal

    def stash(self, node, plan):
        with self._call():
            self._host(node).stash |= plan.contents

    def edited(self, node, plan):
        files = self._host(node).files
        now = {path: hashlib.sha256(text.encode("latin-1")).hexdigest() for path, text in files.items()}
        return [swap.path for swap in plan.swaps if now.get(swap.path) not in (swap.before, swap.after)]

    def put_files(self, node, plan, back):
        machine = self._host(node)
        for swap in plan.swaps:
            with self._call():
                machine.files.pop(swap.path, None)
                if digest := swap.before if back else swap.after:
                    machine.files[swap.path] = machine.stash[digest]

    def put_kernel(self, node, plan, back):
        with self._call():
            machine = self._host(node)
            for *_, value in plan.before if back else plan.kernel.items():
                machine.swappiness = value

    def limit_open_files(self, node, limit):
        with self._call():
            self._host(node).nofile = limit

    @contextlib.contextmanager
    def meter(self):
        yield lambda seconds: {node.name: self._read(node, seconds) for node in self.nodes if node.is_broker}

    def _read(self, node, seconds):
        queues = {name: machine.static.get("queued.max.requests") for name, machine in self.machines.items()}
        own = self.busy * (40 if queues.pop(node.name) == SLOW else 1)
        total = own + self.busy * 3 + (200 if SLOW_FOLLOWER in queues.values() else 0)
        levels = {
            "produce_requests_per_s": self.requests_per_s,
            "produce_local_ms": own,
            "produce_total_ms": total,
        }
        levels |= next(self.readings.get(node.name, iter(())), {})
        return gate.reading({name: [level] * 5 for name, level in levels.items()}, seconds)
