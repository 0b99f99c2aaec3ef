import numpy as np
import pytest
from scipy import stats

from corpustools import __version__, collect_notes
from corpustools.statistics import (
    bootstrap,
    mean_with_interval,
    paired_test,
    percentile_interval,
    signature,
    student_t,
)


@pytest.mark.parametrize("freedom", [1, 10, 199, 200, 10**6])
def test_the_t_quantile_is_scipys(freedom):
    assert student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-9)


def test_the_interval_over_seeds_is_scipys():
    values = [0.61, 0.64, 0.66]
    assert mean_with_interval(values)["mean"] == pytest.approx(1.91 / 3)
    assert mean_with_interval(values)["ci"] == pytest.approx(
        list(stats.ttest_1samp(values, 0).confidence_interval())
    )
    assert mean_with_interval([0.1, 0.9])["ci"] == [0, 1]
    assert mean_with_interval([0.5]) == {"mean": 0.5, "ci": None}
    assert mean_with_interval([0.5, None]) == {"mean": None, "ci": None}


def test_the_bootstrap_of_a_mean_has_the_standard_error_of_the_formula():
    sample = np.random.default_rng(1).normal(size=50)
    means = bootstrap(lambda drawn: {"mean": sample[drawn].mean()}, ["mean"], 50, 4000, seed=0)["mean"]
    assert means.std() == pytest.approx(sample.std() / 50**0.5, rel=0.05)


def test_undefined_resamples_are_counted_and_one_unit_gives_none():
    def figures(drawn):
        return {"last": 1.0 if 2 in drawn else None}

    with collect_notes() as notes:
        values = bootstrap(figures, ["last"], 3, 2000, seed=0)["last"]
    assert np.isnan(values).mean() == pytest.approx((2 / 3) ** 3, abs=0.03)
    assert notes.counts == {"resamples in which last is undefined, left out": np.isnan(values).sum()}
    assert percentile_interval(bootstrap(figures, ["last"], 1, 100, seed=0)["last"]) is None


def test_the_interval_of_999_resamples_runs_from_the_25th_to_the_975th():
    assert percentile_interval(np.append(np.arange(1.0, 1000), np.nan)) == pytest.approx([25, 975])


def test_the_paired_test_counts_differences_as_far_off_on_either_side():
    assert paired_test(0.2, np.array([0.0, 0.1, 0.3, 0.45, np.nan]))["p"] == (2 + 1) / (4 + 1)


def test_a_signature_spells_names_as_flags_and_ends_in_the_version():
    found = signature(order=("no", "yes"), min_score=0, top=None)
    assert found == f"order:no,yes|min-score:0|version:{__version__}"
