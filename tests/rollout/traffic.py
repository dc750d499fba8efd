"""A simulated cluster whose load follows the day, on brokers that differ, with noise that lasts."""

import contextlib
import itertools
import math
import random

import numpy as np

from brokerlab.rollout import gate
from brokerlab.rollout.model import Reading
from tests.rollout.simulated import Simulated, sections

DAY = 86_400
_BLOCK = 300  # seconds, whose spikes are drawn together


class Daily(Simulated):
    """The profile multiplies a broker's latencies by `harm`, from `late` seconds after its restart.

    The day's peak is two to five times its trough. Brokers differ twofold in load, and the busiest is 50 to
    85% used at the peak. A latency is that of a queue, `1 / (1 - use)`, times a noise of 10% that lasts for
    minutes, and one of 30% in each `spike_seconds`, of which one in fifty is a tenfold spike. Unloaded, a
    request spends `idle_ms` in the broker, three times that with replication, and five times those at
    the p99. A restart takes up to ten minutes.
    """

    def __init__(self, seed, harm=1.0, late=0.0, brokers=None, layout=None, idle_ms=None, spike_seconds=1):
        self.noise = rng = random.Random(f"traffic {seed}")
        wanted = sections(broker={"queued.max.requests": "900", "broker.session.timeout.ms": "7000"})
        super().__init__(seed, brokers or rng.choice([3, 3, 4, 6, 9, 12]), layout, wanted)
        self.record = None
        self.harm, self.late, self.restarted = harm, late, {}
        self.idle_ms = idle_ms or math.exp(rng.uniform(math.log(1), math.log(10)))
        self.phase, self.swing, self.peak = rng.uniform(0, DAY), rng.uniform(2, 5), rng.uniform(0.5, 0.85)
        self.shares = {node.name: rng.uniform(0.5, 1) for node in self.nodes if node.is_broker}
        self.moods, self.spikes, self.spike_seconds = {}, {}, spike_seconds
        self.draws = np.random.default_rng(seed)

    def restart(self, node, stop_seconds):
        super().restart(node, stop_seconds)
        self.clock += self.noise.uniform(30, 600)
        self.restarted[node.name] = self.clock

    def load(self, at):
        """From 1 at the peak."""
        return self.swing ** (math.cos(2 * math.pi * (at + self.phase) / DAY) / 2 - 0.5)

    @contextlib.contextmanager
    def meter(self):
        yield lambda seconds: {name: self._window(name, seconds) for name in self.shares}

    def _window(self, name, seconds):
        length = seconds / gate.PARTS
        parts = [self._part(name, self.clock - length * (n + 0.5), length) for n in range(gate.PARTS)]
        signals = {key: [part[key] for part in parts] for key in parts[0]}
        return Reading(
            seconds=seconds, requests=sum(signals["records_in"]) / 20 * length, isr_shrinks=0, signals=signals
        )

    def harm_to(self, name, at):
        changed = self.machines[name].static.get("queued.max.requests") == "900"
        return self.harm if changed and at >= self.restarted[name] + self.late else 1

    def _part(self, name, at, seconds):
        rng, load = self.noise, self.load(at) * self.shares[name] / max(self.shares.values())
        mood = self.moods.setdefault((name, at // 240), rng.lognormvariate(0, 0.1))
        use = self.peak * load
        own = self.idle_ms / (1 - use) * mood * self.harm_to(name, at)
        count = math.ceil(seconds / self.spike_seconds)

        kinds = itertools.count()

        def noisy(value):
            spiked = self._spiked((name, next(kinds)), at - seconds / 2, at + seconds / 2)
            return value * rng.lognormvariate(0, 0.3 / math.sqrt(count)) * (1 + 9 * spiked / seconds)

        return {
            "records_in": 9000 * load * rng.lognormvariate(0, 0.1),
            "bytes_out": noisy(9e6 * load),
            "produce": noisy(own),
            "produce_total": noisy(3 * own),
            "produce_p99": noisy(15 * own),
            "round_trip": noisy(5 * own),
            "fetch": noisy(own),
            "gc": noisy(load),
            "handlers": 100 * min(1, use * mood),
        }

    def _spiked(self, figure, start, end):
        """The seconds of this stretch that lie in a spike. Windows that overlap see the same ones."""
        length, total = self.spike_seconds, 0
        for block in range(int(start // _BLOCK), int(end // _BLOCK) + 1):
            if (figure, block) not in self.spikes:
                slots = np.flatnonzero(self.draws.random(_BLOCK // length) < 0.02)
                self.spikes[figure, block] = (block * _BLOCK + slots * length).tolist()
            total += sum(
                min(end, at + length) - max(start, at)
                for at in self.spikes[figure, block]
                if start - length < at < end
            )
        return total

    def save(self, record):
        self.record = record

    def saved(self):
        return self.record

    def roll_out(self):
        """At the default times. Every other rollout waits up to twelve hours for each approval."""
        pause = self.noise.random() < 0.5
        while True:
            record = self.run(rollout_soak_seconds=300, rollout_warmup_seconds=120, rollout_pause=pause)
            if record.state != "paused":
                return record
            self.pass_time(self.noise.uniform(0, DAY / 2))


def rolled_back(runs, **how):
    """The share of so many seeded rollouts."""
    return sum(Daily(seed, **how).roll_out().state == "undone" for seed in range(runs)) / runs


if __name__ == "__main__":
    for seconds in (1, 10):
        harmless, doubled = (rolled_back(500, harm=harm, spike_seconds=seconds) for harm in (1, 2))
        print(f"Spikes of {seconds} s: rolled back {harmless:.1%} of harmless, {doubled:.1%} of doubled")
