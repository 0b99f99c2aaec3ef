"""`--features`: what distance, dependencies and particles say about a pair. This goes beyond the paper."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable

from ...errors import InputError
from .questions import Question
from .syntax import Tree, Unit

_STEPS = (1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100)
_LEAST_SEEN = 5
MOST_FEATURES = 19


def features_of(question: Question) -> list[tuple[str, ...]]:
    """Each pair's features, by name."""
    tree = Tree.of(question.document)
    if not tree.is_parsed:
        cause = f"--features needs dependencies, and the document {question.document.id} has none"
        raise InputError(cause, question.document.path)
    units = {
        end: tree.unit(end) for end in {end for pair in question.pairs for end in pair} if not isinstance(end, str)
    }
    as_anaphor = {end: _of_unit("anaphor", tree, unit) for end, unit in units.items()}
    as_antecedent = {end: _of_unit("antecedent", tree, unit) for end, unit in units.items()}
    return [
        (*as_anaphor[anaphor], f"special={other}")
        if isinstance(other, str)
        else (*as_anaphor[anaphor], *as_antecedent[other], *_of_pair(tree, units[anaphor], units[other]))
        for anaphor, other in question.pairs
    ]


def vocabulary_of(features: Iterable[tuple[str, ...]]) -> list[str]:
    seen = Counter(name for names in features for name in names)
    return sorted(name for name, times in seen.items() if times >= _LEAST_SEEN)


def _of_unit(role: str, tree: Tree, unit: Unit) -> tuple[str, ...]:
    dependents = tree.dependents.get(unit.number, [])
    nearest = min(dependents, key=lambda other: abs(other.number - unit.number), default=None)
    return (
        f"{role}.tag={unit.tag}",
        f"{role}.marker={unit.marker}",
        f"{role}.link={unit.link if unit.parent is not None else 'root'}",
        f"{role}.sentence={min(unit.sentence, 3)}",
        f"{role}.dependent={nearest and (nearest.link, nearest.marker, nearest.tag.partition('-')[0])}",
        f"{role}.repeated={any(other.lemma == unit.lemma for other in tree.units[: unit.number])}",
    )


def _of_pair(tree: Tree, anaphor: Unit, other: Unit) -> tuple[str, ...]:
    apart, sentences = anaphor.number - other.number, anaphor.sentence - other.sentence
    path = _path(tree, anaphor, other)
    named_again = any(
        unit.lemma == other.lemma for unit in tree.dependents.get(anaphor.number, []) if unit != other
    )
    return (
        f"units={'+' if apart > 0 else '-'}{bisect_right(_STEPS, abs(apart))}",
        f"sentences={bisect_right(_STEPS, sentences) if sentences >= 0 else -1}",
        f"path={path}",
        f"path,marker={path},{other.marker}",
        f"path,tag={path},{other.tag}",
        f"chunk={anaphor.chunk == other.chunk}",
        f"lemma={'same' if anaphor.lemma == other.lemma else 'of a dependent' if named_again else 'other'}",
    )


def _path(tree: Tree, anaphor: Unit, other: Unit) -> str:
    """The way from the antecedent up to the nearest unit above both, and down to the anaphor, if it is short."""
    if anaphor.sentence != other.sentence:
        return "none"
    up, down = _ancestry(tree, other), _ancestry(tree, anaphor)
    top = next((unit for unit in up if unit in down), None)
    if top is None:
        return "far"
    rise, fall = up[: up.index(top)], down[: down.index(top)]
    if len(rise) + len(fall) > 2:
        return f"{len(rise)} up, {len(fall)} down"
    return "".join([*(f"{unit.link}↑" for unit in rise), *(f"{unit.link}↓" for unit in reversed(fall))])


def _ancestry(tree: Tree, unit: Unit) -> list[Unit]:
    line = [unit]
    while len(line) < 4 and (parent := line[-1].parent) is not None and parent < len(tree.units):
        line.append(tree.units[parent])
    return line
