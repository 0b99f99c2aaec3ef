"""Universal tags from Penn tags. Where one Penn tag covers several, the word and its neighbours decide."""

from collections.abc import Sequence

_TAGS_BY_UPOS = {
    "ADJ": "JJ JJR JJS",
    "ADP": "IN RP TO",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS",
    "PRON": "EX PRP PRP$ WP WP$",
    "PROPN": "NNP NNPS",
    "PUNCT": ", . : `` '' -LRB- -RRB-",
    "SYM": "$ # SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
}
_UPOS = {tag: upos for upos, tags in _TAGS_BY_UPOS.items() for tag in tags.split()}

_BE = {"be", "am", "is", "are", "was", "were", "been", "being", "'m", "'s", "'re"}
_HAVE = {"have", "has", "had", "having", "'ve", "'d"}
_DO = {"do", "does", "did"}
_SUBORDINATORS = {"although", "because", "if", "so", "that", "though", "unless", "whereas", "whether", "while"}
_INDEFINITES = {first + last for first in ("any", "every", "no", "some") for last in ("body", "one", "thing")}
_DEMONSTRATIVES = {"this", "that", "these", "those", "which"}
_IN_NOUN_PHRASE = ("NN", "JJ", "CD")


def universal_tags(words: Sequence[str], tags: Sequence[str]) -> list[str]:
    return [_universal(word.lower(), tags[at], tags[at + 1 : at + 5]) for at, word in enumerate(words)]


def _universal(word: str, tag: str, following: Sequence[str]) -> str:
    upos = _UPOS.get(tag, "X")
    if upos == "VERB" and _is_auxiliary(word, following):
        return "AUX"
    if word in ("not", "n't") or (tag == "TO" and _next_verb(following) == "VB"):
        return "PART"
    if tag == "IN" and word in _SUBORDINATORS:
        return "SCONJ"
    if word in _INDEFINITES or (upos == "DET" and _stands_alone(word, following)):
        return "PRON"
    return upos


def _is_auxiliary(word: str, following: Sequence[str]) -> bool:
    """True for *is*, *has gone* and *did you go*, but not *has a dog*."""
    verb = _next_verb(following)
    return word in _BE or (word in _HAVE and verb in ("VBN", "VBD")) or (word in _DO and verb in ("VB", "VBP"))


def _next_verb(following: Sequence[str]) -> str:
    """The next tag past adverbs and a pronoun subject."""
    return next((tag for tag in following if tag not in ("RB", "PRP")), "")


def _stands_alone(word: str, following: Sequence[str]) -> bool:
    """True for *this is*, but not *this dog*."""
    return word in _DEMONSTRATIVES and not (following and following[0].startswith(_IN_NOUN_PHRASE))
