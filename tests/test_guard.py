"""An input is never a target, work needs --overwrite, and a command's outputs appear all or none."""

import gzip
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import openpyxl
import pandas
import pytest

import corpustools
from corpustools.outputs import private, write_text

JUDGMENTS = "item,annotator,label\n1,a,yes\n1,b,no\n2,a,no\n2,b,no\n3,a,yes\n3,b,yes\n"
CREATE = "annotate create study.db --task one-anaphora --corpus english --candidates mined.tsv"


@pytest.fixture
def do(run, samples, tmp_path, monkeypatch):
    """Runs a command line in a copy of the sample data."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("j.csv").write_text(JUDGMENTS)
    run("mine", "english", "-o", "mined.tsv")
    return lambda line, status=0: run(*line.split(), status=status)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refused(do, line, status=1):
    before = everything()
    said = do(line, status).stderr
    assert everything() == before
    return said


@pytest.mark.parametrize("flag", ["", " --overwrite"])
@pytest.mark.parametrize(
    "line",
    [
        "aggregate j.csv -o j.csv",
        "aggregate j.csv -o english/../j.csv",
        "aggregate sheets/sim-a.csv sheets/sim-b.csv -o sheets/sim-b.csv",
        "agree j.csv --report j.csv",
        "agree j.csv --json -o j.csv",
        "agree standoff/sim-a.ana standoff/sim-b.ana --candidates mined.tsv --by item -o mined.tsv",
        "draw mined.tsv -n 2 -o mined.tsv",
        "mine english -o english/S02.xml",
        "mine english/S02.xml -o english/S02.xml",
        "stats japanese --report japanese/curry.knp",
        "convert japanese --to knp -o japanese",
        "standoff read standoff/gold.ana -o standoff/gold.ana",
        "predict builtin english -o english/S03.xml",
    ],
)
def test_an_input_is_never_a_target(do, line, flag):
    assert "is an input" in refused(do, line + flag, 2)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_another_name(do, link):
    link("j.csv", "other.csv")
    assert "is an input" in refused(do, "aggregate j.csv -o other.csv", 2)


def test_brats_text_and_a_list_of_documents_are_inputs_too(do):
    do("convert corefud/house.conllu --to brat -o project")
    text = next(Path("project").glob("*.txt"))
    Path("ids").write_text("S01\n")
    for line in (f"links project -o {text}", f"links {text.with_suffix('.ann')} -o {text}"):
        assert "is an input" in refused(do, line, 2)
    assert "is an input" in refused(do, "mine english --docs ids -o ids", 2)


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize("line", ["aggregate -o j.csv < j.csv", "aggregate j.csv >> j.csv"])
def test_an_input_is_known_behind_a_redirection(do, line):
    done = subprocess.run(f"'{sys.executable}' -m corpustools {line}", shell=True, capture_output=True, text=True)
    assert (done.returncode, Path("j.csv").read_text()) == (2, JUDGMENTS)
    assert "is an input" in done.stderr


ORDINARY = [
    "mine english",
    "mine english --all",
    "pairs japanese",
    "essentiality japanese",
    "predict builtin english",
    "draw mined.tsv -n 3 --annotators a,b",
    "aggregate j.csv",
    "aggregate j.csv --method mace",
    "aggregate j.csv --disputed",
    "aggregate j.csv --by annotator",
    "aggregate standoff/sim-a.ana standoff/sim-b.ana --candidates mined.tsv",
    "agree j.csv --by label",
    "agree j.csv --by item",
    "agree j.csv --by annotator",
    "agree j.csv --confusion",
    "split japanese",
    "links corefud/house.conllu",
]


@pytest.mark.parametrize("suffix", ["tsv", "csv", "jsonl", "xlsx", "parquet", "tsv.gz"])
def test_ordinary_outputs_replace_each_other_with_no_flag(do, suffix):
    for line in [*ORDINARY, *reversed(ORDINARY)]:
        do(f"{line} -o out.{suffix}")
    do(f"{ORDINARY[0]} -o fresh.{suffix}")
    assert Path(f"out.{suffix}").read_bytes() == Path(f"fresh.{suffix}").read_bytes()


def test_a_sample_of_labelled_rows_is_drawn_again_with_no_flag(do):
    do("draw j.csv -n 1 -o sample.csv")
    do("draw j.csv -n 2 -o sample.csv")
    assert len(Path("sample.csv").read_text().splitlines()) == 5


SAVED = {
    "as written": lambda text: text.encode(),
    "a stray comma": lambda text: text.replace("é", "yes, I think").encode(),
    "semicolons": lambda text: text.replace(";", "").replace(",", ";").encode("utf-8-sig"),
    "capitals": lambda text: text.replace("decision", " Decision").encode("cp1252"),
    "title": lambda text: f"Rulings\r\n\r\n{text}".encode(),
    "unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "packed": lambda text: gzip.compress(text.encode()),
    "far down": lambda text: text.replace("\r\n", "\r\n" + "7,,,,,\r\n" * 20_000, 1).encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_decisions_are_replaced_only_with_overwrite(do, saved):
    do("aggregate j.csv --disputed -o rulings.csv")
    blank = Path("rulings.csv").read_bytes()
    Path("rulings.csv").write_bytes(SAVED[saved](blank.decode().rstrip() + "é\r\n"))
    for line in ("aggregate j.csv --disputed -o rulings.csv", "stats english --report rulings.csv"):
        assert "ecision' is filled in; write elsewhere, or replace it with --overwrite" in refused(do, line)
    do("aggregate j.csv --disputed -o rulings.csv --overwrite")
    assert Path("rulings.csv").read_bytes() == blank


def test_a_workbook_that_someone_saved_is_kept(do):
    do("aggregate j.csv --disputed -o rulings.xlsx")
    workbook = openpyxl.load_workbook("rulings.xlsx")
    workbook.active["F2"] = "yes"
    workbook.save("rulings.xlsx")
    assert "--overwrite" in refused(do, "aggregate j.csv --disputed -o rulings.xlsx")


@pytest.mark.parametrize("column", ["label", "antecedent", "my verdict"])
def test_a_column_that_someone_added_is_kept(do, column):
    header, first, *rest = Path("mined.tsv").read_text().splitlines()
    Path("mined.tsv").write_text("\n".join([f"{header}\t{column}", f"{first}\tx", *rest]))
    assert repr(column) in refused(do, "mine english -o mined.tsv")


def test_judgments_are_kept_from_a_command_that_does_not_read_them(do):
    assert "'label' is filled in" in refused(do, "mine english -o j.csv")
    assert "'label' is filled in" in refused(do, "aggregate sheets/sim-a.csv sheets/sim-b.csv -o j.csv")


def test_one_filled_sheet_keeps_all_sheets_as_they_are(do):
    line = "draw mined.tsv -n 3 --annotators a,b --to csv -o week"
    do(line)
    do(f"{line} --seed 1")
    Path("week/b.csv").write_text(Path("week/b.csv").read_text().rstrip() + "yes\n")
    assert "b.csv: its column 'label'" in refused(do, line)
    do(f"{line} --overwrite")
    assert Path("week/a.csv").read_bytes() == Path("week/b.csv").read_bytes()


@pytest.mark.parametrize(("format", "suffix"), [("brat", "ann"), ("brat", "txt"), ("webanno", "tsv")])
def test_an_edited_project_is_replaced_only_with_overwrite(do, format, suffix):
    line = f"convert project.conllu --to {format} -o project"
    shutil.copy("corefud/house.conllu", "project.conllu")
    do(line)
    Path("project.conllu").write_text(Path("project.conllu").read_text().replace("house", "mouse"))
    do(line)  # the corpus has changed, and the project has not
    fresh, edited = everything(), sorted(Path("project").glob(f"*.{suffix}"))[-1]
    edited.write_bytes(edited.read_bytes() + b"\n")
    assert f"{edited}: this was edited" in refused(do, line)
    do(f"{line} --overwrite")
    assert everything() == fresh
    assert "hidden" not in do("stats project").stderr


def test_a_project_from_elsewhere_is_kept(do):
    Path("project").mkdir()
    Path("project/S01.ann").write_text("T1\tThing 0 3\tThe\n")
    Path("project/S02.ann").touch()
    for target in ("english --to brat -o project", "english/S01.xml -o project/S01.ann"):
        assert "S01.ann: this may be annotated" in refused(do, f"convert {target}")
    do("convert english/S02.xml --to brat -o project")


@pytest.mark.parametrize("line", ["mine english -o study.db", "agree j.csv --report study.db", CREATE])
def test_a_study_is_replaced_only_with_overwrite(do, line):
    do(CREATE)
    study = Path("study.db").read_bytes()
    assert "--overwrite" in refused(do, line)
    do(f"{line} --overwrite")
    assert Path("study.db").read_bytes() != study


def test_a_study_is_not_the_target_of_its_own_commands(do):
    do(CREATE)
    for line in ("export study.db -o study.db", "backup study.db study.db", "status study.db -o study.db"):
        assert "is an input" in refused(do, f"annotate {line} --overwrite", 2)


def test_the_log_of_a_replaced_study_goes_with_it(do):
    do(CREATE)
    with closing(sqlite3.connect("study.db")) as database:
        database.executescript("CREATE TABLE mark (x)")
        log = Path("study.db-wal").read_bytes()
    Path("study.db-wal").write_bytes(log)
    assert "part of a study" in refused(do, "mine english -o study.db-wal")
    do(f"{CREATE} --overwrite")
    assert not Path("study.db-wal").exists()


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("agree j.csv --report page.html -o missing/out.txt", 1),
        ("agree j.csv --report page.html -o english", 1),
        ("agree j.csv --report page.html -o page.html", 2),
        ("essentiality japanese --report page.html -o j.csv", 1),
        ("stats english --report page.html -o missing/out.txt", 1),
    ],
)
def test_outputs_are_written_all_or_none(do, line, status):
    refused(do, line, status)
    Path("page.html").write_text("old")
    refused(do, line, status)


@pytest.mark.parametrize("failing", range(1, 6))
def test_files_are_put_back_if_one_cannot_take_its_place(do, monkeypatch, failing):
    do("split japanese -o splits")
    replace, calls = Path.replace, iter(range(1, 99))

    def flaky(path, target):
        if next(calls) == failing:
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", flaky)
    assert "Permission denied" in refused(do, "split english -o splits")


def test_a_failed_check_still_writes_its_outputs(do):
    do("agree j.csv --min 0.9 --report page.html -o summary.txt", 3)
    assert "alpha" in Path("page.html").read_text()
    assert "alpha" in Path("summary.txt").read_text()


def test_the_library_has_the_same_guard(do):
    with pytest.raises(corpustools.UsageError, match="is an input"):
        corpustools.agree("j.csv", report="j.csv", overwrite=True)
    corpus = corpustools.Corpus("japanese")
    with pytest.raises(corpustools.UsageError, match="is an input"):
        corpustools.convert(corpus, "japanese/curry.knp")
    labels = corpustools.aggregate("j.csv")
    with pytest.raises(corpustools.InputError, match="overwrite="):
        corpustools.write_table(labels, "j.csv")
    corpustools.write_table(labels, "j.csv", overwrite=True)
    assert "confidence" in Path("j.csv").read_text()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_a_private_file_does_not_inherit_an_open_mode(write):
    path = write("links.tsv", "old")
    path.chmod(0o644)
    with private():
        write_text("new", path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_sheet_that_was_filled_in_with_pandas_is_kept(do):
    do("aggregate j.csv --disputed -o rulings.parquet")
    pandas.read_parquet("rulings.parquet").assign(decision="yes").to_parquet("rulings.parquet")
    assert "'decision' is filled in" in refused(do, "aggregate j.csv --disputed -o rulings.parquet")


@pytest.mark.parametrize("header", ["label,item,by", "sentence,anna,ben", "番号,評価者,ラベル"])
def test_judgments_are_kept_under_any_header(do, header):
    Path("other.csv").write_text(JUDGMENTS.replace("item,annotator,label", header), encoding="utf-8")
    assert "--overwrite" in refused(do, "aggregate j.csv -o other.csv")


def test_a_sample_whose_labels_were_corrected_is_kept(do):
    do("draw j.csv -n 3 -o sample.csv")
    Path("sample.csv").write_text(Path("sample.csv").read_text().replace("1,b,no", "1,b,yes"))
    assert "rows that the input lacks" in refused(do, "draw j.csv -n 3 -o sample.csv")


def test_an_earlier_result_that_a_pattern_catches_is_no_input(do):
    do("aggregate j.csv -o out.csv")
    do("aggregate j.csv out.csv --method mace -o out.csv")
    assert "is an input" in refused(do, "aggregate j.csv out.csv --decisions out.csv -o out.csv", 2)


def test_a_project_whose_text_looks_like_another_format_reads_back(do, conllu):
    Path("bare.conllu").write_text(conllu(*["_/NOUN"] * 9) * 3)
    do("convert bare.conllu --to brat -o project")
    assert '"tokens": 27' in do("stats project --json").stdout
