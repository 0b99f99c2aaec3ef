from corpustools import Corpus
from corpustools.model.document import Relation


def test_each_part_of_a_document_has_a_short_repr(samples):
    (document,) = Corpus(samples / "corefud/house.conllu")
    sentence = document.sentences[0]
    assert repr(document).startswith(f"<Document house: {len(document.sentences)} sentences, ")
    assert repr(sentence) == "<Sentence house-1: 'Ann bought an old house.'>"
    assert (
        repr(sentence.tokens[0])
        == "Token(form='Ann', tag='NNP', lemma='Ann', upos='PROPN', head=1, deprel='nsubj')"
    )
    assert repr(document.spans[0]) == (
        "Span(id='m1', kind='mention', pieces=(Piece(sentence=0, start=0, end=1),), "
        "label='person', entity='h1', head=0)"
    )
    assert repr(document.relations[0]) == "<Relation bridge: m5 -> m3>"


def test_a_label_is_a_kind_and_a_set_of_subtypes():
    link = Relation("", "a", "b").named("bridge:set;part")
    assert (link.kind, link.subtype, link.name) == ("bridge", {"part", "set"}, "bridge:set;part")
    assert link._replace(kind="identity").name == "identity:part;set"
    assert [Relation("", "a").named(name).kind for name in ("bridge:", ":part")] == ["bridge:", ":part"]
