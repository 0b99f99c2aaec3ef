"""The one reader of links."""

import pyarrow as pa
import pytest

from corpustools import Corpus, InputError
from corpustools.link import links
from corpustools.link.links import Link
from corpustools.link.sources import open_links
from corpustools.tables.sources import read_table

A, B, C, D = (f"s:{at}-{at + 1}" for at in range(4))


def table(*rows, columns=("anaphor", "antecedent", "relation", "subtype")):
    return read_table(pa.Table.from_pylist([dict(zip(columns, row, strict=False)) for row in rows]))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bridge", ("bridge", "")),
        ("bridge:part", ("bridge", "part")),
        ("Bridge: set; part;set", ("bridge", "part;set")),
        ("Split antecedent", ("split-antecedent", "")),
        ("ノ？", ("ノ？", "")),
    ],
)
def test_a_name_splits_into_relation_and_subtype(name, expected):
    assert links.split_relation(name) == expected


def test_a_subtype_may_have_its_own_column_or_follow_a_colon():
    read = links.all_links(table((B, A, "bridge", "set;part"), (C, A, "bridge:part", "set")))
    assert read == [Link(B, A, "bridge", "part;set", row=0), Link(C, A, "bridge", "part;set", row=1)]


def test_rows_of_one_link_join_their_subtypes_and_other_relations_stay_apart():
    read = links.chosen_links(table((B, A, "bridge:set"), (B, A, "identity"), (B, A, "bridge:part")))
    assert [link[:4] for link in read] == [(B, A, "bridge", "part;set"), (B, A, "identity", "")]


def test_chains_in_another_order_are_the_same_entities():
    to_first = table((B, A, "identity"), (C, A, "identity"), (D, A, "bridge"))
    to_previous = table((C, B, "Identity"), (B, A, "Identity"))
    found = [links.entities(links.all_links(each)) for each in (to_first, to_previous)]
    assert found[0] == found[1] == {frozenset({A, B, C})}


def test_a_special_antecedent_joins_no_mentions():
    read = links.all_links(table((A, "[Other:Person]", "identity"), (B, "[Other:Person]", "identity")))
    assert links.entities(read) == {frozenset({A}), frozenset({B})}


def test_an_end_that_is_no_address_is_refused_with_its_line():
    with pytest.raises(InputError, match="not an address") as raised:
        links.all_links(table((B, A), (C, "the car")))
    assert raised.value.line == 2


def test_a_table_a_standoff_file_and_a_corpus_give_the_same_links(tmp_path):
    files = {
        "d.txt": "cars and red ones\n",
        "d.ann": "T1\tNP 0 4\tcars\nT2\tNP 13 17\tones\nR1\tbridge Arg1:T2 Arg2:T1\n",
        "d.ana": "ANA d.1 3 4\nANT d.1 0 1\n",
        "d.tsv": "anaphor\tantecedent\nd.1:3-4\td.1:0-1\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    corpus = Corpus(tmp_path / "d.ann")
    for source in (corpus, tmp_path / "d.ana", tmp_path / "d.tsv"):
        assert [link[:2] for link in links.all_links(open_links(source, corpus=corpus))] == [
            ("d.1:3-4", "d.1:0-1")
        ]
