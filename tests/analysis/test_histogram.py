import numpy as np
import pytest
from hdrh.histogram import HdrHistogram

from brokerlab.errors import InputError
from brokerlab.results.histogram import percentiles_ms
from tests.support import runs


def encoded(values, **layout):
    return runs.encoded(((value, 1) for value in values), **layout)


@pytest.mark.parametrize(("digits", "lowest"), [(3, 1), (2, 1), (3, 16)])
def test_percentiles_are_the_librarys_own(digits, lowest):
    text = encoded(np.random.default_rng(1).lognormal(8, 2, 5003), digits=digits, lowest=lowest)
    library = HdrHistogram.decode(text)
    found = percentiles_ms([text])
    assert found["p50"] == library.get_value_at_percentile(50) / 1000
    assert found["p99"] == library.get_value_at_percentile(99) / 1000
    assert found["max"] == library.get_max_value() / 1000


def test_histograms_are_merged_and_not_averaged():
    found = percentiles_ms([encoded([1000] * 980, highest=2000), encoded([500_000] * 20)])
    assert found["p95"] == 1.0
    assert found["p99"] == pytest.approx(500, rel=0.001)


def test_a_percentile_on_a_whole_rank_does_not_round_up():
    assert percentiles_ms([encoded(range(1, 101))])["p95"] == 0.095


def test_no_records_give_no_percentiles():
    assert percentiles_ms([]) == percentiles_ms([encoded([])]) == {}


@pytest.mark.parametrize("text", ["", "not base64", "HISTFAAAAA==", encoded([5])[:-8]])
def test_a_damaged_histogram_is_named(text):
    with pytest.raises(InputError, match="histogram is damaged"):
        percentiles_ms([text])
