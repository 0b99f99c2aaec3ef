"""The entities of a Kyoto corpus document. A mention may belong to several, surely (`=`) or nearly (`=≒`).

Near identity is not transitive, so the result depends on the order of the links. That is the file's, as in
kyoto-reader 2.5, against which the tests hold it.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from .document import Document

DIGITS = "0123456789０１２３４５６７８９"
_IDENTITY = ("=", "=構", "=役")
_ONE_A_DOCUMENT = ("著者", "読者", "前文", "後文", "[不明]")
_UNSPECIFIED = ("不特定:人", "不特定:物", "不特定:状況")


@dataclass(eq=False)
class _Entity:
    """`sure` says of each mention whether it belongs surely."""

    number: int
    exophor: str = ""
    sure: dict[str, bool] = field(default_factory=dict)


class KyotoEntities:
    """Alternatives, which have the mode OR or `？`, join nothing."""

    def __init__(self, document: Document) -> None:
        self._made = 0
        self._of_mention: dict[str, set[_Entity]] = {}
        self._of_exophor: dict[str, _Entity] = {}
        for link in document.relations:
            if link.kind.removesuffix("≒") not in _IDENTITY or link.extra.get("knp:mode", "AND") != "AND":
                continue
            if link.target in document.span_by_id and link.target != link.source:
                self._link(link.source, link.target, "", sure=not link.kind.endswith("≒"))
            elif exophor := _known(link.exophor):
                self._link(link.source, "", exophor, sure=not link.kind.endswith("≒"))

    def coreferents(self, name: str) -> Iterator[str]:
        """The other span ids and exophors in the entities of a span or an exophor."""
        name = _known(name) or name
        named = self._of_exophor.get(name)
        for entity in [named] if named else _in_order(self._of_mention.get(name, set())):
            yield from (other for other in (entity.exophor, *entity.sure) if other not in ("", name))

    def _link(self, source: str, target: str, exophor: str, *, sure: bool) -> None:
        for own in self._entities(source):
            if own not in self._of_mention[source]:  # it has just become part of another
                continue
            for other in self._entities(target) if target else [self._named(exophor)]:
                self._join(source, own, target, other, sure)

    def _join(self, source: str, own: _Entity, target: str, other: _Entity, sure: bool) -> None:
        """Each mention enters the other's entity, as surely as the weakest step there. Sure ones become one."""
        source_sure, target_sure = own.sure[source], not target or other.sure[target]
        if own is other:
            if sure and source_sure != target_sure:
                self._add(target if source_sure else source, own, True)
            return
        if target:
            self._add(target, own, sure and source_sure)
        self._add(source, other, sure and target_sure)
        distinct = own.exophor and other.exophor and own.exophor != other.exophor
        if sure and source_sure and target_sure and not distinct:
            self._absorb(own, other)

    def _absorb(self, entity: _Entity, other: _Entity) -> None:
        entity.exophor = entity.exophor or other.exophor
        if other.exophor in self._of_exophor:
            self._of_exophor[other.exophor] = entity
        for mention, sure in other.sure.items():
            self._add(mention, entity, sure)
            self._of_mention[mention].discard(other)

    def _add(self, mention: str, entity: _Entity, sure: bool) -> None:
        entity.sure[mention] = sure or entity.sure.get(mention, False)
        self._of_mention.setdefault(mention, set()).add(entity)

    def _entities(self, mention: str) -> list[_Entity]:
        if mention not in self._of_mention:
            self._add(mention, self._new(), True)
        return _in_order(self._of_mention[mention])

    def _named(self, exophor: str) -> _Entity:
        """The writer, the reader and a numbered referent are one entity a document; 不特定:人 is new each time."""
        if exophor in _UNSPECIFIED:
            return self._new(exophor)
        return self._of_exophor.setdefault(exophor, self._new(exophor))

    def _new(self, exophor: str = "") -> _Entity:
        self._made += 1
        return _Entity(self._made, exophor)


def _in_order(entities: set[_Entity]) -> list[_Entity]:
    return sorted(entities, key=lambda entity: entity.number)


def _known(exophor: str) -> str:
    """One spelling of an exophor, whatever the width of its digits; nothing for any other name."""
    known = exophor in _ONE_A_DOCUMENT or exophor.rstrip(DIGITS) in _UNSPECIFIED
    return unicodedata.normalize("NFKC", exophor) if known else ""
