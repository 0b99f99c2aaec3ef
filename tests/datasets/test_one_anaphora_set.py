"""The open set fits its treebanks, and its data card says what the files hold."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

import pytest
from scipy.stats import hypergeom

import corpustools
from corpustools.formats.base import Wanted
from corpustools.model.address import parse_address

FOLDER = Path(__file__).parents[2] / "datasets/one-anaphora"
CARD = (FOLDER / "README.md").read_text(encoding="utf-8")
TREEBANKS = ("ewt", "gum")


def card_row(name):
    """The numbers in the card's table row that starts with `name`."""
    cells = re.search(rf"^\| {re.escape(name)} \|(.*)", CARD, re.MULTILINE)[1]
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,.]*", cells)]


def with_total(numbers):
    return [*numbers, sum(numbers)]


def answers(*names):
    rows = corpustools.read_standoff([FOLDER / f"{name}.ana" for name in names]).to_pylist()
    found = {row["anaphor"]: row["antecedent"] or "" for row in rows}
    assert len(found) == len(rows), "an anaphor has one antecedent at most"
    return found


@pytest.fixture(scope="module")
def candidates():
    with (FOLDER / "candidates.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def corpora(data):
    return {name: corpustools.Corpus(data / name, format="conllu") for name in TREEBANKS}


def test_the_files_hold_addresses_and_no_text(candidates):
    for path in FOLDER.glob("*.ana"):
        assert re.fullmatch(r"(AN[AT] \S+ \d+ \d+\n)+", path.read_text(encoding="utf-8"))
    assert list(candidates[0]) == ["doc", "anaphor", "treebank", "chosen_by"]


def test_the_card_counts_the_candidates_and_their_anaphors(candidates):
    gold = answers(*TREEBANKS)
    assert gold.keys() <= {row["anaphor"] for row in candidates}
    for reason in ("both", "noun", "extended", "sample"):
        chosen = [row["anaphor"] for row in candidates if row["chosen_by"] == reason]
        assert card_row(f"`{reason}`") == [len(chosen), len(gold.keys() & chosen)]
    judged = [[row for row in candidates if row["treebank"] == name] for name in TREEBANKS]
    documents = [{row["doc"] for row in rows if row["anaphor"] in gold} for rows in judged]
    assert card_row("judged") == with_total([len(rows) for rows in judged])
    assert card_row("anaphors") == with_total([len(answers(name)) for name in TREEBANKS])
    assert card_row("documents with an anaphor") == with_total([len(ids) for ids in documents])


def test_the_cards_bound_on_missed_anaphors_follows_from_the_sample():
    bound = int(re.search(r"cannot rule out up to\s(\d+)", CARD)[1])
    assert hypergeom.pmf(0, 880, bound, 100) >= 0.05 > hypergeom.pmf(0, 880, bound + 1, 100)


def test_the_cards_command_gives_its_agreement(run, monkeypatch):
    monkeypatch.chdir(FOLDER)
    command = re.search(r"^corpustools (agree .*)", CARD, re.MULTILINE)[1]
    steps = json.loads(run(*command.split(), "--json").stdout)["steps"]
    for step, row in (("anaphor", "is it an anaphor?"), ("antecedent", "which span is its antecedent?")):
        items, measures = steps[step]["items"], steps[step]["measures"]
        differences = items * (1 - measures["percent"]["value"])
        kappa = measures["fleiss"]
        assert card_row(row) == pytest.approx([items, differences, kappa["value"], *kappa["ci"]], abs=0.0005)


def test_settling_changed_only_what_the_passes_differed_on(candidates):
    gold, first, second = answers(*TREEBANKS), answers("pass-a"), answers("pass-b")
    sides = Counter(
        (gold.get(anaphor) == first.get(anaphor), gold.get(anaphor) == second.get(anaphor))
        for anaphor in (row["anaphor"] for row in candidates)
    )
    assert sides == {(True, True): 336, (False, True): 14, (True, False): 1}
    assert "14 as pass B had them, and 1 as pass A" in CARD


def test_every_file_fits_the_treebanks(data, candidates):
    documents = {row["doc"] for row in candidates}
    corpus = corpustools.Corpus([data / name for name in TREEBANKS], format="conllu", docs=documents)
    for names in (TREEBANKS, ["pass-a"], ["pass-b"]):
        assert corpustools.check_standoff([FOLDER / f"{name}.ana" for name in names], corpus) == []


def tagged_noun(document):
    return [
        f"{sentence.id}:{at}-{at + 1}"
        for sentence in document.sentences
        for at, token in enumerate(sentence.tokens)
        if token.form.lower() in ("one", "ones") and token.upos == "NOUN"
    ]


def test_every_noun_and_every_match_was_judged(corpora, candidates):
    occurrences = []
    for name, corpus in corpora.items():
        mined = corpustools.mine(corpus, templates="extended", all=True).to_pylist()
        occurrences.append(len(mined))
        reasons = {row["anaphor"]: row["chosen_by"] for row in candidates if row["treebank"] == name}
        nouns = corpus.map(tagged_noun, Wanted(words=frozenset({"one", "ones"})))
        assert {anaphor for found in nouns for anaphor in found} == {
            anaphor for anaphor, reason in reasons.items() if reason in ("both", "noun")
        }
        assert {row["anaphor"] for row in mined if row["template"]} <= reasons.keys()
        assert reasons.keys() <= {row["anaphor"] for row in mined}
    assert card_row("occurrences of *one* and *ones*") == with_total(occurrences)


def antecedent_counts(gold, places):
    counts = Counter()
    for anaphor, antecedent in gold.items():
        if not antecedent:
            counts["no antecedent in the window"] += 1
            continue
        (one,), (noun,) = parse_address(anaphor), parse_address(antecedent)
        back = places[one.sentence] - places[noun.sentence]
        counts["antecedent " + ("in the same sentence", "one sentence back", "two sentences back")[back]] += 1
        counts["antecedent of several tokens"] += noun.end - noun.start > 1
        counts["antecedent after its anaphor"] += back == 0 and noun.start > one.start
    return counts


def test_the_card_counts_the_antecedents(corpora):
    counts = []
    for name, corpus in corpora.items():
        indexes = corpus.map(lambda document: document.sentence_index, Wanted(sentences=frozenset()))
        places = {sentence: at for index in indexes for sentence, at in index.items()}
        counts.append(antecedent_counts(answers(name), places))
    assert len(counts[0]) == 6
    for row in counts[0]:
        assert card_row(row) == with_total([each[row] for each in counts])
