"""A list of anaphors that stops half-way is not taken for rejections. All lists here are simulated."""

import random

import pytest

from corpustools import InputError, agree, evaluate_one_anaphora
from corpustools.corpus import Corpus
from corpustools.resolvers.one_anaphora.examples import read_data

PLACES = [(doc, sentence) for doc in range(40) for sentence in range(1, 6)]
ANAPHORS = [place for place in PLACES if place[1] != 3]


@pytest.fixture
def ana(write):
    return lambda name, places: write(f"{name}.ana", "".join(f"ANA d{d}.{s} 7 8\n" for d, s in places))


@pytest.fixture
def candidates(write):
    return write("candidates.tsv", "anaphor\n" + "".join(f"d{d}.{s}:7-8\n" for d, s in PLACES))


READ = {
    "the first half": lambda doc: doc < 20,
    "all but the end": lambda doc: doc < 38,
    "the second half": lambda doc: doc >= 20,
    "all but a stretch": lambda doc: not 10 <= doc < 14,
    "the first document": lambda doc: doc == 0,
    "two documents in three": lambda doc: doc % 3 != 1,
}


@pytest.mark.parametrize("read", READ)
def test_a_gap_is_refused_with_a_flag_for_each_reading(ana, candidates, read):
    own = [place for place in ANAPHORS if READ[read](place[0])]
    files = [ana("a", ANAPHORS), ana("b", own)]
    for flags in ({}, {"candidates": candidates}):
        with pytest.raises(
            InputError, match=r"b\.ana: b lists none of .*unlisted='unjudged'.*unlisted='rejected'"
        ):
            agree(files, **flags)
    unjudged = agree(files, candidates=candidates, unlisted="unjudged")["steps"]["anaphor"]
    assert (unjudged["measures"]["alpha"]["value"], unjudged["judgments"]) == (1, 200 + len(own) * 5 // 4)
    assert agree(files, candidates=candidates, unlisted="rejected")["judgments"] == 400
    with pytest.raises(InputError, match="gold lists none of"):
        evaluate_one_anaphora(files[1], files[0])
    assert evaluate_one_anaphora(files[1], files[0], unlisted="unjudged")["detection"]["f1"] == 1


def test_the_candidates_show_that_everyone_stopped(ana, candidates):
    with pytest.raises(InputError, match="a lists none of 100 candidates"):
        agree([ana(name, ANAPHORS[:80]) for name in "ab"], candidates=candidates)


@pytest.mark.parametrize("share", [0.95, 0.7, 0.3])
def test_a_strict_annotator_who_finished_is_not_refused(ana, candidates, share):
    for seed in range(15):
        chance = random.Random(seed)
        files = [ana("a", ANAPHORS), ana("b", [place for place in ANAPHORS if chance.random() < share])]
        assert agree(files, candidates=candidates)["judgments"] == 400


def test_training_does_not_learn_unjudged_documents_as_negatives(samples, write):
    lines = (samples / "standoff/gold.ana").read_text().splitlines(keepends=True)
    part = write("part.ana", "".join(line for line in lines if "S03" not in line))
    corpus = Corpus(samples / "english")
    with pytest.raises(InputError, match="--unlisted unjudged"):
        read_data(corpus, [part])
    whole = read_data(corpus, [samples / "standoff/gold.ana"]).examples
    kept = read_data(corpus, [part], unlisted="unjudged").examples
    assert {(e.one.anaphor, e.is_anaphor) for e in kept} < {(e.one.anaphor, e.is_anaphor) for e in whole}
    assert len(read_data(corpus, [part], unlisted="rejected").examples) == len(whole)
