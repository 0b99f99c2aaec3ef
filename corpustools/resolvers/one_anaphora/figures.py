"""Scoring verdicts with `evaluate`, on all occurrences and in the paper's balanced setting."""

import random
from collections.abc import Iterable, Sequence
from typing import Any

from ... import notes
from ...corpus import Corpus
from ...evaluation import evaluate_one_anaphora
from ...tables.rows import Rows
from .examples import Example
from .verdicts import COLUMNS, Verdict, link

Judged = tuple[Example, Verdict]


def figures(judged: Sequence[Judged], corpus: Corpus, seed: int) -> dict[str, Any]:
    """Each setting's `detection`, `selection`, `pipeline` and `by_head`. Every anaphor's verdict needs margins."""
    narrowed = corpus.only(example.one.doc for example, verdict in judged if example.is_anaphor or verdict.accepts)
    return {"all": _scored(judged, narrowed), "balanced": _scored(balanced_setting(judged, seed), narrowed)}


def _scored(judged: Sequence[Judged], corpus: Corpus) -> dict[str, Any]:
    """As in the paper, selection is given the true anaphors, and the pipeline the detected ones."""
    gold = [
        (example.one.anaphor, antecedent)
        for example, _ in judged
        if example.antecedents is not None
        for antecedent in sorted(example.antecedents) or [""]
    ]

    def evaluated(pairs: Iterable[Judged]) -> dict[str, Any]:
        predicted = Rows(COLUMNS, [link(example.one, verdict) for example, verdict in pairs])
        with notes.collect_notes():
            return evaluate_one_anaphora(
                Rows(("anaphor", "antecedent"), gold), predicted, corpus=corpus, unlisted="rejected"
            )

    chained = evaluated(pair for pair in judged if pair[1].accepts)
    given = evaluated((own, verdict._replace(anaphor=1.0)) for own, verdict in judged if own.is_anaphor)
    return {
        "detection": chained["detection"],
        "selection": given["selection"],
        "pipeline": chained["pipeline"],
        "by_head": {"selection": given["by_head"]["selection"], "pipeline": chained["by_head"]["pipeline"]},
    }


def balanced_setting(judged: Sequence[Judged], seed: int) -> list[Judged]:
    """The anaphors and as many other uses of *one*; in each window, the antecedent and one other noun."""
    chance = random.Random(seed)
    ordered = sorted(judged, key=lambda pair: pair[0].one.anaphor)
    anaphors = [pair for pair in ordered if pair[0].is_anaphor]
    others = [pair for pair in ordered if not pair[0].is_anaphor]
    kept = []
    for example, verdict in anaphors + chance.sample(others, min(len(others), len(anaphors))):
        wrong = [at for at in example.one.nouns if at not in example.heads]
        shown = [*example.heads, *chance.sample(wrong, min(len(wrong), 1))]
        margins = {at: verdict.margins[at] for at in shown if at in verdict.margins}
        kept.append((example, verdict._replace(margins=margins)))
    return kept
