"""Totals, results and marks for a missing value are not counted as judgments. All judgments here are simulated."""

import json
import random
import statistics
import zipfile

import krippendorff
import numpy as np
import openpyxl
import pytest

from corpustools import InputError, agree, read_table

_random = random.Random(3)
RATINGS = [[_random.randint(1, 5) for _ in "abc"] for _ in range(30)]
COLUMNS = list(zip(*RATINGS, strict=True))
ALPHA = krippendorff.alpha(COLUMNS, level_of_measurement="interval")
WORDS = ["".join(_random.choices("bcdfgaeiou", k=6)) for _ in RATINGS]
NAMINGS = {"codes": [f"q{n}" for n in range(30)], "numbers": list(range(1, 31)), "words": WORDS}


def sheet(rows=RATINGS, *more, header="item,a,b,c", names=NAMINGS["codes"]):
    body = [[name, *row] for name, row in zip(names, rows, strict=False)]
    return "\n".join([header, *(",".join(map(str, row)) for row in (*body, *more))]) + "\n"


@pytest.fixture
def measured(write):
    def measured(text, layout="wide", **flags):
        result = agree(write("sheet.csv", text), layout=layout, **{"level": "interval", **flags})
        return result["items"], result["annotators"], pytest.approx(result["measures"]["alpha"]["value"])

    return measured


STATISTICS = {
    "sum": sum,
    "mean": statistics.fmean,
    "rounded mean": lambda column: f"{statistics.fmean(column):.2f}",
    "count": len,
}


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("name", ["Overall", "", "Всего", "All 30", "q30", "31"])
@pytest.mark.parametrize("statistic", STATISTICS)
def test_a_last_row_of_statistics_is_no_item_whatever_it_is_called(measured, naming, name, statistic):
    row = [name, *map(STATISTICS[statistic], COLUMNS)]
    assert measured(sheet(RATINGS, row, names=NAMINGS[naming])) == (30, 3, ALPHA)


def test_several_rows_of_statistics_and_a_note_go_together(measured):
    rows = [["Spread", *(f"{statistics.stdev(own):.2f}" for own in COLUMNS)], ["Max", 5, 5, 5]]
    assert measured(sheet(RATINGS, ["Sum", *map(sum, COLUMNS)], *rows, ["checked"])) == (30, 3, ALPHA)


def test_counts_and_shares_of_a_word_are_no_items(measured):
    words = [["yes" if rating > 2 else "no" for rating in row] for row in RATINGS]
    times = [column.count("yes") for column in zip(*words, strict=True)]
    for row in (["Accepted", *times], ["Share", *(f"{n / 30:.0%}" for n in times)], ["Done", 30, 30, 30]):
        assert measured(sheet(words, row), level="nominal") == measured(sheet(words), level="nominal")


@pytest.mark.parametrize("name", ["Overall", "", "q30"])
def test_totals_under_counts_are_no_item(measured, name):
    counts, header = [[row.count(label) for label in range(1, 6)] for row in RATINGS], "item,1,2,3,4,5"
    totals = np.sum(counts, axis=0)
    for row in (totals, (totals / 30).round(2)):
        assert measured(sheet(counts, [name, *row], header=header), "counts") == (30, 3, ALPHA)
    with_sums = [[*row, 3] for row in counts]
    assert measured(sheet(with_sums, [name, *totals, 90], header=f"{header},all"), "counts") == (30, 3, ALPHA)


def test_totals_under_each_annotators_own_sheet_are_no_item(write):
    texts = (sheet([[n] for n in own], ["Overall", sum(own)], header="item,label") for own in COLUMNS)
    result = agree([write(f"{n}.csv", text) for n, text in enumerate(texts)], level="interval")
    assert result["measures"]["alpha"]["value"] == pytest.approx(ALPHA)


@pytest.mark.parametrize("row", [["Total", 90, 91, 92], ["Overall", 90, 91, 92], ["Mean", 1.25, 2.5, 4.75]])
def test_a_stale_total_is_refused_with_a_flag_for_each_reading(measured, row):
    with pytest.raises(InputError, match=r"line 32: .*totals='skip'.*totals='keep'"):
        measured(sheet(RATINGS, row))
    assert measured(sheet(RATINGS, row), totals="skip") == (30, 3, ALPHA)
    assert measured(sheet(RATINGS, row), totals="keep")[0] == 31


@pytest.mark.parametrize(
    ("naming", "row"),
    [
        ("codes", ["q30", 3, 3, 3]),
        ("codes", ["q30", 7, 7, 6]),
        ("codes", ["q29b", 3, 3, 3]),
        ("codes", ["extra", 5, 5, 5]),
        ("words", ["total", 2, 4, 1]),
        ("words", ["mean", 3, 3, 3]),
    ],
)
def test_a_row_that_looks_like_the_others_is_an_item(measured, naming, row):
    assert measured(sheet(RATINGS, row, names=NAMINGS[naming]))[0] == 31


@pytest.mark.parametrize("size", range(2, 14))
@pytest.mark.parametrize("first", [0, 1])
def test_ranks_are_not_taken_for_a_sum_or_a_count(measured, size, first):
    assert measured(sheet([[n] * 3 for n in range(first, first + size)])) == (size, 3, 1)


def with_column(name, compute):
    return sheet([[*row, compute(row)] for row in RATINGS], header=f"item,a,b,c,{name}")


@pytest.mark.parametrize("name", ["final", "Consensus", "Final label", "adjudicated", "gold_standard", "最終"])
def test_a_column_that_is_named_as_a_result_is_no_annotator(measured, name):
    assert measured(with_column(name, statistics.median)) == (30, 3, ALPHA)
    assert measured(with_column(name, statistics.median), annotators=["a", "b", "c", name])[1] == 4


@pytest.mark.parametrize("compute", [sum, lambda row: round(statistics.fmean(row), 2)])
def test_a_last_column_of_sums_or_means_is_no_annotator_under_any_name(measured, compute):
    assert measured(with_column("team", compute)) == (30, 3, ALPHA)


def test_a_last_column_that_always_follows_the_majority_is_refused(measured):
    with pytest.raises(InputError, match=r"'ours' always follows .*annotators=\['a', 'b', 'c'\]"):
        measured(with_column("ours", statistics.median))
    assert measured(with_column("ours", statistics.median), annotators=list("abc")) == (30, 3, ALPHA)
    assert measured(with_column("anna_final", lambda row: 6 - row[0]))[1] == 4
    with pytest.raises(InputError, match="names 'x'"):
        measured(sheet(), annotators=list("abx"))


@pytest.fixture
def own_sheets(write):
    return [
        write(f"{name}.csv", sheet([[n] for n in own], header="item,label"))
        for name, own in zip("abc", COLUMNS, strict=True)
    ]


@pytest.mark.parametrize("flags", [[], ["--disputed"], ["--keep", "1,2"]])
def test_the_output_of_aggregate_is_no_annotator(run, own_sheets, tmp_path, flags):
    run("aggregate", *own_sheets, *flags, "-o", tmp_path / "out.csv")
    result = run("agree", *tmp_path.glob("*.csv"), "--level", "interval", "--json")
    assert json.loads(result.stdout)["measures"]["alpha"]["value"] == pytest.approx(ALPHA)
    assert "Results of aggregate" in result.stderr


def test_an_annotator_is_measured_against_a_result_only_on_request(run, own_sheets, tmp_path):
    run("aggregate", *own_sheets, "-o", out := tmp_path / "out.csv")
    assert "--annotators a,out" in run("agree", own_sheets[0], out, status=1).stderr
    assert agree([own_sheets[0], out], annotators=["a", "out"])["annotators"] == 2


def test_a_file_that_is_named_as_a_result_is_refused(run, own_sheets, write):
    files = [*own_sheets, write("consensus.csv", own_sheets[0].read_text())]
    assert "--annotators a,b,c" in run("agree", *files, status=1).stderr
    result = agree(files, annotators=list("abc"), level="interval")
    assert result["measures"]["alpha"]["value"] == pytest.approx(ALPHA)


@pytest.mark.parametrize(
    "mark", ["-99", "999", "-9", "99", "9", "-1", "-", "–", "?", "3?", "#DIV/0!", "skip", "k.A."]
)
def test_a_mark_for_a_missing_value_is_refused_with_its_line(measured, mark):
    text = sheet([*RATINGS[:9], [mark, 1, 2], *RATINGS[9:]], names=range(31))
    with pytest.raises(InputError, match=r"line 11: .*missing="):
        measured(text, level=None)
    expected = krippendorff.alpha(np.transpose([*RATINGS, [np.nan, 1, 2]]), level_of_measurement="interval")
    assert measured(text, missing=mark) == (31, 3, expected)
    assert measured(text, level="nominal", missing="")[0] == 31


@pytest.mark.parametrize(
    "scale", [["+", "-"], ["+", "-", "?"], [-1, 0, 1], [-1, 1], [0, 50, 99, 100], [1, 5, 9], [1, 2, "other"]]
)
def test_labels_that_look_like_such_marks_are_labels(measured, scale):
    rows = [[scale[rating % len(scale)] for rating in row] for row in RATINGS]
    expected = krippendorff.alpha(np.array(COLUMNS) % len(scale), level_of_measurement="nominal")
    assert measured(sheet(rows), level="nominal") == (30, 3, expected)


def test_a_word_among_amounts_is_named_with_its_line(measured):
    with pytest.raises(InputError, match="line 11: `level='interval'` needs numbers, not 'three'"):
        measured(sheet([*RATINGS[:9], ["three", 1, 2], *RATINGS[10:]]))


def workbook(path, rows, change=lambda xml: xml):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    with zipfile.ZipFile(path) as old:
        members = {name: change(old.read(name).decode()) for name in old.namelist()}
    with zipfile.ZipFile(path, "w") as new:
        for name, text in members.items():
            new.writestr(name, text)
    return path


FORMULAS = [["item", "a", "b", "note"], [1, 0, 0], [2, 1, 1], [3, 1, "=1-B4"]]


def with_value(value):
    return lambda xml: xml.replace("<v />", value).replace("<v/>", value).replace("<v></v>", value)


def test_a_formula_counts_only_if_it_was_computed(tmp_path):
    for change in (lambda xml: xml, with_value("<v>0</v>")):
        with pytest.raises(InputError, match="line 4: a formula has no saved value"):
            agree(workbook(tmp_path / "a.xlsx", FORMULAS, change), layout="wide")
    saved = workbook(
        tmp_path / "a.xlsx", FORMULAS, lambda xml: with_value("<v>0</v>")(xml).replace('fullCalcOnLoad="1"', "")
    )
    assert agree(saved, layout="wide")["judgments"] == 6


def test_a_formula_that_gave_an_empty_text_is_an_empty_cell(tmp_path):
    saved = workbook(tmp_path / "a.xlsx", FORMULAS, lambda xml: xml.replace('<c r="C4"', '<c r="C4" t="str"'))
    assert agree(saved, layout="wide")["judgments"] == 5


def test_a_formula_in_a_column_that_is_not_used_does_no_harm(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [*FORMULAS[:3], [3, 1, 0, "=B4=C4"]])
    assert agree(path, layout="wide")["judgments"] == 6
    with pytest.raises(InputError, match="no saved value"):
        read_table(path)


@pytest.mark.parametrize(
    ("typed", "saved", "same"),
    [
        ("007", "7", True),
        ("1.10", "1.1", True),
        ("7", "7.0", True),
        ("123456789012345678", "123456789012345000", False),
        ("123456789012345678", "1.23457E+17", False),
    ],
)
def test_an_id_that_became_a_number_in_one_file_is_refused(write, typed, saved, same):
    files = [write(f"{n}.csv", f"item,label\n{name},x\n20,y\n21,x\n") for n, name in enumerate([typed, saved])]
    with pytest.raises(InputError, match="ids='text'"):
        agree(files)
    assert agree(files, ids="text")["items"] == 4
    if same:
        assert agree(files, ids="numbers")["items"] == 3
    else:
        with pytest.raises(InputError, match="restore its digits"):
            agree(files, ids="numbers")


def test_two_spellings_in_one_file_are_two_items(write):
    files = [write("a.csv", "item,label\n07,x\n7,y\n"), write("b.csv", "item,label\n7,y\n")]
    assert agree(files)["items"] == 2
    with pytest.raises(InputError, match="would make one item"):
        agree(files, ids="numbers")


def test_ids_that_differ_only_in_a_tab_stay_apart(run):
    rows = [(item, who, label) for item, label in (("a\tb", "x"), ("a b", "y")) for who in ("p\tq", "p q")]
    text = "item,annotator,label\n" + "".join(f'"{item}","{who}",{label}\n' for item, who, label in rows)
    assert run("agree", input=text).stdout.startswith("2 items, 2 annotators")
    for command in (["aggregate"], ["agree", "--by", "item"], ["draw", "-n", 2]):
        assert {row["item"] for row in run(*command, input=text).rows()} == {"a\tb", "a b"}
    piped = run("draw", "-n", 2, input=text).stdout
    assert run("agree", input=piped).stdout.startswith("2 items, 2 annotators")
    own = run("aggregate", "--item", "key", input=text.replace("item", "key")).rows()
    assert {row["key"] for row in own} == {"a\tb", "a b"}


@pytest.mark.parametrize("absent", [False, True])
def test_a_blank_bridging_label_is_0_to_every_command(run, samples, absent):
    full = (samples / "judgments/bridging.tsv").read_text(encoding="utf-8")
    header, *rows = [line.split("\t") for line in full.splitlines()]
    at, who = header.index("label"), header.index("annotator")
    is_blanked = [row[at] == "0" and (not absent or row[who] != rows[0][who]) for row in rows]
    seen = {tuple(row[1:3]) for row, blanked in zip(rows, is_blanked, strict=True) if not (blanked and absent)}
    sparse = [
        [*row[:at], "" if blanked else row[at], *row[at + 1 :]]
        for row, blanked in zip(rows, is_blanked, strict=True)
        if not (blanked and absent and tuple(row[1:3]) in seen)
    ]
    assert absent == (len(sparse) < len(rows))
    text = "".join("\t".join(row) + "\n" for row in [header, *sparse])
    for command in (["aggregate"], ["agree", "--json", "--by", "doc"], ["essentiality"]):
        assert sorted(run(*command, input=text).stdout.splitlines()) == sorted(
            run(*command, input=full).stdout.splitlines()
        )


def test_an_answer_that_is_wholly_blank_was_not_given(run):
    rows = [("a", 2, ""), ("b", "", 2), ("c", "", "")]
    text = "".join(f"s:4-5,s:0-1,{who},{one}\ns:4-5,s:1-2,{who},{two}\n" for who, one, two in rows)
    assert run("agree", input=f"anaphor,antecedent,annotator,label\n{text}").stdout.startswith("2 items, 2 annot")


def test_ratings_with_no_level_get_three_figures_and_no_verdict(run, tmp_path):
    result = json.loads(run("agree", "--layout", "wide", "--json", input=sheet()).stdout)
    alpha = result["measures"]["alpha"]
    assert {level: figure["value"] for level, figure in alpha["by_level"].items()} == {
        level: pytest.approx(krippendorff.alpha(COLUMNS, level_of_measurement=level))
        for level in ("nominal", "ordinal", "interval")
    }
    assert (alpha["level"], alpha["value"]) == ("nominal", alpha["by_level"]["nominal"]["value"])
    said = run("agree", "--layout", "wide", "--report", page := tmp_path / "page.html", input=sheet()).stdout
    for text in (said, page.read_text()):
        assert f"{ALPHA:.3f}".lstrip("-") in text and "reliable" not in text and "slight" not in text
    assert "--level" in run("agree", "--layout", "wide", "--min", 0.5, input=sheet(), status=1).stderr
    assert "unreliable" in run("agree", "--layout", "wide", "--level", "nominal", input=sheet()).stdout


def test_two_numbers_and_bridgings_three_keep_their_verdict(run, samples):
    assert "reliable" in run("agree", "--layout", "wide", input=sheet(np.array(RATINGS) % 2)).stdout
    run("agree", samples / "judgments/bridging.tsv", "--min", 0.1)


WIDE = "--layout wide --level interval"


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        *((f"agree {name}.csv {WIDE}", 0, " 0.253 ") for name in ("base", "total-overall", "count", "final-col")),
        (f"agree total-stale.csv {WIDE}", 1, "line 22"),
        (f"agree m99.csv {WIDE}", 1, "--missing"),
        (f"agree m99.csv {WIDE} --missing -99", 0, " 1.000 "),
        (f"agree dirty.csv {WIDE}", 1, "line 32: '3?'"),
        ("agree dash.csv --layout wide", 1, "--missing"),
        ("agree dash.csv --layout wide --missing -", 0, " 1.000 "),
        ("agree ratings.csv --layout wide", 0, " 0.930 "),
        ("agree formula.xlsx --layout wide", 1, "4 formulas"),
        ("agree dropdown.xlsx --layout wide", 0, "40 items"),
        ("agree ids-text.xlsx ids-numbers.xlsx", 1, "'090'"),
        ("standoff write all-no.csv", 1, "aggregate --keep"),
        ("aggregate tie-a.csv tie-b.csv --keep anaphor", 0, "until --decisions settles them: 4"),
    ],
)
def test_the_reference_sheets(run, data, monkeypatch, line, status, said):
    monkeypatch.chdir(data / "cases/sheets")
    result = run(*line.split(), status=status)
    assert said in result.stdout + result.stderr


def test_sums_are_found_at_the_top_between_the_items_and_above_a_note(measured):
    header, *rows = sheet(names=WORDS).splitlines()

    def total(name, part):
        return ",".join(map(str, [name, *np.sum(part, axis=0)]))

    whole = total("all", RATINGS)
    for lines in (
        [whole, *rows],
        [*rows[:12], total("first", RATINGS[:12]), *rows[12:], total("second", RATINGS[12:]), whole],
        [*rows, whole, "kappa,0.41,,", "Source:,lab 2,,"],
        [*rows, "done,30/30,30/30,30/30"],
    ):
        assert measured("\n".join([header, *lines])) == (30, 3, ALPHA)
    stale = "\n".join([header, *rows, total("overall", RATINGS[1:])])
    with pytest.raises(InputError, match="totals="):
        measured(stale)
    assert measured(stale, totals="skip") == (30, 3, ALPHA)


@pytest.mark.parametrize(
    ("name", "compute"),
    [
        *((name, statistics.median) for name in ("final_v2", "MV", "Endergebnis")),
        ("all agree", lambda row: len(set(row)) == 1),
        ("mean,sd", lambda row: f"{statistics.fmean(row):.2f},{statistics.stdev(row):.2f}"),
    ],
)
def test_other_columns_that_are_computed_from_the_judgments_are_refused(measured, name, compute):
    with pytest.raises(InputError, match=r"annotators=\['a', 'b', 'c'\]"):
        measured(with_column(name, compute))


@pytest.mark.parametrize("name", ["gold", "adjudicated_v2"])
def test_a_file_of_results_is_refused_and_an_annotators_last_version_is_not(run, own_sheets, write, name):
    result = write(f"{name}.csv", sheet([[statistics.median(row)] for row in RATINGS], header="item,label"))
    assert "--annotators a,b,c" in run("agree", *own_sheets, result, status=1).stderr
    assert agree([*own_sheets[:2], own_sheets[2].rename(result.with_name("c_final.csv"))])["annotators"] == 3


@pytest.mark.parametrize(("typed", "saved"), [("1-2", "2-Jan"), ("3/1", "2026-03-01"), ("1000", '"1,000"')])
def test_an_id_that_became_a_date_or_got_a_separator_is_refused(write, typed, saved):
    files = [write(f"{n}.csv", f"item,label\n{name},x\n20,y\n21,x\n") for n, name in enumerate([typed, saved])]
    with pytest.raises(InputError, match="ids='text'"):
        agree(files)


def test_an_id_that_became_a_number_for_one_annotator_of_a_table_is_refused(write):
    path = write("all.csv", "item,annotator,label\n007,a,x\n007,b,x\n7,c,x\n")
    with pytest.raises(InputError, match=r"line 4: the item '007' of .*line 2"):
        agree(path)
    assert agree(path, ids="numbers")["items"] == 1


def test_totals_that_were_never_computed_do_no_harm(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [*FORMULAS[:3], ["Total", "=SUM(B2:B3)", "=AVERAGE(C$2:C$3)"]])
    assert agree(path, layout="wide")["judgments"] == 4


def test_a_decision_that_is_no_label_is_refused(run, write):
    text, rulings = "item,annotator,label\n1,a,x\n1,b,y\n", write("r.csv", "item,decision\n1,TBD\n")
    assert "line 2: no annotator used" in run("aggregate", "--decisions", rulings, input=text, status=1).stderr
    (row,) = run("aggregate", "--decisions", rulings, "--missing", "TBD", input=text).rows()
    assert row["decided"] == "false"
