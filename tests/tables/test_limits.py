"""A small file that asks for much is refused, in a process with little memory and time."""

import io
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corpustools import InputError
from corpustools.tables.sources import read_table

SHEET = "xl/worksheets/sheet1.xml"
UNPACKS = "CORPUSTOOLS_MAX_UNPACKING"
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


def workbook(rows, prolog="", shared=None):
    """One whose sheet has this XML, and perhaps one shared text."""
    saved, packed = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(saved)
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    members[SHEET] = (
        f'{prolog}<worksheet {main}><dimension ref="A1:XFD1048576"/><sheetData>{rows}</sheetData></worksheet>'
    )
    if shared:
        kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
        listed = f'<Override PartName="/xl/texts.xml" ContentType="{kind}"/>'
        members["[Content_Types].xml"] = members["[Content_Types].xml"].replace(
            "<Override", f"{listed}<Override", 1
        )
        members["xl/texts.xml"] = f"<sst {main}><si><t>{shared}</t></si></sst>"
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def row(text):
    return f'<row><c t="inlineStr"><is><t>{text}</t></is></c></row>'


def parquet(batch, times=1, **settings):
    saved = io.BytesIO()
    table = pa.table({"item": batch})
    with pq.ParquetWriter(saved, table.schema, compression="zstd", store_schema=False, **settings) as writer:
        for _ in range(times):
            writer.write_table(table)
    return saved.getvalue()


def repeated(text, times):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), times), [text])


BY_PREFIX = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
GREEDY = {
    "packed.xlsx": (lambda: workbook(" " * 110_000_000), UNPACKS),
    "shared.xlsx": (lambda: workbook('<row><c t="s"><v>0</v></c></row>' * 2000, shared="x" * 10**6), UNPACKS),
    "wide.xlsx": (lambda: workbook('<row><c r="XFD1"><v>1</v></c></row>' * 20_000), UNPACKS),
    "tall.xlsx": (lambda: workbook('<row r="1000000000000"><c><v>1</v></c></row>'), "a row beyond 1,048,576"),
    "laughs.xlsx": (lambda: workbook(row("&e10;"), f"<!DOCTYPE w [{LAUGHS}]>"), "declares entities"),
    "deep.xlsx": (lambda: workbook("<a>" * 10**6), "CORPUSTOOLS_MAX_XML_DEPTH"),
    "runs.parquet": (lambda: parquet(pa.nulls(10**6), 300), UNPACKS),
    "dictionary.parquet": (lambda: parquet(repeated("x" * 10**6, 2000)), UNPACKS),
    "list.parquet": (lambda: parquet(pa.ListArray.from_arrays([0, 2000], repeated("x" * 10**6, 2000))), UNPACKS),
    "prefixes.parquet": (lambda: parquet(pa.repeat("x" * 10**5, 200), 30, **BY_PREFIX), UNPACKS),
    "short-rows.csv": (lambda: ",".join(f"c{n}" for n in range(20_000)) + "\n" + "x\n" * 20_000, UNPACKS),
    "own-keys.jsonl": (lambda: "".join(json.dumps({n: 1}) + "\n" for n in range(20_000)), UNPACKS),
}


@pytest.mark.parametrize("name", GREEDY)
def test_a_small_file_that_asks_for_much_is_refused(capped, write, name):
    content, cause = GREEDY[name]
    message = capped("draw", write(name, content()), "-n", 1)
    assert name in message and cause in message


def test_a_workbook_cannot_read_another_file(write):
    prolog = f'<!DOCTYPE w [<!ENTITY other SYSTEM "{write("other.txt", "private").as_uri()}">]>'
    with pytest.raises(InputError, match="declares entities"):
        read_table(write("t.xlsx", workbook(row("item") + row("&other;"), prolog)))


def test_the_size_that_a_sheet_states_is_not_believed(write):
    assert read_table(write("t.xlsx", workbook(row("item") + row("x")))).strings("item") == ["x"]


@pytest.mark.parametrize("line", ["{}\n", "{}\r", '{{"item": "{}"}}\n'])
def test_a_line_over_the_limit_is_refused_with_its_number(write, monkeypatch, line):
    monkeypatch.setenv("CORPUSTOOLS_MAX_LINE_MB", "1")
    fitting = "".join(line.format(text) for text in ("item", "x" * 900_000, "y" * 900_000))
    assert read_table(write("t.txt", fitting)).strings("item")[-1] == "y" * 900_000
    with pytest.raises(InputError, match="line 4: this line is longer than 1 MB"):
        read_table(write("t.txt", fitting + line.format("z" * 1_000_001)))


@pytest.mark.parametrize("depth", [300, 900, 100_000])
@pytest.mark.parametrize("text", ['{"item": 1, "annotator": "a", "label": DEEP}', '[{"data": {"text": DEEP}}]'])
def test_deep_json_is_refused(run, write, text, depth):
    path = write("t.json", text.replace("DEEP", "[" * depth + "]" * depth))
    assert "is nested" in run("agree", path, status=1).stderr


def test_a_count_or_an_offset_does_not_size_an_array(run):
    counts = "item,yes,no\nx,1000000000,0\ny,0,1000000000\n"
    assert run("agree", "--layout", "counts", "--confusion", input=counts).rows()[0]["yes"] == "0"
    assert "line 2" in run("agree", "--layout", "counts", input=counts.replace("1", "1000"), status=1).stderr
    spans = f"doc,annotator,start,end\nd,a,0,{10**12}\nd,b,1,{10**12}\n"
    result = run("agree", "--layout", "spans", "--extent", f"0-{10**13}", "--json", input=spans)
    assert json.loads(result.stdout)["measures"]["f1-overlap"]["value"] == 1
