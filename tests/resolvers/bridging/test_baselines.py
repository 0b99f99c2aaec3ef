import pytest

import corpustools
from corpustools.resolvers.bridging.features import MOST_FEATURES, features_of
from corpustools.resolvers.bridging.pairs import Instance


def noun(form, particle, head):
    words = ((form, "名詞 6 普通名詞"), (particle, "助詞 9 格助詞"))
    return f"* {head}\n+ {head}\n" + "".join(f"{word} {word} {word} {tag} 1 * 0 * 0\n" for word, tag in words)


@pytest.fixture
def house(write):
    """家の 庭と 屋根を 見る, and then 窓が 見る. 家の modifies 屋根, and 庭と is coordinated with it."""
    verb = "* -1D\n+ -1D\n見る みる 見る 動詞 2 * 0 母音動詞 1 基本形 2\nEOS\n"
    first = noun("家", "の", "2D") + noun("庭", "と", "2P") + noun("屋根", "を", "3D")
    return write("h.knp", f"# S-ID:h-1\n{first}{verb}# S-ID:h-2\n{noun('窓', 'が', '1D')}{verb}")


def chosen(name, corpus):
    rows = corpustools.predict(name, corpus).to_pylist()
    assert {row["score"] for row in rows} == {0, 1}
    return [(row["anaphor_text"], row["antecedent_text"] or row["antecedent"]) for row in rows if row["score"]]


@pytest.mark.parametrize(
    ("name", "antecedents"),
    [
        ("null", ["[NULL]"] * 4),
        ("nearest", ["[NULL]", "家の", "庭と", "屋根を"]),
        ("dependent", ["[NULL]", "[NULL]", "家の", "[NULL]"]),
    ],
)
def test_each_baseline_gives_an_anaphor_one_answer(house, name, antecedents):
    assert chosen(name, house) == list(zip(["家の", "庭と", "屋根を", "窓が"], antecedents, strict=True))


def test_in_english_the_dependent_may_follow(write):
    words = ["roof NOUN 0 root", "of ADP 3 case", "house NOUN 1 nmod", "and CCONJ 5 cc", "barn NOUN 3 conj"]
    lines = ("{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(n, *word.split()) for n, word in enumerate(words, 1))
    expected = [("roof", "house"), ("house", "[NULL]"), ("barn", "[NULL]")]
    assert chosen("dependent", write("a.conllu", "".join(lines) + "\n")) == expected


def test_a_corpus_without_dependencies_is_refused_where_they_are_needed(run, write, conllu):
    corpus = write("a.conllu", conllu("roof/NOUN", "house/NOUN"))
    pairs = write("pairs.tsv", "anaphor\tantecedent\na.1:0-1\ta.1:1-2\n")
    assert "dependencies" in run("predict", "dependent", corpus, "--pairs", pairs, status=1).stderr


def test_features_name_the_path_the_particle_and_the_distance(house):
    (document,) = corpustools.Corpus(house)
    links = [("h-1:4-6", "h-1:0-2"), ("h-1:2-4", "h-1:4-6"), ("h-1:2-4", "h-1:0-2"), ("h-2:0-2", "h-1:0-2")]
    found = features_of(Instance.of(document, links))
    assert {"path=D↑", "antecedent.marker=の", "anaphor.marker=を", "units=+2", "sentences=0"} <= set(found[0])
    assert {"path=P↓", "units=-1"} <= set(found[1])
    assert "path=D↑P↓" in found[2]
    assert {"path=none", "units=+4", "sentences=1"} <= set(found[3])
    assert set(map(len, found)) == {MOST_FEATURES}


def test_an_unknown_model_is_told_the_names(run, house):
    assert "null, nearest, dependent" in run("predict", "nearst", house, status=1).stderr


def test_pairs_and_max_distance_choose_the_rows(run, house, write):
    assert len(run("predict", "null", house, "--max-distance", 0).rows()) == 3 * 2 + 4 * 5
    pairs = write("pairs.csv", "Anaphor;Antecedent;id;score\nh-2:0-2;h-1:0-2;007;0\nh-2:0-2;[null];008;1\n")
    rows = run("predict", "nearest", house, "--pairs", pairs).rows()
    assert [(row["antecedent"], row["score"]) for row in rows] == [("h-1:0-2", "1.0"), ("[NULL]", "0.0")]
    assert [row["id"] for row in rows] == ["007", "008"]
