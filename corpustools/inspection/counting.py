"""`stats`: the size of a corpus, or the one-anaphora paper's summary of a links table."""

from collections import Counter, defaultdict
from typing import Any

from .. import notes
from ..corpus import Corpus, CorpusLike, Inputs, as_corpus, sort_inputs
from ..corpus.passages import Passages, sentences_of
from ..link import links
from ..link.links import Link, chosen_links, selected
from ..model.address import NULL, is_address, parse_address
from ..model.document import MENTION, Document
from ..model.relations import EQUIVALENCE
from ..tables.sources import read_table
from ..tables.table import Table

SIZES = ("documents", "sentences", "tokens", "mentions", "entities", "relations")
UNKNOWN = "unknown"
Tally = Counter[tuple[str, Any]]
"""By a key of the result, and by the value within it, or `None` for a single number."""


def stats(
    inputs: Inputs, *, corpus: CorpusLike | None = None, min_score: float | None = None, top: bool = False
) -> dict[str, Any]:
    """For a corpus, its sizes and its labels' counts. For links tables, a summary of the anaphors.

    The distance of an antecedent in another sentence is known only with the tables' `corpus`. `min_score` or
    `top` says which scored rows are links; without either, all above 0 are.
    """
    named = sort_inputs(inputs, has_corpus=corpus is not None)
    tally: Tally = Counter()
    if isinstance(named, Corpus):
        for counts in named.map(_sizes):
            tally.update(counts)
        return _result(tally, SIZES, ("mention_labels", "relation_kinds", "phrases"))
    tables = [read_table(table) for table in named]
    addresses = (address for table in tables for address in links.anaphors(table) + links.antecedents(table))
    passages = None if corpus is None else Passages.find(as_corpus(corpus), sentences_of(addresses))
    tally = _summary([(table, _links(table, min_score, top)) for table in tables], passages)
    if tally["distance", UNKNOWN]:
        notes.remark(
            "sentence ids do not tell how far apart two sentences are; --corpus gives the unknown distances"
        )
    totals = ("documents", "rows", "anaphors", "links", "without_antecedent")
    result = _result(
        tally, totals, ("templates", "relation_kinds", "special_antecedents", "distance", "antecedent_length")
    )
    share = result["without_antecedent"] / result["anaphors"] if result["anaphors"] else None
    return result | {"documents": result["documents"] or None, "share_without_antecedent": share}


def _result(tally: Tally, totals: tuple[str, ...], groups: tuple[str, ...]) -> dict[str, Any]:
    """Within a group, numbers are in order, and names by frequency."""
    ordered = sorted(
        +tally, key=lambda key: (0, key[1], "") if isinstance(key[1], int) else (1, -tally[key], str(key[1]))
    )
    by_value = {
        group: {str(value): tally[key, value] for key, value in ordered if key == group} for group in groups
    }
    return {key: tally[key, None] for key in totals} | by_value


def _sizes(document: Document) -> Tally:
    mentions = document.mentions()
    relations = [relation for relation in document.relations if EQUIVALENCE not in relation.extra]
    tokens = sum(len(sentence.tokens) for sentence in document.sentences)
    sizes = (1, len(document.sentences), tokens, len(mentions), len(document.entities()), len(relations))
    tally: Tally = Counter({(key, None): size for key, size in zip(SIZES, sizes, strict=True)})
    tally.update(("mention_labels", span.label) for span in mentions if span.label)
    tally.update(("relation_kinds", relation.kind) for relation in document.relations)
    tally.update(("phrases", span.kind) for span in document.spans if span.kind != MENTION)
    return tally


def _links(table: Table, min_score: float | None, top: bool) -> list[Link]:
    if top or min_score is not None:
        return chosen_links(table, min_score, top)
    rows = selected(table)
    kept = [link for link in rows if link.antecedent != NULL and link.score != 0]
    notes.count("rows left out that are [NULL] or score 0", len(rows) - len(kept))
    if len({link.anaphor for link in rows}) < sum(link.score is not None for link in rows):
        notes.remark("every score above 0 counts as a link here; --min-score X or --top chooses among them")
    return kept


def _summary(tables: list[tuple[Table, list[Link]]], passages: Passages | None) -> Tally:
    """Where there are several annotators, an anaphor counts once for each who accepted it."""
    tally: Tally = Counter({("rows", None): sum(len(table) for table, _ in tables)})
    docs: set[str] = set()
    templates: dict[tuple[str, str], str] = {}
    found: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    for table, chosen in tables:
        if passages:
            passages.checked_links(table, anaphors := links.anaphors(table), links.antecedents(table))
            docs.update(passages.passage(parse_address(anaphor)[0]).doc for anaphor in set(anaphors))
        else:
            docs.update(filter(None, links.optional(table, "doc")))
        annotators = links.optional(table, "annotator")
        names = table.strings("template") if table.find("template") else None
        for link in chosen:
            found[key := (link.anaphor, annotators[link.row].strip())].add((link.antecedent, link.relation))
            templates |= {key: names[link.row] or "none"} if names else {}
    if len({annotator for _, annotator in found}) > 1:
        notes.remark("these are several annotators' judgments, and each one's count apart; aggregate makes links")
    tally.update({("documents", None): len(docs), ("anaphors", None): len(found)})
    tally.update(("templates", name) for name in templates.values())
    for (anaphor, _), linked in found.items():
        tally.update(("relation_kinds", kind) for antecedent, kind in linked if antecedent and kind)
        tally.update(_about_antecedents(anaphor, {antecedent for antecedent, _ in linked} - {""}, passages))
    return tally


def _about_antecedents(anaphor: str, antecedents: set[str], passages: Passages | None) -> list[tuple[str, Any]]:
    here = parse_address(anaphor)[0]
    keys: list[tuple[str, Any]] = [("links", None)] * len(antecedents)
    keys += [("special_antecedents", antecedent) for antecedent in antecedents if not is_address(antecedent)]
    in_text = [parse_address(antecedent) for antecedent in antecedents if is_address(antecedent)]
    for pieces in in_text:
        same = pieces[0].sentence == here.sentence
        keys.append(("distance", passages.distance(here, pieces[0]) if passages else 0 if same else UNKNOWN))
        keys.append(("antecedent_length", sum(piece.end - piece.start for piece in pieces)))
    return keys if in_text else [*keys, ("without_antecedent", None)]
