"""One study in every layout and spelling gives one result."""

import json

import pytest

from corpustools.agreement import agree

# Alpha is 1 − (8 − 1) × 2 / (2 × 5 × 3).
LONG = "item,annotator,label\n1,a,1\n1,b,1\n2,a,1\n2,b,0\n3,a,0\n3,b,0\n4,a,1\n4,b,1\n"
WORDS = LONG.replace(",1\n", ",yes\n").replace(",0\n", ",no\n")
SHEETS = {"a": "item,label\n1,1\n2,1\n3,0\n4,1\n", "b": "Label;Task\n1,0;4\n0;3\n0;2\n1;1\n;5\n"}


@pytest.fixture
def alpha(run):
    def alpha(*arguments, input=None):
        result = json.loads(run("agree", *arguments, "--json", input=input).stdout)
        return result["items"], result["judgments"], pytest.approx(result["measures"]["alpha"]["value"])

    return alpha


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (LONG, []),
        (LONG.replace("item,annotator,label", "Unit,Coder,Rating"), []),
        (LONG.replace("item,annotator,label", "s,who,v"), ["--item", "s", "--annotator", "who", "--label", "v"]),
        (LONG.replace("2,a,1", " 2 , A ,1.0"), []),
        (LONG + "5,a,NA\n5,b,.\n6,a,\n,,\n", []),
        (LONG + "5,a,99\n5,b,NaN\n", ["--missing", "99.0"]),
        (LONG.replace("2,a,1", "2,ａ,１．０"), []),
        (LONG + "1,a,1\n", []),
        (LONG + "1,a,0\n", ["--duplicates", "first"]),
        (LONG.replace("1,a,1", "1,a,0") + "1,a,1\n", ["--duplicates", "last"]),
        (WORDS.replace("1,a,yes", "1,a,YES "), []),
        (WORDS.replace(",no\n", ",None\n"), []),
        (WORDS.replace(",no\n", ",N/A\n"), ["--missing", ""]),
        (WORDS.replace(",no\n", ",NA\n"), ["--labels", "yes,NA"]),
        (WORDS.replace(",no\n", ",x|y\n").replace("3,a,x|y", "3,a,y | X"), []),
        (WORDS.replace(",no\n", ",é\n").replace("3,a,é", "3,a,e\u0301"), []),
        ("item,text,a,b\n1,p,1,1\n2,q,1,0\n3,r,0,0\n4,s,1,1\n", ["--layout", "wide"]),
        (",a,b\n0,1,1\n1,1,0\n2,0,0\n3,1,1\n", ["--layout", "wide"]),
        ("item,no,yes,Total\n1,,2,2\n2,1,1,2\n3,2,0,2\n4,0,2,2\n5,0,0,0\n", ["--layout", "counts"]),
        ("d,n,a,b\nx,1,1,1\nx,2,1,0\ny,1,0,0\ny,2,1,1\n", ["--layout", "wide", "--item", "d", "--item", "n"]),
    ],
)
def test_every_shape_of_one_study(alpha, text, flags):
    assert alpha(*flags, input=text) == (4, 8, 8 / 15)


@pytest.mark.parametrize(
    ("text", "flags", "named"),
    [
        (LONG + "1,a,0\n", [], ["line 10", "line 2", "item 1", "annotator a", "--duplicates"]),
        (LONG.replace("annotator", "person"), [], ["--annotator"]),
        (LONG.replace("item", "number"), [], ["--item"]),
        (LONG.replace("label", "verdict"), [], ["--label"]),
        (LONG + ",a,1\n", [], ["line 10", "empty"]),
        (LONG + "5,,1\n", [], ["line 10", "no annotator"]),
        (LONG + '5,a,"1,234"\n', [], ["line 10", "1.234 or 1234"]),
        (LONG + "5,a,-1\n", ["--level", "ratio"], ["from 0"]),
        (LONG + "5,a,l\n", ["--level", "interval"], ["'l'", "--order"]),
        (LONG, ["--layout", "wide"], ["leave --layout out"]),
        (WORDS + "5,a,null\n", [], ["line 10", "--missing"]),
        (WORDS + "5,a,yse\n", ["--labels", "yes,no"], ["line 10", "'yse'"]),
        ("item,annotator,label\n", [], ["no judgments"]),
        ("item,a,b\n", ["--layout", "wide"], ["no judgments"]),
        ("item,label\n1,x\n2,y\n", [], ["only one annotator"]),
        ("item,a,b\n1,x,x\n", [], ["--layout wide"]),
        ("item,x,y\n1,2,0.5\n", ["--layout", "counts"], ["line 2", "0.5"]),
        ("item,x,y\n1,2,0\n1,1,1\n", ["--layout", "counts"], ["line 3", "already"]),
        ("doc,annotator,start,end,label\nd,a,0,1,x\n", [], ["--layout spans"]),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(run, text, flags, named):
    message = run("agree", *flags, input=text, status=1).stderr
    assert all(part in message for part in named), message


def test_case_sensitive_keeps_spellings_apart(run):
    text = WORDS.replace("1,a,yes", "1,a,Yes")
    assert [row["label"] for row in run("agree", "--case-sensitive", "--by", "label", input=text).rows()] == [
        "Yes",
        "no",
        "yes",
    ]


def test_a_list_is_a_set(alpha):
    sets = {"1": (["x", "y"], ["y", "x"]), "0": (["z"], ["z"])}
    rows = [line.split(",") for line in LONG.splitlines()[1:]]
    objects = ({"item": item, "annotator": who, "label": sets[label][who == "a"]} for item, who, label in rows)
    assert alpha("--level", "masi", input="\n".join(map(json.dumps, objects))) == (4, 8, 8 / 15)


def test_sets_joined_otherwise_are_warned_of(run):
    assert "members with |" in run("agree", "--level", "masi", input=WORDS.replace("yes", "x+y")).stdout


def test_a_stray_full_stop_is_pointed_out(run):
    assert "'yes.' and 'yes' count as two labels" in run("agree", input=WORDS + "5,a,yes.\n").stderr


def test_labels_that_nobody_used_count_as_categories(run):
    result = json.loads(run("agree", "--measure", "bennett", "--labels", "0,1,2,3", "--json", input=LONG).stdout)
    assert result["measures"]["bennett"]["value"] == pytest.approx((3 / 4 - 1 / 4) / (3 / 4))


@pytest.mark.parametrize(
    ("path", "flags"),
    [
        ("{}.csv", []),
        ("{}/labels.csv", ["--annotator", "folder"]),
        ("round1_{}_done.csv", ["--annotator-from", "_(.)_"]),
        ("by-{}/labels.csv", ["--annotator-from", r"by-(\w)/"]),
    ],
)
def test_one_file_an_annotator(run, alpha, write, path, flags):
    files = [write(path.format(name), text) for name, text in SHEETS.items()]
    assert alpha(*files, *flags) == (4, 8, 8 / 15)
    assert [row["annotator"] for row in run("agree", *files, *flags, "--by", "annotator").rows()] == ["a", "b"]


def test_the_folder_tells_apart_items_that_are_numbered_anew_each_week(run, alpha, write):
    files = [write(f"week{week}/{name}.csv", text) for week in (1, 2) for name, text in SHEETS.items()]
    files.append(write("week1/~$a.xlsx", b"\x05lock"))
    assert alpha(*files, "--item", "folder", "--item", "item") == (8, 16, 1 - 15 * 4 / (2 * 10 * 6))


@pytest.mark.parametrize("names", ["item,anaphor,numeral", ",anaphor,numeral", "item,left,right"])
def test_a_counted_label_may_be_called_like_a_column_of_links(alpha, names):
    assert alpha("--layout", "counts", input=f"{names}\n1,,2\n2,1,1\n3,2,0\n4,0,2\n") == (4, 8, 8 / 15)


def test_an_anaphor_in_words_does_not_name_the_item(alpha):
    assert alpha(input=LONG.replace("\n", ",one\n").replace("label,one", "label,anaphor")) == (4, 8, 8 / 15)


@pytest.mark.parametrize("cell", ["sentence {}", "{}"])
def test_a_wide_tables_column_of_texts_or_row_numbers_is_no_annotator(run, alpha, cell):
    text = "item,tweet,a,b\n" + "".join(f"{n},{cell.format(n)},{n % 2},{n % 2}\n" for n in range(20))
    assert "'tweet'" in run("agree", "--layout", "wide", input=text, status=1).stderr
    assert alpha("--layout", "wide", "--item", "item", "--item", "tweet", input=text) == (20, 40, 1)


def test_a_wide_table_with_no_item_lists_its_own_columns(run):
    assert "among a, b;" in run("agree", "--layout", "wide", input="a,b\n1,1\n", status=1).stderr


def test_a_rare_label_is_pointed_out_with_its_line(run):
    text = "item,annotator,label\n0,b,yse\n" + "".join(f"{n},a,yes\n{n},c,no\n" for n in range(20))
    assert "'yse' (standard input, line 2)" in run("agree", input=text).stderr
    assert "Rare" not in run("agree", "--labels", "yes,no,yse", input=text).stderr


def test_a_lone_number_is_one_missing_label(write):
    assert agree(write("judgments.csv", LONG + "5,a,-1\n"), missing=-1)["judgments"] == 8


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        (LONG.replace("1,a", "é,a").replace("1,b", "e\u0301,b"), "long"),
        ("item,yes,no\n1,2,0\n2,1,1\n3,0,2\n4,2,0\nTotal,5,3\n", "counts"),
        ("Unnamed: 0,item,a,b,Mean,Remarks\n0,1,1,1,1,\n1,2,1,0,0.5,hard\n2,3,0,0,0,\n3,4,1,1,1,\n", "wide"),
    ],
)
def test_accents_stored_apart_and_sums_beside_the_judgments_change_nothing(alpha, text, layout):
    assert alpha("--layout", layout, input=text) == (4, 8, 8 / 15)


def test_a_mark_for_thousands_is_never_read_as_a_decimal_one(run):
    assert "line 3" in run("agree", input="item;annotator;label\n1;a;2,5\n1;b;1.500\n", status=1).stderr
    spans = "doc,annotator,start,end\nd,a,1.000,2.000\nd,b,1.000,2.000\n"
    assert "thousands" in run("agree", "--layout", "spans", "--extent", "0-3000", input=spans, status=1).stderr
    timed = "item,annotator,label,seconds\n" + "".join(f'{n},{who},{n},"1,200"\n' for n in "123" for who in "ab")
    result = run("agree", "--by", "annotator", input=timed)
    assert "median_seconds" not in result.stdout and "could be 1.200 or 1200" in result.stderr


def test_labels_too_close_for_the_arithmetic_leave_alpha_undefined(run):
    assert "undefined" in run("agree", "--level", "interval", input=LONG.replace(",1\n", ",1e-200\n")).stdout


def test_a_list_beside_lone_labels_is_still_a_set(run):
    labels = {"a": ["x", 1], "b": "1|x"}
    lines = "".join(json.dumps({"item": 1, "annotator": who, "label": own}) + "\n" for who, own in labels.items())
    (row,) = run("aggregate", input=lines).rows()
    assert (row["label"], row["confidence"]) == ("1|x", "1.0")


def test_an_items_column_may_have_any_name_but_one_of_the_results(run):
    run("aggregate", "--item", "score", "--to", "parquet", input=LONG.replace("item", "score"))
    assert "rename" in run("aggregate", "--item", "tie", input=LONG.replace("item", "tie"), status=1).stderr


def test_an_annotator_or_an_item_may_be_called_sum(alpha):
    wide = "item,a,Sum\n1,1,1\n2,1,0\n3,0,0\nsum,1,1\n"
    assert alpha("--layout", "wide", input=wide) == (4, 8, 8 / 15)
    three = "item,a,b,Mean\n1,1,1,1\n2,1,0,1\n"
    assert alpha("--layout", "wide", input=three)[:2] == (2, 6)
    assert alpha("--layout", "wide", input="item,a,b\nx,0,0\ny,1,0\nz,0,1\ntotal,1,1\n")[0] == 4
    assert alpha("--layout", "counts", input="item,question,remarks\n1,2,0\n2,1,1\n3,0,2\n4,2,0\n") == (
        4,
        8,
        8 / 15,
    )


def test_an_address_keeps_its_own_spelling_and_variant_kanji_stay_apart(run, alpha):
    rows = "".join(f"cafe\u0301.1:5-6\tcafe\u0301.1:1-2\t{who}\n" for who in "ab")
    (row,) = run("aggregate", input="anaphor\tantecedent\tannotator\n" + rows).rows()
    assert (row["anaphor"], row["antecedent"]) == ("cafe\u0301.1:5-6", "cafe\u0301.1:1-2")
    assert alpha(input=LONG.replace("\n1,", "\n\ufa19,").replace("\n3,", "\n\u795e,")) == (4, 8, 8 / 15)


def test_three_decimals_are_no_trouble_in_a_code_or_a_score(run, alpha):
    assert alpha(input=WORDS.replace(",", ";").replace("yes", "1.100")) == (4, 8, 8 / 15)
    scored = "anaphor;antecedent;score\ns.1:5-6;s.1:1-2;1.000\ns.1:5-6;s.1:0-1;0\n"
    assert run("standoff", "write", "--top", input=scored).stdout.split()[-2:] == ["1", "2"]


def test_nested_lists_pass_through_as_lists(run):
    row = {"item": "a", "spans": [{"start": 0, "end": 1}], "places": [[0, 1], [2, 1]]}
    assert json.loads(run("draw", "-n", 1, "--to", "jsonl", input=json.dumps(row)).stdout) == row


@pytest.mark.parametrize(
    "footer", ["Total,3,2\nMean,0.75,0.5", "Summe,3,2", "Count,4,4\nAverage:,0.8,0.5\nSD,0.5,0.58"]
)
def test_rows_of_statistics_under_a_sheet_are_no_items(alpha, footer):
    assert alpha("--layout", "wide", input=f"item,a,b\n1,1,1\n2,1,0\n3,0,0\n4,1,1\n{footer}\n") == (4, 8, 8 / 15)
