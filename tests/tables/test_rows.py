import time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpustools import InputError
from corpustools.tables.rows import Rows, write_table
from corpustools.tables.sources import read_table

FORMULAS = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =A1", "'=quoted", "＝A1", "#N/A"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx", "tsv"])
@given(st.lists(st.text("ab,;'\"=+-@ \t\n\x0b屋😀_x", max_size=6) | st.just("_x000A_"), min_size=1, max_size=4))
def test_text_reads_back_as_it_was(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.getbasetemp() / f"round.{suffix}"
    write_table(Rows(["item", "label", "note"], [(str(n), text, text) for n, text in enumerate(texts)]), path)
    if suffix == "tsv":
        texts = [text.translate({9: " ", 10: " ", 11: " "}) for text in texts]
    table = read_table(path)
    assert table.text("label").to_pylist() == table.text("note").to_pylist() == texts


def test_no_cell_of_a_csv_starts_like_a_formula_but_numbers_stay_numbers(tmp_path):
    write_table(Rows(["=head"], [(text,) for text in [*FORMULAS[:-1], "-1", -0.5]]), tmp_path / "t.csv")
    lines = (tmp_path / "t.csv").read_text(encoding="utf-8").splitlines()
    assert lines == ["'=head", *(f"'{text}" for text in FORMULAS[:-1]), "-1", "-0.5"]


def test_text_in_a_workbook_is_stored_as_text(tmp_path):
    write_table(Rows(["label", "score"], [(text, 0.5) for text in FORMULAS]), tmp_path / "t.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.iter_rows(min_row=2))
    assert [(a.value, a.data_type, b.value) for a, b in rows] == [(text, "s", 0.5) for text in FORMULAS]


def test_a_workbook_does_not_depend_on_the_time(tmp_path):
    write_table(Rows(["item"], [("a",)]), tmp_path / "first.xlsx")
    time.sleep(2)  # the resolution of a zip file's clock
    write_table(Rows(["item"], [("a",)]), tmp_path / "second.xlsx")
    assert (tmp_path / "first.xlsx").read_bytes() == (tmp_path / "second.xlsx").read_bytes()


def test_tsv_is_verbatim_but_for_breaks_and_quotation_marks(tmp_path):
    write_table(Rows(["a", "b", "c"], [("=x", 'say "hi"', "one\r\ntwo\tthree")]), tmp_path / "t")
    assert (tmp_path / "t").read_bytes() == b'a\tb\tc\n=x\t"say ""hi"""\tone two three\n'


@pytest.mark.parametrize("suffix", ["tsv", "parquet", "xlsx"])
def test_a_failed_run_leaves_the_old_file_and_nothing_else(write, suffix):
    def rows():
        yield ("a",)
        raise InputError("broken")

    path = write(f"out.{suffix}", "old")
    with pytest.raises(InputError, match="broken"):
        write_table(Rows(["item"], rows()), path)
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [(path.name, "old")]
