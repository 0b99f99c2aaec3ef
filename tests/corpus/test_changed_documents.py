"""Documents and arguments as a notebook has them."""

from dataclasses import replace

import pytest

import corpustools
from corpustools import Corpus, InputError, UsageError


@pytest.fixture
def house(samples):
    return Corpus(samples / "corefud")["house"]


@pytest.mark.parametrize(("given", "subtype"), [("part", "part"), ("set;part", "part;set"), (["part"], "part")])
def test_a_subtype_may_be_a_text_or_a_list(house, given, subtype):
    link = next(link for link in house.relations if link.kind == "bridge")._replace(subtype=given)
    assert link.name == f"bridge:{subtype}"
    assert corpustools.links(replace(house, relations=(link,)), relation="bridge")["subtype"].to_pylist() == [
        subtype
    ]


def test_spans_without_their_sentences_are_faults(house):
    cut = replace(house, sentences=house.sentences[:2])
    assert corpustools.validate(house) == []
    assert any("is out of range" in fault.cause for fault in corpustools.validate(cut))
    with pytest.raises(InputError, match=r"in the document 'house', the span \S+ is out of range"):
        corpustools.links(cut)


def test_a_stale_text_comment_is_written_anew(house, tmp_path):
    lower = (s._replace(tokens=tuple(t._replace(form=t.form.lower()) for t in s.tokens)) for s in house.sentences)
    corpustools.convert(replace(house, sentences=tuple(lower)), path := tmp_path / "lower.conllu")
    texts = [line for line in path.read_text("utf-8").splitlines() if line.startswith("# text")]
    assert texts == [f"# text = {sentence.text().lower()}" for sentence in house.sentences]
    assert corpustools.validate(path) == []


def test_a_span_has_a_text_and_an_address(house):
    span = house.mentions()[0]
    assert (house.text(span), house.address(span)) == (house.text(span.pieces), house.address(span.pieces))


def test_assignments_may_be_listed_as_for_the_flags(samples):
    corpus, links, essentiality = samples / "japanese", corpustools.links, corpustools.essentiality
    assert links(corpus, map=["ノ=bridge", "==identity"]) == links(corpus, map={"ノ": "bridge", "=": "identity"})
    assert essentiality(corpus, value=["essential=0.1"]) == essentiality(corpus, value={"essential": 0.1})
    for bad in ("optional", "optional=low"):
        with pytest.raises(UsageError, match="a name and its value"):
            essentiality(corpus, value=[bad])


def test_docs_may_be_an_arrow_column(samples):
    ids = Corpus(samples / "english").documents()["doc"]
    assert [document.id for document in Corpus(samples / "english", docs=ids[1:])] == ["S02", "S03"]


def test_no_documents_have_no_candidates(samples):
    assert corpustools.mine([]) == corpustools.mine(samples / "english").slice(0, 0)
