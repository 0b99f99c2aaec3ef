import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import corpustools
from corpustools.resolvers import RESOLVERS, bridging, trained_models
from corpustools.resolvers.base import Trained

STORED = Path(__file__).parent.parent / "promises" / "stored"
CORPORA = {"bridging-1": "bicycle.knp", "one-anaphora-1": "ones.xml"}
GONE = object()


def test_a_baseline_is_added_in_one_place(run, write, conllu, monkeypatch):
    def first_noun(tree, anaphor, candidates):
        return min((candidate for candidate in candidates if candidate < anaphor), default=None)

    monkeypatch.setitem(RESOLVERS, "first-noun", bridging.baseline(first_noun))
    corpus = write("a.conllu", conllu("house/NOUN", "and/CCONJ", "roof/NOUN", "and/CCONJ", "door/NOUN"))
    rows = [row for row in run("predict", "first-noun", corpus).rows() if float(row["score"])]
    assert [row["antecedent_text"] or row["antecedent"] for row in rows] == ["[NULL]", "house", "house"]
    assert "first-noun" in run("predict", "first", corpus, status=1).stderr


def test_a_trained_model_is_added_in_one_place(samples, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from corpustools.resolvers.one_anaphora import models

    class Rigid(models.Linear):
        def forward(self, instances):
            return 0 * super().forward(instances)

    monkeypatch.setattr(models, "Rigid", Rigid, raising=False)
    monkeypatch.setitem(RESOLVERS, "rigid", Trained("one-anaphora", "one_anaphora.models:Rigid"))
    corpus = samples / "english"
    corpustools.train_one_anaphora(corpus, samples / "standoff/gold.ana", tmp_path, model="rigid", epochs=1)
    assert corpustools.predict(tmp_path, corpus)["antecedent"].to_pylist() == [""] * 43  # every logit ties


def test_the_command_offers_each_one_anaphora_model(run):
    assert f"[{'|'.join(trained_models('one-anaphora'))}]" in run("train", "one-anaphora", "--help").stdout


def test_a_baseline_loads_no_library_of_training(samples):
    script = """
import sys
from corpustools.resolvers import predict
for name, corpus in (("builtin", "english"), ("dependent", "japanese")):
    predict(name, corpus).to_arrow()
print(sorted({"torch", "pydantic", "matplotlib"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=samples, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


def test_a_folder_may_be_named_like_a_trained_model(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(shutil.copytree(STORED / "one-anaphora-1", tmp_path / "bert").parent)
    corpus = STORED / "ones.xml"
    assert corpustools.predict("bert", corpus) == corpustools.predict(STORED / "one-anaphora-1", corpus)


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("bridging-1", "task", "coreference"),
        ("bridging-1", "version", "1"),
        ("bridging-1", "files", "weights.safetensors"),
        ("bridging-1", "settings.hidden", "8"),
        ("bridging-1", "settings.hidden", 0),
        ("bridging-1", "settings.loss", "hinge"),
        ("bridging-1", "settings.spaced", 1),
        ("bridging-1", "settings.colour", "red"),
        ("bridging-1", "settings.max_length", 10**6),
        ("bridging-1", "calibration.bias", float("nan")),
        ("bridging-1", "calibration.weights", [1, 2]),
        ("bridging-1", "features", ["a", "a"]),
        ("bridging-1", "data.train.units", GONE),
        ("bridging-1", "data.train.max_distance", -1),
        ("one-anaphora-1", "settings.model", "bridging"),
        ("one-anaphora-1", "settings.model", GONE),
        ("one-anaphora-1", "cues.selection", GONE),
    ],
)
def test_a_damaged_card_is_refused_by_its_file_and_key(tmp_path, name, key, value):
    pytest.importorskip("torch")
    path = shutil.copytree(STORED / name, tmp_path / "model") / "model.json"
    card = inner = json.loads(path.read_bytes())
    *parents, last = key.split(".")
    for parent in parents:
        inner = inner[parent]
    inner[last] = value
    if value is GONE:
        del inner[last]
    path.write_text(json.dumps(card))
    with pytest.raises(corpustools.InputError, match=rf"model\.json: the model is damaged: {key}\b"):
        corpustools.predict(path.parent, STORED / CORPORA[name])
