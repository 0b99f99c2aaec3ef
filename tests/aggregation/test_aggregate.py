import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpustools.aggregation import aggregate

METHODS = ["majority", "dawid-skene", "mace"]
VOTES = "item,annotator,label\n10,a,x\n10,b,x\n10,c,x\n2,a,y\n2,b,Y\n2,c,x\n3,a,y\n3,b,x\n"


def rows(table, **settings):
    return aggregate(table, **settings).to_arrow().to_pylist()


def test_the_majority_wins_with_its_share_and_a_tie_is_marked(run):
    done = run("aggregate", input=VOTES)
    assert done.stdout.splitlines() == [
        "item\tlabel\tconfidence\tjudgments\ttie",
        "2\ty\t0.6667\t3\tfalse",
        "3\tx\t0.5\t2\ttrue",
        "10\tx\t1.0\t3\tfalse",
    ]
    assert "ties, marked in the column tie: 1" in done.stderr


def test_competence_by_majority_is_how_often_one_sides_with_it(run):
    found = run("aggregate", "--by", "annotator", input=VOTES).rows()
    assert [(row["annotator"], row["competence"]) for row in found] == [
        ("a", "0.8333"),
        ("b", "0.8333"),
        ("c", "0.5"),
    ]


def test_counts_take_only_the_majority(run):
    counts = "item,x,y\n1,1,3\n"
    assert run("aggregate", "--layout", "counts", input=counts).stdout.endswith("1\ty\t0.75\t4\tfalse\n")
    assert "majority" in run("aggregate", "--layout", "counts", "--method", "mace", input=counts, status=1).stderr


def test_the_list_of_disputes_comes_back_as_decisions(run, write):
    header, first, second = run("aggregate", "--disputed", input=VOTES).stdout.splitlines()
    assert first == "3\tx: 1 (b); y: 1 (a)\tx\t0.5\ttrue\t"
    decisions = write("decisions.tsv", f"{header}\n{first}Y\n{second}\n")
    found = run("aggregate", "--decisions", decisions, input=VOTES).rows()
    assert list(found[1].values()) == ["3", "y", "1.0", "2", "false", "true"]
    assert [
        row["item"] for row in run("aggregate", "--decisions", decisions, "--disputed", input=VOTES).rows()
    ] == ["2"]


@pytest.mark.parametrize(
    ("decisions", "flags", "named"),
    [
        ("3,x\n3,y\n", [], "line 3"),
        ("3,z\n", ["--labels", "x,y"], "'z'"),
        ("03,x\n", [], "--ids"),
        ("9,x\n", [], "none of these"),
    ],
)
def test_doubtful_decisions_are_refused(run, write, decisions, flags, named):
    path = write("decisions.csv", "item,label\n" + decisions)
    assert named in run("aggregate", "--decisions", path, *flags, input=VOTES, status=1).stderr


@pytest.mark.parametrize("method", METHODS)
def test_two_annotators_who_mirror_each_other_tie(method):
    table = pa.table({"item": [1, 1, 2, 2, 3, 3, 4, 4], "annotator": list("abababab"), "label": list("xxyyxyyx")})
    assert [row["tie"] for row in rows(table, method=method)] == [False, False, True, True]


JUDGMENTS = st.dictionaries(
    st.tuples(st.integers(0, 7), st.sampled_from("abcd")), st.sampled_from("xyz"), min_size=1
)


@given(JUDGMENTS, st.sampled_from(METHODS), st.randoms(use_true_random=False))
def test_nothing_changes_with_the_order_of_rows_or_the_names_of_labels(judgments, method, random):
    listed = [{"item": item, "annotator": who, "label": label} for (item, who), label in judgments.items()]
    found = rows(pa.Table.from_pylist(listed), method=method)
    assert rows(pa.Table.from_pylist(random.sample(listed, len(listed))), method=method) == found
    other = {"x": "r", "y": "q", "z": "p"}
    renamed = rows(pa.Table.from_pylist([{**row, "label": other[row["label"]]} for row in listed]), method=method)
    for before, after in zip(found, renamed, strict=True):
        assert (after["tie"], after["confidence"]) == (
            before["tie"],
            pytest.approx(before["confidence"], abs=2e-4),
        )
        assert before["tie"] or after["label"] == other[before["label"]]


@pytest.mark.parametrize("method", METHODS[1:])
def test_the_models_beat_the_majority_and_find_the_clickers(method):
    random, skill = np.random.default_rng(0), np.array([0.9, 0.8, 0.6, 0.5, 0, 0, 0])
    truth = random.integers(3, size=1500)
    labels = np.where(random.random((1500, 7)) < skill, truth[:, None], random.integers(3, size=(1500, 7)))
    item, annotator = np.indices(labels.shape).reshape(2, -1)
    table = pa.table({"item": item, "annotator": annotator, "label": labels.ravel()})
    found = {name: rows(table, method=name) for name in ("majority", method)}
    right = {name: np.mean([int(row["label"]) for row in own] == truth) for name, own in found.items()}
    assert right[method] > right["majority"] + 0.03
    assert np.mean([row["confidence"] for row in found[method]]) == pytest.approx(right[method], abs=0.02)
    competence = {row["annotator"]: row["competence"] for row in rows(table, method=method, by="annotator")}
    expected = skill if method == "mace" else skill + (1 - skill) / 3
    assert [competence[str(who)] for who in range(7)] == pytest.approx(expected, abs=0.06)


def test_bridging_judgments_keep_their_links_columns(run, samples):
    header = run("aggregate", samples / "judgments" / "bridging.tsv").stdout.splitlines()[0].split("\t")
    assert header[:7] == ["doc", "anaphor", "antecedent", "anaphor_text", "antecedent_text", "label", "confidence"]


@pytest.fixture
def files(write):
    """All agree on s1; two on s2; on s3 two accept, with different spans; only one accepts s4."""
    agreed = "ANA s1 7 8\nANT s1 0 1\nANT s1 2 3\n"
    return [
        write("a.ana", agreed + "ANA s2 7 8\nANT s2 0 1\nANA s3 7 8\nANT s3 0 1\n"),
        write("b.ana", agreed + "ANA s2 7 8\nANT s2 0 1\nANA s3 7 8\nANT s3 2 3\n"),
        write("c.ana", agreed + "ANA s2 7 8\nANT s2 0 2\nANA s4 7 8\n"),
    ]


def test_standoff_files_give_the_agreed_links_and_no_span_that_ties(run, files):
    written = run("standoff", "write", input=run("aggregate", *files).stdout).stdout
    assert written == "ANA s1 7 8\nANT s1 0 1\nANT s1 2 3\nANA s2 7 8\nANT s2 0 1\nANA s3 7 8\n"


def test_disputed_links_are_listed_and_can_be_decided(run, files, write):
    disputed = run("aggregate", *files, "--disputed").rows()
    assert [row["anaphor"] for row in disputed] == ["s3:7-8", "s2:7-8", "s4:7-8"]
    assert disputed[1]["answers"] == "s2:0-1: 2 (a, b); s2:0-2: 1 (c)"
    decisions = write("decisions.csv", "anaphor,decision\ns3:7-8,s3:2-3\ns2:7-8,[null]\ns4:7-8,[None]\ns1:7-8,\n")
    found = run("aggregate", *files, "--decisions", decisions).rows()
    assert [row["antecedent"] for row in found] == ["s1:0-1", "s1:2-3", "[NULL]", "s3:2-3", ""]


def test_a_pair_that_most_workers_selected_is_a_link(run):
    votes = {"s:0-1": "0001122", "s:1-2": "00012222", "s:2-3": "0000122", "s:3-4": "00012200"}
    rows = (f"s:8-9,{pair},w{n},{label}\n" for pair in votes for n, label in enumerate(votes[pair]))
    result = run("aggregate", "--labels", "0,1,2", input="anaphor,antecedent,annotator,label\n" + "".join(rows))
    assert [(row["label"], row["confidence"], row["tie"]) for row in result.rows()] == [
        ("1", "0.2857", "true"),
        ("2", "0.5", "false"),
        ("0", "0.5714", "false"),
        ("0", "0.625", "false"),
    ]
    assert run("standoff", "write", input=result.stdout).stdout == "ANA s 8 9\nANT s 0 1\nANT s 1 2\n"


def test_keep_passes_on_only_the_accepted_anaphors(run):
    text = "anaphor,annotator,label\ns:1-2,a,yes\ns:1-2,b,yes\ns:3-4,a,no\ns:3-4,b,no\n"
    kept = run("aggregate", "--keep", "Yes", input=text)
    assert "items left out by --keep: 1" in kept.stderr
    assert run("standoff", "write", input=kept.stdout).stdout == "ANA s 1 2\n"
    assert "no, yes" in run("aggregate", "--keep", "yse", input=text, status=1).stderr


def test_decisions_are_not_written_over(run, write):
    rulings = write("rulings.csv", "item,decision\n1,x\n")
    text = "item,annotator,label\n1,a,x\n1,b,y\n"
    run("aggregate", "--disputed", "--decisions", rulings, "-o", rulings, input=text, status=2)
    assert rulings.read_text() == "item,decision\n1,x\n"


def test_the_corpus_checks_a_ruled_antecedent_and_gives_its_text(run, bnc, write):
    corpus = bnc("a_AT0 cup_NN1 and_CJC a_AT0 red_AJ0 one_PNI")
    answers = write(
        "answers.tsv", "anaphor\tantecedent\tannotator\nT00.1:5-6\tT00.1:1-2\ta\nT00.1:5-6\t[NULL]\tb\n"
    )
    command = ["aggregate", answers, "--corpus", corpus, "--decisions", "-"]
    result = run(*command, input="anaphor,decision\nT00.1:5-6,T00.1:0-2\n")
    assert [row["antecedent_text"] for row in result.rows()] == ["a cup"]
    assert "documents read: 1\n" in result.stderr
    for slip in ("T99.1:0-2", "T00.1:0-20"):
        assert (
            "line 2: antecedent" in run(*command, input=f"anaphor,decision\nT00.1:5-6,{slip}\n", status=1).stderr
        )


TIED = "anaphor,annotator,label\ns:1-2,a,{0}\ns:1-2,b,{1}\ns:3-4,a,{0}\ns:3-4,b,{0}\ns:5-6,a,{1}\ns:5-6,b,{1}\n"


@pytest.mark.parametrize("labels", [("anaphor", "not"), ("no", "yes"), ("0", "1"), ("3", "4")])
@pytest.mark.parametrize("to", ["tsv", "xlsx", "parquet"])
def test_standoff_takes_what_keep_kept_whatever_the_label_and_no_tie(run, tmp_path, labels, to):
    run("aggregate", "--keep", labels[0], "-o", kept := tmp_path / f"kept.{to}", input=TIED.format(*labels))
    assert run("standoff", "write", kept).stdout == "ANA s 3 4\n"


def test_a_tie_is_kept_once_it_is_decided(run, write):
    decisions = write("rulings.csv", "anaphor,decision\ns:1-2,yes\n")
    kept = run("aggregate", "--keep", "yes", "--decisions", decisions, input=TIED.format("yes", "no"))
    assert run("standoff", "write", input=kept.stdout).stdout == "ANA s 1 2\nANA s 3 4\n"


@pytest.mark.parametrize("flags", [[], ["--disputed"]])
def test_other_tables_of_aggregate_are_no_links(run, flags):
    table = run("aggregate", *flags, input=TIED.format("no", "no").replace("b,no", "b,yes", 1)).stdout
    assert "aggregate" in run("standoff", "write", input=table, status=1).stderr


def test_a_tie_is_no_gold_label(run, tmp_path):
    run("aggregate", "-o", gold := tmp_path / "gold.csv", input=TIED.format("yes", "no"))
    assert "Accuracy on 2 gold items: 1.000" in run("agree", "--gold", gold, input=TIED.format("yes", "no")).stdout
