"""Worked examples from the literature with their published figures, and one of them as people save it.

The tables and figures are given as other programs' tests and manuals quote them; each example names the program.
"""

import json
from decimal import Decimal

import pyarrow as pa
import pytest

from corpustools.agreement import agree


def judgments(*annotators):
    """From a line of labels for each annotator, with a full stop where there is none."""
    return [
        (item, who, label)
        for who, line in zip("ABCDE", annotators, strict=False)
        for item, label in enumerate(line.split(), 1)
        if label != "."
    ]


def long(*annotators):
    return pa.table(list(zip(*judgments(*annotators), strict=True)), names=["item", "annotator", "label"]), {}


def crossed(*rows):
    """From a contingency table: A's labels 1, 2, … are its rows, and B's its columns."""
    pairs = [(str(a), str(b)) for a, row in enumerate(rows, 1) for b, n in enumerate(row, 1) for _ in range(n)]
    return long(*map(" ".join, zip(*pairs, strict=True)))


def counts(items):
    """From a word an item, with one hexadecimal count for each of the categories a to e."""
    rows = [dict(zip("abcde", (int(n, 16) for n in item), strict=True)) for item in items]
    return pa.Table.from_pylist([{"item": at, **row} for at, row in enumerate(rows)]), {"layout": "counts"}


def spans(extent, scale=1, **labels):
    """From each label's spans, in a line for each annotator."""
    rows = [
        {"annotator": who, "start": int(start) * scale, "end": int(end) * scale, "label": label}
        for label, lines in labels.items()
        for who, line in enumerate(lines)
        for start, end in (span.split("-") for span in line.split())
    ]
    return pa.Table.from_pylist(rows), {"layout": "spans", "extent": tuple(end * scale for end in extent)}


FOUR_OBSERVERS = (
    "1 2 3 3 2 1 4 1 2 . . .",
    "1 2 3 3 2 2 4 1 2 5 . 3",
    ". 3 3 3 2 3 4 2 2 5 1 .",
    "1 2 3 3 2 4 4 1 2 5 1 .",
)
DIAGNOSES = """
    00060 03003 01401 00006 03030 20400 00402 20310 20040 00006 10050 11040 03300 10050 02031
    00501 30012 51000 02040 10203 00006 01050 02013 20040 10041 05010 40002 02040 10500 00006
""".split()  # noqa: SIM905

# A figure is `MEASURE[:se or :LABEL] LEVEL VALUE [±TOLERANCE]`. Without a tolerance, all its digits must be met.
EXAMPLES = {
    # Krippendorff 2011, Computing Krippendorff's Alpha-Reliability; from MoLabel and Statistics::Krippendorff.
    "Krippendorff 2011, A": (long("0 1 0 0 0 0 0 0 1 0", "1 1 1 0 0 1 0 0 0 0"), "alpha nominal 0.095"),
    "Krippendorff 2011, B": (long("a a b b d c c c e d d a", "b a b b b c c c e d d d"), "alpha nominal 0.692"),
    "Krippendorff 2011, four observers": (
        long(*FOUR_OBSERVERS),
        "alpha nominal 0.743, alpha ordinal 0.815, alpha interval 0.849, alpha ratio 0.797",
    ),
    # Gwet 2014, Handbook of Inter-Rater Reliability, has the same units; from irrCAC for R and for Python.
    "Gwet 2014, four raters": (
        long(*FOUR_OBSERVERS),
        """percent nominal 0.8181818, percent:se nominal 0.12561, alpha nominal 0.74342, alpha:se nominal 0.14548,
        fleiss nominal 0.76117, fleiss:se nominal 0.15302, ac1 nominal 0.77544, ac1:se nominal 0.14295,
        ac2 linear 0.859, ac2:se linear 0.117, ac2 quadratic 0.914, ac2:se quadratic 0.104,
        brennan-prediger nominal 0.77273, brennan-prediger:se nominal 0.14472,
        brennan-prediger linear 0.848, brennan-prediger:se linear 0.123,
        brennan-prediger quadratic 0.902, brennan-prediger:se quadratic 0.111""",
    ),
    "Gwet 2014, two abstractors": (
        crossed([13, 0, 0], [0, 20, 7], [0, 4, 56]),
        """percent nominal 0.890000, cohen nominal 0.7964094, cohen linear 0.843, cohen quadratic 0.892,
        scott nominal 0.7962397, ac1 nominal 0.8493305, brennan-prediger nominal 0.835, alpha nominal 0.7972585""",
    ),
    "irrCAC, the first half of Fleiss 1971": (
        counts(DIAGNOSES[:15]),
        """percent nominal 0.5511111, alpha nominal 0.4204384, ac1 nominal 0.4448007, ac1:se nominal 0.08418757,
        fleiss nominal 0.4139265, fleiss:se nominal 0.08119291,
        brennan-prediger nominal 0.4388889, brennan-prediger:se nominal 0.08312142""",
    ),
    # Psychological Bulletin 76(5); from statsmodels and DKPro Agreement, whose kappas by category are rough.
    "Fleiss 1971": (
        counts(DIAGNOSES),
        """fleiss nominal 0.4302445, percent nominal 0.5556, fleiss:a nominal 0.248 ±0.005,
        fleiss:b nominal 0.248 ±0.005, fleiss:c nominal 0.517 ±0.005, fleiss:d nominal 0.470 ±0.005,
        fleiss:e nominal 0.565 ±0.005""",
    ),
    # Communication Methods and Measures 1(1); from DKPro Agreement and nltk-krippendorff-validation.
    "Hayes and Krippendorff 2007": (
        long(
            "1 1 2 . 0 0 1 1 2 2 . 0 1 3 1 1 2 1 1 0 0 0 2 0 1 0 0 1 1 1 1 2 2 3 2 2 2 2 2 1",
            "1 1 3 0 0 0 0 . 2 1 1 0 2 3 1 1 1 2 1 0 0 0 3 0 2 1 0 2 1 1 1 1 2 2 2 2 2 2 2 1",
            "2 0 3 0 0 0 2 2 2 1 0 0 2 2 1 1 2 3 0 0 1 . 3 0 . 1 0 1 2 2 0 2 . 2 2 3 2 . 2 1",
            ". 1 3 . . . . 0 . 1 0 0 2 2 . . . 3 1 . 1 0 3 0 2 1 1 2 2 . . 1 2 2 . . . 1 2 .",
            "2 . . 0 0 0 1 . 2 . . . . 3 1 1 2 . . 0 . 0 . . 2 . 0 . . 2 0 . 2 . 2 2 2 2 . 1",
        ),
        "alpha nominal 0.477, alpha ordinal 0.7598, alpha interval 0.757",
    ),
    # The next six are from DKPro Agreement.
    # Educational and Psychological Measurement 20(1). AC1 and AC2 are later figures for Cohen's table.
    "Cohen 1960": (
        crossed([88, 14, 18], [10, 40, 10], [2, 6, 12]),
        "percent nominal 0.700, cohen nominal 0.492, ac1 nominal 0.5760, ac2 quadratic 0.63855",
    ),
    # Computational Linguistics 34(4). Alpha's last digit is cut off there.
    "Artstein and Poesio 2008, two labels": (
        crossed([20, 10], [20, 50]),
        "percent nominal 0.700, bennett nominal 0.400, scott nominal 0.341, cohen nominal 0.348",
    ),
    "Artstein and Poesio 2008, three labels": (
        crossed([46, 0, 0], [6, 32, 6], [0, 0, 10]),
        """percent nominal 0.880, bennett nominal 0.820, scott nominal 0.7995, cohen nominal 0.8013,
        alpha nominal 0.800 ±0.001""",
    ),
    # Content Analysis, second edition. The book's alpha for both labels comes from rounded disagreements.
    "Krippendorff 2004, unequal margins": (
        crossed([12, 18, 18], [0, 14, 18], [0, 0, 20]),
        "percent nominal 0.460, bennett nominal 0.190, scott nominal 0.186, cohen nominal 0.258",
    ),
    "Krippendorff 2004, unitizing": (
        spans((150, 450), c=("225-295 370-400", "220-300 355-375 400-420"), k=("180-240 300-350",) * 2),
        "alpha-u nominal 0.8591 ±0.0005, alpha-u:c nominal 0.7286, alpha-u:k nominal 1.0000",
    ),
    # Sociological Methodology 25. Its line is continuous, so it is scaled up here; the tolerance is DKPro's.
    "Krippendorff 1995": (
        spans(
            (0, 24),
            scale=50_000,
            A=("2-10 14-20", "4-8 15-17"),
            B=("0-18", "0-2 2-3 3-4 4-5 5-6 6-9 9-10"),
            C=("2-8 10-12 14-18 20-22", "0-2 4-8 10-14 16-18 20-22"),
            D=("0-2 2-10 10-14 14-20 20-24", "0-4 4-8 8-15 15-17 17-24"),
        ),
        """alpha-u:A nominal 0.553 ±0.02, alpha-u:B nominal -0.926 ±0.02, alpha-u:C nominal 0.679 ±0.02,
        alpha-u:D nominal 0.066 ±0.02""",
    ),
    # From fast-krippendorff.
    "Wikipedia, Krippendorff's alpha": (
        long(". . . . 3 4 1 2 1 1 3 3 3", "1 2 1 3 3 4 3 . . . . . .", ". 2 1 3 4 4 . 2 1 1 3 3 4"),
        "alpha nominal 0.691358, alpha interval 0.810845",
    ),
    # The next three are from statsmodels. R's irr weighs by rank among the labels in use.
    "Wikipedia, Fleiss' kappa": (
        counts(["0000e", "02642", "00356", "03920", "22811", "77000", "32630", "25322", "65210", "02237"]),
        "fleiss nominal 0.210",
    ),
    "SAS, weighted kappa": (crossed([0, 4, 1], [0, 8, 0], [0, 1, 5]), "cohen nominal 0.4842, cohen linear 0.4701"),
    "irr, anxiety": (
        (
            long("3 6 4 6 2 4 2 4 3 3 2 3 3 3 2 2 1 3 3 4", "2 1 4 4 3 2 1 6 1 1 1 2 3 3 1 1 3 3 2 2")[0],
            {"order": list("12346")},
        ),
        "cohen nominal -0.006289308, cohen linear 0.1459075, cohen quadratic 0.2520325",
    ),
    # From Statistics::Krippendorff and NLTK's issue 3361; MASI with exact thirds.
    "Cross Validated 511927": (long("f|s s", "f s", "s|e|m s|e"), "alpha jaccard 0.152, alpha masi 0.1296296"),
    # From gdmcdonald/multi-label-inter-rater-agreement.
    "Multi-Label Agreement": (
        long(
            "a|b a|b a c c   d b a|b a|b     a   a",
            "a   a|b a c a|c d d a   a|b|c   b|d a",
            "b   a|b a . a|c d e b   a|b|c|i a   e",
        ),
        "alpha masi 0.40257",
    ),
}


@pytest.mark.parametrize(
    ("example", "figure"),
    [(example, figure.strip()) for example, (_, figures) in EXAMPLES.items() for figure in figures.split(",")],
)
def test_a_published_figure_is_met(example, figure):
    (table, settings), (name, level, value, *stated) = EXAMPLES[example][0], figure.split()
    measure, _, part = name.partition(":")
    found = agree(table, measure=measure, level=level, **settings)["measures"][measure]
    found = found["se"] if part == "se" else found["by_label"][part] if part else found["value"]
    tolerance = float(stated[0][1:]) if stated else 10 ** Decimal(value).as_tuple().exponent / 2
    assert found == pytest.approx(float(value), abs=tolerance)


ROWS = sorted(judgments(*FOUR_OBSERVERS))
GAPS = [
    (item, who)
    for who, line in zip("ABCD", FOUR_OBSERVERS, strict=True)
    for item in range(1, 13)
    if line.split()[item - 1] == "."
]
WORDS = ["never", "rarely", "sometimes", "often", "always"]


def lines(rows, header="item,annotator,label", separator=","):
    return "".join(f"{separator.join(map(str, row))}\n" for row in [[header], *rows])


def worded(*words):
    """The four observers with words for labels. `words` are the first of them."""
    return [(item, who, [*words, *WORDS[len(words) :]][int(label) - 1]) for item, who, label in ROWS]


DECIMAL = [(item, who, label + ",0" * (who == "A")) for item, who, label in ROWS]
QUOTING = [(*row, {3: '"as she said', 20: 'about 2"'}.get(at, "")) for at, row in enumerate(ROWS)]
FILES = {
    "spreadsheet": "\ufeff" + lines(DECIMAL, "Round 1;;\n;;\nTask;Worker;Label", ";").replace("\n", "\r\n"),
    "from R": lines(
        [
            (f'"{at}"', item, f'"{who}"', label)
            for at, (item, who, label) in enumerate(ROWS + [(*gap, "NA") for gap in GAPS])
        ],
        '"","item","annotator","label"',
    ),
    "typed": lines(
        [(item, who, {"B": word.title(), "D": f"{word} "}.get(who, word)) for item, who, word in worded()]
    ),
    "None": lines(worded("never", "None")),
    "N/A": lines(worded() + [(*gap, "N/A") for gap in GAPS]),
    "wide": lines(zip(range(1, 13), *map(str.split, FOUR_OBSERVERS), strict=True), "item,A,B,C,D").replace(
        ".", ""
    ),
    "repeated": lines(ROWS + ROWS[:6]),
    "contradicting": lines([*ROWS, (2, "A", 5)]),
    "padded": lines([("0" * item + "7", who, label) for item, who, label in ROWS]),
    "stray quote": lines(QUOTING, "item\tannotator\tlabel\tnote", "\t"),
    "cp1252": lines(worded("très rare")).encode("cp1252"),
}


@pytest.mark.parametrize(
    ("name", "flags", "alpha", "notes"),
    [
        ("spreadsheet", [], 0.743, ["merged ('1' = '1,0'", "title rows skipped above the header: 1"]),
        ("from R", [], 0.743, ["'NA' read as missing: 7"]),
        ("typed", [], 0.743, ["--case-sensitive"]),
        ("typed", ["--level", "ordinal", "--order", ",".join(WORDS)], 0.815, ["--case-sensitive"]),
        ("None", [], 0.743, []),
        ("N/A", ["--missing", "N/A"], 0.743, ["read as missing: 7"]),
        ("wide", ["--layout", "wide"], 0.743, ["read as annotators: A, B, C, D", "empty labels skipped: 7"]),
        ("repeated", [], 0.743, ["identical rows dropped: 6"]),
        ("contradicting", ["--duplicates", "first"], 0.743, ["keeping the first"]),
        ("padded", [], 0.743, []),
        ("stray quote", [], 0.743, []),
        ("cp1252", ["--encoding", "cp1252"], 0.743, []),
    ],
)
def test_krippendorffs_example_as_people_save_it(run, write, name, flags, alpha, notes):
    done = run("agree", write("judgments.txt", FILES[name]), *flags, "--json")
    result = json.loads(done.stdout)
    assert (result["items"], result["annotators"], result["judgments"]) == (12, 4, 41)
    assert round(result["measures"]["alpha"]["value"], 3) == alpha
    said = done.stderr.splitlines()
    assert len(said) == len(notes) and all(map(str.__contains__, said, notes)), said


@pytest.mark.parametrize(
    ("name", "flags", "named"),
    [
        ("typed", ["--level", "ordinal"], "--order"),
        ("N/A", [], "--missing"),
        ("wide", [], "--layout wide"),
        ("contradicting", [], "--duplicates"),
        ("cp1252", [], "--encoding"),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_mends_it(run, write, name, flags, named):
    assert named in run("agree", write("judgments.txt", FILES[name]), *flags, status=1).stderr
