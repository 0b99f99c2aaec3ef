"""The one-anaphora paper's two steps, and the bridging paper's three classes."""

import json

import pyarrow as pa
import pytest

from corpustools.agreement import agree

# Of five candidates, all accept 1 and 2, a and b accept 3, only c accepts 4, and nobody accepts 5.
ANSWERS = {
    "a": {1: "0-2", 2: "0-1", 3: "0-1"},
    "b": {1: "0-2", 2: "0-2", 3: "3-4"},
    "c": {1: "0-2", 2: "0-1", 4: None},
}
# Step one: agreement (1 + 1 + 1/3 + 1/3 + 1) / 5, with 9 of 15 judgments accepting.
STEP_ONE = (11 / 15 - 0.52) / 0.48
# Step two: agreement (1 + 1/3 + 0) / 3; the five spans have the shares 1/3, 2/9, 1/9, 1/6 and 1/6.
BY_CHANCE = 1 / 9 + 4 / 81 + 1 / 81 + 2 / 36
STEP_TWO = (4 / 9 - BY_CHANCE) / (1 - BY_CHANCE)


@pytest.fixture
def files(write):
    def lines(number, span):
        return f"ANA d.{number} 7 8\n" + (f"ANT d.{number} {span.replace('-', ' ')}\n" if span else "")

    return [write(f"{who}.ana", "".join(lines(*both) for both in own.items())) for who, own in ANSWERS.items()]


@pytest.fixture
def candidates(write):
    return write("mined.tsv", "anaphor\ttemplate\n" + "".join(f"d.{n}:7-8\tT{n % 2}\n" for n in range(1, 6)))


def kappas(result):
    return [step["measures"]["fleiss"]["value"] for step in result["steps"].values()]


def test_two_steps_from_annotators_files(run, files, candidates):
    result = json.loads(run("agree", *files, "--candidates", candidates, "--json").stdout)
    assert kappas(result) == pytest.approx([STEP_ONE, STEP_TWO])
    first, second = result["steps"]["anaphor"], result["steps"]["antecedent"]
    assert (first["items"], first["judgments"], second["items"], second["judgments"]) == (5, 15, 3, 8)
    assert (second["boundary_disagreements"], second["other_disagreements"]) == (1, 1)


def test_the_same_from_a_judgments_table():
    def antecedent(own, n):
        return "[NULL]" if n not in own else f"d.{n}:{own[n]}" if own[n] else ""

    rows = [
        {"anaphor": f"d.{n}:7-8", "antecedent": antecedent(own, n), "annotator": who}
        for who, own in ANSWERS.items()
        for n in range(1, 6)
    ]
    assert kappas(agree(pa.Table.from_pylist(rows))) == pytest.approx([STEP_ONE, STEP_TWO])
    assert (
        agree(pa.Table.from_pylist(rows[:-1]))["steps"]["anaphor"]["judgments"] == 14
    )  # unanswered, not rejected


def test_without_candidates_step_one_is_undefined_and_says_why(run, files):
    assert kappas(agree(files)) == [None, pytest.approx(STEP_TWO)]
    rows = agree(files, by="annotator")["steps"]["anaphor"]["by"]["annotator"]
    assert {(row["agreement"], row["alpha_without"]) for row in rows} == {(None, None)}
    assert "--candidates" in run("agree", *files, "--min", 0, status=3).stderr
    assert "--candidates" in run("agree", *files).stdout


def test_an_empty_file_is_an_annotator_who_rejects_all(files, candidates, write):
    first = agree([*files, write("d.ana", "")], candidates=candidates)["steps"]["anaphor"]
    assert (first["annotators"], first["judgments"]) == (4, 20)


def test_the_candidates_columns_can_be_grouped_by(run, files, candidates):
    rows = run("agree", *files, "--candidates", candidates, "--by", "template").rows()
    assert [list(row.values())[:3] for row in rows[:2]] == [["T0", "anaphor", "2"], ["T1", "anaphor", "3"]]


def test_offsets_that_fit_no_candidate_name_the_flags(run, files, candidates):
    assert "--base" in run("agree", *files, "--candidates", candidates, "--inclusive", status=1).stderr


def test_min_tests_both_steps(run, files, candidates):
    failed = run("agree", *files, "--candidates", candidates, "--measure", "fleiss", "--min", 0.4, status=3).stderr
    assert "antecedent step" in failed and "anaphor step" not in failed


def test_several_rows_are_a_set_but_cannot_also_reject(run):
    sets = "anaphor,antecedent,annotator\ns:7-8,s:0-1,a\ns:7-8,s:2-3,a\ns:7-8,s:2-3,b\ns:7-8,s:0-1,b\n"
    second = json.loads(run("agree", "--json", input=sets).stdout)["steps"]["antecedent"]
    assert (second["judgments"], second["measures"]["percent"]["value"]) == (2, 1)
    assert "line 6" in run("agree", input=sets + "s:7-8,[NULL],b\n", status=1).stderr


@pytest.mark.parametrize("antecedent", ["[NULL]", "s:0-1"])
def test_a_study_with_one_answer_so_far_has_no_figures(antecedent, tmp_path):
    one = pa.table({"anaphor": ["s:7-8"], "antecedent": [antecedent], "annotator": ["a"]})
    result = agree(one, measure=["fleiss", "cohen"], by="item", confusion=True, report=tmp_path / "r.html")
    assert kappas(result) == [None, None]


def test_a_corpus_fills_in_the_texts(run, samples):
    files = sorted((samples / "standoff").glob("sim-*.ana"))
    rows = run("agree", *files, "--corpus", samples / "english", "--by", "item").rows()
    assert rows and all("[one" in row["text"].lower() for row in rows)


VOTES = """anaphor,antecedent,selected,best,workers
s:4-5,s:0-1,3,2,4
s:4-5,s:1-2,2,1,4
s:4-5,[NULL],1,0,4
"""


def test_votes_are_three_class_counts(run):
    unvoted = "s:4-5,s:2-3,0,0,4\n"
    result = json.loads(run("agree", "--json", input=VOTES + unvoted).stdout)
    counts = "item,0,1,2\n1,1,1,2\n2,2,1,1\n3,3,1,0\n4,4,0,0\n"
    assert (
        result["measures"]
        == json.loads(run("agree", "--layout", "counts", "--level", "nominal", "--json", input=counts).stdout)[
            "measures"
        ]
    )
    assert result["top_antecedent"] == {"anaphors": 1, "selected": 0.75, "best": 0.5}


def test_votes_with_no_unvoted_pair_are_refused(run):
    assert "--pairs" in run("agree", input=VOTES, status=1).stderr


def test_bridging_judgments_and_their_counts_give_the_same(run, samples):
    judgments = samples / "judgments" / "bridging.tsv"
    pairs = run("pairs", samples / "japanese", "--specials").stdout
    votes = run("essentiality", judgments, "--pairs", "-", input=pairs).stdout
    counted, judged = json.loads(run("agree", "--json", input=votes).stdout), agree(judgments)
    assert counted["measures"]["alpha"]["value"] == pytest.approx(judged["measures"]["alpha"]["value"])
    assert counted["top_antecedent"] == judged["top_antecedent"]


def test_the_real_crowd_has_the_papers_alpha(run, data):
    knp, votes = data / "crowd" / "knp", sorted((data / "crowd" / "jsonl").iterdir())
    scored = run(
        "essentiality", *votes, "--corpus", knp, "--pairs", "-", input=run("pairs", knp, "--specials").stdout
    )
    assert (
        round(json.loads(run("agree", "--json", input=scored.stdout).stdout)["measures"]["alpha"]["value"], 2)
        == 0.28
    )


ACCEPTED_SO_FAR = "anaphor,antecedent,annotator\nd.1:7-8,d.1:0-2,a\nd.1:7-8,d.1:0-2,b\nd.2:7-8,d.2:0-1,a\n"


def test_a_running_study_is_not_told_to_reject_what_is_unanswered(write):
    first = agree(write("so-far.csv", ACCEPTED_SO_FAR))["steps"]["anaphor"]
    assert first["judgments"] == 3 and "Only if everyone has finished" in first["warnings"][0]


def test_rejections_that_a_table_only_implies_are_counted_in_the_result(write, candidates):
    first = agree(write("so-far.csv", ACCEPTED_SO_FAR), candidates=candidates)["steps"]["anaphor"]
    assert first["judgments"] == 10 and "counts as rejected (7 in all)" in first["warnings"][0]


def test_anaphors_that_are_no_candidates_are_named_in_the_result(files, write):
    first = agree(files, candidates=write("few.tsv", "anaphor\nd.1:7-8\nd.2:7-8\nd.3:7-8\n"))["steps"]["anaphor"]
    assert first["items"] == 3 and "1 (d.4:7-8)" in first["warnings"][0]


def anaphors(*numbers):
    return "".join(f"ANA d.{number} 7 8\n" for number in numbers)


@pytest.mark.parametrize(
    ("path", "flags", "column"),
    [("{batch}/{who}.ana", {}, "folder"), ("{who}/{batch}.ana", {"annotator": "folder"}, "file")],
)
def test_an_implied_rejection_belongs_to_the_batch_of_its_candidate(write, path, flags, column):
    listed = {("w1", "a"): (1, 2), ("w1", "b"): (1,), ("w2", "a"): (3,), ("w2", "b"): (3,)}
    files = [write(path.format(batch=batch, who=who), anaphors(*own)) for (batch, who), own in listed.items()]
    offered = write("all.tsv", "anaphor\nd.1:7-8\nd.2:7-8\nd.3:7-8\n")
    rows = agree(files, by=column, candidates=offered, **flags)["steps"]["anaphor"]["by"][column]
    assert [(row[column], row["judgments"], row["percent"]) for row in rows] == [("w1", 4, 0.5), ("w2", 2, 1)]


def test_a_missing_file_is_refused(run, write):
    files = [
        write("w1/a.ana", anaphors(1)),
        write("w1/b.ana", anaphors(1)),
        write("w2/a.ana", anaphors(*range(2, 8))),
    ]
    assert "b lists none of 6 anaphors of" in run("agree", *files, status=1).stderr
    assert agree(files, unlisted="unjudged")["judgments"] == 8
    assert agree(files, unlisted="rejected")["judgments"] == 14


def test_a_later_answer_replaces_the_whole_set(write):
    def answer(*starts):
        return anaphors(1) + "".join(f"ANT d.1 {start} {start + 1}\n" for start in starts)

    files = [write("w1/a.ana", answer(0, 2)), write("w2/a.ana", answer(0, 4)), write("w2/b.ana", answer(4, 0))]
    assert agree(files, duplicates="last")["steps"]["antecedent"]["measures"]["percent"]["value"] == 1


def test_a_name_in_two_encodings_is_one_annotator(write):
    files = [write(name, anaphors(n)) for n, name in enumerate(["w1/\u00e9.ana", "w2/e\u0301.ana", "b.ana"])]
    assert agree(files)["annotators"] == 2


def test_grouping_by_documents_that_are_unknown_names_the_corpus(run, files):
    assert "--corpus" in run("agree", *files, "--by", "doc", status=1).stderr


SELECTED = "anaphor,antecedent,annotator,label\ns:4-5,s:0-1,a,2\ns:4-5,s:1-2,a,1\ns:4-5,s:0-1,b,2\n"


@pytest.mark.parametrize("command", [["agree"], ["aggregate"], ["agree", "--labels", "0,1,2"]])
def test_bridging_judgments_with_no_unselected_pair_are_refused(run, command):
    assert "--pairs" in run(*command, input=SELECTED, status=1).stderr


def test_pairs_on_a_scale_of_ones_own_are_not_bridging(run):
    assert json.loads(run("agree", "--labels", "1,2", "--json", input=SELECTED).stdout)["top_antecedent"] is None


def test_labels_lacking_within_an_answered_anaphor_are_counted_if_they_are_said_to_be_missing(run):
    text = SELECTED + "s:4-5,s:2-3,a,0\ns:4-5,s:2-3,b,\n"
    assert "that the annotator answered: 2." in run("agree", "--missing", "", input=text).stdout


def test_antecedents_that_annotators_chose_beside_a_label_are_pointed_out(run):
    text = "anaphor,antecedent,annotator,label\ns:4-5,s:0-1,a,yes\ns:4-5,,b,no\n"
    assert "--item anaphor" in run("agree", input=text).stdout


@pytest.mark.parametrize("flags", [["--by", "annotator"], ["--confusion"]])
def test_a_table_in_place_of_the_summary_does_not_hide_the_warnings(run, files, flags):
    assert "Give all the candidates with --candidates" in run("agree", *files, *flags).stderr
