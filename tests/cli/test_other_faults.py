"""A full disk or Ctrl-C while a study, tagged text, a model or predictions are written changes nothing."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from corpustools import UsageError
from corpustools.tagging.taggers import get_tagger

STORED = Path(__file__).parent.parent / "promises" / "stored"
COMMANDS = {
    "create": "annotate create new.db --task one-anaphora --corpus english --candidates mined.tsv --jobs 1",
    "export": "annotate export study-1.db -o old.tsv",
    "tag": "tag story.txt -o old.tsv --jobs 1",
    "train": "train one-anaphora --corpus english --train gold.ana --model linear --epochs 1 -o model --jobs 1",
    "predict": "predict builtin english -o old.tsv --jobs 1",
}


@pytest.fixture(params=COMMANDS)
def command(request, run, samples, tmp_path, monkeypatch):
    """Its arguments, in a folder with its inputs and an older result."""
    if request.param == "train":
        pytest.importorskip("torch")
    if request.param == "tag":
        try:
            get_tagger("nltk")
        except UsageError as error:
            pytest.skip(str(error))
    monkeypatch.chdir(tmp_path)
    shutil.copytree(samples / "english", "english")
    shutil.copytree(STORED / "one-anaphora-1", "model")
    for file in (samples / "story.txt", samples / "standoff/gold.ana", STORED / "study-1.db"):
        shutil.copy(file, tmp_path)
    run("mine", "english", "-o", "mined.tsv", "--jobs", 1)
    Path("old.tsv").write_bytes(b"old")
    return COMMANDS[request.param].split()


def contents():
    """Without SQLite's own files beside the study, which it may leave empty on a full disk."""
    return {
        path: path.is_file() and path.read_bytes() for path in Path().rglob("*") if "study-1.db-" not in path.name
    }


@contextmanager
def full_disk(monkeypatch):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_is_one_line_of_error(run, command, monkeypatch):
    before = contents()
    with full_disk(monkeypatch):
        result = run(*command, status=1)
    assert len(result.stderr.splitlines()) == 1 and ": cannot " in result.stderr
    assert contents() == before


def test_ctrl_c_when_the_first_file_is_all_but_in_place_says_nothing(run, command, monkeypatch):
    def interrupt(*paths):
        raise KeyboardInterrupt

    before = contents()
    monkeypatch.setattr(Path, "replace", interrupt)
    assert run(*command, status=130).stderr == ""
    assert contents() == before
