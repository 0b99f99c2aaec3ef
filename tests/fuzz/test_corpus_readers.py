"""Whatever the damage to a file, each step ends in a result or in an error that names the place."""

import shutil
from functools import partial
from itertools import cycle
from pathlib import Path

import pytest

import corpustools
from corpustools import InputError

SPECIMENS = Path(__file__).parent.parent / "formats/specimens"
RULES = Path(corpustools.__file__).parent / "candidates"
FILES = sorted(path.relative_to(SPECIMENS).as_posix() for path in SPECIMENS.glob("*/**/*.*"))
TARGETS = [name for name, holds in corpustools.list_formats().items() if holds]
MEANINGS = {"=": "identity", "ノ": "bridge", "part": "split-antecedent"}


def result_of(step, *, lines=True):
    """`None` for a refusal, which must have its place."""
    try:
        with corpustools.collect_notes():
            return step()
    except InputError as error:
        assert error.path, error
        assert error.line or not lines or not Path(error.path).is_file(), error
        return None


def run_steps(path, format, target, output):
    corpus = corpustools.Corpus(path, format=format)
    outcome = partial(result_of, lines=format != "parquet")
    faults = outcome(partial(corpustools.validate, corpus))
    assert all(fault.path for fault in faults)
    if outcome(partial(corpustools.stats, corpus)) is None:
        assert faults, "validate passes what stats refuses"
        result_of(partial(corpustools.mine, corpus), lines=False)
        return False
    result_of(partial(corpustools.mine, corpus, templates="extended"), lines=False)
    result_of(partial(corpustools.pairs, corpus), lines=False)
    outcome(partial(corpustools.links, corpus))
    for to, meanings in ((target, None), ("conllu", MEANINGS), (format, None)):
        if to in TARGETS:
            result_of(partial(corpustools.convert, corpus, output / to, to=to, map=meanings), lines=False)
    return True


def fuzz(damaged, copies, path, format, output):
    """The file that a failure leaves at `damaged` reproduces it."""
    assert run_steps(path, format, "jsonl", output)
    for copy, target in zip(copies, cycle(TARGETS)):
        damaged.write_bytes(copy)
        run_steps(path, format, target, output)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_corpus_is_read_or_refused(mutations, tmp_path, name):
    format = name.partition("/")[0]
    folder = shutil.copytree(SPECIMENS / format, tmp_path / format)
    path = folder / {"brat": "a.ann", "mmax2": "a.mmax"}.get(format, Path(name).name)
    fuzz(tmp_path / name, mutations((SPECIMENS / name).read_bytes(), name, 15), path, format, tmp_path / "out")


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
@pytest.mark.parametrize("origin", ["brat", "conllu", "knp", "vrt", "webanno"])
def test_a_damaged_stored_corpus_is_read_or_refused(mutations, tmp_path, origin, format):
    path = tmp_path / f"stored.{format}"
    corpustools.convert(SPECIMENS / origin, path)
    fuzz(path, mutations(path.read_bytes(), origin, 8), path, format, tmp_path / "out")


def test_a_damaged_standoff_file_is_read_or_refused(mutations, samples, write):
    for copy in mutations((samples / "standoff/gold.ana").read_bytes(), 0, 25):
        path = write("a.ana", copy)
        faults = result_of(partial(corpustools.check_standoff, path, samples / "english"), lines=False)
        links = result_of(partial(corpustools.read_standoff, path, corpus=samples / "english"))
        assert links is not None or faults != [], "check passes what read refuses"
        if (links := result_of(partial(corpustools.read_standoff, path))) is not None:
            result_of(lambda: corpustools.stats_report(corpustools.stats(links)))  # noqa: B023


@pytest.mark.parametrize(("flag", "name"), [("templates", "templates/extended"), ("tagset", "tagsets/c5")])
def test_a_damaged_rule_file_is_used_or_refused(mutations, write, flag, name):
    for copy in mutations((RULES / f"{name}.txt").read_bytes(), name, 25):
        rules = {"templates": "extended", flag: write("rules.txt", copy)}
        result_of(partial(corpustools.mine, SPECIMENS / "bnc", **rules), lines=False)
