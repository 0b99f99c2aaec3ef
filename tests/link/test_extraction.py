"""`links` and `mentions`, and subtypes in `--relation`, `--map`, `stats` and `validate`."""

import re
from collections import Counter

import pytest
import udapi

from corpustools import UsageError, links, mentions, stats, validate


def kinds(table):
    return {row["anaphor_text"]: (row["relation"], row["subtype"]) for row in table.to_pylist()}


def test_webanno_and_corefud_give_the_relation_and_its_subtype_apart(typed, house):
    assert kinds(links(typed)) == {
        "b": ("bridge", "part"),
        "c": ("bridge", "part;set"),
        "d": ("bridge", ""),
        "e": ("Coref", "appos"),
    }
    assert kinds(links(house)) == {"It": ("identity", ""), "roof": ("bridge", "part")}


@pytest.mark.parametrize(
    ("pattern", "anaphors"),
    [
        ("bridge", "bcd"),
        ("bridge:*", "bc"),
        ("bridge:", "d"),
        ("bridge:part", "bc"),
        ("bridge:set", "c"),
        ("bridge:set;part", "c"),
        ("bridge:par", ""),
        ("bridge:set,Coref", "ce"),
    ],
)
def test_relation_picks_by_subtype(run, typed, pattern, anaphors):
    assert "".join(row["anaphor_text"] for row in run("links", typed, "--relation", pattern).rows()) == anaphors


@pytest.mark.parametrize(
    ("names", "changed"),
    [
        ({"Coref": "identity"}, {"e": ("identity", "appos")}),
        ({"Coref": "bridge:other"}, {"e": ("bridge", "appos;other")}),
        ({"Coref": "identity", "Coref:appos": "bridge:other"}, {"e": ("bridge", "other")}),
        ({"bridge": "split-antecedent"}, {"d": ("split-antecedent", "")}),
        ({"bridge:set": "bridge:member"}, {"c": ("bridge", "member;part")}),
        ({"bridge:*": "sense-anaphor"}, {"b": ("sense-anaphor", "part"), "c": ("sense-anaphor", "part;set")}),
    ],
)
def test_map_keeps_subtypes_and_takes_the_narrowest_name(typed, names, changed):
    assert kinds(links(typed, map=names)) == kinds(links(typed)) | changed


def test_map_refuses_a_meaning_outside_the_vocabulary(typed):
    with pytest.raises(UsageError, match="not into 'part:of'"):
        links(typed, map={"Coref": "part:of"})


def test_stats_counts_a_subtype_within_its_relation(typed):
    for result in (stats(typed), stats(links(typed))):
        assert result["relation_kinds"] == {"bridge": 3, "Coref": 1}
        assert result["subtypes"] == {"bridge:part": 2, "Coref:appos": 1, "bridge:set": 1}


def test_validate_knows_a_link_in_either_spelling_and_the_window_of_a_subtyped_one(write, house):
    rows = ["s2:2-3,s1:0-2,bridge:part,", "s2:2-3,s1:0-2,bridge,set", "s2:2-3,s1:0-2,Bridge,part"]
    rows += ["s1:1-2,s2:3-4,sense-anaphor:x,"]
    faults = validate(write("l.csv", "\n".join(["anaphor,antecedent,relation,subtype", *rows])), corpus=house)
    assert [fault.line for fault in faults] == [4, 5]
    assert faults[0].cause == "the same link as in line 2"
    assert "outside the window" in faults[1].cause


def test_mentions_have_entity_type_and_head(run, house):
    assert run("mentions", house).stdout.splitlines()[:3] == [
        "doc\tmention\ttext\tentity\ttype\thead",
        "d\ts1:0-2\tA house\te1\tplace\ts1:1-2",
        "d\ts2:0-1\tIt\te1\tplace\ts2:0-1",
    ]


def test_mentions_get_their_entities_from_map(typed):
    table = mentions(typed, map={"Coref": "identity"}).to_pydict()
    assert table["entity"][0] == table["entity"][4] != ""
    assert table["entity"][1:4] == ["", "", ""]
    assert table["infstat"] == ["new", "", "", "", ""]


def test_an_attribute_that_only_a_later_document_has_gets_a_column_of_text(write, tmp_path):
    for name, lines in {"a": "", "b": "A1\tscore T1 high\nA2\ttype T1 x\nA3\tGeneric T1\n"}.items():
        write(f"p/{name}.txt", "cats")
        write(f"p/{name}.ann", "T1\tanimal 0 4\tcats\n" + lines)
    table = mentions(tmp_path / "p").select(["type", "score", "brat:type", "Generic"])
    assert [list(row.values()) for row in table.to_pylist()] == [
        ["animal", "", "", ""],
        ["animal", "high", "x", "true"],
    ]


def test_a_webanno_feature_that_only_one_of_a_stack_has_goes_to_that_one(write):
    header = "#FORMAT=WebAnno TSV 3.2\n#T_SP=c.Referent|entity|identity\n\n\n#Text=Bergen fjord\n"
    rows = "1-1\t0-6\tBergen\tplace[1]|place[2]\tcity[2]\n1-2\t7-12\tfjord\tplace[1]\t_\n"
    table = mentions(write("d.tsv", header + rows)).to_pydict()
    assert dict(zip(table["text"], table["identity"], strict=True)) == {"Bergen": "city", "Bergen fjord": ""}


def test_every_end_of_a_link_is_among_the_mentions(samples):
    table = links(samples / "japanese").to_pydict()
    ends = {end for end in table["anaphor"] + table["antecedent"] if not end.startswith("[")}
    assert ends == set(mentions(samples / "japanese")["mention"].to_pylist())


def test_gums_mentions_are_udapis(data):
    source = data / "gum/dev/GUM_bio_byron.conllu"
    theirs = Counter(
        (f"{m.words[0].root.sent_id}:{m.words[0].ord - 1}-{m.words[-1].ord}", m.entity.etype, m.other["infstat"])
        for m in udapi.Document(str(source)).coref_mentions
    )
    assert Counter((r["mention"], r["type"], r["infstat"]) for r in mentions(source).to_pylist()) == theirs


def test_gumbridges_subtypes_are_those_in_its_files(data):
    text = "".join(path.read_text("utf-8") for path in (data / "gumbridge/dev").glob("*.tsv"))
    expected = Counter(";".join(sorted(found.split(";"))) for found in re.findall(r"[\t|]bridge:([\w;-]+)", text))
    assert Counter(links(data / "gumbridge/dev", relation="bridge:*")["subtype"].to_pylist()) == expected
