"""Raw text to a document whose tokens and spacing give that text back.

A tagger gets each paragraph with single spaces between its words, so line ends and wrapping change no tag. Its
words are then laid over the source by counting the characters that are no space.
"""

import re
from collections.abc import Iterator, Sequence

from ..formats.conllu import escape_spaces
from ..model.document import Document, Sentence, Token
from .spelling import plain, symbols_apart
from .taggers import Tagger, Word

# Control characters, the zero-width space and a byte order mark inside the text count as space.
_SPACE = r"\s\x00-\x1f\x7f-\x9f\u200b\ufeff"
_SPACES = re.compile(f"[{_SPACE}]*")
_WORD = re.compile(f"[^{_SPACE}]+")
_LINE_END = r"(?>\r\n|[\n\r\v\x85\u2028])"
_PAGE_OR_PARAGRAPH_END = r"[\f\u2029]"
_BLANK_LINE = re.compile(f"{_LINE_END}[{_SPACE}]*?{_LINE_END}|{_PAGE_OR_PARAGRAPH_END}")
_ANY_LINE_END = re.compile(f"{_LINE_END}|{_PAGE_OR_PARAGRAPH_END}")
_LIKELY_SENTENCE_END = re.compile(r"[a-z]{3}[.!?]\"? (?=\"?[A-Z])")
LONGEST_PASSAGE = 5_000
"""In characters. A parser's memory grows with what it is given at once."""


def tagged_text(name: str, text: str, tagger: Tagger, *, lines: bool) -> Document:
    """With `lines`, a sentence ends at every line end, and not only at a blank line."""
    paragraph_end = _ANY_LINE_END if lines else _BLANK_LINE
    paragraphs = (" ".join(_WORD.findall(paragraph)) for paragraph in paragraph_end.split(text))
    passages = [passage for paragraph in paragraphs for passage in _passages(symbols_apart(plain(paragraph)))]
    at = len(before := _spaces_at(text, 0))
    sentences: list[Sentence] = []
    for words in tagger.analyse(passages):
        tokens, at = _tokens(words, text, at, "" if sentences else before)
        opens_paragraph = not sentences or bool(paragraph_end.search(sentences[-1].tokens[-1].after))
        sentences.append(_sentence(f"{name}.{len(sentences) + 1}", tokens, opens_paragraph))
    if at != len(text):
        raise RuntimeError(f"the tagger's words end at character {at} of {len(text)} in {name}")
    return Document(name, tuple(sentences))


def _passages(paragraph: str) -> Iterator[str]:
    """A very long paragraph in pieces, each ending with a sentence if it can, else with a word."""
    start = 0
    while len(paragraph) - start > LONGEST_PASSAGE:
        piece = paragraph[start : start + LONGEST_PASSAGE]
        ends = [match.end() for match in _LIKELY_SENTENCE_END.finditer(piece)]
        length = ends[-1] if ends else piece.rfind(" ") + 1 or len(piece)
        if passage := piece[:length].strip():
            yield passage
        start += length
    if passage := paragraph[start:].strip():
        yield passage


def _spaces_at(text: str, at: int) -> str:
    match = _SPACES.match(text, at)
    return match[0] if match else ""


def _tokens(words: Sequence[Word], text: str, at: int, before: str) -> tuple[list[Token], int]:
    """The words as the text spells them from `at` on, and where the next word starts."""
    tokens: list[Token] = []
    for word in words:
        end = at + len(word.form)
        form, after = text[at:end], _spaces_at(text, end)
        if not _WORD.fullmatch(form):
            raise RuntimeError(f"the tagger's word {word.form!r} does not fit {form!r} at character {at}")
        misc = f"SpacesBefore={escape_spaces(before)}|" if before and not tokens else ""
        extra = {"conllu:misc": f"{misc}TokenRange={at}:{end}"}
        tokens.append(Token(form, after, word.tag, upos=word.upos, extra=extra))
        at = end + len(after)
    return tokens, at


def _sentence(name: str, tokens: Sequence[Token], opens_paragraph: bool) -> Sentence:
    text = "".join(token.form + " " * bool(token.after) for token in tokens).rstrip()
    comments = "# newpar\n" * opens_paragraph + f"# sent_id = {name}\n# text = {text}"
    return Sentence(name, tuple(tokens), {"conllu:comments": comments})
