"""Conversions of real files, judged by known counts and by other people's readers."""

import csv
import json
import logging

import duckdb
import jsonschema
import pandas as pd
import pytest
import rhoknp
import udapi
from pybrat.parser import BratParser
from web_anno_tsv import open_web_anno_tsv

from corpustools import Corpus, convert, links, stats
from corpustools.tables import load_schema


def test_the_reference_counts_hold_wherever_they_apply(data):
    rows = list(csv.DictReader((data / "formats/expected.csv").open()))
    rows = [row for row in rows if not row["file"].startswith("litbank-tsv")]  # LitBank's own table is not read
    assert len(rows) == 40
    for row in rows:
        counts = stats(data / "formats" / row["file"])
        assert {key: value and (value if key == "file" else str(counts[key])) for key, value in row.items()} == row


@pytest.mark.parametrize(
    ("folder", "format"), [("kwdlc/knp", "knp"), ("crowd/knp", "knp"), ("gum", "conllu"), ("ewt", "conllu")]
)
def test_a_corpus_goes_to_parquet_and_back_byte_for_byte(data, tmp_path, folder, format):
    assert convert(Corpus(data / folder, format=format, jobs=2), tmp_path / "all.parquet") == {}
    assert convert(Corpus(tmp_path / "all.parquet", jobs=2), tmp_path / "back", to=format) == {}
    before, after = (
        sorted(path.read_bytes() for path in root.rglob(f"*.{format}")) for root in (data / folder, tmp_path)
    )
    assert len(before) > 3
    assert after == before


@pytest.mark.parametrize("format", ["brat", "conll2012", "conllu", "knp", "webanno"])
def test_each_reference_file_keeps_its_counts_in_its_own_format(data, tmp_path, format):
    for number, file in enumerate(Corpus(data / "formats" / format).files):
        lost = convert(file.source.path, tmp_path / str(number), to=format)
        assert [kind for kind in lost if "slot" not in kind] == [], file.source.path
        assert stats(tmp_path / str(number)) == stats(file.source.path)


def coreference(path):
    """As udapi sees it: each entity as its mentions' words, and each bridge as two entities."""

    def entity(found):
        return tuple(sorted(tuple((word.root.sent_id, word.ord) for word in m.words) for m in found.mentions))

    document = udapi.Document(str(path))
    bridges = [(entity(m.entity), entity(link.target)) for m in document.coref_mentions for link in m.bridging]
    splits = [(entity(e), entity(part)) for e in document.coref_entities for part in e.split_ante]
    return sorted(map(entity, document.coref_entities)), sorted(bridges), sorted(splits)


@pytest.mark.parametrize("via", ["brat", "webanno"])
def test_udapi_finds_the_same_entities_and_bridges_after_a_way_through(data, tmp_path, via):
    source = data / "gum/dev/GUM_bio_byron.conllu"
    convert(source, tmp_path / via, to=via)
    convert(tmp_path / via, tmp_path / "back.conllu", tokens_from=source)
    entities, bridges, splits = coreference(source)
    assert len(entities) > 50
    assert bridges
    assert coreference(tmp_path / "back.conllu") == (entities, bridges, splits)


def test_rhoknp_reads_the_knp_that_we_make_of_english(samples, tmp_path, caplog, run):
    caplog.set_level(logging.ERROR)
    table = run("standoff", "read", samples / "standoff/gold.ana").stdout
    run("convert", samples / "english", "--links", "-", "--to", "knp", "-o", tmp_path, input=table)
    document = rhoknp.Document.from_knp((tmp_path / "S02.knp").read_text(encoding="utf-8"))
    phrases = {(phrase.sentence.sid, phrase.index): phrase.text for phrase in document.base_phrases}
    linked = [
        (p.text, phrases[tag.sid, tag.base_phrase_index]) for p in document.base_phrases for tag in p.rel_tags
    ]
    assert linked[:2] == [("one", "plot"), ("ones", "runnerbeans")]


def test_pybrat_reads_our_brat(data, tmp_path):
    source = data / "gum/dev/GUM_bio_byron.conllu"
    convert(source, tmp_path, to="brat")
    (example,), (document,) = BratParser(error="raise").parse(tmp_path), Corpus(source)
    found = [" ".join(example.text[span.start : span.end] for span in entity.spans) for entity in example.entities]
    assert sorted(found) == sorted(document.text(span.pieces) for span in document.spans)
    theirs = [(link.arg1.mention, link.arg2.mention) for link in example.relations if link.type == "bridge"]
    ours = links(source, relation=["bridge"]).to_pandas()
    assert sorted(theirs) == sorted(zip(ours.anaphor_text, ours.antecedent_text, strict=True))


def test_web_anno_tsv_reads_our_webanno(write, tmp_path):
    write("a.txt", "😀 tin cups\nand un_red ones\n")
    write("a.ann", "T1\tthing 2 10\ttin cups\nT2\tpart 19 21\ted\nT3\tface 0 1\t😀\n")
    convert(tmp_path / "a.ann", tmp_path / "a.jsonl")
    document = json.loads((tmp_path / "a.jsonl").read_text(encoding="utf-8"))
    for span in document["spans"]:  # that reader takes the label from a layer's second feature
        span["extra"] = {"webanno:value": span["label"]}
    convert(write("b.jsonl", json.dumps(document)), tmp_path / "a.tsv", to="webanno")
    with open_web_anno_tsv(str(tmp_path / "a.tsv")) as sentences:
        found = {(a.label, a.text) for sentence in sentences for a in sentence.annotations}
    assert found == {("thing", "tin cups"), ("part", "ed"), ("face", "😀")}


@pytest.mark.parametrize("name", ["158_emma_brat", "32_herland_brat"])
def test_litbanks_brat_and_conll_files_have_the_same_mentions(data, tmp_path, name):
    conll = data / f"formats/conll2012/{name}.conll"
    convert(data / f"formats/brat/{name}.ann", tmp_path / "brat.jsonl", tokens_from=conll)
    (ours,), (theirs,) = Corpus(tmp_path / "brat.jsonl"), Corpus(conll)
    assert {span.pieces for span in ours.spans} == {span.pieces for span in theirs.spans}


@pytest.mark.parametrize("name", ["158_emma_brat", "en-orig", "TC-A-7"])
def test_a_conll2012_file_keeps_its_entities_through_brat(data, tmp_path, name):
    def entities(path):
        (document,) = Corpus(path)
        return sorted([span.pieces for span in mentions] for mentions in document.entities().values())

    source = data / f"formats/conll2012/{name}.conll"
    convert(source, tmp_path / "brat", to="brat")
    convert(tmp_path / "brat", tmp_path / "back.conll", tokens_from=source)
    assert entities(tmp_path / "back.conll") == entities(source)


def test_gums_vertical_files_give_the_candidates_of_its_conllu(run, data):
    columns = "form,treetagger,lemma,c5,upos,deprel,segments"
    vertical = run("mine", data / "gum/vertical", "--columns", columns, "--all").rows()
    original = run("mine", data / "gum/dev", "--all").rows()
    assert len(vertical) > 50
    assert [row["anaphor"].replace(".", "-") for row in vertical] == [row["anaphor"] for row in original]


def test_other_tools_open_the_stored_forms(samples, tmp_path):
    convert(samples / "japanese", tmp_path / "all.parquet")
    convert(tmp_path / "all.parquet", tmp_path / "all.jsonl")
    for line in (tmp_path / "all.jsonl").read_text(encoding="utf-8").splitlines():
        jsonschema.validate(json.loads(line), load_schema("corpus"))
    assert pd.read_parquet(tmp_path / "all.parquet").sentences[0][0]["tokens"][0]["form"] == "駅"
    query = f"SELECT sum(len(s.tokens)) FROM (SELECT unnest(sentences) AS s FROM '{tmp_path / 'all.parquet'}')"
    morphemes = sum(path.read_text(encoding="utf-8").count(" NIL\n") for path in (samples / "japanese").iterdir())
    assert duckdb.sql(query).fetchall() == [(morphemes,)]
