"""`pairs`: the noun pairs that are worth asking about (Ueda and Kurohashi 2022, section 3.1)."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from .. import notes
from ..corpus import CorpusLike, as_corpus
from ..corpus.addressed import addressed_rows
from ..errors import UsageError
from ..model.address import SPECIALS
from ..model.bridging import expert_labels
from ..model.document import Document
from ..tables.rows import LINK_COLUMNS, Row, Rows
from .phrases import Phrase, phrases_of

# A pair that several rules remove is counted for the first.
ANAPHOR_RULES: dict[str, Callable[[Phrase], bool]] = {
    "nominal-predicate": Phrase.is_nominal_predicate,
    "compound": Phrase.is_inside_compound,
    "numeral": Phrase.is_numeral,
    "formal-noun": Phrase.is_formal_noun,
}
LATER_SENTENCE = "later-sentence"
RULES = (*ANAPHOR_RULES, LATER_SENTENCE)


def pairs(
    corpus: CorpusLike, *, specials: bool = False, without: Collection[str] = (), features: bool = True
) -> Rows:
    """Noun-pair candidates for bridging.

    `specials` adds the five special antecedents to each anaphor. `without` names rules to switch off.
    With `features=False`, the analyser's features are ignored where a document has them.
    """
    pairing = Pairing.checked(specials, without, features)
    return Rows(LINK_COLUMNS, addressed_rows(as_corpus(corpus), pairing.rows, slice(1, 3)))


def pair_stats(corpus: CorpusLike, *, without: Collection[str] = (), features: bool = True) -> dict[str, Any]:
    """How many pairs in the text the rules keep, how many each removes, and how many expert links are lost."""
    pairing = Pairing.checked(False, without, features)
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

    @classmethod
    def checked(cls, specials: bool, without: Collection[str] = (), features: bool = True) -> "Pairing":
        off = {without} if isinstance(without, str) else set(without)
        if unknown := sorted(off - set(RULES)):
            raise UsageError(f"no rule is called {unknown[0]!r}; choose among {', '.join(RULES)}")
        return cls(specials, tuple(rule for rule in RULES if rule not in off), features)

    def rows(self, document: Document) -> list[Row]:
        candidates, counts = self._candidates(document)
        for rule in self.rules:
            notes.count(f"pairs removed by the rule {rule}", counts[rule], even_zero=True)
        notes.count("anaphors", counts["anaphors"], even_zero=True)
        notes.count("pairs in the text", counts["pairs"], even_zero=True)
        used = {name for anaphor, antecedents in candidates.items() for name in (anaphor, *antecedents)}
        pieces = {name: document.span_by_id[name].pieces for name in used}
        shown = {name: (document.address(where), document.text(where)) for name, where in pieces.items()}
        specials = [(special, "") for special in SPECIALS] if self.specials else []
        return [
            (document.id, shown[anaphor][0], address, shown[anaphor][1], text)
            for anaphor, antecedents in candidates.items()
            for address, text in [*(shown[name] for name in antecedents), *specials]
        ]

    def counts(self, document: Document) -> Counter[str]:
        candidates, counts = self._candidates(document)
        links = {(label.anaphor, label.antecedent) for label in expert_labels(document) if not label.exophor}
        lost = sum(antecedent not in candidates.get(anaphor, ()) for anaphor, antecedent in links)
        counts.update(documents=1, relations=len(links), relations_lost=lost)
        return counts

    def _candidates(self, document: Document) -> tuple[dict[str, list[str]], Counter[str]]:
        """Each anaphor's antecedents, as span ids, and what the rules did."""
        nouns = [phrase for phrase in phrases_of(document, use_features=self.features) if phrase.is_noun()]
        places = [(noun.span.id, noun.span.pieces[0].sentence) for noun in nouns]
        counts = Counter(pairs_before=len(nouns) * (len(nouns) - 1))
        candidates = {}
        for noun, (name, sentence) in zip(nouns, places, strict=True):
            broken = (rule for rule in self.rules if rule in ANAPHOR_RULES and ANAPHOR_RULES[rule](noun))
            if rule := next(broken, None):
                counts[rule] += len(nouns) - 1
                continue
            last = sentence if LATER_SENTENCE in self.rules else len(document.sentences)
            candidates[name] = [other for other, at in places if at <= last and other != name]
            counts[LATER_SENTENCE] += len(nouns) - 1 - len(candidates[name])
        counts.update(anaphors=len(candidates), pairs=sum(map(len, candidates.values())))
        return candidates, counts
