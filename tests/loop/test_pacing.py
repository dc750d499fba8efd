import pytest

from brokerlab.errors import InputError
from brokerlab.results.model import Flow
from brokerlab.suite.load import load_suite
from brokerlab.trials.pacing import Edges, flow


def rate(arrived, late_at_open, late_at_close, delivered=3000):
    """Of a window of 3 s at 1,000 records/s."""
    edges = Edges(3000, 3.0, late_at_open, late_at_close)
    found = flow(Flow(records=arrived, bytes=arrived * 10, seconds=3), edges, delivered, 10)
    assert found.bytes == found.records * 10
    return found.records / found.seconds


@pytest.mark.parametrize(
    ("arrived", "late_at_open", "late_at_close"),
    [(4000, 3, 0.01), (0, 3, 0.01), (3250, 0.25, 0.005), (2940, 0.005, 0.06), (3000, 0.005, 0.5)],
    ids=["one batch inside", "one batch outside", "the warm-up's backlog", "jitter", "one slow request"],
)
def test_the_edges_do_not_move_a_rate_that_was_held(arrived, late_at_open, late_at_close):
    assert rate(arrived, late_at_open, late_at_close) == pytest.approx(1000)


def test_a_backlog_that_grows_in_the_clients_buffer_does():
    # At 900 a second, a second's warm-up ends 1/9 s behind, and the window 4/9 s.
    assert rate(2700, 1 / 9, 4 / 9) == pytest.approx(900)


def test_records_that_were_never_sent_or_failed_do_not_count():
    assert rate(1200, 1, 2, delivered=None) == pytest.approx(400)
    assert rate(3000, 0.5, 0.01, delivered=2400) == pytest.approx(800)


@pytest.mark.parametrize(("arrived", "size"), [(3000, 21_000), (4000, 21_000), (1000, 27_000), (0, 30_000)])
def test_bytes_that_were_measured_are_not_replaced_by_the_average(arrived, size):
    seen = Flow(records=arrived, bytes=arrived * 7, seconds=3)
    assert flow(seen, Edges(3000, 3.0, 0, 0), delivered=3000, value_size=10).bytes == size


def test_a_window_in_which_no_record_is_due_is_refused(tmp_path):
    file = tmp_path / "rare.yml"
    file.write_text("base: {warmup: 1s, duration: 3s, rate: 0.2}")
    with pytest.raises(InputError, match=r"rare.yml.*rate.*no record is due.*duration to 5s"):
        load_suite(file)
    file.write_text("base: {warmup: 1s, duration: 30s, rate: 0.2}")
    assert load_suite(file).points[0].skipped is None
    assert "no record is due" in load_suite(file, scale=0.1).points[0].skipped
