"""A corpus's own words under a tagger's tags. Every address stays as it is, and no other annotation does."""

from .. import notes
from ..formats.conllu import key_of
from ..model.document import NO_EXTRA, Document, Extra, Sentence, Token
from .spelling import plain
from .taggers import Tagger, Word

_PLACE_IN_SOURCE = ("SpacesBefore", "TokenRange")


def retagged(document: Document, tagger: Tagger) -> Document:
    filled = [sentence for sentence in document.sentences if sentence.tokens]
    _count_dropped(document, len(filled))
    forms = [[plain(token.form).strip() or "_" for token in sentence.tokens] for sentence in filled]
    sentences = (
        Sentence(sentence.id, tuple(_token(*pair) for pair in zip(sentence.tokens, words, strict=True)))
        for sentence, words in zip(filled, tagger.tag(forms), strict=True)
    )
    return Document(document.id, tuple(sentences))


def _token(old: Token, word: Word) -> Token:
    return Token(old.form, old.after, word.tag, upos=word.upos, extra=_place_in_source(old))


def _place_in_source(token: Token) -> Extra:
    kept = [item for item in token.extra.get("conllu:misc", "").split("|") if key_of(item) in _PLACE_IN_SOURCE]
    return {"conllu:misc": "|".join(kept)} if kept else NO_EXTRA


def _count_dropped(document: Document, filled_sentences: int) -> None:
    tokens = (token for sentence in document.sentences for token in sentence.tokens)
    notes.count(
        "tokens whose own tags, lemma, features or dependency were dropped",
        sum(any((token.tag, token.upos, token.lemma, token.features, token.deprel)) for token in tokens),
    )
    notes.count("mentions and other spans dropped", len(document.spans))
    notes.count("relations dropped", len(document.relations))
    notes.count("sentences without a token skipped", len(document.sentences) - filled_sentences)
