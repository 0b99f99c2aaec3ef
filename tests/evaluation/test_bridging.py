import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, f1_score

from corpustools import Corpus, InputError, UsageError, collect_notes, essentiality, evaluate_bridging, pairs

# doc, anaphor, antecedent, gold, predicted
ROWS = [
    ("a", "a.1:0-1", "a.1:1-2", 1, 0.9),
    ("a", "a.1:0-1", "a.1:2-3", 0, 0.5),
    ("a", "a.1:0-1", "[Writer]", 0.5, 0.2),
    ("a", "a.1:0-1", "[NULL]", 0, 0.1),
    ("a", "a.1:1-2", "a.1:0-1", 0, 0.6),
    ("a", "a.1:1-2", "[Writer]", 1, 0.45),
    ("a", "a.1:1-2", "[NULL]", 0, 0.0),
    ("b", "b.1:0-1", "b.1:1-2", 0.25, 0.3),
    ("b", "b.1:0-1", "[Writer]", 0, 0.0),
    ("b", "b.1:0-1", "[NULL]", 0.75, 0.7),
]
BOTH = pd.DataFrame(ROWS, columns=["doc", "anaphor", "antecedent", "gold", "predicted"])


def side(frame, column):
    return frame[["doc", "anaphor", "antecedent"]].assign(score=frame[column])


GOLD, PREDICTED = side(BOTH, "gold"), side(BOTH, "predicted")


@pytest.fixture(scope="module")
def many():
    """40 documents of 3 anaphors, with a good and a poor system."""
    random = np.random.default_rng(1)
    rows = [
        (f"d{doc:02}", f"d{doc}.1:{at}-{at + 1}", f"d{doc}.2:{other}-9")
        for doc in range(40)
        for at in range(3)
        for other in range(4)
    ]
    frame = pd.DataFrame(rows, columns=["doc", "anaphor", "antecedent"])
    gold = random.choice([0, 0, 0, 0.5, 1], len(frame))
    noise = random.random((2, len(frame)))
    return frame.assign(gold=gold, good=0.4 * gold + 0.6 * noise[0], poor=0.1 * gold + 0.9 * noise[1])


def test_every_figure_of_an_example_worked_by_hand(run, write):
    files = write("gold.csv", GOLD.to_csv(index=False)), write("predicted.csv", PREDICTED.to_csv(index=False))
    result = json.loads(run("evaluate", "bridging", *files, "--json").stdout)
    expected = {
        "multi_precision": 2 / 4,
        "multi_recall": 2 / 3,
        "multi_f1": 4 / 7,
        "single_precision": 1 / 2,
        "single_recall": 1 / 2,
        "single_f1": 1 / 2,
        "accuracy": 2 / 3,
        "map": (5 / 6 + 1 / 2) / 2,
        "pooled_ap": (1 + 2 / 4 + 3 / 6) / 3,
        "spearman": spearmanr(BOTH.gold, BOTH.predicted).statistic,
        "documents": 2,
        "anaphors": 3,
        "pairs": 10,
    }
    assert {key: result[key] for key in expected} == pytest.approx(expected)
    keys = ("multi_f1", "single_precision", "single_recall", "accuracy", "pooled_ap")
    assert [result["in_text"][key] for key in keys] == [2 / 4, 1 / 2, 1, 2 / 3, 1]
    assert [result["special"][key] for key in keys] == [2 / 3, None, 0, 2 / 3, 1]
    shown = run("evaluate", "bridging", *files, "--bootstrap", 0).stdout
    assert ["multi_f1", "57.1", "50.0", "66.7"] in map(str.split, shown.splitlines())


def test_pairs_meet_in_any_order_and_spelling_and_the_rest_are_counted():
    outside = pd.DataFrame([("a", "a.1:0-1", "[Reader]", 1.0)], columns=PREDICTED.columns)
    typed = pd.concat([PREDICTED[PREDICTED.score > 0], PREDICTED[:1], outside])[::-1].replace("[NULL]", " [null]")
    counts = {"pairs_without_prediction": 2, "predictions_outside_gold": 1}
    assert evaluate_bridging(GOLD, typed) == evaluate_bridging(GOLD, PREDICTED) | counts


def test_plain_links_score_1():
    result = evaluate_bridging(GOLD, BOTH[["anaphor", "antecedent"]][:2])
    assert (result["multi_precision"], result["multi_recall"]) == (1 / 2, 1 / 3)


def test_no_predictions_at_all_are_always_null():
    result = evaluate_bridging(GOLD, PREDICTED[:0])
    assert (result["multi_f1"], result["multi_precision"], result["accuracy"]) == (0, None, 1 / 3)


def test_thresholds_can_be_set_for_both_sides_or_found_for_the_predictions():
    assert evaluate_bridging(GOLD, PREDICTED, threshold=0.25)["multi_f1"] == 2 * 3 / (5 + 4)
    swept = evaluate_bridging(GOLD, PREDICTED, sweep=True)
    assert (swept["predicted_threshold"], swept["multi_f1"]) == (0.2, 2 * 3 / (6 + 3))
    fixed = evaluate_bridging(GOLD, PREDICTED, predicted_threshold=0.2)
    assert fixed["multi_f1"] == swept["multi_f1"]
    assert "predicted:sweep" in swept["signature"]
    assert "predicted:0.2|" in fixed["signature"]


def test_intervals_equal_a_plain_bootstrap_with_the_peers_metrics(many):
    found = evaluate_bridging(side(many, "gold"), side(many, "good"), bootstrap=60, seed=4)["ci"]
    random, documents = np.random.default_rng(4), [rows for _, rows in many.groupby("doc")]
    samples = [pd.concat([documents[at] for at in random.integers(40, size=40)]) for _ in range(60)]
    peers = {
        "multi_f1": lambda rows: f1_score(rows.gold >= 7 / 16, rows.good >= 7 / 16),
        "pooled_ap": lambda rows: average_precision_score(rows.gold >= 7 / 16, rows.good),
        "spearman": lambda rows: spearmanr(rows.gold, rows.good).statistic,
    }
    for key, peer in peers.items():
        assert found[key] == pytest.approx(np.quantile(list(map(peer, samples)), [0.025, 0.975], method="weibull"))


def test_the_paired_test_tells_a_better_system_from_an_equal_one(many):
    gold, good, poor = (side(many, column) for column in ("gold", "good", "poor"))
    result = evaluate_bridging(gold, good, against=poor, bootstrap=199)
    test = result["paired_test"]["pooled_ap"]
    by_peer = [average_precision_score(gold.score > 0, system.score) for system in (good, poor)]
    assert test["difference"] == pytest.approx(by_peer[0] - by_peer[1])
    assert 0 < test["ci"][0] < test["difference"] < test["ci"][1]
    assert test["p"] == 1 / 200
    same = evaluate_bridging(gold, good, against=good, bootstrap=199)["paired_test"]["pooled_ap"]
    assert same == {"difference": 0, "ci": [0, 0], "p": 1}


def test_without_documents_there_is_no_interval_and_no_test():
    with collect_notes() as notes:
        assert evaluate_bridging(GOLD.drop(columns="doc"), PREDICTED)["ci"] is None
    assert "no intervals" in notes.remarks[0]
    with pytest.raises(InputError, match="resamples documents"):
        evaluate_bridging(GOLD[:7], PREDICTED, against=PREDICTED)


@pytest.mark.parametrize(
    ("gold", "predicted", "cause"),
    [
        (GOLD[GOLD.score > 0], PREDICTED, "pairs="),
        (GOLD[(GOLD.score > 0) | (GOLD.antecedent == "[NULL]")], PREDICTED, "pairs="),
        (GOLD[:0], PREDICTED, "no rows"),
        (GOLD.assign(score=GOLD.score * 16), PREDICTED, "line 1: the score 16 is not from 0 to 1"),
        (GOLD.assign(score=GOLD.score.where(GOLD.index != 2)), PREDICTED, "line 3: this pair has no score"),
        (GOLD, pd.concat([PREDICTED, GOLD[:1]]), "line 11: this pair has another score in line 1"),
        (GOLD.assign(annotator=list("ab") * 5), PREDICTED, "judgments of 2 annotators"),
        (GOLD.drop(columns="score"), PREDICTED, "no column 'score'"),
        (GOLD, PREDICTED.rename(columns={"score": "logit"}), "no column 'score'"),
        (GOLD, PREDICTED.assign(antecedent=""), "needs an antecedent"),
        (GOLD[:7], PREDICTED[7:], "none of these pairs"),
    ],
)
def test_tables_that_would_give_a_wrong_figure_are_refused(gold, predicted, cause):
    with pytest.raises(InputError, match=cause):
        evaluate_bridging(gold, predicted)


@pytest.mark.parametrize(
    "settings",
    [
        {"threshold": 7},
        {"threshold": float("nan")},
        {"sweep": True, "predicted_threshold": 0.5},
        {"against": PREDICTED, "bootstrap": 0},
    ],
)
def test_settings_that_make_no_sense_are_refused(settings):
    with pytest.raises(UsageError):
        evaluate_bridging(GOLD, PREDICTED, **settings)


def test_real_votes_are_compared_with_the_experts(data):
    corpus = Corpus(data / "crowd/knp", docs=["w201106-0002000000"])  # the others have no expert labels
    crowd = essentiality(data / "crowd/jsonl", corpus=corpus, pairs=pairs(corpus, specials=True))
    expert = essentiality(corpus, pairs=crowd, coreferent=True)
    result = evaluate_bridging(expert, crowd, bootstrap=0)
    links = np.array(expert["antecedent"].to_pylist()) != "[NULL]"
    gold, voted = (table["score"].to_numpy()[links] for table in (expert, crowd))
    assert result["anaphors"] == len(set(crowd["anaphor"].to_pylist())) > 1
    assert result["multi_f1"] == pytest.approx(f1_score(gold >= 7 / 16, voted >= 7 / 16))
    assert result["pooled_ap"] == pytest.approx(average_precision_score(gold >= 7 / 16, voted))


def test_the_two_sides_may_differ_in_encoding(run, write):
    table = "anaphor,antecedent,anaphor_text,score\ns:1-2,s:0-1,あ,1\ns:1-2,s:2-3,あ,0\n"
    sides = [write("gold.csv", table.encode("cp932")), write("ours.csv", table), "--encoding", "cp932"]
    assert "--predicted-encoding" in run("evaluate", "bridging", *sides, status=1).stderr
    assert (
        '"multi_f1": 1.0' in run("evaluate", "bridging", *sides, "--predicted-encoding", "utf-8", "--json").stdout
    )
