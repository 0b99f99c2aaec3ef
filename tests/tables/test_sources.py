import gzip

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from corpustools import InputError, collect_notes
from corpustools.tables.sources import TableFile, read_table

CLEAN = [("007", "a", "yes"), ("7", "b", "no")]


def judgments(table):
    return list(zip(*(table.strings(name) for name in ("item", "annotator", "label")), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "item,annotator,label\n007,a,yes\n7,b,no",
        "item\tannotator\tlabel\n007\ta\tyes\n7\tb\tno\n",
        "item|annotator|label\r007|a|yes\r7|b|no\r",
        "\ufeffTask;Worker ID;LABEL\r\n007;a;yes\r\n;;\r\n7;b;no\r\n\r\n",
        "sep=;\nitem;annotator;label\n007;a;yes\n7;b;no\n",
        "Pilot, second round\n\nitem;annotator;label\n007;a;yes\n7;b;no\n",
        "Annotator,Team A,\nExported,today,\nitem,annotator,label\n007,a,yes\n7,b,no\n",
        "Title,,\nitem,annotator,label\n007,a,yes\n\ufeffTitle,,\nItem,Annotator,Label\n7,b,no\n",
        '"","item","annotator","label"\n"1","007","a","yes"\n"2","7","b","no"\n',
        'item, annotator, label,,\n007, "a", yes ,,\n7, b, no,,,\n',
        'item,annotator,label,note\n007,a,yes,"two\nlines, and a comma"\n7,b,no\n',
        'item,annotator,label,note\n007,a,yes,"she said\n7,b,no,fine\n',
        'item\tannotator\tlabel\tnote\n007\ta\tyes\t"she said\n7\tb\tno\t5 inch"\n',
        'item\tannotator\tlabel\tnote\tmore\n007\ta\tyes\t"she said\n7\tb\tno\t5 inch"\t\n',
        '{"item": "007", "annotator": "a", "label": "yes"}\n\n{"label": "no", "item": 7, "annotator": "b"}\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, text):
    assert judgments(read_table(write("table.csv", text))) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('item,annotator,label\n1,a,"x\n2,a,y\n3,a,z"\n', "line 2: a quotation mark here would swallow"),
        ('item,annotator,label,note\n1,a,x,"so\n2,a,y\n3,a,z,5"\n', "line 2: a quotation mark here would swallow"),
        ("item,annotator,label\n1,a,x\n2,a,1,5\n", "line 3: 4 cells under a header of 3"),
        ("item,annotator,label\n1,a,x\nannotator,item,label\nb,1,x\n", "line 3: the header comes again"),
        ("item,label,label\n1,a,x\n", "two columns are called 'label'"),
        ("item,,column 2\n1,a,x\n", "two columns are called 'column 2'"),
        pytest.param('{"item": ' + "9" * 5000 + "}", "line 1: .*too many digits", id="digits"),
        ('{"item": "\\ud800"}', "line 1: .*half a surrogate pair"),
        ("\n\n", "empty"),
        ("item,label\n1,a\n2,très\n".encode("cp1252"), "line 3: .*--encoding"),
        ("item,label\n1,a\n".encode("utf-16-le"), "--encoding"),
        ('{"item": 1}\n{"item": \n', "line 2: not valid JSON"),
        (b"PK\x03\x04 and no more", "no readable xlsx"),
    ],
)
def test_an_ambiguous_or_damaged_file_is_refused_with_its_place(write, text, message):
    with pytest.raises(InputError, match=message):
        read_table(write("table.csv", text))


def test_what_is_skipped_is_counted_and_rows_keep_their_lines(write):
    with collect_notes() as notes:
        table = read_table(write("t.csv", "Title\nitem,label\n1,a\n\nitem,label\n2,b\n"))
    assert table.lines.tolist() == [3, 6]
    assert notes.counts == {
        "title rows skipped above the header": 1,
        "empty rows skipped": 1,
        "repeated header rows skipped": 1,
    }


def test_gzip_and_a_named_encoding_are_read(write):
    path = write("t.tsv.gz", gzip.compress("item\tlabel\n1\t屋根\n".encode("cp932")))
    assert read_table(TableFile(path, "cp932")).strings("label") == ["屋根"]


def test_a_comma_in_a_number_is_decimal_unless_it_could_mark_thousands(write):
    assert read_table(write("a.csv", "item;score\n1;0,5\n2;1,250\n3;\n")).numbers("score") == [
        0.5,
        1.25,
        None,
    ]
    with pytest.raises(InputError, match=r"line 2: .*could be 1\.250 or 1250"):
        read_table(write("b.tsv", "item\tscore\n1\t1,250\n")).numbers("score")


def test_a_workbook_with_several_filled_sheets_needs_one_named(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["read me"])
    sheet = workbook.create_sheet("Round 1")
    for row in (["Round 1"], [], ["Item", "Rater", "Label"], [7, "a", "yes"], [], [7.0, "b", "no"]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    workbook.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        read_table(tmp_path / "t.xlsx")
    table = read_table(TableFile(tmp_path / "t.xlsx", sheet="round 1"))
    assert (judgments(table), table.lines.tolist()) == (CLEAN, [4, 6])


def test_a_frame_keeps_its_named_index_and_its_gaps():
    frame = pd.DataFrame({"item": ["x", "y"], "label": [1, None]}).set_index("item")
    table = read_table(frame)
    assert (table.strings("item"), table.strings("label")) == (["x", "y"], ["1", ""])


@pytest.mark.parametrize("last", ["z,'=1", 'z,"=1"', "z,=1,"])
def test_the_end_of_a_large_file_is_read_like_its_start(write, last):
    table = read_table(write("t.csv", "item,label\n" + f"{'a' * 1000},b\n" * 2200 + last))
    assert (len(table), table.strings("label")[-1], table.lines[-1]) == (2201, "=1", 2202)


def test_a_point_among_decimal_commas_could_mark_thousands(write):
    with pytest.raises(InputError, match=r"line 3: .*'1\.500' could be 1\.5000 or 1500"):
        read_table(write("a.tsv", "item\tvotes\n1\t2,5\n2\t1.500\n")).numbers("votes")
    pointed = write("b.csv", "item;score\n1;0.500\n2;1.000\n3;０．２５\n")
    assert read_table(pointed).numbers("score") == [0.5, 1, 0.25]


@pytest.mark.parametrize(("last", "rows"), [("Total,4,,1.5", 2), ("total,5,,1.5", 3), ("Total,4,x,", 3)])
def test_a_last_row_of_totals_is_skipped_only_if_it_holds_the_sums(write, last, rows):
    assert len(read_table(write("t.csv", f"item,yes,note,no\nx,1,a,1\ny,3,b,0.5\n{last}\n"))) == rows


def test_a_quoted_cell_after_a_space_loses_its_marks_in_a_regular_file_too(write):
    assert judgments(read_table(write("t.csv", 'item, annotator, label\n007, "a", yes\n7, b, "no"\n'))) == CLEAN


def test_json_lines_with_no_rows_go_on_to_the_next_step(run, samples, tmp_path):
    empty = tmp_path / "none.jsonl"
    run("standoff", "read", "-o", empty, input="# nothing was marked\n")
    assert empty.read_bytes() == b""
    assert run("standoff", "write", empty).stdout == ""
    assert '"rows": 0' in run("stats", empty, "--json").stdout
    assert run("essentiality", samples / "japanese/bakery.knp", "--pairs", empty).rows() == []
    assert "empty" in run("standoff", "write", input="", status=1).stderr


def test_bytes_and_short_floats_read_as_what_was_meant():
    table = read_table(pa.table({"item": ["é".encode()], "score": pa.array([0.7], pa.float32())}))
    assert (table.strings("item"), table.numbers("score")) == (["é"], [0.7])
