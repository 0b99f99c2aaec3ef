"""Every command that reads a table gives the same for one that a person or a spreadsheet saved."""

import csv
import io
import re
import shutil

import openpyxl
import pytest

COMMANDS = [
    ("labels", "agree TABLE --json --by annotator"),
    ("labels", "aggregate TABLE --method mace"),
    ("labels", "draw TABLE -n 3"),
    ("gold", "agree @labels --gold TABLE --json"),
    ("gold", "aggregate @labels --decisions TABLE"),
    ("gold", "draw @labels -n 3 --exclude TABLE"),
    ("wide", "agree TABLE --layout wide --level interval --json"),
    ("counts", "agree TABLE --layout counts --json"),
    ("spans", "agree TABLE --layout spans --extent 0-50 --json"),
    ("batch", "agree TABLE --json"),
    ("answers", "aggregate TABLE"),
    ("mined", "agree @answers --candidates TABLE --json"),
    ("mined", "evaluate one-anaphora @links TABLE --json"),
    ("mined", "annotate create STUDY --task one-anaphora --corpus ENGLISH --jobs 1 --candidates TABLE"),
    ("bridging", "agree TABLE --json"),
    ("bridging", "essentiality TABLE"),
    ("pairs", "essentiality KNP --jobs 1 --pairs TABLE"),
    ("pairs", "predict dependent KNP --jobs 1 --pairs TABLE"),
    ("scored", "evaluate bridging TABLE @scored --json"),
    ("scored", "evaluate bridging @scored TABLE --against TABLE --json"),
    ("scored", "standoff write TABLE --min-score 0.3"),
    ("scored", "convert KNP --jobs 1 --links TABLE --top --to jsonl"),
    ("links", "evaluate one-anaphora TABLE @mined --json"),
    ("links", "validate TABLE --corpus ENGLISH --jobs 1"),
    ("links", "stats TABLE --json"),
    ("links", "split TABLE"),
]
TYPED = {
    "gold": "item,gold\nS01.1:12-13,noun\nS01.2:12-13,generic\n",
    "wide": "item,a,b\n007,1,1.5\n7,2,2\nx,3.5,\ny,4,3\n",
    "counts": "item,yes,no\n007,3,0\n7,1,2\nx,0,3\n",
    "spans": "doc,annotator,start,end,label\nd,a,0,4,x\nd,b,1,4,x\ne,a,5,9,y\ne,b,,,\n",
    "batch": "HITId,WorkerId,Answer.q.yes,Answer.q.no\n"
    "h,a,true,false\nh,b,true,false\ni,a,false,true\ni,b,true,false\n",
    "answers": "annotator,anaphor,antecedent\n"
    "a,S01.1:12-13,S01.1:7-8\nb,S01.1:12-13,S01.1:6-8\na,S01.2:12-13,[NULL]\nb,S01.2:12-13,\n",
}
NUMBER = re.compile(r"(0|[1-9]\d*)(\.\d+)?")
OTHER_NAMES = {"item": "Task", "annotator": "Worker ID", "label": "Rating", "doc": "Document"}


def renamed(header):
    return [OTHER_NAMES.get(name, name.replace("_", " ").upper()) for name in header]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def continental(header, rows):
    """Excel's CSV in much of Europe, with a title, empty rows and a spare column."""
    rows = [[cell.replace(".", ",") if NUMBER.fullmatch(cell) else cell for cell in row] for row in rows]
    blank = [""] * len(header)
    grid = [["Round 2, final", *blank[1:]], blank, renamed(header), rows[0], blank, *rows[1:], blank]
    return "saved.CSV", "\ufeffsep=;\r\n" + as_csv([[*row, ""] for row in grid], delimiter=";")


def joined(header, rows):
    """Two files after `cat`: one typed with spaces and bare line ends, one with every cell quoted."""
    typed = "".join(", ".join(as_csv([[cell]]).strip() for cell in row) + "\n" for row in (header, rows[0]))
    return "saved.txt", typed + "\n\ufeff" + as_csv([header, *rows[1:]], quoting=csv.QUOTE_ALL).rstrip()


def workbook(header, rows):
    """Typed cells that start at B2, under a title, beside an empty sheet."""
    book, saved = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet("Round 2")
    rows = [[float(cell) if NUMBER.fullmatch(cell) else cell or None for cell in row] for row in rows]
    for row in ([], ["Round 2"], [], renamed(header), rows[0], [], *rows[1:]):
        sheet.append([None, *row])
    book.save(saved)
    return "saved.xlsx", saved.getvalue()


@pytest.fixture(scope="module")
def places(run, samples, tmp_path_factory):
    """What the words in capitals stand for, and each clean table as `@name`."""
    folder, knp, english = tmp_path_factory.mktemp("clean"), tmp_path_factory.mktemp("knp"), samples / "english"
    for name in ("bakery.knp", "curry.knp"):
        shutil.copy(samples / "japanese" / name, knp)
    pairs = run("pairs", knp, "--jobs", 1, "--specials", "--to", "csv").stdout
    judged = (samples / "judgments/bridging.tsv").read_text(encoding="utf-8").splitlines()
    tables = TYPED | {
        "labels": (samples / "judgments/uses-of-one.csv").read_text(encoding="utf-8"),
        "bridging": as_csv(line.split("\t") for line in judged if line.startswith(("doc", "bakery\tbakery-1:"))),
        "pairs": pairs,
        "scored": run("essentiality", knp, "--jobs", 1, "--pairs", "-", "--to", "csv", input=pairs).stdout,
        "mined": run("mine", english, "--templates", "extended", "--jobs", 1, "--to", "csv").stdout,
        "links": run(
            "standoff", "read", samples / "standoff/gold.ana", "--corpus", english, "--jobs", 1, "--to", "csv"
        ).stdout,
    }
    for name, text in tables.items():
        (folder / f"{name}.csv").write_bytes(text.encode())
    return {"KNP": knp, "ENGLISH": english} | {f"@{name}": folder / f"{name}.csv" for name in tables}


@pytest.mark.parametrize(("sample", "command"), COMMANDS)
def test_a_table_as_it_is_saved_gives_the_clean_ones_result(run, write, tmp_path, places, sample, command):
    def result(table):
        own = places | {"TABLE": table, "STUDY": tmp_path / f"{table.name}.db"}
        done = run(*(own.get(word, word) for word in command.split()))
        if "STUDY" in command:
            done = run("annotate", "status", own["STUDY"], "--json")
        if command.startswith("validate"):
            return re.findall(r"rows checked: \d+", done.stderr)
        # Names in a header are passed on as they were typed.
        is_table = command.startswith(("draw", "essentiality"))
        return done.stdout.replace(str(table), "").replace(str(clean), "").lower().splitlines()[is_table:]

    clean = places[f"@{sample}"]
    header, *rows = csv.reader(clean.read_text(encoding="utf-8").splitlines())
    expected = result(clean)
    assert expected
    for save in (continental, joined, workbook):
        assert result(write(*save(header, rows))) == expected, save.__name__
