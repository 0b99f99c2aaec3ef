"""For every pair of writable formats: what both hold survives, and all else is reported."""

import json
from collections import Counter
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpustools import Corpus, convert

EVERYTHING = {
    "forms",
    "tags",
    "lemmas",
    "plain",
    "gapped",
    "cut",
    "labels",
    "entities",
    "bridge",
    "Part of",
    "outside",
    "scores",
}
HOLDS = {
    "jsonl": EVERYTHING,
    "parquet": EVERYTHING,
    "brat": EVERYTHING - {"forms", "tags", "lemmas"},
    "webanno": EVERYTHING - {"gapped"},
    "conllu": {"forms", "tags", "lemmas", "plain", "gapped", "labels", "entities", "bridge"},
    "conll2012": {"forms", "tags", "plain", "entities"},
    "vrt": {"forms", "tags", "lemmas"},
    "knp": {"forms", "lemmas"},
}
REPORTED_AS = {
    "forms": "token",
    "tags": "tags",
    "lemmas": "lemmas",
    "plain": "mentions",
    "gapped": "mentions",
    "cut": "mentions",
    "labels": "labels",
    "entities": "coreference links",
    "scores": "scores",
}
WORDS = [
    "word",
    "😀",
    "é😀x",
    "屋根",
    "#",
    "*",
    "_",
    "<s>",
    "a|b",
    "a\\t",
    "(1)",
    "->",
    "[2]",
    "&amp;",
    '"',
    "EOS",
    "a;b",
    "%2D",
]
LABELS = ["", "person", "a b", "x-y|z", "*", "人[1]"]


@st.composite
def documents(draw, kinds):
    """A document in our JSON Lines that has only these kinds of things. Its mentions nest and share edges."""
    sentences, spans = [], []
    for index in range(draw(st.integers(1, 3))):
        forms = draw(st.lists(st.sampled_from(WORDS), min_size=4, max_size=6))
        tokens = [{"form": form, "after": draw(st.sampled_from([" ", " ", "", "  "]))} for form in forms]
        tokens[-1]["after"] = draw(st.sampled_from(["\n", "\r\n", "\r\n\r\n"]))
        for token, (field, kind) in product(tokens, (("tag", "tags"), ("lemma", "lemmas"))):
            token[field] = draw(st.sampled_from(["N|N", "<&>", "a;[1]"])) if kind in kinds else ""
        sentences.append({"id": f"doc-{index + 1}", "tokens": tokens})
        shapes = [[(0, 4)], [(0, 1)], [(1, 4)], [(1, 3)], [(2, 3)]] if "plain" in kinds else []
        shapes += [[(0, 1), (2, 4)]] if "gapped" in kinds else []
        shapes += [[(3, 4, 1)]] if "cut" in kinds and len(forms[3]) > 1 else []
        for shape in (
            draw(st.lists(st.sampled_from(shapes), unique_by=str, min_size=2, max_size=4)) if shapes else ()
        ):
            # CorefUD lets no two mentions of one entity cross, as one with a gap would.
            entities = ["", "gapped"] if len(shape) > 1 else ["", "a", "b c"]
            spans.append(
                {
                    "id": f"s{len(spans)}",
                    "kind": "mention",
                    "pieces": [
                        dict(zip(("sentence", "start", "end", "cut_left"), (index, *run), strict=False))
                        for run in shape
                    ],
                    "label": draw(st.sampled_from(LABELS)) if "labels" in kinds else "",
                    "entity": draw(st.sampled_from(entities)) if "entities" in kinds else "",
                }
            )
    relations = []
    for kind in sorted(kinds & {"bridge", "Part of", "outside"}) if spans else ():
        target, source = draw(st.permutations(spans))[:2]
        if kind == "bridge":  # CorefUD links entities, not mentions
            source["entity"] = target["entity"] = ""
        end = {"exophor": "[Other:Person]"} if kind == "outside" else {"target": target["id"]}
        relations.append(
            {"kind": kind, "source": source["id"], **end, "extra": {"score": "0.25"} if "scores" in kinds else {}}
        )
    return {
        "format": "corpustools-corpus",
        "version": 1,
        "id": "doc",
        "sentences": sentences,
        "spans": spans,
        "relations": relations,
    }


def contents(path):
    """By kind, what a file holds. A mention is the numbers of its characters, whitespace apart."""
    (document,) = Corpus(path)
    tokens = [token for sentence in document.sentences for token in sentence.tokens]
    characters, count = {}, 0
    for index, sentence in enumerate(document.sentences):
        for at, token in enumerate(sentence.tokens):
            characters[index, at] = list(range(count, count := count + len(token.form)))
    found = {kind: Counter() for kind in EVERYTHING}
    for kind, field in (("forms", "form"), ("tags", "tag"), ("lemmas", "lemma")):
        numbered = zip(characters.values(), tokens, strict=True)
        found[kind].update(
            (numbers[0], getattr(token, field)) for numbers, token in numbered if getattr(token, field)
        )
    places = {}
    for span in document.spans:
        runs = [[n for at in range(p.start, p.end) for n in characters[p.sentence, at]] for p in span.pieces]
        kept = (run[p.cut_left : len(run) - p.cut_right] for run, p in zip(runs, span.pieces, strict=True))
        places[span.id] = tuple(number for run in kept for number in run)
    for span in document.mentions():
        found["plain"][places[span.id]] += 1
        found["labels"].update([(places[span.id], span.label)] if span.label else [])
    for mentions in document.entities().values():
        found["entities"].update(pairwise(sorted(places[span.id] for span in mentions)))
    for link in document.relations:
        key = (places[link.source], places.get(link.target), link.exophor)
        found.setdefault(link.kind, Counter())[key] += 1
        found["scores"].update([(key, link.extra["score"])] if "score" in link.extra else [])
    return "".join(token.form for token in tokens), found


def stored(tmp_path_factory, document):
    folder = tmp_path_factory.mktemp("trip")
    (folder / "source.jsonl").write_text(json.dumps(document))
    return folder


@pytest.mark.parametrize(("first", "second"), list(product(HOLDS, HOLDS)))
@settings(max_examples=8)
@given(data=st.data())
def test_what_both_formats_hold_survives_the_way_there_and_back(tmp_path_factory, first, second, data):
    shared = HOLDS[first] & HOLDS[second]
    folder = stored(tmp_path_factory, data.draw(documents(shared)))
    steps = [("source.jsonl", "a", first), ("a", "b", second), ("b", "c", first)]
    for source, target, format in steps:
        from_brat = any((folder / source).glob("*.ann"))
        convert(
            folder / source, folder / target, to=format, tokens_from=folder / "source.jsonl" if from_brat else None
        )
    (text, before), (text_after, after) = contents(folder / "source.jsonl"), contents(folder / "c")
    assert text_after == text
    assert {kind: after[kind] for kind in shared} == {kind: before[kind] for kind in shared}


@pytest.mark.parametrize(("first", "second"), list(product(HOLDS, HOLDS)))
@settings(max_examples=8)
@given(data=st.data())
def test_whatever_does_not_arrive_is_reported(tmp_path_factory, first, second, data):
    folder = stored(tmp_path_factory, data.draw(documents(HOLDS[first])))
    convert(folder / "source.jsonl", folder / "a", to=first)
    lost = convert(folder / "a", folder / "b", to=second)
    (_, before), (_, after) = contents(folder / "a"), contents(folder / "b")
    if second == "knp":  # which has its own names for these
        after["bridge"] = after.get("ノ", Counter())
        after["outside"] = Counter((*key[:2], "[Other:Person]") for key in after["outside"])
    for kind, things in before.items():
        reported = sum(
            number for name, number in lost.items() if name.startswith(REPORTED_AS.get(kind, "relations"))
        )
        assert reported >= (things - after[kind]).total(), (kind, lost)
    if first == second or second in ("jsonl", "parquet"):
        assert lost == {}
