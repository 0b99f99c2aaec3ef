"""From a candidates table and its corpus to questions that hold their own text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from .. import notes
from ..corpus import Corpus
from ..corpus.passages import WINDOW, Passage, Passages, sentences_of
from ..errors import InputError
from ..formats.base import Wanted
from ..model.address import SPECIALS, is_address, parse_address
from ..model.bridging import FUNCTION_WORDS
from ..model.document import Document, Piece, Sentence, Token
from ..tables import links
from ..tables.table import Table
from .questions import BRIDGING, Question, local_address

CONTEXT_COLUMNS = ("template", "left", "right")

Text = dict[tuple[str, int], Sentence]
"""Sentences by their document and their place in it."""


@dataclass
class _Listed:
    """An anaphor's first row, and the row of each of its candidates in the text."""

    row: int
    candidates: dict[str, int] = field(default_factory=dict)


def read_questions(task: str, table: Table, corpus: Corpus) -> list[Question]:
    """One question an anaphor, in the order of the table."""
    if not len(table):
        raise InputError("there are no candidates", table.name)
    anaphors, antecedents = links.anaphors(table), _antecedents(task, table)
    # A passage has no gaps, however far apart its candidates or its anaphor's pieces are.
    whole = task == BRIDGING or any(" " in anaphor for anaphor in anaphors)
    passages, text = _read_text(corpus, sentences_of(anaphors + antecedents), whole=whole)
    passages.checked_texts(table, "anaphor", anaphors)
    passages.checked_texts(table, "antecedent", antecedents)
    context = {name: links.optional(table, name) for name in CONTEXT_COLUMNS if table.find(name)}
    questions = []
    for anaphor, listed in _grouped(anaphors, antecedents).items():
        _check_places(table, passages, anaphor, listed)
        about = {} if task == BRIDGING else {name: cells[listed.row] for name, cells in context.items()}
        questions.append(_question(task, passages, text, anaphor, list(listed.candidates), about))
    return questions


def _antecedents(task: str, table: Table) -> list[str]:
    if task == BRIDGING:
        table.require("antecedent", "bridging takes the table of `pairs`, and --task one-anaphora that of `mine`")
        return links.antecedents(table)
    if table.find("antecedent"):
        notes.count(
            "antecedents ignored, as the annotators choose their own", sum(map(bool, links.antecedents(table)))
        )
    return [""] * len(table)


def _grouped(anaphors: list[str], antecedents: list[str]) -> dict[str, _Listed]:
    grouped: dict[str, _Listed] = {}
    for row, (anaphor, antecedent) in enumerate(zip(anaphors, antecedents, strict=True)):
        listed = grouped.setdefault(anaphor, _Listed(row))
        if antecedent and antecedent not in SPECIALS:
            listed.candidates.setdefault(antecedent, row)
    notes.count("repeated rows dropped", len(anaphors) - len(set(zip(anaphors, antecedents, strict=True))))
    return grouped


def _check_places(table: Table, passages: Passages, anaphor: str, listed: _Listed) -> None:
    first = parse_address(anaphor)[0]
    if anaphor in listed.candidates:
        raise table.error(listed.candidates[anaphor], f"{anaphor} is listed as its own antecedent")
    for address, row in {anaphor: listed.row, **listed.candidates}.items():
        for piece in parse_address(address):
            if piece.start == piece.end:
                raise table.error(row, f"{piece} has no words, so the page cannot show it")
            if passages.passage(piece).doc != passages.passage(first).doc:
                raise table.error(row, f"{piece} is in another document than its anaphor")


def _read_text(corpus: Corpus, wanted: frozenset[str], *, whole: bool) -> tuple[Passages, Text]:
    """The wanted sentences and those around them. A reader may leave the latter empty, so they are read again."""
    found = list(_around(corpus, wanted, wanted, whole))
    if empty := {passage.sentence.id for passage in found if not passage.sentence.tokens} - wanted:
        with notes.collect_notes():
            found = list(_around(corpus, wanted, wanted | empty, whole))
    passages = Passages.of(passage for passage in found if passage.sentence.id in wanted)
    return passages, {(passage.doc, passage.position): passage.sentence for passage in found}


def _around(corpus: Corpus, wanted: frozenset[str], read: frozenset[str], whole: bool) -> Iterator[Passage]:
    for passages in corpus.map(partial(_passages_around, wanted, whole), Wanted(sentences=read)):
        yield from passages


def _passages_around(wanted: frozenset[str], whole: bool, document: Document) -> list[Passage]:
    places = [place for place, sentence in enumerate(document.sentences) if sentence.id in wanted]
    reach = {near for place in places for near in range(place - WINDOW, place + 1)}
    if whole and places:
        reach = set(range(places[0] - WINDOW, places[-1] + WINDOW + 1))
    return [
        Passage(document.id, place, _bare(sentence), document.path)
        for place, sentence in enumerate(document.sentences)
        if place in reach
    ]


def _bare(sentence: Sentence) -> Sentence:
    return Sentence(sentence.id, tuple(Token(t.form, t.after, t.tag) for t in sentence.tokens), line=sentence.line)


def _question(
    task: str, passages: Passages, text: Text, anaphor: str, candidates: list[str], about: dict[str, str]
) -> Question:
    """The anaphor's sentence and two before; for bridging, also two after, and every candidate's."""
    placed = {
        address: [Piece(passages.passage(p).position, p.start, p.end) for p in parse_address(address)]
        for address in filter(is_address, (anaphor, *candidates))
    }
    doc, here = passages.passage(parse_address(anaphor)[0]).doc, placed[anaphor][0].sentence
    places = [run.sentence for runs in placed.values() for run in runs]
    first = max(0, min(here - WINDOW, *places))
    last = max(here + WINDOW * (task == BRIDGING), *places)
    sentences = tuple(text[doc, place] for place in range(first, last + 1) if (doc, place) in text)
    runs = [[run._replace(sentence=run.sentence - first) for run in runs] for runs in placed.values()]
    frames = {local_address(own): local_address([_noun(sentences, run) for run in own]) for own in runs}
    own, *others = frames
    trimmed = {address: frame for address, frame in frames.items() if frame != address and task == BRIDGING}
    return Question(doc, sentences, own, tuple(others), trimmed, about, first)


def _noun(sentences: tuple[Sentence, ...], run: Piece) -> Piece:
    """A base phrase without the particles, copula and punctuation at its ends: パン屋 of パン屋が."""
    tokens = sentences[run.sentence].tokens
    inner = [at for at in range(run.start, run.end) if not tokens[at].tag.startswith(FUNCTION_WORDS)]
    return Piece(run.sentence, inner[0], inner[-1] + 1) if inner else run
