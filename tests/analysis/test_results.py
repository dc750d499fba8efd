import re
from datetime import timedelta

import pytest

from brokerlab.analysis import cautions, findings, sweeps
from brokerlab.analysis.baselines import stragglers
from brokerlab.analysis.figures import headline
from brokerlab.analysis.results import analyse
from brokerlab.errors import InputError
from brokerlab.results.model import Flow, Latency
from brokerlab.suite.load import load_suite
from brokerlab.suite.model import Point
from tests.analysis.judged import latency
from tests.support import runs, simulation
from tests.support.runs import measured


def labels(point, rate=10_000, **fields):
    return {each.label for each in measured(point, runs.trials(point, rate, **fields)).cautions}


def said(points, trials, part=str):
    found = sweeps.group(analyse(runs.run(points), trials).results)
    return " ".join(part(each) for sweep in found for each in findings.of_sweep(sweep))


def swept(points, rates, **fields):
    pairs = zip(points, rates, strict=True)
    return said(points, [trial for point, rate in pairs for trial in runs.trials(point, rate, **fields)])


def test_percentiles_are_of_all_repeats_together():
    point = Point()
    found = measured(point, [runs.trial(point, n, 1000, p50_ms=p50) for n, p50 in enumerate([1, 1, 1000])])
    # The top 1% of all the records is the top 3% of the slow repeat: 1.881 sigmas of 0.6 above its median.
    assert found.latency.percentiles["p99"] == pytest.approx(3091, rel=0.03)
    assert found.p99.mean == pytest.approx(4.04 * 1002 / 3, rel=0.03)


def test_a_tools_own_percentiles_are_the_worst_and_say_so():
    point = Point(driver="stock")
    printed = [Latency(origin="send", reported_ms={"p99": p99}) for p99 in (5, 9)]
    found = measured(point, [runs.trial(point, n, 1000, produce_latency=e) for n, e in enumerate(printed)])
    assert found.latency.percentiles == {"p99": 9}
    assert "tool's own" in {each.label for each in found.cautions}


def test_a_point_that_stopped_early_has_the_wider_interval():
    full, early = Point(repeats=3, precision=0.1), Point(repeats=9, precision=0.1)
    widths = [measured(point, runs.trials(point, 1000)).rate.half_width for point in (full, early)]
    assert widths == pytest.approx([4.303 * 10 / 3**0.5, 1.25 * 4.303 * 10 / 3**0.5], rel=0.001)


def test_early_stopping_watches_latency_at_a_set_rate():
    assert headline(Point(), runs.measurement(Point(), 500)) == 500
    assert headline(Point(rate=500), runs.measurement(Point(rate=500), 500, 10)) == pytest.approx(
        40, rel=0.03
    )


def test_warnings_come_only_when_they_apply():
    assert labels(Point(rate=10_000)) == {"page cache"}
    assert labels(Point(), 1_000_000) == {"buffer time"}
    assert "broker only" in labels(Point(driver="wire"))
    assert "fell short" in labels(Point(rate=20_000))
    assert "errors" in labels(Point(), errors=1)
    assert "one repeat" in labels(Point(), repeats=1)
    assert "noisy" in labels(Point(), noise=0.2)
    assert "page cache" not in labels(Point(mode="consume", cache="cold", backlog=10**9))
    assert "lag grew" in labels(Point(mode="end_to_end"), lag=list(range(0, 100_000, 5000)))
    assert "lag grew" not in labels(Point(mode="end_to_end"), lag=[40, 900, 20, 500, 700, 30])
    slowing = Flow(records=1400, bytes=1400, seconds=20, per_second=[100] * 10 + [40] * 10)
    assert "drifted" in labels(Point(), produced=slowing)


def test_a_shared_machine_and_a_scaled_suite_are_said():
    run = runs.run([], cluster=runs.cluster(kind="local"))
    run.suite.scale = 0.1
    scaled, shared = cautions.of_run(run)
    assert "scaled down to 0.1" in scaled
    assert "3 brokers and the load generator shared one machine" in shared
    assert cautions.of_run(runs.run([])) == []


def test_only_a_host_well_behind_its_peers_is_pointed_out():
    rows = runs.baselines(disk=200)
    rows[0].value, rows[3].value = 170, 120
    assert [each.baseline.host for each in stragglers(rows)] == ["broker-2"]


def test_winners_ties_and_durability_in_words():
    acks = runs.sweep("acks", "producer.acks", ["0", "1", "all"])
    assert "acks=0 is fastest" in swept(acks, [3000, 2000, 1000])
    assert "50% above acks=1" in swept(acks, [3000, 2000, 1000])
    assert "how safe" in swept(acks, [3000, 2000, 1000])
    assert "acks=1 and acks=0 lead" in swept(acks, [3000, 3010, 1000])
    assert "No clear winner" in swept(acks, [3000, 3010, 2990])
    assert "No winner can be named" in swept(acks, [3000, 2000, 1000], repeats=1)


def test_a_plateau_at_the_offered_rate_is_called_that():
    text = swept(runs.sweep("batch", "producer.batch.size", [10, 20], rate=30_000), [30_000] * 2)
    assert "only the offered rate" in text
    assert "fastest" not in text


def test_different_work_has_no_winner():
    assert "fastest" not in swept(runs.sweep("size", "record_size", [100, 1000]), [9000, 3000])


def test_a_point_with_errors_cannot_win():
    points = runs.sweep("batch", "producer.batch.size", [1, 2, 3])
    trials = runs.trials(points[0], 100) + runs.trials(points[1], 200) + runs.trials(points[2], 900, errors=5)
    assert "batch.size=2 is fastest" in said(points, trials)


def test_a_ramp_says_where_it_broke():
    steps = runs.sweep("ramp", "rate", [1000, 5000, 10_000], ramp=True, slo={"p99": 0.05})
    trials = runs.trials(steps[0], 1000) + runs.trials(steps[1], 5000, p50_ms=40)
    assert "broke at 5,000" in said(steps, trials)
    assert "1,000 records/s, 10% of the planned load" in said(steps, trials)
    assert "did not finish" in said(steps, trials[:3])
    assert "every step" in swept(steps, [1000, 5000, 10_000])


def test_trials_of_another_run_are_refused():
    with pytest.raises(InputError, match="no such point"):
        analyse(runs.run([Point()]), [runs.trial(Point(id="other/1"), 0, 5)])


def claims(points, trials):
    return said(points, trials, lambda finding: finding.claim)


def test_twins_share_their_trials_whether_they_ran_once_or_apart():
    first, twin = Point(id="a/1", sweep="a"), Point(id="b/1", sweep="b", varied={"threads": 1})
    for trials, n, mean in (
        (runs.trials(first, 1000), 3, 1000),
        (runs.trials(first, 1000) + runs.trials(twin, 2000), 6, 1500),
    ):
        one, other = analyse(runs.run([first, twin]), trials).measured
        assert (one.point, other.point) == (first, twin)
        assert (one.rate, one.latency, one.p99) == (other.rate, other.latency, other.p99)
        assert (one.rate.n, one.rate.mean) == (n, pytest.approx(mean))
        assert [each.number for each in other.repeats] == list(range(n))


def test_twins_never_beat_each_other():
    assert "No clear winner" in swept(runs.sweep("again", "repeats", [3, 4]), [1000, 3000])


def test_only_figures_of_one_kind_share_their_noise():
    flat_out, paced = simulation.linger(4), runs.sweep("paced", "threads", [2, 3, 4], rate=500)
    noisy = [each for point in flat_out for each in runs.trials(point, 9000, noise=0.1)]
    steady = [each for point in paced for each in runs.trials(point, 500)]
    together = analyse(runs.run([*flat_out, *paced]), noisy + steady).measured
    apart = analyse(runs.run(flat_out), noisy).measured + analyse(runs.run(paced), steady).measured
    assert [(e.rate, e.p99) for e in together] == [(e.rate, e.p99) for e in apart]
    assert together[0].rate.half_width < 0.7 * measured(flat_out[0], noisy[:3]).rate.half_width
    assert together[0].mb_per_s.high == pytest.approx(together[0].rate.high * 1024 / 1e6)


def test_a_figure_that_was_adjusted_for_drift_says_so():
    for drift, adjusted in ((lambda share: 1 + share, True), (lambda share: 1, False)):
        analysis, _ = simulation.World(simulation.linger(4), {}, 0.01, drift=drift).run(1)
        for each in analysis.measured:
            assert ("drift removed" in {caution.label for caution in each.cautions}) is adjusted
            assert (each.rate.mean != pytest.approx(sum(each.rates) / 3)) is adjusted


def test_a_restart_shifts_only_comparisons_across_it():
    points = [*simulation.linger(2), *simulation.heaps(2)]
    gains = {"linger/2": 1.06, "heap/2": 1.06}
    analysis, _ = simulation.World(points, gains, 0.003).run(1)
    within, across = (str(findings.of_sweep(sweep)[0]) for sweep in sweeps.group(analysis.results))
    assert "linger.ms=1 is fastest" in within
    assert "No clear winner" in across
    assert "each restart moves the figures" in across


def test_a_claim_names_the_slower_point_though_the_leaders_tie():
    points = runs.sweep("batch", "producer.batch.size", [16384, 65536, 262144])
    pairs = zip(points, [4000, 10_200, 10_000], strict=True)
    text = claims(points, [each for point, rate in pairs for each in runs.trials(point, rate, noise=0.12)])
    assert (
        "cannot be told apart. batch.size=16384 is slower: 61% below batch.size=65536 (95% interval" in text
    )
    assert "and 60% below batch.size=262144 (95% interval" in text


def test_a_tie_says_what_could_have_been_seen():
    points = simulation.linger(2)
    text = claims(points, [each for point in points for each in runs.trials(point, 1000, noise=0.05)])
    found = re.search(r"under (\d+)% could have been missed. About (\d+) repeats would show ([\d.]+)%", text)
    seen, repeats, then = map(float, found.groups())
    assert 12 < seen < 25
    assert 5 < repeats < 12
    assert then == pytest.approx(seen / 2, abs=0.5)


def test_a_latency_contest_speaks_of_the_mean_p99():
    points = simulation.linger(2, rate=1000)
    text = said(points, runs.trials(points[0], 1000, p50_ms=5) + runs.trials(points[1], 1000, p50_ms=10))
    assert "linger.ms=0 has the lowest mean p99: 50% below" in text
    assert text.count("p99") == text.count("mean p99")


def test_a_point_that_misses_its_slo_does_not_win():
    points = simulation.linger(2, rate=1000, slo={"p50": 0.004})
    # Every record takes 5 ms: the lower p99 of the two, but a median over the bound.
    flat = latency({5: 20_000})
    trials = runs.trials(points[0], 1000, produce_latency=flat) + runs.trials(points[1], 1000, p50_ms=3)
    text = claims(points, trials)
    assert "linger.ms=1 is the only choice. Not ranked: linger.ms=0 missed its slo." in text
    assert "All held 1,000 records/s, but the slo was missed at 1 of 2 points." in text
    assert "but the slo was missed" in claims(points[:1], trials[:3])


def test_a_point_that_misses_its_rate_does_not_win():
    points = simulation.linger(2, rate=1000)
    uneven = [runs.trial(points[0], n, rate) for n, rate in enumerate([970, 1100, 1100])]
    text = claims(points, uneven + runs.trials(points[1], 1000))
    assert "linger.ms=1 is the only choice. Not ranked: linger.ms=0 fell short of its set rate." in text


def test_a_real_cold_run_shows_the_small_batch_slower():
    """Thousands of records a second, in the order in which `quick` ran on a new cluster."""
    ran = (
        "codec/1 87 acks/2 48 batch-size/3 57 codec/2 54 codec/3 38 batch-size/2 32 batch-size/1 10 "
        "acks/1 141 codec/3 54 codec/2 128 codec/1 109 batch-size/1 29 batch-size/2 96 batch-size/3 136 "
        "acks/1 149 acks/2 85 codec/3 108 codec/2 220 batch-size/2 117 codec/1 159 batch-size/3 175 "
        "acks/2 153 batch-size/1 67 acks/1 167"
    )
    points = {point.id: point for point in load_suite("quick").points}
    trials = [
        runs.trial(points[name], n // 8, int(rate) * 1000).model_copy(
            update={"started": runs.STARTED + timedelta(seconds=6 * n)}
        )
        for n, (name, rate) in enumerate(re.findall(r"(\S+) (\d+)", ran))
    ]
    assert re.search(r"16384 is slower: \d+% below batch.size=262144", claims(list(points.values()), trials))
