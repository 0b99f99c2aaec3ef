from collections import Counter
from itertools import combinations

import openpyxl
import pytest

ITEMS = ["item,text", *(f"{number:03},=text {number}" for number in range(40))]
PAIRS = "anaphor,antecedent,score\n" + "".join(
    f"s{n}:5-6,s{n}:{at}-{at + 1},0.5\n" for n in range(9) for at in range(3)
)


@pytest.fixture
def items(write):
    return write("items.csv", "\n".join(ITEMS))


def drawn(done, column="item"):
    return [row[column] for row in done.rows()]


def test_the_sample_follows_the_seed_and_not_the_order_of_rows(run, items):
    sample = drawn(run("draw", items, "-n", 10))
    assert len(set(sample)) == 10 and sample == sorted(sample)
    assert drawn(run("draw", "-n", 10, input="\n".join([ITEMS[0], *ITEMS[:0:-1]]))) == sample[::-1]
    assert drawn(run("draw", items, "-n", 10, "--seed", 1)) != sample


def test_an_anaphor_is_drawn_with_all_its_rows(run):
    assert list(Counter(drawn(run("draw", "-n", 4, input=PAIRS), "anaphor")).values()) == [3] * 4


def test_asking_for_more_than_there_is_takes_all_and_says_so(run, items):
    done = run("draw", items, "-n", 99)
    assert len(done.rows()) == 40 and "only 40" in done.stderr


def test_a_blank_sheet_gives_no_answer_away(run):
    rows = run("draw", "-n", 2, "--annotators", "a,b", input=PAIRS).rows()
    assert list(rows[0]) == ["annotator", "anaphor", "antecedent", "label"]
    assert Counter((row["annotator"], row["label"]) for row in rows) == {("a", ""): 6, ("b", ""): 6}


def test_per_item_spreads_the_work_and_the_overlap_evenly(run, items):
    rows = run("draw", items, "-n", 36, "--annotators", "a,b,c,d", "--per-item", 2).rows()
    teams = Counter(
        "".join(row["annotator"] for row in rows if row["item"] == item) for item in {r["item"] for r in rows}
    )
    assert teams == {"".join(pair): 6 for pair in combinations("abcd", 2)}


def fill(path, label_of):
    workbook = openpyxl.load_workbook(path)
    for item, text, label in workbook.active.iter_rows(min_row=2):
        assert (text.data_type, label.value) == ("s", None)
        label.value = label_of(int(item.value))
    workbook.save(path)


def test_the_weekly_round(run, items, tmp_path):
    run("draw", items, "-n", 20, "--annotators", "a,b", "-o", tmp_path / "week1")
    run(
        "draw",
        items,
        "-n",
        20,
        "--annotators",
        "a,c",
        "--exclude",
        tmp_path / "week1/a.xlsx",
        "-o",
        tmp_path / "week2",
    )
    sheets = sorted(tmp_path.glob("week*/*.xlsx"))
    for sheet in sheets:
        fill(sheet, lambda number, sheet=sheet: (number + (sheet.stem == "c")) % 2)
    weeks = run("agree", *sheets, "--by", "folder").rows()
    assert [(row["folder"], row["items"], row["percent"]) for row in weeks] == [
        ("week1", "20", "1.0"),
        ("week2", "20", "0.0"),
    ]
    assert "a 40 of 40, b 20 of 20, c 20 of 20" in run("agree", *sheets).stdout
    assert Counter(drawn(run("aggregate", *sheets), "tie")) == {"true": 20, "false": 20}


def test_a_sheet_is_never_written_over(run, items, write):
    filled = write("week1/b.xlsx", "a week's work")
    assert "exists" in run("draw", items, "-n", 5, "--annotators", "a,b", "-o", filled.parent, status=1).stderr
    assert [path.read_text() for path in filled.parent.iterdir()] == ["a week's work"]


@pytest.mark.parametrize("team", ["a,../b", "a,A", "a,,b"])
def test_each_annotator_needs_a_name_fit_for_a_file(run, items, tmp_path, team):
    run("draw", items, "-n", 5, "--annotators", team, "-o", tmp_path / "week1", status=2)


def test_a_folder_of_sheets_is_excluded_as_a_whole(run, write, tmp_path):
    table = write("all.csv", "id,text\n1,p\n2,q\n3,r\n")
    write("week1/a.csv", "Week 1,\nid,label\n1,x\n")
    write("week1/b.csv", "id,label\n2,x\n")
    assert [row["id"] for row in run("draw", table, "-n", 3, "--exclude", tmp_path / "week1").rows()] == ["3"]


def test_a_sheet_shows_the_sentence_in_reading_order(run):
    text = "anaphor,anaphor_text,template,left,right\ns:2-3,one,T1,a red,fell\n"
    (row,) = run("draw", "-n", 1, "--annotators", "a", input=text).rows()
    assert list(row.values())[-4:] == ["a red", "one", "fell", ""]


def test_an_anaphor_in_words_is_not_what_is_drawn(run):
    assert len(run("draw", "-n", 1, input="item,anaphor\n1,one\n2,one\n").rows()) == 1


def test_an_id_that_a_spreadsheet_made_a_number_is_excluded(run, write):
    items, done = write("all.csv", "item\n090\n091\n07\n7\n"), write("done.csv", "item,label\n90,x\n7,y\n")
    assert [row["item"] for row in run("draw", items, "-n", 9, "--exclude", done).rows()] == ["091", "07"]
