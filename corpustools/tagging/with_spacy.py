"""spaCy's small English pipeline. Its parser finds the sentences and helps with the universal tags."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..errors import missing_extra
from .taggers import Tagger, Word, missing_model

_MODEL = "en_core_web_sm"
_BATCH = 32


def load() -> Tagger:
    try:
        import spacy
    except ImportError:
        raise missing_extra("spacy", "--tagger spacy") from None
    try:
        return _Spacy(spacy.load(_MODEL, exclude=["ner", "lemmatizer"]))
    except OSError:
        raise missing_model("spaCy", f"spacy download {_MODEL}") from None


class _Spacy:
    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline

    def analyse(self, passages: Sequence[str]) -> Iterator[list[Word]]:
        for parsed in self._pipeline.pipe(passages, batch_size=_BATCH):
            yield from map(_words, parsed.sents)

    def tag(self, sentences: Sequence[Sequence[str]]) -> Iterator[list[Word]]:
        from spacy.tokens import Doc

        docs = (
            Doc(self._pipeline.vocab, list(forms), sent_starts=[at == 0 for at in range(len(forms))])
            for forms in sentences
        )
        return map(_words, self._pipeline.pipe(docs, batch_size=_BATCH))


def _words(tokens: Iterable[Any]) -> list[Word]:
    return [Word(token.text, token.tag_, token.pos_) for token in tokens]
