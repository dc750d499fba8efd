"""The running cluster, and ways to watch it that share no code with what is being tested."""

import contextlib
import json
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

from brokerlab.kafka.fleet import CommandFailed, Fleet, Launch
from brokerlab.remote.ssh import Connection
from brokerlab.tools import agent
from brokerlab.tools.java import java, java_home
from tests.support import containers
from tests.support.foreign import install
from tests.support.needs import need_programs
from tests.support.shell import sh, wait_until

TOPIC, PARTITIONS = "orders", 6
SMALL = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx200m"]


class _Inside(Connection):
    def command(self, argv):
        return [*self.prefix, *argv]


class Foreign:
    def __init__(self, hosts, mode):
        self.hosts = hosts
        self.mode = mode
        self.bootstrap = ",".join(f"{guest.address}:9092" for guest in hosts)
        self.client_properties = hosts.folder / "client.properties"
        self._fleet = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._fleet:
            self._fleet.close()
        self.hosts.remove()

    @property
    def launch(self):
        """Of an agent on this machine that can reach the brokers."""
        inside, folder = _Inside(tuple(self.hosts.command())), self.hosts.folder
        how = (java(), agent.jars(), None, folder, self.bootstrap, self.client_properties)
        return Launch("test", inside, *how, folder / "admin.log")

    @property
    def admin(self):
        if self._fleet is None:
            self._fleet = Fleet([self.launch])
            self._fleet.restart(SMALL)
        return self._fleet.admin

    def wait_until_well(self):
        def well():
            time.sleep(1)
            with contextlib.suppress(CommandFailed):
                if len(self.admin.describe_cluster(timeout=5).nodes) == 3:
                    if TOPIC not in self.admin.list_topics():
                        self.admin.create_topics([TOPIC], PARTITIONS, 3)
                    return all(len(each.isr) == 3 for each in self.admin.partitions([TOPIC]))
            return False

        wait_until(well, 400, "the foreign cluster to be well")

    def starts(self):
        """How often each unit has been started."""
        return {
            f"{guest.name}/{file.stem}": len(file.read_text().split())
            for guest in self.hosts
            for file in guest.path(install.HOME).glob("*.starts")
        }

    def state(self, name):
        """What a rollback must put back on a host: files with their owners and modes, and live values."""
        guest = self.hosts[name]
        script = f"""
            find '{install.HOME}/conf' /etc/systemd/system /etc/sysctl.d /run/systemd/system -type f \\
              -printf '%p %u %g %m ' -exec sha256sum {{}} ';' -o -printf '%p %l\\n' | sort
            cd /sys/block/{Path(guest.devices[0]).name}/queue; grep . read_ahead_kb nr_requests scheduler
            cat /proc/sys/net/ipv4/tcp_rmem; findmnt -no OPTIONS /data/bus
            pid=$(pgrep -f 'java .* kafka[.]Kafka conf/node'); grep 'open files' /proc/$pid/limits
            tr '\\0' '\\n' < /proc/$pid/environ | grep JAVA_OPTIONS || true
        """
        settings = self.admin.broker_configs(self.hosts.guests.index(guest) + 1, timeout=120)
        return [*guest.sh(script).splitlines(), *(f"{k}={v.value} {v.source}" for k, v in settings.items())]

    def states(self):
        return {guest.name: self.state(guest.name) for guest in self.hosts}

    @contextlib.contextmanager
    def load(self, per_second=60):
        """Numbered records at acks=all, all read back at the end into `.result`."""
        classes, path = self.hosts.folder / "classes", f"{agent.jars()}/*"
        if not classes.exists():
            source, flags = Path(__file__).with_name("CheckedLoad.java"), [f"-J{flag}" for flag in SMALL]
            sh(java_home() / "bin/javac", *flags, "-proc:none", "-cp", path, "-d", classes, source)
        arguments = [self.bootstrap, self.client_properties, TOPIC, per_second]
        argv = self.hosts.command(java(), *SMALL, "-cp", f"{classes}:{path}", "CheckedLoad", *arguments)
        load = SimpleNamespace(result=None)
        with (self.hosts.folder / "load.log").open("w") as log:
            process = subprocess.Popen(
                argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )
        try:
            assert process.stdout.readline() == "ready\n", (self.hosts.folder / "load.log").read_text()
            yield load
            load.result = json.loads(process.communicate("", timeout=300)[0])
        finally:
            process.kill()
            process.wait()

    @contextlib.contextmanager
    def outages(self):
        """Gives the set of all the groups of nodes that were seen not to listen at the same moment."""
        quorum = {"zookeeper": {install.ZOO_UNIT: 2181}, "dedicated": {install.QUORUM_UNIT: 9093}}
        ports = {install.UNIT: 9092} | quorum.get(self.mode, {})
        tables = {guest.name: guest.path("/").parent / "net" for guest in self.hosts}
        seen, over = set(), threading.Event()

        def listening(folder):
            rows = [
                row.split() for name in ("tcp", "tcp6") for row in (folder / name).read_text().splitlines()
            ]
            return {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == "0A"}

        def watch():
            while not over.wait(0.25):
                up = {name: listening(folder) for name, folder in tables.items()}
                seen.add(
                    frozenset(f"{n}/{unit}" for n in up for unit, port in ports.items() if port not in up[n])
                )

        with ThreadPoolExecutor(1) as pool:
            watching = pool.submit(watch)
            try:
                yield seen
            finally:
                over.set()
            watching.result()


def start(mode, name=None, disks=1, set_up=install.install):
    """Boot and install a cluster, with the topic `orders`. One with a name outlives this process."""
    containers.need_containers()
    need_programs("openssl")
    groups = ["kafka_broker", "zookeeper" if mode == "zookeeper" else "kafka_controller"]
    variables = {"production_kafka_unit": install.UNIT, "production_zookeeper_unit": install.ZOO_UNIT}
    if mode == "dedicated":
        variables["production_controller_unit"] = install.QUORUM_UNIT
    specs = [containers.Spec(f"bus{n}", groups, disks=disks, variables=variables) for n in (1, 2, 3)]
    cluster = Foreign(containers.start(specs, name), mode)
    hosts = cluster.hosts
    try:
        install.certificate(hosts)
        sasl = f"sasl.mechanism=PLAIN\nsasl.jaas.config={install.LOGIN};\n"
        tls = f"ssl.truststore.type=PEM\nssl.truststore.location={hosts.folder}/trusted.pem\n"
        clients = {
            "kraft": f"security.protocol=SASL_SSL\n{sasl}{tls}",
            "dedicated": f"security.protocol=SASL_PLAINTEXT\n{sasl}",
            "zookeeper": "",
        }
        cluster.client_properties.write_text(clients[mode])
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda guest: set_up(hosts, guest, mode), hosts))
        cluster.wait_until_well()
    except BaseException:
        cluster.__exit__()
        raise
    return cluster
