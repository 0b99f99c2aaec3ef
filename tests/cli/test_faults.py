"""A full disk, Ctrl-C, a killed process and a closed pipe leave no half-written output and no stray process."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

resource = pytest.importorskip("resource")
psutil = pytest.importorskip("psutil")

COMMAND = [sys.executable, "-m", "corpustools"]
OLD = "what was there before"


@pytest.fixture(scope="module")
def long_corpus(tmp_path_factory, conllu):
    """Several seconds of work, in many tasks."""
    path = tmp_path_factory.mktemp("long") / "long.conllu"
    sentence = conllu("the/DET/DT", "red/ADJ/JJ", "one/NOUN/NN", *["and/CCONJ/CC"] * 9)
    path.write_text("".join(f"# newdoc id = d{number}\n{sentence * 20}" for number in range(6000)))
    return path


@pytest.fixture
def start(tmp_path):
    """Starts a command in a process group of its own, as a shell does, with `scratch` for temporary files."""
    started = []
    (tmp_path / "scratch").mkdir()

    def start(*arguments, file_bytes=None, **streams):
        def prepare():
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a test run in the background ignores it
            if file_bytes:
                resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))

        environment = os.environ | {"TMPDIR": str(tmp_path / "scratch"), "PYTHONDONTWRITEBYTECODE": "1"}
        environment.pop("PYTHONUNBUFFERED", None)
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | streams
        command = [*COMMAND, *map(str, arguments)]
        process = subprocess.Popen(
            command, cwd=tmp_path, env=environment, preexec_fn=prepare, start_new_session=True, **settings
        )
        started.append(process)
        return process

    yield start
    for process in started:
        for member in group_of(process):
            member.kill()


def group_of(process):
    members = []
    for member in psutil.process_iter():
        try:
            if os.getpgid(member.pid) == process.pid and member.status() != psutil.STATUS_ZOMBIE:
                members.append(member)
        except (ProcessLookupError, psutil.NoSuchProcess):
            continue
    return members


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def ending(process):
    """Its exit status and what it said, once none of its processes is left."""
    said = process.communicate(timeout=60)[1]
    until(lambda: not group_of(process))
    return process.returncode, said


def files_in(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def workers_at_work(process, folder):
    until(
        lambda: (
            any(path.is_file() and path.stat().st_size for path in folder.glob(".*.part"))
            or any(folder.glob(".*.part/*"))
        )
    )
    return [member for member in group_of(process) if member.pid != process.pid]


WRITING = {
    "table": ["mine", "-o", "out.tsv"],
    "folder": ["convert", "--to", "conllu", "-o", "new/folder"],
}


@pytest.mark.parametrize("writing", WRITING)
@pytest.mark.parametrize("sign", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupted_run_leaves_all_as_it_was(start, long_corpus, write, tmp_path, writing, sign):
    write("out.tsv", OLD)
    before = files_in(tmp_path)
    process = start(*WRITING[writing], long_corpus, "--jobs", 2)
    assert workers_at_work(process, tmp_path)
    os.killpg(process.pid, getattr(signal, sign))
    assert ending(process) == (128 + getattr(signal, sign), "")
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("writing", WRITING)
def test_a_killed_worker_ends_the_run_with_a_message(start, long_corpus, write, tmp_path, writing):
    write("out.tsv", OLD)
    before = files_in(tmp_path)
    process = start(*WRITING[writing], long_corpus, "--jobs", 2)
    workers_at_work(process, tmp_path)[-1].kill()
    assert ending(process) == (1, "Error: a worker process was killed; if memory ran out, lower --jobs\n")
    assert files_in(tmp_path) == before


def test_workers_end_when_the_command_is_killed_outright(start, long_corpus, write, tmp_path):
    old = write("out.tsv", OLD)
    process = start(*WRITING["table"], long_corpus, "--jobs", 2)
    assert workers_at_work(process, tmp_path)
    process.kill()
    assert ending(process)[0] == -signal.SIGKILL
    assert old.read_text() == OLD


def test_a_pipe_that_closes_midway_ends_the_workers_quietly(start, long_corpus):
    process = start("mine", long_corpus, "--jobs", 2)
    assert process.stdout.readline().startswith("doc\t")
    assert len(group_of(process)) > 1
    process.stdout.close()
    process.stdout = None
    assert ending(process) == (0, "")


@pytest.mark.parametrize(
    "arguments",
    [
        "pairs {}/japanese -o out.tsv",
        "pairs {}/japanese -o out.tsv --to parquet",
        "pairs {}/japanese -o out.tsv --to xlsx",
        "pairs {}/japanese -o out.tsv.gz",
        "convert {}/japanese -o out.tsv --to parquet",
        "convert {}/japanese --to brat -o project",
        "convert {}/japanese --to knp",
        "agree {}/judgments/bridging.tsv --report report.html",
        "sample-data new/samples",
        "split {}/japanese -o lists --ratios 1,1",
        "draw {}/judgments/bridging.tsv -n 5 --annotators a,b -o sheets",
    ],
)
def test_a_full_disk_leaves_all_as_it_was(start, samples, write, tmp_path, arguments):
    write("out.tsv", OLD)
    before = files_in(tmp_path)
    status, said = ending(start(*(word.format(samples) for word in arguments.split()), file_bytes=10))
    assert (status, said.count("\n")) == (1, 1), said
    assert "cannot write: File too large" in said
    assert files_in(tmp_path) == before


def test_a_pipe_whose_copy_fills_the_disk_names_the_temporary_folder(start, samples, tmp_path):
    with next((samples / "japanese").glob("*.knp")).open() as corpus:
        status, said = ending(start("pairs", "-", stdin=corpus, file_bytes=300))
    assert status == 1
    assert "scratch" in said
    assert "TMPDIR" in said
    assert files_in(tmp_path) == {"scratch": False}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["stats", "pairs", "--help"])
def test_a_full_disk_behind_standard_output_is_one_line_of_error(start, samples, command):
    with Path("/dev/full").open("w") as full:
        process = start(command, samples / "japanese", stdout=full)
    assert ending(process) == (1, "Error: standard output: cannot write: No space left on device\n")


@pytest.mark.parametrize(("check", "status"), [([], 0), (["--min", 0.99], 3)], ids=["done", "failed"])
def test_a_closed_pipe_behind_the_result_and_the_notes_does_not_change_the_status(start, samples, check, status):
    reader, writer = os.pipe()
    os.close(reader)
    process = start("agree", *sorted((samples / "sheets").glob("*.csv")), *check, stdout=writer, stderr=writer)
    os.close(writer)
    assert ending(process)[0] == status
