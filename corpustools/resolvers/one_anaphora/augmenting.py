"""Examples without labelling: "a red pen and a blue pen" becomes "a red pen and a blue one"."""

from collections.abc import Iterator
from dataclasses import replace

from ...candidates.word_classes import Classes, classes_of
from ...model.document import Document, Sentence
from .examples import Example
from .occurrences import Occurrence, occurrence, window
from .phrases import Phrase, extent, same_noun


def made_examples(document: Document) -> Iterator[Example]:
    classes = classes_of(document, list(document.sentences))
    for number, sentence in enumerate(document.sentences):
        for at in range(1, len(sentence.tokens)):
            if "Adj" in classes.of(sentence.tokens[at - 1]) and "Noun" in classes.of(sentence.tokens[at]):
                yield from _made(document.id, window(document, number), at, classes)


def _made(doc: str, sentences: tuple[Sentence, ...], at: int, classes: Classes) -> Iterator[Example]:
    repeated = occurrence(doc, sentences, at, classes)
    earlier = _earlier_mention(repeated)
    if earlier is not None:
        tokens = list(sentences[-1].tokens)
        tokens[at] = tokens[at]._replace(form="ones" if "Plural" in classes.of(tokens[at]) else "one")
        one = occurrence(doc, (*sentences[:-1], sentences[-1]._replace(tokens=tuple(tokens))), at, classes)
        if one.template:
            yield Example(replace(one, made=True), frozenset({one.address(extent(one, earlier))}))


def _earlier_mention(repeated: Occurrence) -> int | None:
    """The noun's last mention, if both head a phrase and the later one has an adjective that the earlier lacks."""
    later = Phrase.ending_at(repeated, repeated.at)
    mentions = [at for at in repeated.nouns if same_noun(repeated.words[at], repeated.words[repeated.at])]
    before = [Phrase.ending_at(repeated, at) for at in mentions if at < later.start]
    if not before or not later.is_whole or later.after().form == "of":
        return None
    if not later.determiner and not repeated.words[repeated.at].is_a("Plural"):  # a mass noun: "cold water"
        return None
    adjective = later.modifiers[-1].form if later.modifiers else ""
    is_new = all(word.form != adjective for word in before[-1].modifiers)
    is_quantity = adjective in ("", "many", "few", "more", "most", "much", "several", "such", "own", "less")
    return before[-1].head if before[-1].is_whole and is_new and not is_quantity else None
