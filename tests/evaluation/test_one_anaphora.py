import json

import pandas as pd
import pytest

from corpustools import Corpus, InputError, collect_notes, evaluate_one_anaphora, mine

CARS = "the_AT0 red_AJ0 car_NN1 of_PRF Ann_NP0 and_CJC a_AT0 blue_AJ0 one_PNI beat_VVD one_CRD bus_NN1"


def table(*rows, columns=("anaphor", "antecedent")):
    return pd.DataFrame(list(rows), columns=list(columns))


def counts(step):
    return step["right"], step["predicted"], step["gold"]


def test_an_example_worked_by_hand():
    gold, predicted = [], []
    for at, (wanted, given) in enumerate(
        [
            (["s:0-1"], ["s:0-1"]),  # right
            (["s:0-1", "s:1-2"], ["s:1-2", "s:1-2"]),  # one of gold's, in a repeated row: right
            ([""], [""]),  # rightly none
            (["s:0-1"], ["s:1-2"]),
            (["s:0-1"], ["s:0-1", "s:1-2"]),  # several
            (["s:0-1"], [""]),
            ([""], ["s:0-1"]),
            ([""], ["s:0-1"]),
            (["s:0-1"], ["[NULL]"]),  # missed
            (["[NULL]"], ["s:0-1"]),  # spurious
            ([], [""]),  # spurious
            (["[NULL]"], ["[NULL]"]),
        ]
    ):
        gold += [(f"t:{at}-{at + 1}", antecedent) for antecedent in wanted]
        predicted += [(f"t:{at}-{at + 1}", antecedent) for antecedent in given]
    with collect_notes() as notes:
        result = evaluate_one_anaphora(table(*gold), table(*predicted))
    assert result["detection"] == pytest.approx(
        {"precision": 8 / 10, "recall": 8 / 9, "f1": 16 / 19, "right": 8, "predicted": 10, "gold": 9}
    )
    assert counts(result["selection"]) == (2, 6, 5)
    assert counts(result["pipeline"]) == (3, 10, 9)
    assert result["by_head"] is None
    assert list(notes.counts.values()) == [1, 1]


@pytest.mark.parametrize(("span", "by_head"), [("2-3", 1), ("0-3", 1), ("0-2", 0), ("4-5", 0)])
def test_with_the_corpus_antecedents_also_match_by_head(bnc, span, by_head):
    gold, predicted = table(("T00.1:8-9", "T00.1:0-5")), table(("T00.1:8-9", f"T00.1:{span}"))
    result = evaluate_one_anaphora(gold, predicted, corpus=bnc(CARS))
    assert (result["pipeline"]["f1"], result["by_head"]["pipeline"]["f1"]) == (0, by_head)
    assert result["by_head"]["selection"]["f1"] == by_head


@pytest.mark.parametrize("everything", [False, True])
def test_mines_output_is_scored_for_detection_only(bnc, everything):
    result = evaluate_one_anaphora(table(("T00.1:8-9", "")), mine(bnc(CARS), all=everything))
    assert counts(result["detection"]) == (1, 1, 1)
    assert counts(result["pipeline"]) == (0, 1, 1)


def test_beside_an_antecedent_column_an_empty_template_rejects_nothing():
    links = table(("s:1-2", "", ""), columns=("anaphor", "antecedent", "template"))
    assert evaluate_one_anaphora(links, links)["pipeline"]["f1"] == 1


def test_scored_candidates_are_several_antecedents_unless_one_is_chosen():
    gold = table(("s:5-6", "s:0-1"), ("s:7-8", "s:0-1"))
    rows = [("s:5-6", "s:0-1", 0.9), ("s:5-6", "s:1-2", 0.2), ("s:7-8", "s:0-1", 0.4), ("s:7-8", "s:1-2", 0)]
    scored = table(*rows, columns=("anaphor", "antecedent", "score"))
    assert counts(evaluate_one_anaphora(gold, scored)["pipeline"]) == (1, 2, 2)
    assert counts(evaluate_one_anaphora(gold, scored, top=True)["pipeline"]) == (2, 2, 2)
    assert counts(evaluate_one_anaphora(gold, scored, min_score=0.5)["pipeline"]) == (1, 1, 2)


def test_either_side_may_be_ana_ant_even_from_a_pipe(run, bnc, write):
    corpus, standoff = bnc(CARS), "# counted from 1\nANA T00.1 9 9\nANT T00.1 3 3\n"
    command = ("evaluate", "one-anaphora", "-", write("p.tsv", "anaphor\tantecedent\nT00.1:8-9\tT00.1:2-3\n"))
    done = run(*command, "--corpus", corpus, "--base", 1, "--inclusive", "--json", input=standoff)
    assert json.loads(done.stdout)["pipeline"]["f1"] == 1
    assert done.stderr == "comment lines skipped: 1\ndocuments read: 1\n"
    refusal = run(*command, "--corpus", corpus, input=standoff, status=1).stderr
    assert "standard input, line 2: the offsets count another way" in refusal
    shown = run(*command, "--base", 1, "--inclusive", input=standoff).stdout
    assert "pipeline by span 100.0 100.0 100.0 1 1 1" in " ".join(shown.split())


def test_docs_keeps_some_documents_on_both_sides(bnc):
    corpus = Corpus([bnc(CARS), bnc(CARS, name="T01")], docs=["T00"])
    gold, predicted = table(("T00.1:8-9", ""), ("T01.1:8-9", "")), table(("T00.1:8-9", ""), ("T01.1:10-11", ""))
    assert counts(evaluate_one_anaphora(gold, predicted, corpus=corpus)["detection"]) == (1, 1, 1)


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        (table(("T00.1:8-9", "[NULL]")), "no anaphor"),
        (table(("T00.1:8-9", "[NULL]"), ("T00.1:8-9", "T00.1:2-3")), "line 2: T00.1:8-9 is both"),
        (table(("T00.1:8-9", "T00.1:2-30")), "out of range"),
        (table(("T00.1:7-8", "one"), columns=("anaphor", "anaphor_text")), "the corpus has 'blue'"),
        (table(("T00.1:8-9", "a"), ("T00.1:8-9", "b"), columns=("anaphor", "annotator")), "aggregate"),
        (table(("T00.1:8-9", "yes"), ("T00.1:10-11", "no"), columns=("anaphor", "label")), "keep="),
    ],
)
def test_tables_that_would_give_a_wrong_figure_are_refused(bnc, gold, cause):
    with pytest.raises(InputError, match=cause):
        evaluate_one_anaphora(gold, table(("T00.1:8-9", "")), corpus=bnc(CARS))


def test_two_files_are_needed(run, samples):
    assert "GOLD and PREDICTED" in run("evaluate", "one-anaphora", samples / "standoff/gold.ana", status=2).stderr


def test_gold_for_part_of_the_corpus_is_remarked_on(run, write):
    gold, predicted = write("g.ana", "ANA a.1 2 3\n"), write("p.ana", "ANA a.1 2 3\nANA b.1 2 3\n")
    assert "if it is for part of the corpus" in run("evaluate", "one-anaphora", gold, predicted).stderr
