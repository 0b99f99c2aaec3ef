"""What speaks for and against a *one* being an anaphor."""

from .occurrences import Occurrence
from .phrases import Phrase, listed, subject_before

Cues = dict[str, float]

_PICKING = listed("each every which whichever any either neither single this that another last no")
_OF_PEOPLE = listed("loved beloved little evil chosen lucky holy young dear wise nervous sweet")
_PERSONAL = listed("i you he she we who")
_PEOPLE = listed("people person persons men women man woman guy guys girl girls boy boys kids children friends")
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
    """These hold with or without a template, so they can make up for a tagger's mistake."""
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
