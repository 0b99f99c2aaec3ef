"""The cues of detection and selection, and their built-in weights.

`builtin` selects with the weights as they are, and the training of `linear` and `cloze` starts from them.
"""

import math

from .occurrences import Occurrence, Phrase, same_noun, subject_before, word_set

Cues = dict[str, float]

_PICKING = word_set("each every which whichever any either neither single this that another last no")
_OF_PEOPLE = word_set("loved beloved little evil chosen lucky holy young dear wise nervous sweet")
_PERSONAL = word_set("i you he she we who")
_PEOPLE = word_set("people person persons men women man woman guy guys girl girls boy boys kids children friends")
_FUNCTION_WORDS = ("Det", "Prep", "Comp", "Conj", "Pronoun")
_WEAK = 0.5  # a single word or class is held closer to its starting weight than a rule is


def detection_cues(one: Occurrence) -> Cues:
    rules = {"anaphor": True, "template": bool(one.template), "made": one.made, **_shape(one)}
    if one.template:
        rules |= _exceptions(one) | _people(one)
    cues = {name: 1.0 for name, holds in rules.items() if holds}
    for side, word in (("before", one.beside(one.at, -1)), ("after", one.beside(one.at, 1))):
        names = [*sorted(word.classes), *[word.form] * word.is_a(*_FUNCTION_WORDS)]
        cues |= {f"{side}: {name}": _WEAK for name in names}
    return cues | ({f"template: {one.template}": _WEAK} if one.template else {})


def _shape(one: Occurrence) -> dict[str, bool]:
    """Cues that hold with or without a template, so that they can make up for a tagger's mistake."""
    word, after = one.words[one.at], one.beside(one.at, 1)
    phrase = Phrase.ending_at(one, one.at)
    determined = phrase.determiner not in ("", "no")
    return {
        "plural": word.form == "ones",
        "determined": determined,
        "ends its phrase": determined and after.is_a("Edge", "Punct", "Finite", "Comp", "Pronoun"),
        "before a noun": after.is_a("Noun", "Name") or (after.is_a("Adj") and phrase.after(2).is_a("Noun")),
        "capital": word.text.istitle() and word.place > 0,
    }


def _exceptions(one: Occurrence) -> dict[str, bool]:
    phrase, before = Phrase.ending_at(one, one.at), one.beside(one.at, -1)
    singular = one.words[one.at].form == "one"
    partitive = singular and phrase.after().form == "of"
    praise = before.form in ("good", "nice", "great")
    return {
        # "a job, one that pays"
        "bare": singular and not phrase.determiner and not phrase.has("Adj", "Part"),
        # "each one of them"
        "partitive": partitive and (before.form in _PICKING or phrase.after(2).is_a("Pronoun", "Number")),
        "before of": partitive,
        # "any one" for anyone
        "indefinite": singular and before.form in ("any", "some", "every"),
        # "Nice one!", "Have a good one."
        "formula": singular and praise and (not phrase.determiner or phrase.before().form == "have"),
        # "behaviour for which one is responsible"
        "generic": before.form in ("which", "that") and phrase.after().is_a("Finite") and before.place > 1,
    }


def _people(one: Occurrence) -> dict[str, bool]:
    """Signs that *one* just means "person": "loved ones", "she is the only one who knows"."""
    phrase = Phrase.ending_at(one, one.at)
    plain = phrase.determiner == "the" and all(word.form == "only" for word in phrase.modifiers)
    at = None if phrase.copula is None else subject_before(one, phrase.copula)
    subject = None if at is None else one.words[at]
    who = phrase.after().form in ("who", "whom", "whose")
    described = one.beside(one.at, -1).form in _OF_PEOPLE
    return {
        "who": who,
        "said of people": described,
        "loved": one.beside(one.at, -1).form in ("loved", "beloved"),
        "the one": plain,
        "is the one": plain and phrase.copula is not None,
        "someone is the one": phrase.determiner == "the"
        and subject is not None
        and (subject.form in _PERSONAL or subject.is_a("Name")),
        "only": one.beside(one.at, -1).form == "only",
        "people named": (who or described) and any(one.words[noun].form in _PEOPLE for noun in one.nouns),
    }


_COUNTING = word_set("a an another each every either neither several many few both these those")
_LIGHT = word_set(
    "kind kinds sort sorts type types lot lots bit couple number part rest fact course example instance way "
    "thanks today tomorrow yesterday tonight something anything nothing everything someone anyone everyone "
    "somebody anybody nobody everybody others side end top front addition order matter"
)
_TIMES = word_set("time times day days week weeks month months year years hour hours minute minutes night morning")
_SERIES = word_set("first second third last next other another new old previous same different original latest")
_COMPARING = word_set("like than as unlike from")
_SPEAKERS = word_set("i you we me us my your yeah oh okay um uh")


def noun_cues(one: Occurrence) -> dict[int, Cues]:
    anaphor = Phrase.ending_at(one, one.at)
    nouns = [Phrase.ending_at(one, at) for at in one.nouns]
    heads = [noun.head for noun in nouns if noun.head < one.at and noun.is_whole]
    return {
        noun.head: _holding(
            _recency(noun, heads) | _countability(noun) | _parallels(noun, anaphor) | _structure(noun, anaphor)
        )
        for noun in nouns
    }


def none_cues(one: Occurrence) -> Cues:
    """The cues for no antecedent. Things in view ("take this one") need no noun in the text."""
    anaphor = Phrase.ending_at(one, one.at)
    subject = None if anaphor.copula is None else subject_before(one, anaphor.copula)
    cues = {
        "none": True,
        "none: made": one.made,
        "none: this one": anaphor.determiner in ("this", "that"),
        "none: that is one": subject is not None and not one.words[subject].is_a("Noun", "Name"),
        "none: talk": min(1.0, 10 * sum(word.form in _SPEAKERS for word in one.words) / len(one.words)),
        "none: another one": any(word.form in ("one", "ones") for word in one.words[: one.at]),
        "none: first sentence": one.sentence.start == 0,
    }
    return _holding(cues)


def _holding(cues: dict[str, float]) -> Cues:
    return {name: float(value) for name, value in cues.items() if value}


def _recency(noun: Phrase, heads: list[int]) -> dict[str, float]:
    """The cues of distance. `heads` are the nouns before *one* that head a phrase."""
    one, at = noun.window, noun.head
    mentions = [other for other in heads if other != at and same_noun(one.words[other], one.words[at])]
    back = one.sentences_back(at)
    return {
        "one sentence back": back == 1,
        "two sentences back": back == 2,
        "follows": at > one.at,
        "nouns between": math.log1p(sum(other > at for other in heads)),
        "words between": math.log1p(abs(one.at - at) / 10),
        "has a better mention": any(other > at or not noun.is_whole or at > one.at for other in mentions),
        "repeated": bool(mentions),
    }


def _countability(noun: Phrase) -> dict[str, float]:
    word = noun.window.words[noun.head]
    plural = word.is_a("Plural") or (word.is_a("Noun") and word.form.endswith("s") and word.form[-2:] != "ss")
    return {
        "name": not word.is_a("Noun"),
        "plural": plural,
        "both plural": plural and noun.window.words[noun.window.at].form == "ones",
        "counted": noun.determiner in _COUNTING or noun.has("Number"),
        "bare singular": not plural and not noun.determiner and not noun.has("Number"),
        "light noun": word.form in _LIGHT,
        "time": word.form in _TIMES,
        "modifies a noun": not noun.is_whole,
    }


def _parallels(noun: Phrase, anaphor: Phrase) -> dict[str, float]:
    """The cues of parallel structure, as in "with a red pen or with a blue one"."""
    own, other = ({word.form for word in phrase.modifiers} | {phrase.determiner} for phrase in (noun, anaphor))
    return {
        "both described": noun.has("Adj", "Part") and anaphor.has("Adj", "Part"),
        "both compounds": noun.has("Noun", "Name") and anaphor.has("Noun", "Name"),
        "both in a series": bool(own & _SERIES and other & _SERIES),
        "same modifier": bool(own & other - {anaphor.determiner}),
        "same determiner": noun.determiner == anaphor.determiner,
        "same word before": noun.before().form == anaphor.before().form and noun.before().is_a("Prep", "Verb"),
        "same word after": noun.after().form == anaphor.after().form and noun.after().is_a("Prep", "Verb", "Comp"),
        "both subjects": noun.is_subject and anaphor.is_subject,
        "both objects": noun.before().is_a("Verb") and anaphor.before().is_a("Verb"),
    }


def _structure(noun: Phrase, anaphor: Phrase) -> dict[str, float]:
    one = noun.window
    near = one.sentences_back(noun.head) == 0 and 0 < anaphor.start - noun.head <= 3
    return {
        # "The climb was a hard one."
        "its subject": anaphor.copula is not None and subject_before(one, anaphor.copula) == noun.head,
        # "a case like this one"
        "compared": near and anaphor.before().form in _COMPARING,
        # "cheap locks and dear ones"
        "joined": near and anaphor.before().is_a("Conj", "Punct"),
        # "the lid of the big one"
        "governs it": near and anaphor.before().is_a("Prep") and anaphor.before().form not in _COMPARING,
        # "two of the crates"
        "a set": noun.before().form == "of"
        and (noun.before(2).is_a("Number", "Det") or noun.before(2).form in _LIGHT),
        # "the biggest one of the crates"
        "its set": noun.start == one.at + 2 and anaphor.after().form == "of",
        # "a talk on bees"
        "under a noun": noun.before().is_a("Prep") and noun.before(2).is_a("Noun", "Name"),
        "after a preposition": noun.before().is_a("Prep"),
        "possessor": noun.after().is_a("Genitive"),
    }


# The weights are log odds, set on 213 model-labelled anaphors in MASC, and on no text of the open set.
PRIOR_SD = {"detection": 1.0, "selection": 0.35}
"""How far training is expected to move a weight."""

DETECTION_WEIGHTS = {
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

SELECTION_WEIGHTS = {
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


def initial_weights(task: str, *, cloze: bool) -> dict[str, float]:
    return (DETECTION_WEIGHTS if task == "detection" else SELECTION_WEIGHTS) | (_WITH_CLOZE[task] if cloze else {})
