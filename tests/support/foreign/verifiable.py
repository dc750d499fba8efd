"""A load from Kafka's own VerifiableProducer, read by a group of one VerifiableConsumer.

    with verifiable.load(cluster, "orders") as load:
        ...
    assert (load.result["failed"], load.result["lost"]) == (0, 0)

A record is lost if the producer had it acknowledged and the group never got it.
"""

import contextlib
import json
import secrets
import subprocess
import time

from brokerlab.tools import kafka
from brokerlab.tools.java import java
from tests.support.foreign.cluster import SMALL, TOPIC
from tests.support.shell import spawn, wait_until

GROUP = "billing"
_LONGEST = 3600  # seconds
# The tool turns retries off, where a real producer has them on.
_PRODUCER = "retries=2147483647\nenable.idempotence=true\nlinger.ms=20\n"
_CONSUMER = "fetch.min.bytes=2000\nfetch.max.wait.ms=100\n"


class Load:
    def __init__(self, cluster, topic, group):
        self.result = None
        self._cluster, self._topic, self._group = cluster, topic, group
        self._mark = str(secrets.randbelow(10**6))
        self._folder = cluster.hosts.folder / f"load-{self._mark}"
        self._folder.mkdir()
        self._running = {}

    def start(self, name, tool, *arguments, settings=""):
        """Any of Kafka's tools, on the topic. It ends with the load."""
        config = self._folder / f"{name}.properties"
        config.write_text(self._cluster.client_properties.read_text() + settings)
        where = ["--bootstrap-server", self._cluster.bootstrap, "--command-config", config]
        main = ["-cp", f"{kafka.libs('4.4.0')}/*", f"org.apache.kafka.tools.{tool}"]
        argv = self._cluster.hosts.command(java(), *SMALL, *main, *where, "--topic", self._topic, *arguments)
        self._running[name] = spawn(argv, self._folder / f"{name}.out")

    def stop(self, name):
        if process := self._running.pop(name, None):
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(130)
            process.kill()
            process.wait()

    def is_running(self, name):
        return name in self._running and self._running[name].poll() is None

    def output(self, name):
        return (self._folder / f"{name}.out").read_text()

    def start_producer(self, rate):
        pace = ["--throughput", rate, "--max-messages", rate * _LONGEST, "--repeating-keys", 60]
        self.start("producer", "VerifiableProducer", *pace, "--value-prefix", self._mark, settings=_PRODUCER)
        self._wait_for("producer", "producer_send_success")

    def start_consumer(self):
        how = ["--group-id", self._group, "--verbose", "--enable-autocommit", "--reset-policy", "earliest"]
        self.start("consumer", "VerifiableConsumer", *how, settings=_CONSUMER)

    def wait_for_consumer(self):
        self._wait_for("consumer", "record_data")

    def finish(self):
        """Lets the group read all that it still can, with a new consumer if its own has died."""
        self.stop("producer")
        sends = self._events("producer", "producer_send_success")
        unread = {each["value"] for each in sends}
        survived = self.is_running("consumer")
        if not survived:
            self.start_consumer()
        moved = time.monotonic()
        while unread and time.monotonic() - moved < 60:
            time.sleep(2)
            if read := unread.intersection(each["value"] for each in self._events("consumer", "record_data")):
                unread, moved = unread - read, time.monotonic()
        self.result = {
            "acked": len(sends),
            "per_second": round(1000 * len(sends) / (sends[-1]["timestamp"] - sends[0]["timestamp"])),
            "failed": len(self._events("producer", "producer_send_error")),
            "lost": len(unread),
            "consumer_survived": survived,
        }
        print(self.result)

    def close(self):
        for name in list(self._running):
            self.stop(name)

    def _wait_for(self, name, event):
        def seen():
            said = self.output(name)
            assert self.is_running(name), said[-3000:]
            return event in said

        wait_until(seen, 120, f"the {name} to begin")

    def _events(self, name, event):
        with (self._folder / f"{name}.out").open() as lines:
            return [
                json.loads(line) for line in lines if f'"name":"{event}"' in line and line.endswith("}\n")
            ]


@contextlib.contextmanager
def load(cluster, topic=TOPIC, rate=1200, group=GROUP):
    running = Load(cluster, topic, group)
    try:
        running.start_consumer()
        running.start_producer(rate)
        running.wait_for_consumer()
        yield running
        running.finish()
    finally:
        running.close()
