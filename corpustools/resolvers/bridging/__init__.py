"""Bridging resolution: a score for every candidate pair, from a baseline or a trained model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ... import notes
from ...candidates import candidate_pairs
from ...corpus import Corpus
from ...corpus.passages import addressed_documents
from ...errors import InputError, UsageError
from ...link import links
from ...model.address import NULL
from ...tables.rows import LINK_COLUMNS, Row, Rows
from ...tables.sources import TableLike, read_table
from ...training import require_torch
from ...training.entries import entry
from ...training.folder import CARD, read_card
from .features import Tree, unit_name
from .pairs import Floats, Instance, Pieces, read_instances

Choose = Callable[[Tree, Pieces, list[Pieces]], Pieces | None]


def always_null(tree: Tree, anaphor: Pieces, candidates: list[Pieces]) -> None:
    return None


def nearest_noun(tree: Tree, anaphor: Pieces, candidates: list[Pieces]) -> Pieces | None:
    """The last candidate before the anaphor, even in an earlier sentence."""
    return max((candidate for candidate in candidates if candidate < anaphor), default=None)


def syntactic_dependent(tree: Tree, anaphor: Pieces, candidates: list[Pieces]) -> Pieces | None:
    """The nearest candidate that modifies the anaphor: 家 in 家の屋根, *house* in *the roof of the house*.

    Coordination and apposition are no modification.
    """
    head = tree.unit(anaphor).number
    modifiers = [
        (abs(unit.number - head), candidate)
        for candidate in candidates
        if (unit := tree.unit(candidate)).parent == head
        and unit.link.partition(":")[0] in ("D", "nmod", "compound")
    ]
    return min(modifiers)[1] if modifiers else None


BASELINES: dict[str, Choose] = {"null": always_null, "nearest": nearest_noun, "dependent": syntactic_dependent}


def baseline_scores(choose: Choose, instances: Sequence[Instance]) -> Floats:
    """1 for the pair that is chosen and 0 for the others, for each instance's pairs in turn."""
    scores: list[bool] = []
    for instance in instances:
        document, tree = instance.document, Tree.of(instance.document)
        if choose is syntactic_dependent and not tree.is_parsed:
            raise InputError(f"this baseline needs dependencies, and {document.id} has none", document.path)
        candidates: dict[Pieces, list[Pieces]] = {anaphor: [] for anaphor, _ in instance.pairs}
        for anaphor, other in instance.pairs:
            if not isinstance(other, str):
                candidates[anaphor].append(other)
        chosen = {anaphor: choose(tree, anaphor, listed) or NULL for anaphor, listed in candidates.items()}
        scores += [chosen[anaphor] == other for anaphor, other in instance.pairs]
    return np.array(scores, dtype=np.float64)


Score = Callable[[Sequence[Instance]], Floats]
_DOCUMENTS_AT_ONCE = 128
_VERDICTS = ("relation", "selected", "best", "workers", "votes")


def _trained_scores(folder: Path, card: Mapping[str, Any], device: str) -> Score:
    """The scores of a folder's model. If it holds several seeds, their mean."""
    require_torch("a trained model")
    from ...training.devices import Device
    from .model import BridgingModel

    where = Device.choose(device)
    members = [folder / Path(name).name for name in entry(card, "members", list[str], folder / CARD, [])]
    if members:
        notes.remark(f"each score is the mean of {len(members)} seeds; for one alone, name {members[0]}")
    models = [BridgingModel.load(own, read_card(own)) for own in members or [folder]]

    def score(instances: Sequence[Instance]) -> Floats:
        first = models[0].scores(instances, where)
        with notes.collect_notes():  # the same documents, counted once
            return np.mean([first, *(model.scores(instances, where) for model in models[1:])], axis=0)

    return score


def predict_trained(
    folder: Path,
    card: Mapping[str, Any],
    device: str,
    corpus: Corpus,
    pairs: TableLike | None,
    max_distance: int | None,
) -> Rows:
    """A model is asked about the kind of unit, and by default the distances, that it was trained on."""
    units = entry(card, "data.train.units", str | None, folder / CARD)
    score = partial(_checked, _trained_scores(folder, card, device), units)
    if pairs is None and max_distance is None:
        max_distance = entry(card, "data.train.max_distance", int | None, folder / CARD)
        if max_distance is not None:
            notes.remark(f"--max-distance is {max_distance}, as in the model's training pairs")
    return predict_bridging(score, corpus, pairs, max_distance)


def predict_bridging(score: Score, corpus: Corpus, pairs: TableLike | None, max_distance: int | None) -> Rows:
    if pairs is not None:
        if max_distance is not None:
            raise UsageError("--pairs lists the pairs already; give --max-distance to corpustools pairs")
        return _listed(score, corpus, pairs)
    return Rows((*LINK_COLUMNS, "score"), _scored(score, _candidates(corpus, max_distance)))


def _checked(score: Score, units: str | None, instances: Sequence[Instance]) -> Floats:
    for instance in instances:
        if units and (own := unit_name(instance.document)) != units:
            raise InputError(
                f"the model was trained on {units}, and this corpus has {own}", instance.document.path
            )
    return score(instances)


def _candidates(corpus: Corpus, max_distance: int | None) -> Iterator[Instance]:
    work = partial(candidate_pairs, max_distance=max_distance)
    for document, rows in addressed_documents(corpus, work, slice(1, 3)):
        if rows:
            yield Instance.of(document, [(row[1], row[2]) for row in rows])


def _listed(score: Score, corpus: Corpus, pairs: TableLike) -> Rows:
    """The table's rows in its order. Its own columns pass through, but for what other steps said of a pair."""
    table = read_table(pairs)
    table.require("antecedent")
    (instances,) = read_instances(corpus, [(table, links.anaphors(table), links.antecedents(table))])
    scored = _scored(score, iter(instances))
    found: dict[int, Row] = {}
    for done, instance in enumerate(instances, 1):
        found.update(zip(instance.rows, islice(scored, len(instance.rows)), strict=True))
        notes.progress(done, len(instances))
    rows = sorted(found)
    ours = {table.find(name) for name in (*LINK_COLUMNS, "score", *_VERDICTS)}
    own = links.passed_through(table.take(rows), [name for name in table.columns if name not in ours])
    extras = own.rows if own.columns else [()] * len(rows)
    joined = ((*found[row][:-1], *extra, found[row][-1]) for row, extra in zip(rows, extras, strict=True))
    return Rows((*LINK_COLUMNS, *own.columns, "score"), joined, own.types)


def _scored(score: Score, asked: Iterator[Instance]) -> Iterator[Row]:
    while instances := list(islice(asked, _DOCUMENTS_AT_ONCE)):
        scores = iter(score(instances).tolist())
        for instance in instances:
            document = instance.document
            shown = {
                end: (end, "") if isinstance(end, str) else (document.address(end), document.text(end))
                for end in {end for pair in instance.pairs for end in pair}
            }
            for anaphor, other in instance.pairs:
                addresses, texts = zip(shown[anaphor], shown[other], strict=True)
                yield (document.id, *addresses, *texts, float(f"{next(scores):.10g}"))
