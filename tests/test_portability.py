"""The same bytes whatever the locale is, and however the system starts a process."""

import os
import pickle
import subprocess
import sys

import pytest

from corpustools.corpus import stream

C_LOCALE = {"LC_ALL": "C"}
ASCII = C_LOCALE | {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}  # Python would choose UTF-8 by itself
COMMANDS = [
    "mine 英語 --templates extended -o 候補.tsv --jobs {jobs}",
    "standoff write 候補.tsv -o 候補.ana",
    "pairs 日本語 --specials -o 対.parquet --jobs {jobs}",
    "essentiality 日本語 --pairs 対.parquet -o 専門家.csv --report 専門家.html",
    "aggregate 甲.csv 乙.csv --labels はい,いいえ -o 結果.jsonl",
    "agree 甲.csv 乙.csv --report 一致.html -o 一致.txt",
    "convert 日本語 --map ノ=bridge --to brat -o 変換 --jobs {jobs}",
    "links 変換 --tokens-from 日本語 -o 照応.tsv",
    "annotate create 調査%20#1.db --task bridging --corpus 日本語 --candidates 対.parquet --annotators 甲,乙",
    "annotate status 調査%20#1.db -o 進捗.txt",
]

# Runs each argument as a command, and prints a line a worker. To leave an encoding to the locale is an error.
SPAWNING = """
import multiprocessing, sys, warnings
from corpustools.__main__ import main
from corpustools.corpus import stream

warnings.filterwarnings("error", category=EncodingWarning, module="corpustools")
multiprocessing.set_start_method("spawn")
start = multiprocessing.Process.start
multiprocessing.process.BaseProcess.start = lambda new: print(multiprocessing.get_start_method()) or start(new)
usual = stream.TASK_BYTES
for command in sys.argv[1:]:
    sys.argv[1:] = command.split()
    stream.TASK_BYTES = 1 if "--jobs" in command else usual
    try:
        main()
    except SystemExit as end:
        assert not end.code
"""

# The library, which does not choose how Python starts.
LIBRARY = """
import corpustools
gold = corpustools.essentiality("japanese", pairs=corpustools.pairs("japanese", specials=True))
corpustools.write_table(gold, "gold.csv")
corpustools.essentiality_report("gold.csv", "gold.html", corpus="japanese")
corpustools.convert("japanese", "project", to="webanno")
corpustools.write_table(corpustools.links("project"), "links.jsonl")
"""


def python(*arguments, folder, locale=ASCII, status=0):
    done = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", *arguments],
        cwd=folder,
        env=os.environ | locale,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def contents(folder):
    """A study has random links, and so is known by its status."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".db")
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture
def twins(run, tmp_path, monkeypatch):
    """Two folders of the same samples. The first is the working folder."""
    folders = tmp_path / "here", tmp_path / "there"
    for folder in folders:
        run("sample-data", folder)
    monkeypatch.chdir(folders[0])
    return folders


def test_japanese_names_in_an_ascii_locale_and_spawned_workers_give_the_same_bytes(run, twins):
    for folder in twins:
        (folder / "english").rename(folder / "英語")
        curry = (folder / "japanese").rename(folder / "日本語") / "curry.knp"
        curry.write_bytes(curry.read_bytes().replace(b"curry", "カレー".encode()))
        for name, last in ("甲", "はい"), ("乙", "いいえ"):
            (folder / f"{name}.csv").write_bytes(f"item,label\n一,はい\n二,いいえ\n三,{last}\n".encode())
    for command in COMMANDS:
        run(*command.format(jobs=1).split())

    said = python(
        "-c", SPAWNING, *(command.format(jobs=2) for command in COMMANDS), folder=twins[1], locale=C_LOCALE
    )

    assert said.split() == ["spawn"] * 6
    assert (twins[1] / "変換" / "カレー.ann").exists()
    assert contents(twins[1]) == contents(twins[0])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always name files in Unicode")
def test_an_argument_that_python_garbles_without_its_utf8_mode_is_refused(samples):
    arguments = ["agree", "judgments/uses-of-one.csv", "--missing", "なし"]
    assert "set PYTHONUTF8=1" in python("-m", "corpustools", *arguments, folder=samples, status=2)


def test_the_library_writes_the_same_bytes_in_an_ascii_locale(twins):
    exec(LIBRARY, {})
    python("-c", LIBRARY, folder=twins[1])
    assert "屋根".encode() in (twins[1] / "gold.csv").read_bytes()
    assert contents(twins[1]) == contents(twins[0])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_files_named_in_another_encoding_stay_apart(run, write):
    """As from a zip file that was made on Japanese Windows."""
    names = [os.fsdecode(name.encode("cp932")) for name in "甲乙"]
    sheets = [write(f"{name}/{name}.csv", "item,label\n1,x\n2,y\n") for name in names]
    for flags in [], ["--annotator", "folder"], ["--annotator-from", ".+"]:
        assert len(run("agree", *sheets, *flags, "--by", "annotator").rows()) == 2
    texts = [write(f"{name}.txt", "the_AT0 red_AJ0 one_PNI ._PUN\n") for name in names]
    assert len({row["doc"] for row in run("mine", *texts).rows()}) == 2
    assert "line 2" in run("validate", write(f"{names[0]}.tsv", "anaphor\nnonsense\n"), status=3).stdout


def test_each_commands_work_can_be_sent_to_a_process_that_was_not_forked(run, twins, monkeypatch):
    """A forked worker inherits its job, so a lambda or a closure in one would fail only on other systems."""
    sent = []

    def through_pickle(job, tasks, *processes):
        sent.append(job)
        return map(pickle.loads(pickle.dumps(job)), tasks)

    monkeypatch.setattr(stream, "run_in_order", through_pickle)
    for command in [
        "mine english -o mined.tsv",
        "pairs japanese --specials -o pairs.tsv",
        "pairs corefud --stats",
        "essentiality japanese --pairs pairs.tsv --coreferent -o gold.tsv",
        "essentiality judgments/bridging.tsv --corpus japanese --report scores.html",
        "standoff read standoff/gold.ana --corpus english -o links.tsv",
        "standoff check standoff/gold.ana --corpus english",
        "agree standoff/sim-a.ana standoff/sim-b.ana --corpus english",
        "aggregate standoff/sim-a.ana standoff/sim-b.ana --corpus english",
        "annotate create study.db --task one-anaphora --corpus english --candidates mined.tsv",
        "convert english --links links.tsv --to brat -o project",
        "convert project --tokens-from english -o corpus.parquet",
        "links project --tokens-from english",
        "validate japanese",
        "validate links.tsv --corpus english",
        "stats corefud",
        "stats links.tsv --corpus english",
        "split japanese",
        "predict builtin english",
        "predict dependent japanese",
        "predict nearest japanese --pairs pairs.tsv",
        "evaluate one-anaphora links.tsv standoff/sim-a.ana --corpus english",
    ]:
        sent.clear()
        run(*command.split())
        assert sent, command
