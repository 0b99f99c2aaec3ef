"""A task that is written in one file gets a study, an export, agreement and gold. Its answers are simulated."""

import krippendorff
import pytest

import corpustools
from corpustools import tasks
from corpustools.annotation import adjudication, annotators, session
from corpustools.annotation.study import Refusal, open_study


class OtherAnaphora(tasks.Linking):
    """Which one of the framed nouns is "the other" apart from?"""

    name = "other-anaphora"
    workers = 2

    def defaults(self, *, japanese):
        practice = {"text": ["One {cup} broke on the {floor}.", "Take the [other]."], "answer": "cup"}
        return {"title": "Other than what?", "instructions": "Select one noun.", "practice": [practice]}

    def checked_selection(self, question, antecedents, best):
        if len(antecedents) != 1:
            raise ValueError("select exactly one")
        return super().checked_selection(question, antecedents, best)


class Similarity(tasks.Task):
    """The protocol's defaults alone: any of the candidates, each a yes or a no."""

    name = "similar"


@pytest.fixture
def study(monkeypatch, write, conllu, run, tmp_path):
    def study(task):
        monkeypatch.setitem(tasks.TASKS, task.name, task)
        corpus = write("d.conllu", conllu("cat/NOUN", "dog/NOUN", "other/NOUN") * 4)
        pairs = "".join(f"d.{n}:2-3,d.{n}:{at}-{at + 1}\n" for n in range(1, 5) for at in (0, 1))
        flags = ["--corpus", corpus, "--candidates", write("pairs.csv", f"anaphor,antecedent\n{pairs}")]
        run("annotate", "create", tmp_path / "s.db", "--task", task.name, "--annotators", "a,b", *flags)
        return tmp_path / "s.db"

    return study


def work(path, name, choices):
    """`choices` has, by the anaphor's sentence, the candidate to select, or `None` for no anaphor."""
    with open_study(path) as study:
        token = annotators.named(study, name)["token"]
        view = session.begin(study, token)
        if view["stage"] == "practice":
            assert not session.practise(study, token, 0, ["0:5-6"])["right"]
            assert session.practise(study, token, 0, ["0:1-2"])["right"]
            view = session.view(study, token)
        while view["stage"] == "question":
            choice = choices[study.value("SELECT question FROM assignments WHERE ticket = ?", view["ticket"]) - 1]
            offered = [candidate["address"] for candidate in view["question"]["candidates"]]
            view = session.answer(study, token, view["ticket"], ["[NULL]" if choice is None else offered[choice]])


def test_a_task_of_links(study):
    path = study(OtherAnaphora())
    work(path, "a", [0, 1, None, 0])
    work(path, "b", [0, 1, None, 1])
    judgments = corpustools.export_study(path)
    steps = corpustools.agree(judgments)["steps"]
    assert [step["measures"]["percent"]["value"] for step in steps.values()] == pytest.approx([1, 2 / 3])
    assert corpustools.study_status(path)["agreement"]["steps"] == steps
    assert corpustools.aggregate(judgments)["antecedent"].to_pylist() == ["d.1:0-1", "d.2:1-2", "[NULL]", ""]
    with open_study(path) as opened, opened.writing():
        with pytest.raises(Refusal, match="exactly one"):
            adjudication.decide(opened, 4, ["2:0-1", "2:1-2"])
        adjudication.decide(opened, 4, ["2:1-2"])
    gold = corpustools.export_study(path, gold=True)
    assert gold["antecedent"].to_pylist() == ["d.1:0-1", "d.2:1-2", "[NULL]", "d.4:1-2"]


def test_a_task_of_labels(study):
    path = study(Similarity())
    work(path, "a", [0, 1, 0, 0])
    work(path, "b", [0, 1, 0, 1])
    judgments = corpustools.export_study(path)
    said = [[row["label"] == "yes" for row in judgments.to_pylist() if row["annotator"] == who] for who in "ab"]
    expected = krippendorff.alpha([list(map(int, own)) for own in said], level_of_measurement="nominal")
    assert corpustools.study_status(path)["agreement"]["measures"]["alpha"]["value"] == pytest.approx(expected)
    kept = corpustools.aggregate(judgments, keep="yes")["antecedent"].to_pylist()
    assert kept == corpustools.export_study(path, gold=True)["antecedent"].to_pylist()
    assert kept == ["d.1:0-1", "d.2:1-2", "d.3:0-1"]
