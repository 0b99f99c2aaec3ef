"""The resolvers that need no training. Both take for an anaphor what the `extended` templates match."""

from collections.abc import Sequence

from .cue_weights import SELECTION
from .detection_cues import Cues
from .occurrences import Occurrence
from .selection_cues import none_cues, noun_cues
from .verdicts import Resolver, Verdict

_REJECTED = Verdict(0.0, {})


def builtin(ones: Sequence[Occurrence]) -> list[Verdict]:
    """The best noun by recency, countability and parallel structure, or none."""
    return [Verdict(1.0, _margins(one)) if one.template else _REJECTED for one in ones]


def nearest_noun(ones: Sequence[Occurrence]) -> list[Verdict]:
    """The last noun before the anaphor's own phrase."""
    return [Verdict(1.0, _nearest(one)) if one.template else _REJECTED for one in ones]


BASELINES: dict[str, Resolver] = {"builtin": builtin, "nearest-noun": nearest_noun}


def _margins(one: Occurrence) -> dict[int, float]:
    none = _weighed(none_cues(one))
    return {at: _weighed(cues) - none for at, cues in noun_cues(one).items()}


def _weighed(cues: Cues) -> float:
    return sum(SELECTION.get(name, 0.0) * value for name, value in cues.items())


def _nearest(one: Occurrence) -> dict[int, float]:
    """Each earlier noun beats none, and is as good as sure against those before it."""
    return {at: 20.0 * rank for rank, at in enumerate(one.nouns, 1) if at < one.at}
