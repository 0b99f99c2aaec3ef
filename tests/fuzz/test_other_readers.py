"""Damaged configs, requests, model cards, word vectors and raw text give a result, or an error with a place."""

import json
import math
import re
import shutil
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import pytest

import corpustools
from corpustools import InputError, UsageError
from corpustools.annotation import annotators, session
from corpustools.annotation.study import open_study

STORED = Path(__file__).parent.parent / "promises" / "stored"
TEXT = ["We bought a house with a garden .", "The roof leaks .", "I want a new one ."]
CANDIDATES = {
    "bridging": "anaphor\tantecedent\nd.1:6-7\td.1:3-4\nd.2:1-2\td.1:3-4\nd.2:1-2\td.1:6-7\n",
    "one-anaphora": "anaphor\nd.2:1-2\nd.3:4-5\n",
}
CONFIG = """version = 1
title = { en = "Houses", ja = "家" }
language = "en"
task_size = 4
gold_every = 2
[[practice]]
text = ["I saw a {ship} in the {harbour}.", "The [mast] was bent."]
answer = ["ship"]
optional = "harbour"
explanation = "It is *its* mast."
[[gold]]
anaphor = "d.2:1-2"
answer = "d.1:3-4"
"""


@contextmanager
def result_or_error_in(path, damaged, *other_places):
    try:
        with corpustools.collect_notes():
            yield
    except InputError as error:
        assert str(error.path).startswith(tuple(map(str, (path, *other_places)))), damaged
        assert len(str(error).splitlines()) <= 2, damaged
    except Exception as error:
        error.add_note(repr(damaged)[:5000])
        raise


@pytest.fixture
def create(write, conllu, tmp_path):
    corpus = write("d.conllu", "".join(conllu(*sentence.split()) for sentence in TEXT))

    def create(task, config):
        study, candidates = tmp_path / "study.db", write("candidates.tsv", CANDIDATES[task])
        study.unlink(missing_ok=True)
        corpustools.create_study(
            study, task=task, corpus=corpus, candidates=candidates, config=config, annotators=["a"]
        )
        return study

    return create


@pytest.mark.parametrize("task", CANDIDATES)
def test_a_config_gives_a_study_whose_practice_can_be_passed(mutations, create, write, task):
    default = (files("corpustools.tasks") / "defaults" / f"{task}.toml").read_bytes()
    made = 0
    for damaged in [*mutations(CONFIG.encode(), 1, 40), *mutations(default, 2, 15)]:
        with (
            result_or_error_in(config := write("study.toml", damaged), damaged),
            open_study(create(task, config)) as study,
        ):
            token = annotators.named(study, "a")["token"]
            session.begin(study, token)
            for number in range(study.settings.practice):
                key = session.practise(study, token, number, ["[NULL]"])["answer"]
                assert session.practise(study, token, number, **key)["right"]
            assert session.view(study, token)["stage"] == "question"
            made += 1
    assert made


@pytest.mark.parametrize("task", CANDIDATES)
def test_a_request_is_served_or_refused_as_the_clients_fault(mutations, create, write, task):
    pytest.importorskip("fastapi")
    from starlette.testclient import TestClient

    from corpustools.annotation.app import make_app

    path = create(task, write("study.toml", CONFIG))
    owner, entry, own = corpustools.study_links(path, url="http://testserver")["link"].to_pylist()
    requests = [
        ("POST", entry, {"worker": "sim01", "key": "0123456789abcdef" * 2}),
        ("POST", f"{own}/practice", {"number": 0, "antecedents": ["0:3-4"], "best": ""}),
        ("POST", f"{own}/answer", {"ticket": 1, "antecedents": ["0:3-4"], "best": ""}),
        ("POST", f"{own}/view", {"step": 0}),
        ("PUT", f"{owner}/disputes/{1 if task == 'bridging' else 2}", {"antecedents": ["0:3-4"]}),
        ("POST", f"{owner}/annotators", {"annotator": "b"}),
        ("POST", f"{owner}/verify", {"code": "KW7HT4XMAC"}),
        ("POST", f"{owner}/exclude", {"annotator": "b", "excluded": True}),
    ]
    with (
        open_study(path) as study,
        TestClient(make_app(study), headers={"Content-Type": "application/json"}) as web,
    ):
        web.post(f"{own}/begin")
        for seed, (method, link, body) in enumerate(requests):
            web.post(f"{own}/view", json={})
            web.request(method, link, json=body).raise_for_status()
            for damaged in [*mutations(json.dumps(body).encode(), seed, 12), b"[" * 60_000]:
                reply = web.request(method, link, content=damaged)
                assert reply.is_success or reply.is_client_error, damaged
        assert {web.get(f"{owner}/{route}").status_code for route in ("status", "export", "links")} == {200}


@pytest.mark.parametrize(("name", "corpus"), [("bridging-1", "bicycle.knp"), ("one-anaphora-1", "ones.xml")])
def test_a_models_card_gives_scores_from_0_to_1(mutations, tmp_path, name, corpus):
    pytest.importorskip("torch")
    folder = shutil.copytree(STORED / name, tmp_path / "model")
    card = json.loads((folder / "model.json").read_bytes())
    for unread in ("schedule", "dev", "result", "files"):
        card.pop(unread, None)
    for damaged in [*mutations(json.dumps(card, indent=0).encode(), 3, 30), b"[" * 100_000]:
        (folder / "model.json").write_bytes(damaged)
        with result_or_error_in(folder, damaged, STORED / corpus):
            scores = corpustools.predict(folder, STORED / corpus, device="cpu")["score"].to_pylist()
            assert all(0 <= score <= 1 for score in scores)


@pytest.mark.parametrize("name", ["a.vec", "a.bin"])
def test_a_file_of_word_vectors_gives_finite_ones(mutations, write, name):
    pytest.importorskip("torch")
    models = pytest.importorskip("gensim.models")
    from corpustools.resolvers.one_anaphora.vectors import published_vectors

    path = write(name, "4 3\nthe 3 4 0.5\nLeeds 0 2 1e-3\nmug -1 0 2\n屋根 1 1 1\n")
    if name == "a.bin":
        made = models.FastText([["the", "mug"]], vector_size=2, min_count=1, bucket=4, max_n=3, workers=1)
        models.fasttext.save_facebook_model(made, str(path))
    for damaged in mutations(path.read_bytes(), 4, 100):
        with result_or_error_in(write(name, damaged), damaged):
            found = published_vectors(path, ["mug"]).of(["the", "mug", "mugs"])
            assert found.numel() and all(map(math.isfinite, found.flatten()))


@pytest.mark.parametrize("tagger", ["nltk", "spacy"])
def test_raw_text_gives_tokens_at_their_offsets(mutations, write, tmp_path, tagger):
    text = "“I can’t,” she said… \"Take one (Dr. Lee's).\"\r\n\r\nIt's $3.50—gonna buy _two_? 😀 Cafe\u0301.\n"
    tagged = tmp_path / "tagged.conllu"
    try:
        corpustools.tag(write("a.txt", text), tagged, tagger=tagger)
    except UsageError as error:
        pytest.skip(str(error))
    for damaged in mutations(text.encode(), 5, 30):
        with result_or_error_in(path := write("a.txt", damaged), damaged):
            corpustools.tag([path, write("b.txt", "Yes")], tagged, tagger=tagger)
            source = damaged.decode("utf-8-sig")
            *own, _ = corpustools.Corpus(tagged)
            for token in (
                token for document in own for sentence in document.sentences for token in sentence.tokens
            ):
                start, end = map(int, re.search(r"TokenRange=(\d+):(\d+)", token.extra["conllu:misc"]).groups())
                assert source[start:end] == token.form
