"""Reading CorefUD: the brackets of `Entity` as mentions, `Bridge` and `SplitAnte` as relations."""

import re
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import unquote

from ...model.document import MENTION, Fault, Relation, Sentence, Span
from ...model.relations import BRIDGE, SENSE_ANAPHOR, SPLIT_ANTECEDENT
from ..base import Chunk
from ..brackets import pieces_between

DEFAULT_FIELDS = "eid-etype-head-other"
LINK_KINDS = {"Bridge": BRIDGE, "SplitAnte": SPLIT_ANTECEDENT, "SenseAnte": SENSE_ANAPHOR}  # the last is our own
_BRACKET = re.compile(r"(\(?)([^()]+)(\)?)")
_PART = re.compile(r"(.+)\[(\d{1,6})/(\d{1,6})\]")
_LINK = re.compile(r"([^<]+)<([^<:]+)(?::(.*))?")


class Marks(NamedTuple):
    """The coreference items on one node. `before` is the number of tokens before it in its sentence."""

    sentence: int
    before: int
    node: str
    line: int
    items: dict[str, str]

    @property
    def end(self) -> int:
        return self.before + ("." not in self.node)


@dataclass
class _Mention:
    entity: str
    values: dict[str, str]
    parts: int
    runs: list[list[Marks]] = field(default_factory=list)  # each part's first and last node


def read_coreference(
    chunk: Chunk, marks: list[Marks], fields: list[str], sentences: list[Sentence], faults: list[Fault]
) -> tuple[tuple[Span, ...], tuple[Relation, ...]]:
    mentions = _mentions(chunk, marks, fields, faults)
    spans = tuple(_span(f"m{number}", mention, sentences) for number, mention in enumerate(mentions, 1))
    by_entity: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        by_entity[span.entity].append(span)
    return spans, tuple(relation for mark in marks for relation in _links(chunk, mark, by_entity))


def _mentions(chunk: Chunk, marks: list[Marks], fields: list[str], faults: list[Fault]) -> list[_Mention]:
    mentions: list[_Mention] = []
    open_runs: dict[str, list[list[Marks]]] = defaultdict(list)
    # The indices of discontinuous mentions, by entity, next part and number of parts. The latest goes on first.
    awaiting: dict[tuple[str, int, int], list[int]] = defaultdict(list)
    for mark in marks:
        value = mark.items.get("Entity", "")
        brackets = _BRACKET.findall(value)
        if "".join(map("".join, brackets)) != value or not all(left or right for left, _, right in brackets):
            faults.append(Fault(f"malformed brackets in Entity={value[:60]}", mark.line))
            continue
        for opens, body, closes in brackets:
            if opens:
                values = dict(zip(fields, body.split("-", len(fields) - 1), strict=False))
                body = values.pop("eid", None) or values.pop("GRP", "")
                part = _PART.fullmatch(body)
                entity, number, parts = (part[1], int(part[2]), int(part[3])) if part else (body, 1, 1)
                if number == 1:
                    index = len(mentions)
                    mentions.append(_Mention(entity, values, parts))
                elif awaiting[entity, number, parts]:
                    index = awaiting[entity, number, parts].pop()
                else:
                    raise chunk.error(f"{body} has no part before it", mark.line)
                if number < parts:
                    insort(awaiting[entity, number + 1, parts], index)
                mentions[index].runs.append(run := [mark])
                open_runs[body].append(run)
            if closes and open_runs[body]:
                open_runs[body].pop().append(mark)
            elif closes:
                faults.append(Fault(f"the mention of {body} closes here, but none is open", mark.line))
    return _closed(mentions, faults)


def _closed(mentions: list[_Mention], faults: list[Fault]) -> list[_Mention]:
    whole = []
    for mention in mentions:
        if len(mention.runs) == mention.parts and all(len(run) == 2 for run in mention.runs):
            whole.append(mention)
        else:
            cause = f"the mention of {mention.entity} that opens here never closes"
            faults.append(Fault(cause, mention.runs[0][0].line))
    return whole


def _span(name: str, mention: _Mention, sentences: list[Sentence]) -> Span:
    pieces = tuple(
        piece
        for first, last in mention.runs
        for piece in pieces_between((first.sentence, first.before), (last.sentence, last.end), sentences)
    )
    extra = {f"conllu:{key}": value for key, value in mention.values.items() if key != "etype"}
    if any("." in mark.node for run in mention.runs for mark in run):
        extra["conllu:_nodes"] = " ".join(f"{mark.sentence}:{mark.node}" for run in mention.runs for mark in run)
    label = unquote(mention.values.get("etype", ""))
    return Span(name, MENTION, pieces, label, unquote(mention.entity), extra, line=mention.runs[0][0].line)


def _links(chunk: Chunk, mark: Marks, by_entity: dict[str, list[Span]]) -> Iterator[Relation]:
    """The file links entities; the model links the mention here to the antecedent's nearest earlier one."""
    for key, kind in LINK_KINDS.items():
        for link in mark.items[key].split(",") if key in mark.items else ():
            match = _LINK.fullmatch(link)
            if not match:
                raise chunk.error(f"{key}={link} is not of the form ANTECEDENT<ANAPHOR", mark.line)
            source, target = (_nearest(by_entity, unquote(match[at]), mark.line) for at in (2, 1))
            yield Relation(kind, source, target, line=mark.line).named(f"{kind}:{match[3]}" if match[3] else kind)


def _nearest(by_entity: dict[str, list[Span]], entity: str, line: int) -> str:
    """The entity's last mention that opens by `line`, else its first; a dangling id if it has none."""
    mentions = by_entity.get(entity)
    if not mentions:
        return f"entity {entity}"
    opening = attrgetter("line")
    latest = mentions[max(bisect_right(mentions, line, key=opening) - 1, 0)]
    return mentions[bisect_left(mentions, latest.line, key=opening)].id  # of several on that line, the outermost
