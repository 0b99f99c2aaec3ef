import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, f1_score

from corpustools.evaluation import best_threshold, bridging_metrics, single_f1
from corpustools.evaluation.metrics import Pairs, Scorer


def metrics(*anaphors, null=True):
    """Each anaphor is a list of (gold, predicted); with `null`, its last row is [NULL]."""
    rows = [(at, null and n == len(own), *row) for at, own in enumerate(anaphors) for n, row in enumerate(own, 1)]
    return bridging_metrics(*map(np.array, zip(*rows, strict=True)))


def random_rows(seed):
    """Shuffled rows of 40 anaphors, with many ties on both sides."""
    random = np.random.default_rng(seed)
    order = random.permutation(240)
    gold = random.choice([0, 0, 0, 0, 0.25, 0.5, 1], 240)
    return order // 6, order % 6 == 0, gold, (0.3 * gold + 0.7 * random.random(240)).round(1)


def test_an_example_worked_by_hand():
    found = metrics(
        [(1, 0.9), (0.5, 0.2), (0, 0.6), (0, 0.1)],  # right; its positives rank first and third
        [(0, 0.8), (1, 0.5), (0, 0.0)],  # wrong; its positive ranks second
        [(0, 0.1), (0.25, 0.3), (0.75, 0.7)],  # rightly [NULL]
        [(0, 0.7), (1, 0.4)],  # an answer where there is none
    )
    assert found["multi_f1"] == pytest.approx(2 * 2 / (5 + 3))
    assert found["single_f1"] == pytest.approx(2 * 1 / (3 + 2))
    assert found["accuracy"] == 2 / 4
    assert found["map"] == pytest.approx(((1 + 2 / 3) / 2 + 1 / 2) / 2)
    assert found["pooled_ap"] == pytest.approx((1 + 2 / 5 + 3 / 7) / 3)


@pytest.mark.parametrize(
    ("rows", "accuracy", "f1"),
    [
        ([(0.5, 0.9), (0, 0), (0.5, 0.1)], 1, 1),  # Where [NULL] ties in gold, the antecedent is right,
        ([(0.5, 0.1), (0, 0), (0.5, 0.9)], 1, None),  # and so is [NULL],
        ([(0.5, 0.1), (0, 0.9), (0.5, 0.2)], 0, 0),  # but no other.
        ([(1, 0.5), (0, 0), (0, 0.5)], 1, 1),  # A predicted tie with [NULL] goes to the earlier row.
        ([(0, 0.5), (0, 0), (1, 0.5)], 0, 0),
        ([(0, 0), (0, 0), (1, 0)], 1, None),  # Predictions that are all 0 are no answer.
        ([(1, 0.2), (1, 0.8), (0, 0)], 1, 1),  # Any of gold's tops is right.
        ([(1, 0.8), (0, 0.8), (0, 0)], 1, 1),  # The earlier prediction is the answer.
        ([(0, 0.8), (1, 0.8), (0, 0)], 0, 0),
        ([(0, 0.8), (0, 0.1), (0, 0)], 0, 0),  # A pair at 0 is never right.
        ([(1, -1), (0, -3), (0, -2)], 1, 1),  # Scores need no scale.
    ],
)
def test_ties_for_the_top(rows, accuracy, f1):
    found = metrics(rows)
    assert (found["accuracy"], found["single_f1"]) == (accuracy, f1)


def test_null_wins_a_predicted_tie_if_its_row_is_the_earlier():
    found = bridging_metrics(np.zeros(2, int), np.array([True, False]), np.array([0.0, 1]), np.array([0.5, 0.5]))
    assert (found["accuracy"], found["single_f1"]) == (0, 0)


def test_a_wrong_answer_misses_an_antecedent_that_ties_with_null():
    found = metrics([(0.5, 0.1), (0, 0.9), (0.5, 0.2)], [(1, 1), (0, 0)])
    assert found["single_f1"] == 2 * 1 / (2 + 2)


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.sampled_from([0, 0.25, 0.5, 1])), min_size=1))
def test_gold_against_itself_is_perfect_in_any_order(rows):
    anaphor, null, gold = map(np.array, zip(*rows, strict=True))
    found = bridging_metrics(anaphor, null, gold, gold)
    assert found["accuracy"] == 1
    assert all(figure is None or figure == pytest.approx(1) for figure in found.values())


@pytest.mark.parametrize("seed", range(5))
def test_single_f1_equals_a_count_anaphor_by_anaphor(seed):
    anaphor, null, gold, predicted = random_rows(seed)
    right = answered = answerable = 0
    for rows in (np.flatnonzero(anaphor == at) for at in range(40)):
        answer = max(rows, key=predicted.__getitem__)
        tops = [row for row in rows if gold[row] == gold[rows].max() > 0]
        answered += not null[answer]
        right += answer in tops and not null[answer]
        answerable += not null[answer] if answer in tops else not null[tops].all()
    expected = pytest.approx(2 * right / (answered + answerable))
    assert bridging_metrics(anaphor, null, gold, predicted)["single_f1"] == expected
    assert single_f1(anaphor, null, gold, predicted) == expected


def test_without_null_rows_an_anaphor_at_0_has_no_answer():
    found = metrics([(0, 0), (0, 0)], [(0, 0.3), (0, 0)], [(1, 0), (0, 0)], [(1, 0.2), (0, 0)], null=False)
    assert (found["accuracy"], found["single_f1"]) == (2 / 4, 2 * 1 / (2 + 2))


def test_what_is_undefined_is_none():
    undefined = dict.fromkeys(["multi_f1", "single_f1", "map", "pooled_ap", "spearman"])
    assert metrics([(0, 0), (1, 0)]) == undefined | {"accuracy": 1}
    assert metrics([(1, 0)]) == undefined | {"accuracy": 1}


@pytest.mark.parametrize("seed", range(5))
def test_figures_equal_those_of_scikit_learn_and_scipy(seed):
    anaphor, null, gold, predicted = random_rows(seed)
    found = bridging_metrics(anaphor * 7 + 3, null, gold, predicted)
    positive = gold >= 7 / 16
    own = [rows for at in range(40) if positive[rows := (anaphor == at) & ~null].any()]
    assert found["multi_f1"] == pytest.approx(f1_score(positive[~null], predicted[~null] >= 7 / 16))
    assert found["pooled_ap"] == pytest.approx(average_precision_score(positive[~null], predicted[~null]))
    assert found["map"] == pytest.approx(
        np.mean([average_precision_score(positive[r], predicted[r]) for r in own])
    )
    assert found["spearman"] == pytest.approx(spearmanr(gold, predicted).statistic)


@pytest.mark.parametrize("seed", range(3))
def test_the_sweep_finds_the_best_of_all_thresholds(seed):
    _, null, gold, predicted = random_rows(seed)
    f1 = {at: f1_score(gold[~null] >= 0.25, predicted[~null] >= at) for at in set(predicted)}
    assert f1[best_threshold(null, gold, predicted, 0.25)] == pytest.approx(max(f1.values()))


@pytest.mark.parametrize("seed", range(3))
def test_a_document_with_a_weight_counts_as_that_many_copies(seed):
    anaphor, null, gold, predicted = random_rows(seed)
    weights = np.array([2, 0, 1, 3, 0, 1, 1, 0])
    weighted = Scorer.of(Pairs(anaphor // 5, anaphor, null, gold, predicted, 7 / 16, 7 / 16)).figures(
        weights * 1.0
    )
    copies = [np.flatnonzero(weights[anaphor // 5] > copy) for copy in range(3)]
    rows, copy = np.concatenate(copies), np.repeat(range(3), list(map(len, copies)))
    expected = bridging_metrics(anaphor[rows] + 100 * copy, null[rows], gold[rows], predicted[rows])
    assert {key: weighted[key] for key in expected} == pytest.approx(expected)
