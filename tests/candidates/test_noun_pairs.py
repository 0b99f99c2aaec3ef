import json

import pytest

from corpustools import Corpus, essentiality, pair_stats, pairs

NOUN = "{0} {0} {0} 名詞 6 {1} 1 * 0 * 0 NIL\n".format
WA = "は は は 助詞 9 副助詞 2 * 0 * 0 NIL\n"
# 瓦 屋根は | 雨漏り 対策は | 三は | ことは. Then 家は.
TEXT = (
    f"# S-ID:d-1\n* 1D\n+ 1D\n{NOUN('瓦', '普通名詞')}"
    f'+ 2D <rel type="ノ" target="家" sid="d-2" id="0"/><rel type="修飾" target="瓦" sid="d-1" id="0"/>\n'
    f"{NOUN('屋根', '普通名詞')}{WA}* 2D\n+ 3D\n{NOUN('雨漏り', '普通名詞')}+ 4D\n{NOUN('対策', 'サ変名詞')}{WA}"
    f"* 3D\n+ 5D\n{NOUN('三', '数詞')}{WA}* -1D\n+ -1D\n{NOUN('こと', '形式名詞')}{WA}EOS\n"
    f"# S-ID:d-2\n* -1D\n+ -1D\n{NOUN('家', '普通名詞')}{WA}EOS\n"
)


def anaphors(table):
    return list(dict.fromkeys(table["anaphor_text"].to_pylist()))


def test_each_rule_removes_the_pairs_counted_by_hand(run, write):
    assert json.loads(run("pairs", write("d.knp", TEXT), "--stats").stdout) == {
        "documents": 1,
        "anaphors": 3,
        "pairs_before": 42,
        "pairs": 16,
        "relations": 2,
        "relations_lost": 1,
        "removed": {"nominal-predicate": 6, "compound": 6, "numeral": 6, "formal-noun": 6, "later-sentence": 2},
    }


@pytest.mark.parametrize(
    ("rule", "gained"),
    [("nominal-predicate", "対策は"), ("compound", "瓦"), ("numeral", "三は"), ("formal-noun", "ことは")],
)
def test_a_rule_can_be_switched_off(write, rule, gained):
    assert set(anaphors(pairs(write("d.knp", TEXT), without=[rule]))) == {"屋根は", "雨漏り", "家は", gained}


def test_specials_add_five_rows_to_each_anaphor(write):
    table = pairs(write("d.knp", TEXT), specials=True, without="later-sentence")
    assert table.num_rows == 3 * (6 + 5)
    assert table["antecedent"].to_pylist()[5:11] == [
        "d-2:0-2", "[Writer]", "[Reader]", "[Other:Person]", "[Other:Object]", "[NULL]"
    ]  # fmt: skip


def test_the_analysers_features_decide_where_a_document_has_them(write):
    analysed = TEXT.replace("+ 4D\n", "+ 4D <体言><係チ:非用言格解析>\n").replace("+ 3D\n", "+ 3D <体言>\n")
    path = write("d.knp", analysed)
    assert anaphors(pairs(path)) == ["対策は"]
    assert anaphors(pairs(path, features=False)) == ["屋根は", "雨漏り", "家は"]


def test_a_corpus_without_base_phrases_is_refused(run, samples):
    assert "KNP" in run("pairs", samples / "english", status=1).stderr


def test_the_rules_cut_kwdlc_about_as_in_the_paper(data):
    stats = pair_stats(Corpus(data / "kwdlc", jobs=2))
    assert (stats["documents"], stats["relations"]) == (5127, 26884)
    assert 0.52 <= 1 - stats["pairs"] / stats["pairs_before"] <= 0.62
    assert stats["relations_lost"] <= 0.30 * stats["relations"]
    assert stats["pairs"] + sum(stats["removed"].values()) == stats["pairs_before"]


@pytest.mark.parametrize("features", [True, False])
def test_the_anaphors_are_those_that_the_authors_asked_about(data, features):
    asked = set(essentiality(data / "crowd/jsonl", corpus=data / "crowd/knp")["anaphor"].to_pylist())
    found = set(pairs(data / "crowd/knp", features=features)["anaphor"].to_pylist())
    assert len(asked) == 65
    assert 2 * len(asked & found) / (len(asked) + len(found)) >= 0.95
