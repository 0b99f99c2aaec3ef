import json
from collections import Counter

import pandas as pd
import pytest

from corpustools import Corpus, InputError, essentiality, pairs


def phrase(word, *rels):
    tags = "".join(
        f'<rel type="{kind}" target="x" sid="d-1" id="{to}"/>'
        if type(to) is int
        else f'<rel type="{kind}" target="{to}"/>'
        for kind, to in rels
    )
    return f"* -1D\n+ -1D {tags}\n{word} {word} {word} 名詞 6 普通名詞 1 * 0 * 0 NIL\n"


@pytest.fixture
def corpus(write):
    phrases = [
        phrase("私", ("=", "著者")),
        phrase("家", ("ノ？", 0), ("ノ", 1), ("ノ", "不特定:状況")),
        phrase("自宅", ("=", 1)),
        phrase("屋根", ("修飾", 1), ("ノ≒", 1), ("修飾", "不特定:物１")),
    ]
    return write("d.knp", f"# S-ID:d-1\n{''.join(phrases)}EOS\n")


def scores(table):
    rows = table.to_pylist()
    return {(row["anaphor_text"], row["antecedent_text"] or row["antecedent"]): row["score"] for row in rows}


LABELLED = {("家", "私"): 0.5, ("屋根", "家"): 1.0, ("屋根", "[Other:Object]"): 0.25}


def test_a_pair_keeps_its_higher_label_and_the_values_can_be_set(corpus):
    assert scores(essentiality(corpus)) == LABELLED
    assert scores(essentiality(corpus, value={"essential": 0.1}))["屋根", "家"] == 0.25


def test_pairs_gives_exactly_its_rows_with_null_as_the_rest(run, corpus):
    listed = (
        "anaphor,antecedent,mine\nd-1:3-4,[NULL],a\nd-1:3-4,[Other:Object],b\nd-1:3-4,d-1:0-1,c\nd-1:0-1,[NULL],d"
    )
    result = run("essentiality", corpus, "--pairs", "-", input=listed)
    assert [(row["mine"], float(row["score"])) for row in result.rows()] == [
        ("a", 0.75),
        ("b", 0.25),
        ("c", 0),
        ("d", 1),
    ]
    assert "labelled pairs that are not in --pairs: 2" in result.stderr


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("e-1:0-1,[NULL],", "no sentence e-1"),
        ("d-1:0-2,[NULL],", "not a whole base phrase"),
        ("d-1:0-1,[NULL],家", "'私'"),
    ],
)
def test_a_listed_pair_that_the_corpus_does_not_bear_out_is_refused(corpus, write, row, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        essentiality(corpus, pairs=write("pairs.csv", f"anaphor,antecedent,anaphor_text\n{row}\n"))


ANSWERS = {
    "a": {"d-1:1-2": 2, "[Writer]": 1},
    "b": {"d-1:1-2": 1, "d-1:0-1": 0, "[Writer]": 2},
    "c": {"[NULL]": 1},
}
# selected, best, workers, votes, score
FIGURES = {"d-1:1-2": [2, 1, 3, 3, 3 / 6], "[Writer]": [2, 1, 3, 3, 3 / 6], "[NULL]": [1, 0, 3, 2, 2 / 6]}


def judgments(answers):
    rows = [("d-1:3-4", to, who, label) for who, answer in answers.items() for to, label in answer.items()]
    return pd.DataFrame(rows, columns=["anaphor", "antecedent", "annotator", "label"])


def figures(table):
    return {row["antecedent"]: list(row.values())[-5:] for row in table.to_pylist()}


def test_judgments_give_the_papers_score():
    assert figures(essentiality(judgments(ANSWERS))) == FIGURES


def test_an_anaphor_that_nobody_answered_is_unknown_and_not_zero(corpus):
    table = essentiality(judgments(ANSWERS), corpus=corpus, pairs=pairs(corpus, specials=True))
    assert set(table["anaphor"].to_pylist()) == {"d-1:3-4"}
    unvoted = ["d-1:0-1", "d-1:2-3", "[Reader]", "[Other:Person]", "[Other:Object]"]
    assert figures(table) == FIGURES | {antecedent: [0, 0, 3, 0, 0] for antecedent in unvoted}


@pytest.mark.parametrize("answer", [{"[NULL]": 1, "[Writer]": 2}, {"[Reader]": 2, "[Writer]": 2}, {"[Writer]": 1}])
def test_an_answer_against_the_rules_is_refused_or_skipped(answer):
    table = judgments(ANSWERS | {"d": answer})
    with pytest.raises(InputError, match=r"answer of d .*skip_bad="):
        essentiality(table)
    assert figures(essentiality(table, skip_bad=True)) == FIGURES


def test_a_file_without_annotators_is_one_workers_and_a_blank_sheet_is_nobodys(tmp_path):
    for name, answer in (ANSWERS | {"idle": {"[NULL]": None}}).items():
        judgments({name: answer}).drop(columns="annotator").to_excel(tmp_path / f"{name}.xlsx", index=False)
    assert figures(essentiality(tmp_path)) == FIGURES


def test_workers_are_neither_merged_nor_split_unannounced(write):
    answer = "anaphor,antecedent,label\nd-1:3-4,[Writer],2\n"
    with pytest.raises(InputError, match="without an annotator column"):
        essentiality([write("first/answers.csv", answer), write("second/answers.csv", answer)])
    table = judgments({"a": {"d-1:1-2": 2}, "A": {"[Writer]": 1}, "spam": {"[Reader]": 2}})
    table["AssignmentStatus"] = ["Approved", "Approved", "Rejected"]
    assert figures(essentiality(table)) == {"d-1:1-2": [1, 1, 1, 2, 1.0], "[Writer]": [1, 0, 1, 1, 0.5]}
    table["AssignmentStatus"], table["Reject"] = "Submitted", ["", "NA", "spam"]
    assert figures(essentiality(table)) == {"d-1:1-2": [1, 1, 1, 2, 1.0], "[Writer]": [1, 0, 1, 1, 0.5]}


def test_docs_picks_judgments_through_their_corpus(run, samples, write):
    command = ("essentiality", samples / "judgments/bridging.tsv", "--docs", write("ids", "curry"))
    assert "--corpus" in run(*command, status=2).stderr
    assert {row["doc"] for row in run(*command, "--corpus", samples / "japanese").rows()} == {"curry"}


def question(**changes):
    none, split = {"0": 3, "1": 0, "2": 0}, {"0": 1, "1": 1, "2": 1}
    row = {"did": "d", "target": {"sid": "d-1", "tid": 3, "dtid": 3}, "votes": [none, split, none, none]}
    return json.dumps(row | {"exophors": {"著者": split}, "null": 1, "num_workers": 3} | changes) + "\n"


def test_crowd_votes_give_the_same_figures_as_their_judgments(run, write, corpus):
    assert figures(essentiality(write("d.jsonl", question()), corpus=corpus)) == FIGURES
    assert "--corpus" in run("essentiality", input=question(), status=1).stderr


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"votes": [{"0": 3}]}, "votes for 1 base phrases"),
        ({"target": {"dtid": 3, "tid": 2}}, "unlike target.sid and tid"),
        ({"num_workers": 8}, "do not add up"),
        ({"did": "e"}, "no document 'e'"),
        ({"target": None}, "a question needs"),
    ],
)
def test_votes_that_do_not_fit_the_corpus_are_refused(write, corpus, changes, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        essentiality(write("d.jsonl", question(**changes)), corpus=corpus)


def test_the_reference_document_gives_its_known_rows(run, data):
    result = run("essentiality", data / "cases/knp/house.knp")
    expected = (data / "cases/knp/house.expected.tsv").read_text().splitlines()[1:]
    assert ["\t".join([row["anaphor"], row["antecedent"], row["score"]]) for row in result.rows()] == expected
    assert "special antecedent: 2" in result.stderr


def test_kwdlc_gives_the_known_counts(data):
    table = essentiality(Corpus(data / "kwdlc", jobs=2))
    assert Counter(table["score"].to_pylist()) == {1.0: 15556, 0.5: 4176, 0.25: 9596}
    assert sum(antecedent.startswith("[") for antecedent in table["antecedent"].to_pylist()) == 2444


def test_the_real_crowd_votes_give_the_known_sums(data):
    table = essentiality(data / "crowd/jsonl", corpus=data / "crowd/knp").to_pandas()
    assert (len(table), table.votes.sum(), table.score.sum()) == (362, 1270, pytest.approx(82.25))


def test_a_document_that_nobody_labelled_is_counted(run, write):
    bare = write("a.knp", "# S-ID:a-1\n* -1D\n+ -1D\n家 いえ 家 名詞 6 普通名詞 1 * 0 * 0\nEOS\n")
    assert (
        "no <rel> tag at all, which pass for having no bridging (see --docs): 1"
        in run("essentiality", bare).stderr
    )
