import pandas as pd
import pytest

from corpustools import InputError, collect_notes, essentiality, pairs


@pytest.fixture
def house(samples):
    return samples / "corefud/house.conllu"


def scores(table):
    rows = (row for row in table.to_pylist() if row["score"])
    return {(row["anaphor_text"], row["antecedent_text"] or row["antecedent"]): row["score"] for row in rows}


def test_a_link_goes_from_head_to_the_head_of_the_nearest_earlier_mention(house):
    assert [tuple(row.values()) for row in essentiality(house).to_pylist()] == [
        ("house", "house-3:2-3", "house-2:0-1", "roof", "It", "bridge", 1.0),
        ("house", "house-3:7-8", "house-2:0-1", "windows", "It", "bridge", 1.0),
        ("house", "house-4:1-2", "house-2:4-5", "mayor", "village", "bridge", 1.0),
    ]


def test_coreferent_adds_the_entitys_other_mentions(house):
    added = scores(essentiality(house, coreferent=True)).keys() - scores(essentiality(house)).keys()
    assert added == {("roof", "house"), ("windows", "house")}


def test_with_pairs_the_other_anaphors_are_null(house):
    listed = pairs(house, specials=True, max_distance=1)
    with collect_notes() as notes:
        gold = essentiality(house, pairs=listed, value={"essential": 0.75})
    assert gold.num_rows == listed.num_rows
    assert scores(gold) == {
        **{(anaphor, "[NULL]"): 1 for anaphor in ("Ann", "house", "village", "mayor")},
        **{(anaphor, "It"): 0.75 for anaphor in ("roof", "windows")},
        **{(anaphor, "[NULL]"): 0.25 for anaphor in ("roof", "windows")},
    }
    assert notes.counts["labelled pairs that are not in `pairs=`"] == 1


def test_a_whole_mention_in_pairs_is_refused_as_it_would_pass_for_unlabelled(house):
    with pytest.raises(InputError, match=r"house-3:0-3 is not .* a head token"):
        essentiality(house, pairs=pd.DataFrame({"anaphor": ["house-3:0-3"], "antecedent": ["house-2:0-1"]}))


def test_links_that_join_no_two_words_are_counted(write, conllu):
    text = conllu("cats/NOUN Bridge=e2<e1,e9<e1|Entity=(e1(e2)", "and/CCONJ", "dogs/NOUN Entity=e1)")
    with collect_notes() as notes:
        assert not essentiality(write("d.conllu", text)).num_rows
    assert [number for reason, number in notes.counts.items() if reason.startswith("links skipped")] == [1, 1]


def test_a_treebank_without_entities_is_not_taken_for_one_without_bridging(write, conllu):
    with pytest.raises(InputError, match="Entity and Bridge"):
        essentiality(write("d.conllu", conllu("roof/NOUN")))


def test_gums_links_equal_those_that_udapi_gives(data):
    from udapi.block.corefud.movehead import MoveHead
    from udapi.core.document import Document

    def address(node):
        return f"{node.root.sent_id}:{node.ord - 1}-{node.ord}"

    def head(mention):
        return MoveHead(bugs="").find_head(mention)[0]

    files, expected = sorted((data / "gum/dev").glob("*.conllu"))[:6], set()
    for file in files:
        for mention in Document(str(file)).coref_mentions:
            for link in mention.bridging:
                earlier = [
                    other for other in link.target.mentions if not mention.words[0].precedes(other.words[0])
                ]
                expected.add((address(head(mention)), address(head(earlier[-1]))))
    found = {(row["anaphor"], row["antecedent"]) for row in essentiality(files).to_pylist()}
    assert len(found) > 20
    assert found == {pair for pair in expected if pair[0] != pair[1]}
