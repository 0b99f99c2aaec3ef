"""The weights of the cues, in log odds. Training starts from them, and `builtin` selects with them as they are.

They were set on 213 model-labelled anaphors in MASC, and on no text of the open set.
"""

SPREAD = {"detection": 1.0, "selection": 0.35}
"""How far training is expected to move a weight."""

DETECTION = {
    "anaphor": -6.0,
    "template": 6.5,
    "plural": 1.0,
    "determined": 1.5,
    "ends its phrase": 0.5,
    "before a noun": -3.0,
    "capital": -3.0,
    "bare": -4.0,
    "partitive": -5.0,
    "before of": -1.0,
    "indefinite": -2.5,
    "formula": -2.5,
    "generic": -2.0,
    "who": -3.0,
    "said of people": -2.5,
    "loved": -3.5,
    "is the one": -1.5,
    "someone is the one": -4.0,
    "only": -1.0,
    "people named": 2.0,
}

SELECTION = {
    "one sentence back": -0.7,
    "two sentences back": -0.8,
    "follows": -3.2,
    "nouns between": -0.4,
    "words between": -0.6,
    "has a better mention": -4.0,
    "repeated": 0.8,
    "name": -2.3,
    "plural": 0.5,
    "both plural": 0.7,
    "counted": 0.7,
    "bare singular": -1.0,
    "light noun": -2.0,
    "time": -1.0,
    "modifies a noun": -2.0,
    "both described": 0.2,
    "both compounds": 0.6,
    "both in a series": 1.0,
    "same modifier": 0.7,
    "same determiner": 0.3,
    "same word before": 0.9,
    "same word after": 0.9,
    "both subjects": 0.5,
    "both objects": 0.6,
    "its subject": 3.3,
    "compared": 2.0,
    "joined": 0.7,
    "governs it": -1.3,
    "a set": 0.5,
    "its set": 4.0,
    "under a noun": -0.1,
    "after a preposition": -0.1,
    "possessor": -1.5,
    "none": -1.5,
    "none: this one": 0.7,
    "none: that is one": 0.7,
    "none: talk": 0.9,
    "none: another one": 0.7,
}

_WITH_CLOZE = {
    "detection": {"cloze: best noun": 0.7, "cloze: people": -0.7},
    "selection": {"cloze": 1.6, "cloze: first": 0.4, "cloze: split": 0.4, "none": -0.6, "none: cloze top": -0.2},
}


def starting(task: str, *, cloze: bool) -> dict[str, float]:
    return (DETECTION if task == "detection" else SELECTION) | (_WITH_CLOZE[task] if cloze else {})
