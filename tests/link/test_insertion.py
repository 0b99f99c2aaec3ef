"""`convert --links` and `--replace`."""

from itertools import count

import pyarrow as pa
import pytest
import udapi

from corpustools import InputError, UsageError, convert, links, mentions, stats
from corpustools.link.links import all_links, entities
from corpustools.tables.sources import read_table

HOUSE, IT, ROOF, DOOR, ONE = "s1:0-2", "s2:0-1", "s2:2-3", "s2:3-4", "s2:4-5"
HOLDERS = ["conllu", "webanno", "brat", "jsonl", "parquet"]


def table(*rows):
    columns = ("anaphor", "antecedent", "relation", "score")
    return pa.table(dict(zip(columns, zip(*rows, strict=True), strict=False)))


def listed(corpus, relation=()):
    return [
        (link.anaphor, link.antecedent, link.name)
        for link in all_links(read_table(links(corpus, relation=relation)))
    ]


def partition(corpus):
    return entities(all_links(read_table(links(corpus))))


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def converted(tmp_path):
    """Converts into a new folder, and returns that."""
    numbers = count()

    def converted(corpus, to="jsonl", **options):
        convert(corpus, output := tmp_path / f"out{next(numbers)}", to=to, **options)
        return output

    return converted


@pytest.mark.parametrize("format", HOLDERS)
def test_a_link_with_its_subtype_goes_onto_the_mentions_that_are_there(converted, house, format):
    output = converted(house, format, links=table((DOOR, IT, "bridge:set;part")))
    assert mentions(output).select(["mention", "type"]) == mentions(house).select(["mention", "type"])
    assert listed(output, "bridge") == [(ROOF, IT, "bridge:part"), (DOOR, IT, "bridge:part;set")]


def test_udapi_finds_the_new_bridge_between_the_old_entities(converted, house):
    output = converted(house, "conllu", links=table((DOOR, IT, "bridge:part")))
    found = udapi.Document(str(output / "d.conllu")).coref_mentions
    bridges = [(m.entity.eid, link.target.eid, link.relation) for m in found for link in m.bridging]
    assert bridges == [("e2", "e1", "part"), ("e3", "e1", "part")]


@pytest.mark.parametrize("format", ["knp", "conll2012", "vrt"])
def test_a_format_without_subtypes_counts_them_as_lost(house, tmp_path, format):
    lost = convert(house, tmp_path / "out", to=format, links=table((DOOR, IT, "bridge:set")))
    assert lost["subtypes of relations"] == 2


def test_the_subtype_of_a_link_that_becomes_an_entity_or_is_in_knp_already_is_lost(typed, samples, tmp_path):
    assert convert(typed, tmp_path / "a.jsonl", map={"Coref": "identity"}) == {"subtypes of relations": 1}
    source = samples / "japanese/curry.knp"
    rows = table((*listed(source, "ノ")[0][:2], "bridge:part"))
    assert convert(source, tmp_path / "a.knp", links=rows) == {"subtypes of relations": 1}


def test_a_link_that_is_there_gains_a_subtype_and_is_not_doubled(converted, house):
    assert listed(converted(house, links=table((ROOF, IT, "bridge:set"))), "bridge") == [
        (ROOF, IT, "bridge:part;set")
    ]


def test_in_corefud_a_link_to_another_mention_of_the_entity_is_the_same_link(converted, house, tmp_path):
    again = converted(house, "conllu", links=table((ROOF, HOUSE, "bridge")))
    assert files(again) == files(converted(house, "conllu"))
    lost = convert(house, tmp_path / "a.conllu", links=table((DOOR, HOUSE, "bridge:part")))
    assert lost == {"relations moved to another mention of the entity": 1}


@pytest.mark.parametrize("format", [*HOLDERS, "conll2012"])
def test_identity_joins_the_entities_that_are_there(converted, house, format):
    output = converted(house, format, links=table((ONE, HOUSE, "identity"), (HOUSE, IT, "identity")))
    assert partition(output) == {frozenset({HOUSE, IT, ONE})}
    assert stats(output)["mentions"] == 5


def test_new_entities_of_two_documents_have_different_names(write, conllu, converted):
    text = "".join(
        conllu(f"x Entity=({name}1-person-1)", "y", "z", comments=[f"newdoc id = {name}"]) for name in "ab"
    )
    rows = table(("a.1:2-3", "a.1:1-2", "identity"), ("b.1:2-3", "b.1:1-2", "identity"))
    assert len(set(mentions(converted(write("in.conllu", text), "conllu", links=rows))["entity"].to_pylist())) == 4


@pytest.mark.parametrize("format", HOLDERS)
def test_replace_leaves_only_the_tables_links_of_that_kind(converted, house, format):
    output = converted(house, format, links=table((DOOR, ROOF, "bridge")), replace="bridge")
    assert listed(output) == [(IT, HOUSE, "identity"), (DOOR, ROOF, "bridge")]
    assert stats(output)["mentions"] == 5


def test_replace_sets_the_subtype_and_takes_a_pattern(converted, typed):
    a, b, d, e = (f"typed.1:{at}-{at + 1}" for at in (0, 1, 3, 4))
    output = converted(typed, links=table((b, a, "bridge:other")), replace=["bridge:*"])
    assert listed(output) == [(b, a, "bridge:other"), (d, a, "bridge"), (e, a, "Coref:appos")]


@pytest.mark.parametrize("format", [*HOLDERS, "conll2012"])
def test_replace_identity_makes_the_tables_partition(converted, house, format):
    output = converted(house, format, links=table((ONE, IT, "identity")), replace="identity")
    assert partition(output) == {frozenset({IT, ONE})}
    assert stats(output)["mentions"] == 5


def test_replace_is_repeatable_counts_what_it_removes_and_reaches_documents_without_rows(run, house):
    flags = ("--replace", "identity", "--replace", "bridge", "--replace", "brigde", "--to", "conllu")
    result = run("convert", house, "--links", "-", *flags, input="anaphor\tantecedent\n")
    assert run("links", "-", input=result.stdout).rows() == []
    for kind, number in (("identity", 1), ("bridge", 1), ("brigde", 0)):
        assert f"links removed by --replace {kind}: {number}" in result.stderr


def test_replace_needs_links(converted, house):
    with pytest.raises(UsageError, match="links"):
        converted(house, replace="bridge")


def test_replace_takes_away_the_mentions_that_only_marked_a_replaced_link(converted, bnc):
    first = converted(bnc("a_X b_X c_X d_X"), "brat", links=table(("T00.1:1-2", "T00.1:0-1"), ("T00.1:3-4", "")))
    second = converted(first, "brat", links=table(("T00.1:2-3", "T00.1:0-1")), replace="bridge")
    assert listed(second) == [("T00.1:2-3", "T00.1:0-1", "bridge")]
    assert mentions(second)["text"].to_pylist() == ["a", "c"]


def test_a_brat_note_on_a_replaced_link_does_not_pass_to_the_new_one(write, tmp_path):
    write("d.txt", "a b")
    source = write(
        "d.ann", "T1\tx 0 1\ta\nT2\tx 2 3\tb\nR1\tbridge Arg1:T2 Arg2:T1\n#1\tAnnotatorNotes R1\tsure?\n"
    )
    convert(source, tmp_path / "out", to="brat", links=table(("d.1:0-1", "d.1:1-2")), replace="bridge")
    assert "R2\tbridge Arg1:T1 Arg2:T2" in (tmp_path / "out/d.ann").read_text()


@pytest.mark.parametrize("format", ["brat", "webanno", "jsonl"])
def test_an_anaphor_without_an_antecedent_neither_doubles_nor_relabels_its_mention(converted, house, format):
    output = converted(house, format, links=table((ONE, "")))
    assert listed(output, "sense-anaphor") == [(ONE, "", "sense-anaphor")]
    assert mentions(output)["type"] == mentions(house)["type"]
    assert stats(output)["relations"] == 1
    assert listed(converted(output, links=table((ONE, DOOR))), "sense-anaphor") == [(ONE, DOOR, "sense-anaphor")]


def test_map_applies_to_the_table_as_to_the_corpus(converted, typed):
    names = {"Coref": "bridge"}
    for rows in (links(typed), links(typed, map=names)):
        assert files(converted(typed, links=rows, map=names)) == files(converted(typed, map=names))


def test_knps_alternatives_do_not_become_identity_by_way_of_a_table(converted, data):
    source, names = data / "kwdlc/knp", {"=": "identity"}
    paths = [path for path in sorted(source.glob("*/*.knp")) if 'type="=" mode="OR"' in path.read_text("utf-8")][
        :5
    ]
    assert paths
    assert files(converted(paths, links=links(paths, map=names), map=names)) == files(converted(paths, map=names))


def test_several_scores_need_a_choice_only_if_the_corpus_lacks_one(converted, house):
    rows = table((DOOR, IT, "bridge", 0.5), (DOOR, ROOF, "bridge", 0.25))
    with pytest.raises(InputError, match="several scored antecedents"):
        converted(house, links=rows)
    scored = converted(house, links=rows, min_score=0)
    assert files(converted(scored, links=links(scored))) == files(scored)


def unchanged_links(converted, source, format):
    """The number of a corpus's links, which must change nothing when they are put into it."""
    own, plain = links(source), files(converted(source, format))
    assert files(converted(source, format, links=own)) == plain
    if format == "jsonl":
        assert files(converted(source, format, links=own, replace=["identity", "bridge"])) == plain
    return len(own)


@pytest.mark.parametrize("format", HOLDERS[:4])
def test_a_corpus_is_not_changed_by_its_own_links(converted, house, typed, samples, format):
    for source in (house, typed, samples / "japanese"):
        assert unchanged_links(converted, source, format)


@pytest.mark.parametrize(
    "pattern",
    [
        "gum/dev/*_bio_*",
        "gumbridge/dev/*_bio_*",
        "kwdlc/knp/w201106-00000",
        *(f"formats/{name}" for name in ("brat/*.ann", "conll2012/*", "conllu/*", "knp/*.knp", "webanno/*")),
        "cases/corpora/mmax-levels",
    ],
)
def test_a_real_corpus_is_not_changed_by_its_own_links(converted, data, pattern):
    assert sum(unchanged_links(converted, path, "jsonl") for path in sorted(data.glob(pattern)))


def test_gumbridge_goes_onto_gums_own_mentions(converted, data):
    gum = data / "gum/dev/GUM_bio_byron.conllu"
    rows = links(data / "gumbridge/dev/GUM_bio_byron.tsv", relation="bridge:*", tokens_from=gum)
    output = converted(gum, "conllu", links=rows, replace="bridge")
    before, after = (udapi.Document(str(path)) for path in (gum, output / gum.name))
    assert len(after.coref_mentions) == len(before.coref_mentions)
    assert len(after.coref_entities) == len(before.coref_entities)
    subtypes = [link.relation for mention in after.coref_mentions for link in mention.bridging]
    letters = (sorted(filter(str.isalpha, subtype)) for subtype in rows["subtype"].to_pylist())
    assert sorted(map(sorted, subtypes)) == sorted(letters)  # CorefUD allows no other characters
