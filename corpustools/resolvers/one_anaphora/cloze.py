"""Cues from a masked language model: the words that it would put in the place of *one*."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch

from ...errors import InputError
from ...training.encoders import Encoder
from ...training.loop import Device, infer
from ...training.weights import save_weights
from .cues import Cues
from .occurrences import Occurrence, spellings, word_set


def passage(one: Occurrence, span: range, marked: Mapping[int, str], tokenizer: Any, room: int) -> str:
    """The words of `span`, with the `marked` ones replaced. If `room` sub-words are too few, those near a mark."""
    texts = {at: marked.get(at, one.words[at].text) for at in span}
    pieces = tokenizer([f" {text}" for text in texts.values()], add_special_tokens=False)["input_ids"]
    sizes = dict(zip(span, map(len, pieces), strict=True))
    kept = []
    for at in sorted(span, key=lambda at: min(abs(at - mark) for mark in marked)):
        room -= sizes[at]
        if room < 0 and at not in marked:
            break
        kept.append(at)
    return "".join(texts[at] + " " * bool(one.words[at].after) for at in sorted(kept)).strip()


_PEOPLE = word_set("person people man men woman women guy guys girl girls boy boys child children kid kids folks")
_POINTING = word_set("this that which each")
_GAP = "\0"
_FLOOR = -12.0
_AT_ONCE = 64


class Guess(NamedTuple):
    """Log probabilities of the gap's word: each noun of the window, a word for people, and the likeliest of all.

    A noun in `split` has several sub-words, of which only the first is asked for.
    """

    nouns: dict[int, float]
    split: frozenset[int]
    people: float
    top: float

    def detection_cues(self) -> Cues:
        best = max(self.nouns.values(), default=_FLOOR)
        return {"cloze: best noun": _scaled(best), "cloze: people": _scaled(self.people)}

    def noun_cues(self, at: int) -> Cues:
        own, best = self.nouns[at], max(self.nouns.values())
        return {"cloze": _scaled(own), "cloze: first": float(own == best), "cloze: split": float(at in self.split)}

    def none_cues(self) -> Cues:
        return {"none: cloze top": _scaled(self.top)}


def _scaled(log_probability: float) -> float:
    """A log probability as a cue, from -2 to 2."""
    return 2 - 4 * max(log_probability, _FLOOR) / _FLOOR


@dataclass(frozen=True)
class _Gap:
    one: Occurrence
    pieces: list[int]
    at: int
    terms = 1

    @property
    def length(self) -> int:
        return len(self.pieces)


class Cloze:
    """A masked language model. It is never trained, so a guess is made once and serves every fold."""

    def __init__(self, encoder: Encoder, max_length: int) -> None:
        if encoder.tokenizer.mask_token is None:
            raise InputError("the encoder has no mask token", encoder.tokenizer.name_or_path)
        self.encoder = encoder
        self._room = min(max_length, encoder.capacity)
        self._guesses: WeakKeyDictionary[Occurrence, Guess] = WeakKeyDictionary()
        self._people = self._first_pieces(_PEOPLE)
        self._ones = self._first_pieces(["one", "ones"])

    def save(self, folder: Path) -> None:
        self.encoder.save(folder)
        save_weights(self.encoder.model, folder)

    def guesses(self, ones: Sequence[Occurrence], device: Device) -> list[Guess]:
        gaps = [self._gap(one) for one in dict.fromkeys(ones) if one not in self._guesses]
        gaps.sort(key=lambda gap: gap.length)
        for start in range(0, len(gaps), _AT_ONCE):
            some = gaps[start : start + _AT_ONCE]
            outputs = infer(self.encoder.model, some, partial(self._logits, device), device)
            for gap, logits in zip(some, outputs, strict=True):
                self._guesses[gap.one] = self._guess(gap.one, logits)
        return [self._guesses[one] for one in ones]

    def _gap(self, one: Occurrence) -> _Gap:
        tokenizer = self.encoder.tokenizer
        # After "this" a verb would fit as well, and after "this particular" only a noun does.
        gap = "particular " * (one.beside(one.at, -1).form in _POINTING) + _GAP
        text = passage(one, range(len(one.words)), {one.at: gap}, tokenizer, self._room - 4)
        left, _, right = text.partition(_GAP)
        # A text may itself hold the mask's spelling.
        left, right = (side.replace(tokenizer.mask_token, "") for side in (left, right))
        pieces = tokenizer(left + tokenizer.mask_token + right)["input_ids"]
        at = pieces.index(tokenizer.mask_token_id)
        start = max(at + 1 - self._room, 0)
        return _Gap(one, pieces[start : start + self._room], at - start)

    def _logits(self, device: Device, gaps: list[_Gap]) -> torch.Tensor:
        def only_gaps(_module: Any, _inputs: Any, output: Any) -> None:
            """Spares scoring the whole vocabulary at every other word."""
            output.last_hidden_state = output.last_hidden_state[range(len(gaps)), [gap.at for gap in gaps], None]

        batch = self.encoder.tokenizer.pad(
            {"input_ids": [gap.pieces for gap in gaps]}, padding_side="right", return_tensors="pt"
        )
        with self.encoder.model.base_model.register_forward_hook(only_gaps):
            return self.encoder.model(**batch.to(device.place)).logits[:, 0]

    def _guess(self, one: Occurrence, logits: torch.Tensor) -> Guess:
        probabilities = logits.index_fill(0, torch.tensor(self._ones), -1e4).log_softmax(0)
        nouns, split = {}, set()
        for at in one.nouns:
            word = one.words[at]
            own, *others = self._pieces(
                [word.form if word.is_a("Noun") else word.text, *sorted(spellings(word.form))]
            )
            firsts = sorted({*own[:1], *(other[0] for other in others if len(other) == 1)})
            nouns[at] = probabilities[firsts].logsumexp(0).item()
            if all(len(pieces) > 1 for pieces in (own, *others)):
                split.add(at)
        return Guess(
            nouns, frozenset(split), probabilities[self._people].logsumexp(0).item(), probabilities.max().item()
        )

    def _pieces(self, words: Iterable[str]) -> list[list[int]]:
        return self.encoder.tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]

    def _first_pieces(self, words: Iterable[str]) -> list[int]:
        return sorted({pieces[0] for pieces in self._pieces(words)})
