"""`--coreferent` on KNP gives the gold of Ueda and Kurohashi (2022), which they read with kyoto-reader."""

import kyoto_reader
import pytest

from corpustools import Corpus, essentiality, evaluate_bridging, pairs

VALUES = {"ノ": 1.0, "ノ？": 0.5, "修飾": 0.25}
SPECIALS = {"著者": "[Writer]", "読者": "[Reader]", "不特定:人": "[Other:Person]", "不特定:物": "[Other:Object]"}


def knp(phrases):
    """A sentence from each word's links. A link is a kind, a phrase's number or an exophor, and perhaps a mode."""

    def tag(kind, to, mode=""):
        target = f'target="{list(phrases)[to]}" sid="d-1" id="{to}"' if type(to) is int else f'target="{to}"'
        return f'<rel type="{kind}" ' + (mode and f'mode="{mode}" ') + f"{target}/>"

    lines = (
        f"* -1D\n+ -1D {''.join(tag(*link) for link in links)}\n{word} {word} {word} 名詞 6 普通名詞 1 * 0 * 0\n"
        for word, links in phrases.items()
    )
    return f"# S-ID:d-1\n{''.join(lines)}EOS\n"


def kyoto_readers(path):
    """The score of each labelled pair, by its addresses. As in the authors' code, a pair's last label stands."""

    def address(phrase):
        morphemes = document.bp_list()[phrase.dtid].mrph_list()
        return f"{phrase.sid}:{morphemes[0].mrph_id}-{morphemes[-1].mrph_id + 1}"

    text = path.read_text(encoding="utf-8")
    document = kyoto_reader.Document(text, path.stem, list(VALUES), kyoto_reader.ALL_COREFS, False, False, False)
    found = {}
    for phrase in document.bp_list():
        for kind, arguments in document.get_arguments(phrase, relax=True).items():
            for argument in arguments:
                if isinstance(argument, kyoto_reader.SpecialArgument):
                    antecedent = SPECIALS.get(argument.exophor.rstrip("０１２３４５６７８９"))
                else:
                    antecedent = address(argument)
                if antecedent not in (None, address(phrase)):
                    found[address(phrase), antecedent] = VALUES[kind]
    return found


def ours(table):
    return {(row["anaphor"], row["antecedent"]): row["score"] for row in table.to_pylist()}


@pytest.mark.parametrize(
    ("home", "roof", "expected"),
    [
        ([("=", 0)], [("ノ", 0)], {"家": 1, "自宅": 1}),
        ([("=≒", 0)], [("ノ", 0)], {"家": 1, "自宅": 1}),
        ([("=構", 0)], [("ノ？", 1)], {"家": 0.5, "自宅": 0.5}),
        ([("=", "著者")], [("ノ", 1)], {"自宅": 1, "[Writer]": 1}),
        ([("=", "著者")], [("ノ", "著者")], {"自宅": 1, "[Writer]": 1}),
        ([("=", "不特定:人１")], [("ノ", "不特定:人1")], {"自宅": 1, "[Other:Person]": 1}),
        ([("=", "不特定:人")], [("ノ", "不特定:人")], {"[Other:Person]": 1}),
        ([("=", 0, "OR")], [("ノ", 0)], {"家": 1}),
        ([("=", 0, "？")], [("ノ", 0)], {"家": 1}),
        ([], [("ノ≒", 0), ("修飾", 1)], {"自宅": 0.25}),
        ([], [("ノ", 0), ("ノ", "なし", "？"), ("ノ", 1)], {"自宅": 1}),
        ([("=", 0)], [("ノ", 0), ("ノ", "なし", "？")], {"自宅": 1}),
        ([], [("ノ", 0), ("修飾", 0)], {"家": 0.25}),
        ([], [("修飾", 1), ("ノ", 0), ("修飾", 0)], {"家": 1, "自宅": 0.25}),
    ],
)
def test_each_rule_gives_what_kyoto_reader_gives(write, home, roof, expected):
    path = write("d.knp", knp({"家": [], "自宅": home, "屋根": roof}))
    table = essentiality(path, coreferent=True)
    assert {row["antecedent_text"] or row["antecedent"]: row["score"] for row in table.to_pylist()} == expected
    assert ours(table) == kyoto_readers(path)


def test_labels_that_are_left_out_are_counted(run, write):
    path = write("d.knp", knp({"家": [], "屋根": [("ノ≒", 0), ("修飾", "著者")]}))
    assert "labels with ≒ left out, as in the paper's gold: 1" in run("essentiality", path, "--coreferent").stderr


@pytest.fixture(scope="module")
def held_out(data):
    """The files of KWDLC's test part, and its standard gold."""
    ids = (data / "kwdlc/test.id").read_text().split()
    paths = [data / f"kwdlc/knp/{name[:13]}/{name}.knp" for name in ids]
    corpus = Corpus(paths)
    return paths, essentiality(corpus, pairs=pairs(corpus, specials=True), coreferent=True)


def test_kwdlcs_test_gold_is_kyoto_readers(held_out):
    paths, gold = held_out
    theirs = {pair: score for path in paths for pair, score in kyoto_readers(path).items()}
    assert ours(essentiality(Corpus(paths), coreferent=True)) == theirs
    listed = {pair: score for pair, score in ours(gold).items() if pair[1] != "[NULL]"}
    assert listed == {pair: theirs.get(pair, 0) for pair in listed}
    assert sum(score >= 7 / 16 for score in listed.values()) == 3130


def test_kwdlcs_test_gold_against_itself_scores_100(held_out):
    result = evaluate_bridging(held_out[1], held_out[1], bootstrap=0)
    for part in (result, result["in_text"], result["special"]):
        for key in ("multi_f1", "single_f1", "accuracy", "map", "pooled_ap", "spearman"):
            assert part[key] == pytest.approx(1), key
