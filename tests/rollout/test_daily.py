"""The gate at its defaults, over whole rollouts on clusters whose load follows the day."""

import pytest

from tests.rollout.traffic import DAY, Daily, rolled_back

SIZES = [100, pytest.param(1000, marks=pytest.mark.slow)]


@pytest.mark.parametrize("runs", SIZES)
def test_at_most_2_percent_of_harmless_rollouts_are_rolled_back(runs):
    assert rolled_back(runs) <= 0.02


@pytest.mark.parametrize("runs", SIZES)
def test_at_least_95_percent_of_those_that_double_latency_are(runs):
    assert rolled_back(runs, harm=2) >= 0.95


def approved(site):
    return site.run(rollout_soak_seconds=300, rollout_warmup_seconds=120, rollout_pause=True)


def test_a_quorums_wave_at_noon_after_a_start_at_night_fails_at_most_2_percent_of_the_time():
    records = []
    for seed in range(50):
        site = Daily(seed, brokers=3, layout="dedicated", idle_ms=8)
        site.phase, site.swing, site.peak = DAY / 2, 5, 0.85
        for _ in range(3):
            assert approved(site).state == "paused"
        site.pass_time(DAY / 2 - site.clock)
        records.append(approved(site))
    assert sum(record.state != "done" for record in records) <= 1
    baselines = [span.wave for span in records[0].timeline if span.kind == "baseline"]
    assert baselines == ["canary", "67%", "100%", "quorum"]


@pytest.mark.parametrize("seed", range(5))
def test_harm_that_comes_during_a_pause_does_not_become_the_baseline(seed):
    site = Daily(seed, harm=4, late=3000, brokers=6, idle_ms=5)
    assert approved(site).state == "paused"
    site.pass_time(3600)
    record = approved(site)
    assert (record.state, len(record.progress)) == ("undone", 1)
    assert "The gate failed before wave 33%. Since before the rollout" in record.failure


class Creeping(Daily):
    """Each changed broker slows replication on all of them, by a fifth."""

    def _part(self, name, at, seconds):
        part = super()._part(name, at, seconds)
        return part | {"produce_total": part["produce_total"] * 1.2 ** len(self.restarted)}


@pytest.mark.parametrize("seed", range(5))
def test_harm_that_grows_a_little_with_each_wave_is_stopped(seed):
    site = Creeping(seed, brokers=8, idle_ms=5)
    record = site.run(rollout_soak_seconds=300, rollout_waves=[12.5 * n for n in range(1, 9)])
    assert record.state == "undone"
    assert len(record.progress) < 8
