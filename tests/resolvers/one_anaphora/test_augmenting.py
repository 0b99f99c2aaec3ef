import pytest

import corpustools
from corpustools.resolvers.one_anaphora.examples import synthetic_examples


def made(path):
    examples = synthetic_examples(next(iter(corpustools.Corpus(path))))
    return [(own.one.text(own.one.sentence), *own.antecedents) for own in examples]


def test_a_noun_repeated_under_a_new_adjective_becomes_one(penn):
    assert made(penn("a/DT red/JJ pen/NN and/CC a/DT blue/JJ pen/NN")) == [("a red pen and a blue one", "d.1:2-3")]
    assert made(penn("Buy/VB a/DT pony/NN", "Grey/JJ ponies/NNS bite/VBP")) == [("Grey ones bite", "d.1:2-3")]


@pytest.mark.parametrize(
    "sentence",
    [
        "a/DT red/JJ pen/NN and/CC the/DT red/JJ pen/NN",
        "a/DT red/JJ pen/NN and/CC a/DT blue/JJ pen/NN lid/NN",
        "hot/JJ water/NN and/CC cold/JJ water/NN runs/VBZ and/CC a/DT blue/JJ cup/NN",
        "red/JJ pens/NNS and/CC many/JJ pens/NNS",
    ],
    ids=["same adjective", "no head", "mass noun", "quantity"],
)
def test_other_repeats_make_nothing(penn, sentence):
    assert made(penn(sentence)) == []
