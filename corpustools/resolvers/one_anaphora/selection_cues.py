"""What speaks for a noun as the antecedent, and what for there being none."""

import math

from .detection_cues import Cues
from .occurrences import Occurrence
from .phrases import Phrase, listed, same_noun, subject_before

_COUNTING = listed("a an another each every either neither several many few both these those")
_LIGHT = listed(
    "kind kinds sort sorts type types lot lots bit couple number part rest fact course example instance way "
    "thanks today tomorrow yesterday tonight something anything nothing everything someone anyone everyone "
    "somebody anybody nobody everybody others side end top front addition order matter"
)
_TIMES = listed("time times day days week weeks month months year years hour hours minute minutes night morning")
_SERIES = listed("first second third last next other another new old previous same different original latest")
_COMPARING = listed("like than as unlike from")
_SPEAKERS = listed("i you we me us my your yeah oh okay um uh")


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
    """Things in view ("take this one") need no noun in the text."""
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
    """`heads` are the nouns before *one* that head a phrase."""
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
    """As in "with a red pen or with a blue one"."""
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
