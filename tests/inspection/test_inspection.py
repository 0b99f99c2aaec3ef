import json
import re
from collections import Counter

import pandas as pd
import pytest

from corpustools import split


def faults(result):
    return [(int(line), cause) for line, cause in re.findall(r", line (\d+): (.*)", result.stdout)]


def check(result, expected):
    found = faults(result)
    assert [line for line, _ in found] == [line for line, _ in expected]
    for (_, cause), (_, words) in zip(found, expected, strict=True):
        assert words in cause


def test_validate_lists_every_fault_of_a_corpus(run, write):
    write("a.txt", "cups\nx\ny\none\n")
    lines = [
        "T1\tx 0 4\tcups",
        "T1\tx 0 4\tcups",
        "T2\tx 9 99\tone",
        "T3\tx 0 3\tone",
        "T4\tx 9 12\tone",
        "R1\tsense-anaphor Arg1:T4 Arg2:T1",
        "R2\tbridge Arg1:T4 Arg2:T8",
        "A1\tSure T7",
        "nonsense",
    ]
    result = run("validate", write("a.ann", "\n".join(lines)), status=3)
    expected = [
        "also that of line 1",
        "out of range",
        "is 'cup', not 'one'",
        "window",
        "dangling",
        "no T7",
        "no brat",
    ]
    check(result, list(zip([2, 3, 4, 6, 7, 8, 9], expected, strict=True)))


def test_validate_finds_repeated_ids_across_files_and_goes_on_after_a_malformed_one(run, write, conllu):
    write("a.conllu", "1\tbroken\n")
    write("b.conllu", conllu("x", comments=["newdoc id = d", "sent_id = s"]))
    write("c.conllu", conllu("x", comments=["sent_id = s"]))
    folder = write("d.conllu", conllu("x", comments=["newdoc id = d"])).parent
    check(run("validate", folder, status=3), [(1, "columns"), (1, "sentence id 's'"), (1, "document id 'd'")])


def test_validate_goes_on_within_a_conllu_document(run, write, conllu):
    text = conllu("a Entity=e1)", "b Entity=(e2-x", "c Bridge=e9<e3|Entity=(e3-x)", "d", comments=["text = a b"])
    result = run("validate", write("a.conllu", text.replace("d\t_\t_\t_\t_\t_", "d\t_\t_\t_\t_\t7")), status=3)
    check(result, [(1, "# text"), (2, "none is open"), (3, "never closes"), (4, "dangling"), (5, "HEAD")])


def test_stats_chooses_among_scores_and_counts_annotators_apart(run):
    scored = "anaphor,antecedent,score\ns:5-6,s:0-1,0.1\ns:5-6,[NULL],0.9\n"
    assert "--top" in run("stats", input=scored).stderr
    assert json.loads(run("stats", "--json", "--top", input=scored).stdout)["anaphors"] == 0
    judged = "anaphor,antecedent,annotator\ns:5-6,s:0-1,a\ns:5-6,,b\n"
    assert json.loads(run("stats", "--json", input=judged).stdout)["share_without_antecedent"] == 0.5


def test_validate_lists_every_fault_of_a_table(run, bnc):
    corpus = bnc("cups_X", "x_X", "y_X", "one_X roof_X")
    rows = [
        "T00.4:1-2,T00.1:0-1,roof,1",
        "T00.4:1-2,T00.1:0-1,,",
        "T00.4:0-1,T00.1:0-1,,",
        "T00.4:0-9,,,",
        "T00.4:0-1,,two,",
        "x,,,7",
    ]
    table = "anaphor,antecedent,anaphor_text,score\n" + "\n".join(rows)
    expected = [
        (3, "same link"),
        (4, "window"),
        (5, "out of range"),
        (6, "'two'"),
        (7, "score"),
        (7, "not an address"),
    ]
    check(run("validate", "--corpus", corpus, input=table, status=3), expected)
    assert faults(run("validate", "--corpus", corpus, "--window", 0, input=table, status=3))[0][0] == 2


def test_the_sample_data_is_valid(run, samples):
    for arguments in (["english"], ["japanese"], ["judgments/bridging.tsv", "--corpus", samples / "japanese"]):
        assert "no faults" in run("validate", samples / arguments[0], *arguments[1:]).stderr


LINKS = """anaphor,antecedent,template
T00.2:0-1,T00.1:0-2,T1
T00.2:1-2,T00.2:0-1,T1
T00.3:0-1,T00.1:0-1,<b>T2
T00.3:0-1,T00.3:1-2,<b>T2
T00.3:1-2,,plural
T00.1:0-1,[NULL],T3
"""


def test_stats_gives_the_papers_summary_of_a_links_table(run, bnc, tmp_path):
    command = ("stats", "--corpus", bnc(*["a_X b_X"] * 3), "--report", tmp_path / "page.html")
    result = json.loads(run(*command, "--json", input=LINKS).stdout)
    assert (result["anaphors"], result["links"], result["share_without_antecedent"]) == (4, 4, 0.25)
    assert result["templates"] == {"T1": 2, "<b>T2": 1, "plural": 1}
    assert (result["distance"], result["antecedent_length"]) == ({"0": 2, "1": 1, "2": 1}, {"1": 3, "2": 1})
    assert "without an antecedent in the text (25.0%)" in run(*command, input=LINKS).stdout
    assert "&lt;b&gt;T2" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_without_the_corpus_a_distance_is_not_guessed_from_ids(run):
    assert json.loads(run("stats", "--json", input=LINKS).stdout)["distance"] == {"0": 2, "unknown": 2}


def documents(count):
    return pd.DataFrame(
        {"doc": [f"{'ab'[n % 5 == 0]}_{n}" for n in range(count)], "genre": [n % 5 == 0 for n in range(count)]}
    )


def splits(table, **settings):
    return {row["doc"]: row["split"] for row in split(table, **settings).to_pylist()}


@pytest.mark.parametrize(
    ("settings", "shares"), [({}, [0.1, 0.1, 0.8]), ({"folds": 4}, [0.25] * 4), ({"ratios": [3, 1]}, [0.25, 0.75])]
)
def test_a_document_keeps_its_split_when_others_are_added(settings, shares):
    few, many = splits(documents(100), **settings), splits(documents(5000)[::-1], **settings)
    assert few.items() <= many.items()
    assert sorted(count / 5000 for count in Counter(many.values()).values()) == pytest.approx(shares, abs=0.02)
    assert splits(documents(100), seed=1, **settings) != few


@pytest.mark.parametrize("by", ["genre", "^(.)_"])
def test_each_stratum_is_divided_exactly(by):
    counts = Counter((doc[0], name) for doc, name in splits(documents(50), stratify=by).items())
    assert [counts[group, name] for group in "ab" for name in ("train", "dev", "test")] == [32, 4, 4, 8, 1, 1]


def test_keep_holds_a_stratified_split_in_place(run, tmp_path):
    run("split", "--stratify", "genre", "-o", tmp_path, input=documents(50).to_csv(index=False))
    before, after = (
        splits(documents(50), stratify="genre"),
        splits(documents(100), stratify="genre", keep=tmp_path),
    )
    assert before.items() <= after.items()
    assert Counter(after.values()) == {"train": 80, "dev": 10, "test": 10}


def test_the_id_lists_are_what_docs_takes_and_replace_older_ones(run, samples, tmp_path):
    run("split", samples / "japanese", "-o", tmp_path)
    run("split", samples / "japanese", "--folds", 2, "-o", tmp_path)
    parts = [
        run("stats", samples / "japanese", "--docs", tmp_path / f"fold{n}.id", "--json").stdout for n in (1, 2)
    ]
    assert sum(json.loads(part)["documents"] for part in parts) == 5
    assert (tmp_path / "train.id").read_text() == ""


def test_a_split_without_documents_gets_an_empty_list(run, samples, tmp_path):
    run("split", samples / "japanese/curry.knp", "--folds", 3, "-o", tmp_path)
    assert sorted(path.read_bytes() for path in tmp_path.iterdir()) == [b"", b"", b"curry\n"]


@pytest.mark.parametrize(("heads", "word"), [((0, 1, 2), None), ((0, 3, 2), 2), ((2, 0, 3), 3), ((2, 3, 1), 1)])
def test_validate_finds_heads_that_go_round(run, write, heads, word):
    lines = "".join(f"{n}\tw\t_\t_\t_\t_\t{head}\tdep\t_\t_\n" for n, head in enumerate(heads, 1))
    result = run("validate", write("a.conllu", f"\n{lines}\n"), status=3 if word else 0)
    assert (f"line 2: the heads of word {word} of a.1" in result.stdout) == bool(word)


def test_validate_finds_a_jump_in_word_numbers_wherever_they_start(run, write):
    lines = "".join(f"d 0 {number} w - -\n" if number else "\n" for number in (1, 2, 0, 3, 4, 6))
    path = write("a.conll", f"#begin document (d)\n{lines}#end document\n")
    assert (
        run("validate", path, status=3).stdout
        == f"{path}, line 7: the word number 6 follows 4; is a line missing?\n"
    )


def test_a_huge_length_is_one_more_bar_and_not_a_scale_up_to_it(run, write):
    shown = run("stats", write("a.tsv", "anaphor\tantecedent\ns:4-5\ts:0-1\ns:5-6\ts:0-999999999\n")).stdout
    assert shown.endswith("0    0.0%  20\n          1   50.0%  1 others\n")
