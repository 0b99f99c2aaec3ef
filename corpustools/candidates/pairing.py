"""`pairs`: the noun pairs that are worth asking about (Ueda and Kurohashi 2022, section 3.1)."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from .. import limits, notes
from ..corpus import CorpusLike, as_corpus
from ..corpus.passages import addressed_rows
from ..errors import UsageError
from ..model.address import SPECIALS
from ..model.bridging import base_phrases, bridging_labels, noun_of
from ..model.document import Document
from ..tables.rows import LINK_COLUMNS, Row, Rows
from .phrases import Phrase, phrases_of
from .words import Word, words_of

Noun: TypeAlias = Phrase | Word

# A pair that several rules remove is counted for the first.
ANAPHOR_RULES: dict[str, Callable[[Noun], bool]] = {
    "nominal-predicate": lambda noun: noun.is_nominal_predicate(),
    "compound": lambda noun: noun.is_inside_compound(),
    "numeral": lambda noun: noun.is_numeral(),
    "formal-noun": lambda noun: noun.is_formal_noun(),
}
LATER_SENTENCE = "later-sentence"
RULES = (*ANAPHOR_RULES, LATER_SENTENCE)
MAX_DISTANCE = "max-distance"
_MANY_PAIRS = 10_000


def pairs(
    corpus: CorpusLike,
    *,
    specials: bool = False,
    without: Collection[str] = (),
    features: bool = True,
    max_distance: int | None = None,
) -> Rows:
    """Noun-pair candidates for bridging, from KNP's base phrases or from words with UPOS.

    `specials` adds the five special antecedents to each anaphor. `without` names rules to switch off.
    With `features=False`, the analyser's features are ignored where a document has them. `max_distance` is how
    many sentences from its anaphor an antecedent may lie.
    """
    pairing = Pairing.checked(specials, without, features, max_distance)
    return Rows(LINK_COLUMNS, addressed_rows(as_corpus(corpus), pairing.rows, slice(1, 3)))


def pair_stats(
    corpus: CorpusLike, *, without: Collection[str] = (), features: bool = True, max_distance: int | None = None
) -> dict[str, Any]:
    """How many pairs in the text the rules keep, how many each removes, and how many expert links are lost."""
    pairing = Pairing.checked(False, without, features, max_distance)
    totals: Counter[str] = Counter()
    for counts in as_corpus(corpus).map(pairing.counts):
        totals.update(counts)
    keys = ("documents", "anaphors", "pairs_before", "pairs", "relations", "relations_lost")
    return {key: totals[key] for key in keys} | {"removed": {rule: totals[rule] for rule in pairing.rules}}


@dataclass(frozen=True)
class Pairing:
    specials: bool
    rules: tuple[str, ...]
    features: bool
    max_distance: int | None

    @classmethod
    def checked(
        cls, specials: bool, without: Collection[str] = (), features: bool = True, max_distance: int | None = None
    ) -> "Pairing":
        off = {without} if isinstance(without, str) else set(without)
        if unknown := sorted(off - set(RULES)):
            raise UsageError(f"no rule is called {unknown[0]!r}; choose among {', '.join(RULES)}")
        if max_distance is not None and max_distance < 0:
            raise UsageError("--max-distance is a number of sentences, 0 for the anaphor's own")
        rules = [rule for rule in RULES if rule not in off] + [MAX_DISTANCE] * (max_distance is not None)
        return cls(specials, tuple(rules), features, max_distance)

    def rows(self, document: Document) -> list[Row]:
        nouns = self._nouns(document)
        reaches, counts = self._reaches(nouns)
        if counts["pairs"] > limits.PAIRS.value:
            raise document.error(limits.PAIRS.cause)
        for rule in self.rules:
            notes.count(f"pairs removed by the rule {rule}", counts[rule], even_zero=True)
        notes.count("anaphors", counts["anaphors"], even_zero=True)
        notes.count("pairs in the text", counts["pairs"], even_zero=True)
        if counts["pairs"] > _MANY_PAIRS and self.max_distance is None:
            notes.count(f"documents with over {_MANY_PAIRS:,} pairs, which --max-distance would cut")
        shown = [(document.address(noun.pieces), document.text(noun.pieces)) for noun in nouns]
        specials = [(special, "") for special in SPECIALS] if self.specials else []
        return [
            (document.id, shown[at][0], address, shown[at][1], text)
            for at, reach in reaches.items()
            for address, text in shown[reach.start : at] + shown[at + 1 : reach.stop] + specials
        ]

    def counts(self, document: Document) -> Counter[str]:
        nouns = self._nouns(document)
        reaches, counts = self._reaches(nouns)
        numbers = {noun.pieces: at for at, noun in enumerate(nouns)}
        in_text = (label for label in bridging_labels(document) if not label.exophor)
        links = {(noun_of(document, label.anaphor), noun_of(document, label.antecedent)) for label in in_text}
        kept = sum(numbers.get(other, -1) in reaches.get(numbers.get(one, -1), ()) for one, other in links)
        counts.update(documents=1, relations=len(links), relations_lost=len(links) - kept)
        return counts

    def _nouns(self, document: Document) -> list[Noun]:
        units: Sequence[Noun]
        if spans := base_phrases(document):
            units = phrases_of(document, spans, use_features=self.features)
        elif any(token.upos for sentence in document.sentences for token in sentence.tokens):
            units = words_of(document)
        else:
            raise document.error("noun pairs need KNP with base phrases (+ lines), or CoNLL-U with UPOS")
        return [unit for unit in units if unit.is_noun()]

    def _reaches(self, nouns: list[Noun]) -> tuple[dict[int, range], Counter[str]]:
        """By each anaphor's place among the nouns, the run of them that it pairs with; and the counts."""
        sentences = [noun.pieces[0].sentence for noun in nouns]
        counts = Counter(pairs_before=len(nouns) * (len(nouns) - 1))
        reaches = {}
        for at, (noun, sentence) in enumerate(zip(nouns, sentences, strict=True)):
            broken = (rule for rule in self.rules if rule in ANAPHOR_RULES and ANAPHOR_RULES[rule](noun))
            if rule := next(broken, None):
                counts[rule] += len(nouns) - 1
                continue
            end = bisect_right(sentences, sentence) if LATER_SENTENCE in self.rules else len(nouns)
            counts[LATER_SENTENCE] += len(nouns) - end
            reaches[at] = range(end)
            if self.max_distance is not None:
                start = bisect_left(sentences, sentence - self.max_distance)
                reaches[at] = range(start, bisect_right(sentences, sentence + self.max_distance, hi=end))
                counts[MAX_DISTANCE] += end - len(reaches[at])
        counts.update(anaphors=len(reaches), pairs=sum(len(reach) - 1 for reach in reaches.values()))
        return reaches, counts
