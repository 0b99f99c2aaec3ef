"""A damaged table ends in a result or in an error that names the file, whichever command reads it."""

import datetime
import decimal
import io
import json
import zipfile
from importlib import import_module
from itertools import cycle

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

ROUNDS = 8
LABELS = [(f"i{item}", who, (item + at * (item == 2)) % 3) for item in range(4) for at, who in enumerate("abc")]
PAIRS = [("bakery-1:2-4", "bakery-1:0-2"), ("bakery-1:2-4", "[Reader]"), ("bakery-1:5-7", "bakery-1:0-2")]
HEADER = ("item", "annotator", "label")


def delimited(header, rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in [header, *rows])


def json_lines(objects):
    return "".join(json.dumps(one) + "\n" for one in objects)


def label_studio(value):
    def annotation(who, label):
        return {"completed_by": who, "lead_time": 2.5, "result": [{"from_name": "q", "value": value(label)}]}

    def annotations(item):
        return [annotation({"id": 1, "email": "a"}, item % 2), annotation(2, item // 2)]

    return json.dumps([{"id": n, "data": {"text": f"text {n}"}, "annotations": annotations(n)} for n in range(3)])


def form(label):
    return '"' + json.dumps([{"q": {"yes": label > 0, "no": label == 0}}]).replace('"', '""') + '"'


def crowd_votes():
    votes = [{"0": 1, "1": 1, "2": 1}] + [{"0": 3}] * 12
    target = {"sid": "bakery-1", "tid": 1, "dtid": 1}
    question = {"qid": "q", "did": "bakery", "target": target, "votes": votes, "null": 1, "num_workers": 3}
    return json_lines([question | {"exophors": {"著者": {"0": 2, "2": 1}}}])


LONG = [
    "agree FILE --report PAGE --measure cohen,ac2,alpha",
    "aggregate FILE --method dawid-skene",
    "agree FILE --level interval --json",
    "agree FILE --level masi --by item",
    "aggregate FILE --disputed --to xlsx",
    "draw FILE -n 2 --annotators a,b --to parquet",
]
LINKS = [
    "validate FILE --corpus KNP",
    "stats FILE",
    "standoff write FILE --top",
    "essentiality KNP --pairs FILE --report PAGE",
    "evaluate bridging FILE FILE",
    "evaluate one-anaphora FILE FILE --top",
    "convert KNP --links FILE --top --to jsonl",
    "split FILE",
]
SPANS = "agree FILE --layout spans --report PAGE"
FIXTURES = {
    "long.csv": (
        "sep=;\n" + delimited((*HEADER, "seconds", "text"), [(*r, "2,5", '"a;b"') for r in LABELS], ";"),
        LONG,
    ),
    "long.tsv": (delimited((*HEADER, "text"), [(*row, '"said ""so"""') for row in LABELS], "\t"), LONG),
    "long.jsonl": (
        json_lines({"item": i, "worker": who, "label": [n, 1]} for i, who, n in LABELS),
        LONG[:2] + LONG[3:],
    ),
    "gold.csv": ("item,gold\ni0,0\ni1,2\n", ["agree A --gold FILE", "aggregate A --decisions FILE"]),
    "wide.csv": (
        "item,a,b,c\ni0,1,1,2\ni1,2,,2\ni2,3,3,3\n",
        ["agree FILE --layout wide --level ratio --report PAGE", "aggregate FILE --layout wide --method mace"],
    ),
    "counts.csv": (
        "item,yes,no,total\ni0,3,0,3\ni1,1,2,3\ni2,0,3,3\n",
        ["agree FILE --layout counts --report PAGE", "aggregate FILE --layout counts --disputed"],
    ),
    "spans.csv": (
        "doc,annotator,start,end,label\nd,a,0,4,x\nd,b,1,4,x\ne,a,5,9,y\ne,b,,,\n",
        [f"{SPANS} --extent 0-999999999999999"],
    ),
    "votes.csv": (
        delimited(
            ("anaphor", "antecedent", "selected", "best", "workers"),
            [(*p, n, n // 2, 3) for n, p in enumerate(PAIRS)],
        ),
        ["agree FILE --report PAGE", "aggregate FILE"],
    ),
    "bridging.csv": (
        delimited(
            ("anaphor", "antecedent", "annotator", "label"),
            [(*pair, who, label) for who in "ab" for pair, label in zip(PAIRS, (2, 0, 2), strict=True)],
        ),
        ["agree FILE --corpus KNP --report PAGE", "essentiality FILE --report PAGE", "aggregate FILE"],
    ),
    "answers.csv": (
        delimited(
            ("anaphor", "antecedent", "annotator"), zip(*zip(*PAIRS * 2, strict=True), "abacdb", strict=True)
        ),
        ["agree FILE --level jaccard --report PAGE", "aggregate FILE --corpus KNP"],
    ),
    "links.tsv": (
        delimited(
            ("doc", "anaphor", "antecedent", "score"),
            [("bakery", *pair, score) for pair, score in zip(PAIRS, (0.5, 0.25, 0), strict=True)],
            "\t",
        ),
        LINKS,
    ),
    "mturk.csv": (
        delimited(("HITId", "WorkerId", "Answer.taskAnswers", "Reject"), [(i, w, form(n)) for i, w, n in LABELS]),
        LONG[:2],
    ),
    "choices.json": (label_studio(lambda label: {"taxonomy": [["x", str(label)]]}), LONG[:2]),
    "regions.json": (label_studio(lambda at: {"start": at, "end": 4, "labels": ["x"]}), [SPANS]),
    "doccano.jsonl": (
        json_lines({"id": n, "text": f"text {n}", "label": [str(n)], "genre": "x"} for n in range(3)),
        ["agree FILE FILE2 --report PAGE"],
    ),
    "entities.jsonl": (
        json_lines(
            {"id": n, "text": f"text {n}", "entities": [mark]}
            for n, mark in enumerate([[0, 4, "x"], {"start_offset": 1, "end_offset": 3, "label": "y"}])
        ),
        [f"{SPANS} FILE2"],
    ),
    "crowd.jsonl": (crowd_votes(), ["essentiality FILE --corpus KNP --report PAGE"]),
}


@pytest.fixture
def attempt(write, samples, tmp_path):
    """Runs a command on a file's bytes, and returns its exit status if it ended as it should."""
    main = import_module("corpustools.cli.main").main
    fixed = {
        "A": write("a.csv", delimited(HEADER, LABELS)),
        "KNP": samples / "japanese" / "bakery.knp",
        "PAGE": tmp_path / "page.html",
    }

    def attempt(command, name, data):
        places = fixed | {"FILE": write(name, data), "FILE2": write(f"other{name}", data)}
        result = CliRunner().invoke(main, [str(places.get(word, word)) for word in command.split()])
        assert result.exception is None or isinstance(result.exception, SystemExit), (command, data)
        assert result.exit_code != 1 or name in result.stderr, (command, data, result.stderr)
        return result.exit_code

    return attempt


@pytest.mark.parametrize("name", FIXTURES)
def test_a_damaged_text_table(attempt, mutations, name):
    text, commands = FIXTURES[name]
    for command in commands:
        assert attempt(command, name, text.encode()) == 0, command
    for data, command in zip(mutations(text.encode(), name, ROUNDS), cycle(commands)):
        attempt(command, name, data)


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("member", ["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml", None])
def test_a_damaged_workbook(attempt, mutations, member):
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [(*HEADER, "day", "sure"), *((*row, datetime.date(2024, 3, 1), True) for row in LABELS)]:
        workbook.active.append(row)
    workbook.save(saved)
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert attempt(LONG[0], "t.xlsx", zipped(members)) == 0
    for data, command in zip(mutations(members.get(member) or zipped(members), 1, ROUNDS), cycle(LONG)):
        attempt(command, "t.xlsx", zipped(members | {member: data}) if member else data)


def parquet(table):
    saved = io.BytesIO()
    pq.write_table(table, saved, compression="none")
    return saved.getvalue()


TYPED = pa.table(dict(zip(HEADER, zip(*LABELS, strict=True), strict=True)))
ODD_CELLS = {
    "null": pa.nulls(1),
    "half": pa.array([1.5], pa.float32()).cast(pa.float16()),
    "infinite": pa.array([float("inf")]),
    "unsigned": pa.array([2**64 - 1], pa.uint64()),
    "decimal": pa.array([decimal.Decimal("1.50")]),
    "bytes": pa.array([b"\xff\x00"]),
    "no text": pa.array([b"\xff"]).view(pa.string()),
    "view": pa.array(["x"], pa.string_view()),
    "category": pa.array(["x"]).dictionary_encode(),
    "far date": pa.array([2**31 - 1], pa.date32()),
    "nanoseconds": pa.array([1], pa.timestamp("ns", "Asia/Tokyo")),
    "duration": pa.array([2**62], pa.duration("s")),
    "lists": pa.array([[[float("nan")], None]]),
    "struct": pa.array([{"a": b"\xff"}]),
    "map": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())),
}


@pytest.mark.parametrize("kind", ODD_CELLS)
def test_parquet_with_a_column_of_an_odd_type(attempt, kind):
    cells = pa.concat_arrays([ODD_CELLS[kind]] * len(TYPED))
    attempt("agree FILE --by item", "t.parquet", parquet(TYPED.set_column(2, "label", cells)))
    for to in ("jsonl", "parquet", "xlsx"):
        attempt(f"draw FILE -n 1 --to {to}", "t.parquet", parquet(TYPED.append_column("own", cells)))


def test_damaged_parquet(attempt, mutations):
    for data, command in zip(mutations(parquet(TYPED), 1, ROUNDS), cycle(LONG)):
        attempt(command, "t.parquet", data)
