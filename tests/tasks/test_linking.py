"""Agreement and gold for links with relations, entities and subtypes. All judgments are simulated."""

import pandas as pd
import pytest

from corpustools import InputError, aggregate, agree, links

COLUMNS = ["annotator", "anaphor", "antecedent", "relation", "subtype"]


def table(*rows):
    """From rows such as `a 3 1 bridge part`, whose numbers are sentences."""
    cells = ([*row.split(), ""][:5] for row in rows)
    return pd.DataFrame([(who, f"d.{a}:0-1", f"d.{b}:0-1", *kind) for who, a, b, *kind in cells], columns=COLUMNS)


def alpha(result, step):
    return result["steps"][step]["measures"]["alpha"]["value"]


def test_the_same_pairs_with_other_relations_are_no_agreement():
    rows = [
        f"{who} {n + 10} {n} {kind}" for n in range(1, 9) for who, kind in (["a", "identity"], ("b", "bridge"))
    ]
    result = agree(table(*rows))
    assert alpha(result, "antecedent") <= 0
    assert result["steps"]["antecedent"]["boundary_disagreements"] == 0
    assert alpha(agree(table(*rows).assign(relation="bridge")), "antecedent") == 1
    with pytest.raises(InputError, match="different relations"):
        agree(table(*rows).assign(label="yes"))


@pytest.mark.parametrize("chaining", [["2 1", "3 1", "10 1"], ["1 2", "2 3", "3 10"], ["10 2", "2 3", "3 1"]])
def test_the_same_entities_agree_whichever_way_they_are_chained(chaining):
    rows = [f"a {pair} identity" for pair in ("2 1", "3 2", "10 3", "6 5")]
    judgments = table(*rows, *(f"b {pair} identity" for pair in (*chaining, "6 5")))
    result = agree(judgments)
    assert (alpha(result, "antecedent"), result["items"], result["judgments"]) == (1, 4, 8)
    assert aggregate(judgments)["antecedent"].to_pylist() == [f"d.{n}:0-1" for n in (1, 2, 5, 3)]


def test_a_corpus_agrees_with_its_entities_linked_to_their_first_mentions(data):
    previous = links(sorted(data.glob("gum*/**/*.conllu"))[0], relation="identity").to_pandas()
    first = {}
    for anaphor, antecedent in zip(previous.anaphor, previous.antecedent, strict=True):
        first[anaphor] = first.get(antecedent, antecedent)
    assert list(first.values()) != list(previous.antecedent)
    assert alpha(agree([previous, previous.assign(antecedent=previous.anaphor.map(first))]), "antecedent") == 1


def test_bridges_to_two_mentions_of_one_entity_agree():
    rows = ["a 2 1 identity", "b 2 1 identity", "a 5 1 bridge", "b 5 2 bridge", "a 6 1 bridge", "b 6 3 bridge"]
    assert agree(table(*rows))["steps"]["antecedent"]["measures"]["percent"]["value"] == pytest.approx(2 / 3)


SUBTYPES = table(
    *(f"{who} 5 1 bridge part" for who in "ab"),
    *(
        "c 5 1 bridge set",
        "a 6 2 bridge set;part",
        "b 6 2 bridge:part;set",
        "a 7 3 bridge part",
        "b 7 3 bridge set",
    ),
)


def test_subtypes_are_a_step_of_their_own():
    result = agree(SUBTYPES)
    assert alpha(result, "antecedent") == 1
    assert result["steps"]["subtype"]["measures"]["percent"]["value"] == pytest.approx((1 / 3 + 1 + 0) / 3)


def test_aggregate_keeps_relations_and_subtypes_and_leaves_a_tied_subtype_open():
    def settled(**flags):
        return aggregate(SUBTYPES, **flags).to_pandas()[["relation", "subtype", "tie"]].to_numpy().tolist()

    assert settled() == [["bridge", "part", False], ["bridge", "part;set", False], ["bridge", "", True]]
    decisions = pd.DataFrame({"anaphor": ["d.7:0-1"], "decision": ["d.3:0-1 as bridge:set"]})
    assert settled(decisions=decisions)[2] == ["bridge", "set", False]
    labelled = aggregate(table("a 5 1 bridge part", "b 5 1 bridge part").assign(label="yes"))
    assert labelled.select(["relation", "subtype"]).to_pylist() == [{"relation": "bridge", "subtype": "part"}]


def test_a_decision_must_name_its_relation_where_there_are_several():
    decisions = pd.DataFrame({"anaphor": ["d.2:0-1"], "decision": ["d.1:0-1"]})
    with pytest.raises(InputError, match="as bridge"):
        aggregate(table("a 2 1 identity", "b 2 1 bridge"), decisions=decisions)


def gold(*rows):
    """From a table for each annotator, so that what one does not list is rejected."""
    settled = aggregate(
        [own.drop(columns="annotator") for _, own in table(*rows).groupby("annotator")]
    ).to_pylist()
    return [(row["anaphor"][2], row["antecedent"][2:3], row["relation"]) for row in settled if row["relation"]]


def test_an_entity_that_was_voted_down_does_not_move_a_bridge():
    assert gold("a 2 1 identity", "a 5 1 bridge", "b 5 2 bridge", "c 5 2 bridge") == [("5", "2", "bridge")]


def test_a_dispute_about_one_relation_does_not_cost_another():
    assert gold("a 3 1 identity", "a 3 2 bridge", "b 3 1 identity") == [("3", "1", "identity")]


def test_two_mentions_that_all_put_in_one_entity_stay_together():
    chains = {"a": ["2 1", "4 2"], "b": ["3 1", "4 3"], "c": ["4 1"]}
    assert gold(*(f"{who} {pair} identity" for who in chains for pair in chains[who])) == [("4", "1", "identity")]
