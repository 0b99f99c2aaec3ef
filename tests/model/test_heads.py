from dataclasses import replace

import pytest

from corpustools import Corpus
from corpustools.model.document import ROOT, Document, Piece, Sentence, Span, Token
from corpustools.model.heads import head_of


def head(tokens, start=0, end=None):
    document = Document("d", (Sentence("d.1", tuple(tokens)),))
    return document.text([head_of(document, [Piece(0, start, len(tokens) if end is None else end)])])


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("the/DT old/JJ sports/NNS car/NN from/IN Spain/NNP", "car"),
        ("John/NP0 's/POS broken/VVN car/NN1-VVB ,/PUN a/AT0 Ford/NP0", "car"),
        ("a/DT water/NN -/HYPH cooled/VBN engine/NN", "engine"),
        ("a/AT1 steel/NN1 electric/JJ kettle/NN1 that/CST Ann/NP1 bought/VVD", "kettle"),
        ("cats/NNS and/CC dogs/NNS", "cats"),
        ("the/AT0 red/AJ0 one/PNI in/PRP town/NN1", "one"),
        ("the/DT very/RB rich/JJ ./.", "rich"),
    ],
)
def test_without_dependencies_the_head_is_the_last_noun_before_a_postmodifier(tagged, expected):
    assert head([Token(form, tag=tag) for form, tag in (word.split("/") for word in tagged.split())]) == expected


def test_with_dependencies_the_head_is_the_first_word_that_no_other_governs():
    words = [
        ("Senator", "NOUN", 4),
        ("Li", "PROPN", 0),
        ("Na", "PROPN", 0),
        (",", "PUNCT", 4),
        ("go", "VERB", ROOT),
    ]
    tokens = [Token(form, upos=upos, head=parent) for form, upos, parent in words]
    assert [head(tokens, 0, 3), head(tokens, 1, 4), head(tokens)] == ["Senator", "Li", "go"]
    assert head(tokens, 2, 2) == ""
    assert head([Token("a", head=1), Token("b", head=0)]) == "a"


def test_a_word_that_hangs_higher_outside_the_mention_is_not_its_head():
    words = [("see", ROOT), ("in", 2), ("town", 0), ("men", 2), ("[28]", 0)]
    assert head([Token(form, head=parent) for form, parent in words], 3, 5) == "men"


def test_a_japanese_phrase_has_its_head_before_the_particles():
    words = [("「", "特殊-括弧始"), ("瓦", "名詞-普通名詞"), ("屋根", "名詞-普通名詞"), ("は", "助詞-副助詞")]
    assert head([Token(form, tag=tag) for form, tag in words]) == "屋根"


def test_a_stated_head_goes_before_the_tree():
    document = Document("d", (Sentence("d.1", (Token("the", head=1), Token("cup", head=ROOT))),))
    mention = Span("m", "mention", (Piece(0, 0, 2),))
    assert [head_of(document, span).start for span in (mention, mention._replace(head=0))] == [1, 0]


def test_the_rule_over_tags_finds_most_of_a_treebanks_heads(data):
    agreed = []
    for document in Corpus(data / "gum/dev", format="conllu"):
        tagged = [
            sentence._replace(tokens=tuple(Token(token.form, tag=token.tag) for token in sentence.tokens))
            for sentence in document.sentences
        ]
        bare = replace(document, sentences=tuple(tagged))
        for mention in (span for span in document.mentions() if len(document.tokens(span)) > 1):
            found = head_of(document, mention.pieces)
            if document.sentences[found.sentence].tokens[found.start].upos == "NOUN":
                agreed.append(head_of(bare, mention.pieces) == found)
    assert len(agreed) > 3000
    assert sum(agreed) / len(agreed) > 0.97
