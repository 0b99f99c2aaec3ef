"""The horizontal output of the CLAWS tagger: `word_TAG`, with long sentences wrapped over several lines."""

import re

from ..files import Source
from ..model.document import Document, Sentence, Token, make_sentence
from .base import Chunk, Format, Wanted, whole_file

_WORD = re.compile(r"""(.+)_([A-Z][A-Z0-9$-]*[%@]?|[-.,:;!?()"'`$]+)""")
_MARK = re.compile(r"</?(s|text|p)\b[^<>]*>|(?<!\S)\^(?!\S)")
_FINAL = re.compile(r"""[.!?]+ (["'’”)]+ )*$""")


def recognise(source: Source, head: str) -> bool:
    words = _MARK.sub(" ", head).split()[:50]
    tagged = [word for word in words if _WORD.fullmatch(word) and len(word.rpartition("_")[2]) <= 7]
    is_list = all(len(line.split()) < 2 for line in head.splitlines())  # such as the ids GUM_A, GUM_B
    return not is_list and len(tagged) >= 0.9 * len(words) and source.suffix not in (".tsv", ".csv")


def read(chunk: Chunk, wanted: Wanted) -> Document:
    """The file as a document.

    `<s>` or `^` marks the sentences. Else one ends at an empty line, or one that ends in . ! or ?
    """
    marked = any(mark[1] in ("s", None) for line in chunk.data for mark in _MARK.finditer(line))
    sentences: list[Sentence] = []
    tokens: list[Token] = []
    first_line = 1

    def end_sentence() -> None:
        if tokens:
            sentences.append(make_sentence(f"{chunk.id}.{len(sentences) + 1}", tokens, line=first_line))
            tokens.clear()

    for number, line in enumerate(chunk.data, 1):
        for word in _MARK.sub(" ^ ", line).split():
            if word in ("^", "-----_PUN", "-----_-----"):  # a row of dashes divides sentences too
                end_sentence()
            elif match := _WORD.fullmatch(word):
                first_line = first_line if tokens else number
                tokens.append(Token(match[1], " ", "PUN" if match[2] == "SENT" else match[2]))
            else:
                raise chunk.error(f"{word[:40]!r} is not of the form word_TAG", number)
        if not marked and (not line.strip() or _FINAL.search("".join(token.form + " " for token in tokens[-4:]))):
            end_sentence()
    end_sentence()
    return Document(chunk.id, tuple(sentences), path=chunk.source.name)


FORMAT = Format(recognise, whole_file, read)
