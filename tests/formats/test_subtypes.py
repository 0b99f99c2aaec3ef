"""A relation's subtypes and a mention's head in each format, and in the stored corpora of version 1."""

import json
from pathlib import Path

import pytest

from corpustools import Corpus, convert

SPECIMENS = Path(__file__).with_name("specimens")
WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Mention|label
#T_RL=webanno.custom.Link|label|BT_webanno.custom.Mention


#Text=house door
1-1\t0-5\thouse\t*[1]\tbridge:set-member\\;part\t1-2[2_1]
1-2\t6-10\tdoor\t*[2]\t_\t_
"""


def kinds(path):
    return [(link.kind, link.subtype) for document in Corpus(path) for link in document.relations]


@pytest.mark.parametrize("format", ["brat", "conllu", "jsonl", "parquet", "webanno"])
def test_subtypes_survive_in_their_own_order(write, tmp_path, format):
    source = write("a.tsv", WEBANNO)
    assert convert(source, tmp_path / "via", to=format) == {}
    assert kinds(tmp_path / "via") == [("bridge", {"part", "set-member"})]
    convert(tmp_path / "via", tmp_path / "back", to="webanno")
    assert "bridge:set-member\\;part" in (tmp_path / "back/a.tsv").read_text()


@pytest.mark.parametrize("format", ["conll2012", "knp", "vrt"])
def test_subtypes_that_a_format_cannot_hold_are_counted(write, tmp_path, format):
    assert convert(write("a.tsv", WEBANNO), tmp_path / "via", to=format)["subtypes of relations"] == 1


def test_a_subtype_that_another_tool_changed_in_corefud_holds(write, tmp_path):
    convert(write("a.tsv", WEBANNO), tmp_path / "a.conllu")
    edited = (tmp_path / "a.conllu").read_text().replace(":setmemberpart", ":other")
    assert kinds(write("b.conllu", edited)) == [("bridge", {"other"})]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_corpus_of_version_1_has_its_subtypes_and_heads(suffix):
    """The files were made by 0.1.0, of the CoNLL-U specimen and of `WEBANNO` as the document `b`."""
    stored = Path(__file__).with_name("stored") / f"subtypes-1.{suffix}"
    corefud, webanno = Corpus(stored)
    (today,) = Corpus(SPECIMENS / "conllu/a.conllu")
    assert [span[:-1] for span in corefud.spans] == [span[:-1] for span in today.spans]
    assert [span.head for span in corefud.spans[:2]] == [2, 1]
    assert [link.name for link in corefud.relations] == [link.name for link in today.relations]
    assert corefud.relations[0].subtype == {"part"}
    assert (webanno.relations[0].kind, webanno.relations[0].subtype) == ("bridge", {"part", "set-member"})


def test_a_stored_head_must_lie_in_its_span(run, write):
    span = {"id": "m", "kind": "mention", "pieces": [{"sentence": 0, "start": 0, "end": 1}], "head": 1}
    record = {"id": "d", "sentences": [{"id": "d.1", "tokens": [{"form": "a"}]}], "spans": [span]}
    path = write("a.jsonl", json.dumps({"format": "corpustools-corpus", "version": 2} | record))
    assert "out of range" in run("stats", path, status=1).stderr
