"""Documents with the same text are in one split."""

import hashlib
import json
from collections import Counter, defaultdict

import pandas as pd
import pytest

from corpustools import Corpus, InputError, split

SETTINGS = [{}, {"folds": 5}, {"ratios": [1, 1]}, {"stratify": "^(.)"}, {"stratify": "^", "folds": 3}]


@pytest.fixture
def corpus(write):
    def corpus(texts):
        records = (
            {
                "format": "corpustools-corpus",
                "version": 1,
                "id": doc,
                "sentences": [{"id": f"{doc}.1", "tokens": [{"form": form} for form in text.split()]}],
            }
            for doc, text in texts.items()
        )
        return write("corpus.jsonl", "".join(json.dumps(record) + "\n" for record in records))

    return corpus


def splits(inputs, **settings):
    return {row["doc"]: row["split"] for row in split(inputs, **settings).to_pylist()}


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("seed", range(3))
def test_copies_share_a_split_also_across_strata(corpus, settings, seed):
    texts = {f"{'ab'[n % 2]}{n}": f"text {n % 33}" for n in range(100)}
    found = splits(corpus(texts), seed=seed, **settings)
    assert found.keys() == texts.keys()
    assert len({(texts[doc], name) for doc, name in found.items()}) == 33
    assert len(set(found.values())) > 1


def test_other_tokens_and_composed_letters_make_no_other_text(corpus):
    found = splits(corpus({"a": "do n't caf\xe9", "b": "don't cafe\u0301", "c": "don't tea"}), folds=1000)
    assert found["a"] == found["b"] != found["c"]


def test_a_document_without_a_copy_is_placed_by_the_hash_of_its_id(corpus):
    texts = {f"d{n}": f"text {n}" for n in range(60)} | {f"empty{n}": "" for n in range(20)}
    halves = {doc: "train" if hashlib.sha256(f"0\0{doc}".encode()).digest()[0] < 128 else "test" for doc in texts}
    copies = {f"e{n}": f"text {n}" for n in range(20)}
    assert halves.items() <= splits(corpus(texts | copies), ratios=[1, 1]).items()


@pytest.mark.parametrize("seed", range(5))
def test_strata_with_copies_are_still_divided_exactly(corpus, seed):
    texts = {f"{group}{n}": f"{group} {n % 35}" for group in "ab" for n in range(50)}
    counts = Counter((doc[0], name) for doc, name in splits(corpus(texts), stratify="^(.)", seed=seed).items())
    assert [counts[group, name] for group in "ab" for name in ("train", "dev", "test")] == [40, 5, 5] * 2


@pytest.mark.parametrize("stratify", [None, "^"])
def test_a_new_copy_joins_the_document_that_is_kept(corpus, write, stratify):
    lists = write("lists/test.id", "".join(f"old{n}\n" for n in range(10))).parent
    texts = {f"{age}{n}": f"text {n}" for age in ("new", "old") for n in range(10)}
    assert splits(corpus(texts), keep=lists, stratify=stratify) == dict.fromkeys(texts, "test")


def test_lists_that_divide_a_text_are_refused_until_one_copy_is_taken_off(corpus, write, run):
    path, lists = corpus({"a": "same", "b": "same"}), write("lists/train.id", "a\n").parent
    write("lists/test.id", "b\n")
    said = run("split", path, "--keep", lists, status=1).stderr
    assert "b in test.id has the text of a in train.id" in said
    assert "--keep" in said
    write("lists/train.id", "")
    assert splits(path, keep=lists) == {"a": "test", "b": "test"}


def test_a_table_has_its_texts_from_the_corpus(corpus, run):
    path = corpus({"a": "same", "b": "same", "c": "other"})
    rows = run("split", "--folds", 1000, "--corpus", path, input="doc,anaphor\na,a.1:0-1\nb,b.1:0-1\n").rows()
    assert [row["split"] for row in rows] == [splits(path, folds=1000)["a"]] * 2
    with pytest.raises(InputError, match="no document 'z'"):
        split(pd.DataFrame({"doc": ["a", "z"]}), corpus=path)


@pytest.mark.parametrize(
    ("column", "words", "parts"), [("left", "x", 1), ("antecedent_text", "vwxyz", 1), ("antecedent_text", "x", 2)]
)
def test_a_table_alone_tells_copies_by_running_text_or_many_links(column, words, parts):
    table = pd.DataFrame({"doc": doc, "anaphor_text": "one", column: word} for doc in "ab" for word in words)
    assert len(set(splits(table, folds=1000).values())) == parts


def test_no_text_of_ewt_is_in_two_splits(data):
    corpus = Corpus(data / "ewt", format="conllu")
    found, by_text = splits(corpus, folds=10), defaultdict(list)
    for document in corpus:
        by_text["".join(token.form for sentence in document.sentences for token in sentence.tokens)].append(
            found[document.id]
        )
    assert len(by_text) < len(found)
    assert all(len(set(names)) == 1 for names in by_text.values())
