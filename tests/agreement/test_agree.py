"""The command, on tables small enough to count by hand."""

import json
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest

from corpustools.agreement import agree, peers

# a and b agree on 3 of 4 items. a says yes 3 times and b twice, so Cohen's kappa is (3/4 − 1/2) / (1/2).
# Alpha is 1 − (8 − 1) × 2 / (2 × 5 × 3) = 8/15, and Fleiss' kappa (3/4 − 34/64) / (30/64) = 7/15.
TWO = """item,annotator,label,batch,text
1,a,yes,x,first
1,b,yes,x,first
2,a,yes,x,second
2,b,no,x,second
3,a,no,y,third
3,b,no,y,third
4,a,yes,y,fourth
4,b,yes,y,fourth
"""


@pytest.fixture
def two(write):
    return write("two.csv", TWO)


def test_the_plain_output_says_what_was_read_and_what_each_figure_means(run, two):
    lines = run("agree", two).stdout.splitlines()
    assert lines[0] == "4 items, 2 annotators, 8 judgments."
    assert lines[1].startswith("Krippendorff's alpha (nominal)  0.533  95% interval ")
    assert "unreliable" in lines[1]
    assert "0.467" in lines[2] and "moderate" in lines[2]
    assert "0.750" in lines[3]
    assert "Only 4 items" in lines[4]


def test_a_path_a_frame_an_arrow_table_and_standard_input_give_the_same(run, two):
    printed = json.loads(run("agree", "--json", input=TWO).stdout)
    assert printed["measures"]["alpha"]["value"] == pytest.approx(8 / 15)
    frame = pd.read_csv(two)
    assert agree(two) == agree(frame) == agree([pa.Table.from_pandas(frame)]) == printed


def test_min_tests_the_first_measure(run, two):
    run("agree", two, "--min", "0.5")
    assert (
        "under --min"
        in run("agree", two, "--min", "0.5", "--measure", "fleiss", "--measure", "alpha", status=3).stderr
    )
    run("agree", two, "--min", "0.75", "--measure", "percent")


def test_with_one_category_chance_corrected_measures_are_undefined(run):
    same = "item,annotator,label\n1,a,x\n1,b,x\n2,a,x\n2,b,x\n3,a,y\n"
    measures = ["--measure", "alpha,fleiss,cohen,scott,bennett,ac1,ac2,percent", "--labels", "x,y"]
    figures = json.loads(run("agree", *measures, "--json", input=same).stdout)["measures"]
    assert figures.pop("percent")["value"] == 1
    assert all(figure["value"] is None and "one category" in figure["reason"] for figure in figures.values())
    assert "undefined" in run("agree", "--min", "0", input=same, status=3).stderr


def test_a_study_in_which_no_item_is_shared_yet_has_no_figures(run, tmp_path):
    alone = "item,annotator,label\n1,a,x\n2,b,y\n"
    done = run("agree", "--json", "--by", "annotator", "--confusion", "--report", tmp_path / "r.html", input=alone)
    result = json.loads(done.stdout)
    assert {figure["reason"] for figure in result["measures"].values()} == {"no item has two judgments"}
    assert result["unpaired_items"] == 2


def test_verify_names_the_peer_or_says_why_there_is_none(run, two):
    text = run("agree", two, "--verify", "--measure", "alpha,fleiss,percent,cohen,scott,bennett,ac1").stdout
    assert (text.count("verified with statsmodels"), text.count("verified with krippendorff")) == (5, 1)
    assert text.count("not verified") == 1


def test_verify_fails_when_the_peer_has_another_figure(run, two, monkeypatch):
    monkeypatch.setitem(peers._PEERS, "alpha", ("krippendorff", lambda data: 0.9))
    assert "gives 0.9" in run("agree", two, "--verify", status=3).stderr


def test_verify_without_krippendorff_names_the_extra(run, two, monkeypatch):
    monkeypatch.setitem(sys.modules, "krippendorff", None)
    assert 'not verified: it needs the extra "verify"' in run("agree", two, "--verify").stdout


def test_the_signature_has_the_settings_that_change_a_figure(two):
    signature = agree(two, level="linear", order=["no", "yes"], bootstrap=5, seed=7)["signature"]
    assert {"level:linear", "order:no,yes", "resamples:5", "seed:7"} < set(signature.split("|"))


def test_by_pair_gives_cohens_kappa(run, two):
    assert run("agree", two, "--by", "pair").rows() == [
        {"annotator": "a", "other": "b", "items": "4", "agreement": "0.75", "cohen": "0.5"}
    ]


def test_by_item_has_the_most_disputed_first_with_its_text(run, two):
    first, *rest = run("agree", two, "--by", "item").rows()
    assert list(first.values()) == ["2", "2", "0.0", "no: 1 (b); yes: 1 (a)", "second"]
    assert [row["item"] for row in rest] == ["1", "3", "4"]


def test_by_label_has_the_specific_agreement(run, two):
    rows = run("agree", two, "--by", "label").rows()
    assert [(row["label"], row["judgments"], row["agreement"]) for row in rows] == [
        ("no", "3", "0.6667"),
        ("yes", "5", "0.8"),
    ]


def test_by_label_of_sets_is_by_member(run):
    sets = "item,annotator,label\n1,a,x|y\n1,b,x\n2,a,z\n2,b,y|z\n"
    rows = run("agree", "--level", "masi", "--by", "label", input=sets).rows()
    assert [(row["label"], row["agreement"]) for row in rows] == [("x", "1.0"), ("y", "0.0"), ("z", "1.0")]


def test_by_a_column_measures_each_group(run, two):
    rows = run("agree", two, "--by", "batch").rows()
    assert next(iter(rows[0])) == "batch"
    assert [(row["batch"], row["percent"]) for row in rows] == [("x", "0.5"), ("y", "1.0")]
    assert "--by takes" in run("agree", two, "--by", "genre", status=1).stderr


def test_the_confusion_matrix_of_two_annotators_has_one_on_each_side(run, two):
    assert run("agree", two, "--confusion").stdout == "a \\ b\tno\tyes\nno\t1\t0\nyes\t1\t2\n"


def test_the_confusion_matrix_of_more_counts_each_pair_both_ways(run):
    three = "item,annotator,label\n1,a,x\n1,b,x\n1,c,y\n"
    assert run("agree", "--confusion", input=three).stdout == "label\tx\ty\nx\t2\t2\ny\t2\t0\n"


def test_gold_gives_each_annotators_accuracy(run, two, write):
    gold = write("gold.csv", "Item;Label\n2;No\n3;no \n9;yes\n")
    done = run("agree", two, "--gold", gold, "--by", "annotator")
    assert [(row["annotator"], row["gold_accuracy"]) for row in done.rows()] == [("a", "0.5"), ("b", "1.0")]
    assert "nobody judged, left out: 1" in done.stderr
    assert "Accuracy on 2 gold items: 0.750" in run("agree", two, "--gold", gold).stdout
    run("agree", two, "--gold", write("other.csv", "item,label\n9,yes\n"), status=1)


def crowd(label_of, seconds_of=lambda who: 20):
    rows = [(item, who, label_of(item, who), seconds_of(who)) for item in range(40) for who in "abcd"]
    return pd.DataFrame(rows, columns=["item", "annotator", "label", "seconds"])


def test_a_sound_study_has_no_warnings():
    assert agree(crowd(lambda item, who: item % 2))["warnings"] == []


def test_a_dominant_label_is_warned_of_but_not_who_rightly_always_gives_it():
    (warning,) = agree(crowd(lambda item, who: int(item == 0 and who != "d")))["warnings"]
    assert "kappa paradox" in warning


def test_annotators_who_always_answer_alike_or_too_fast_are_named():
    judgments = crowd(lambda item, who: item % 2 * (who != "c"), lambda who: 2 if who == "d" else 20)
    result = agree(judgments, by="annotator")
    assert [warning.rpartition(": ")[2] for warning in result["warnings"]] == ["c ('0').", "d (2 s)."]
    flags = {row["annotator"]: row["warning"] for row in result["by"]["annotator"]}
    assert flags == {"a": "", "b": "", "c": "always alike", "d": "fast"}


@pytest.mark.parametrize(
    "flags",
    [
        ["--measure", "kappa"],
        ["--measure", "alpha-u"],
        ["--resample", "batch"],
        ["--extent", "0-9"],
        ["--by", "item", "--confusion"],
        ["--to", "csv"],
        ["--annotator-from", "("],
        ["--order", "no,yes,no"],
    ],
)
def test_settings_that_make_no_sense_are_wrong_usage(run, two, flags):
    run("agree", two, *flags, status=2)


def test_the_default_path_loads_no_library_of_statistics(two):
    script = "import sys; from corpustools.cli.main import main; main(standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, "agree", two], capture_output=True, text=True).stdout
    assert "0.533" in loaded
    assert not {"scipy.stats", "statsmodels"} & set(loaded.split())
