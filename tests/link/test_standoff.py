import re

import pytest

GOLD = "ANA T00.2 2 3\nANT T00.1 1 3\nANT T00.1 4 5\nANA T00.4 0 1\n"


@pytest.fixture
def corpus(bnc):
    return bnc("two_X tin_X cups_X and_X mugs_X", "a_X red_X one_X here_X", "so_X", "Ones_X too_X")


def table(*rows):
    return "".join(row.replace(" ", "\t") + "\n" for row in rows)


def test_a_file_goes_to_links_and_back(run, corpus):
    read = run("standoff", "read", "-", "--corpus", corpus, input=GOLD)
    assert [list(row.values()) for row in read.rows()] == [
        ["T00", "T00.2:2-3", "T00.1:1-3", "one", "tin cups"],
        ["T00", "T00.2:2-3", "T00.1:4-5", "one", "mugs"],
        ["T00", "T00.4:0-1", "", "Ones", ""],
    ]
    assert run("standoff", "write", input=read.stdout).stdout == GOLD


@pytest.mark.parametrize("flags", ["--base 1", "--base 0 --inclusive", "--base 1 --inclusive"])
def test_offsets_that_count_another_way_are_refused_naming_the_flags(run, corpus, flags):
    links = run("standoff", "read", "--corpus", corpus, input=GOLD).stdout
    other = run("standoff", "write", *flags.split(), input=links).stdout
    assert run("standoff", "read", "--corpus", corpus, input=other, status=1).stderr.endswith(f"{flags}\n")
    assert run("standoff", "read", "--corpus", corpus, *flags.split(), input=other).stdout == links


def test_a_file_about_other_words_is_only_checked_for_range(run, corpus):
    assert "no faults" in run("standoff", "check", "--corpus", corpus, input="ANA T00.3 0 1\nANT T00.4 1 2").stderr


def test_check_lists_every_fault_with_its_line(run, corpus):
    text = GOLD + "ANT T00.1 0 1\nANA T00.2 2 3\nANA T00.2 0 1\nANT T00.9 0 1\nANT T00.1 4 9\nANA x\nANT T00.1 0 1"
    output = run("standoff", "check", "--corpus", corpus, input=text, status=3).stdout
    causes = ["outside the window", "same as line 1", "not one or ones", "no sentence", "out of range", "expected"]
    for number, (line, cause) in enumerate(zip(output.splitlines(), causes, strict=True), 5):
        assert re.match(f"standard input, line {number}: .*{cause}", line)


def test_write_counts_what_it_cannot_express(run):
    links = table("anaphor antecedent", "s:0-1 [NULL]", "s:1-2 [writer]", "s:2-3 s:0-1", "s:2-3 s:0-1")
    result = run("standoff", "write", input=links)
    assert result.stdout == "ANA s 1 2\nANA s 2 3\nANT s 0 1\n"
    assert "[NULL] rows skipped: 1" in result.stderr
    assert "cannot express: 1" in result.stderr


def test_scored_antecedents_need_a_choice(run):
    rows = ["s:5-6 s:0-1 0.5", "s:5-6 s:1-2 0,75", "s:5-6 [NULL] 0.25", "s:7-8 s:0-1 0.2", "s:7-8 [NULL] 0.8"]
    links = table("anaphor antecedent score", *rows)
    assert "--min-score X or --top" in run("standoff", "write", input=links, status=1).stderr
    assert run("standoff", "write", "--top", input=links).stdout == "ANA s 5 6\nANT s 1 2\n"
    assert run("standoff", "write", "--min-score", 0.5, input=links).stdout == "ANA s 5 6\nANT s 0 1\nANT s 1 2\n"


def test_a_row_that_was_not_selected_or_scored_is_no_link(run):
    labelled = table(
        "anaphor antecedent label", "s:5-6 s:0-1 2.00", "s:5-6 s:1-2 0.00", "s:5-6 s:2-3 ", "s:7-8 s:0-1 "
    )
    assert run("standoff", "write", input=labelled).stdout == "ANA s 5 6\nANT s 0 1\n"
    assert "line 3" in run("standoff", "write", input=labelled.replace("0.00", "NA"), status=1).stderr
    scored = labelled.replace("label", "score")
    assert run("standoff", "write", "--min-score", 0.5, input=scored).stdout == "ANA s 5 6\nANT s 0 1\n"
    assert (
        "antecedant" in run("standoff", "write", input=table("anaphor antecedant", "s:5-6 s:0-1"), status=1).stderr
    )


def test_rejected_candidates_are_not_written_as_anaphors(run):
    judged = table("anaphor label", "s:0-1 yes", "s:1-2 no")
    for text in (judged, judged.replace("label", "is_anaphor"), table("anaphor label", "s:0-1 1", "s:1-2 2")):
        assert "--keep" in run("standoff", "write", input=text, status=1).stderr
    assert "--keep" in run("standoff", "write", input=table("anaphor label", "s:0-1 no"), status=1).stderr
    assert run("standoff", "write", input=table("anaphor label", "s:0-1 1", "s:1-2 0")).stdout == "ANA s 0 1\n"


def test_one_slip_does_not_let_shifted_offsets_through(run, corpus):
    shifted = "ANA T00.2 3 4\nANA T00.4 1 2\nANA T00.1 1 2\n"
    assert "--base 1" in run("standoff", "read", "--corpus", corpus, input=shifted, status=1).stderr


def test_several_annotators_are_no_links(run):
    links = table("anaphor antecedent Worker", "s:5-6 s:0-1 a", "s:5-6 s:1-2 b")
    assert "2 annotators" in run("standoff", "write", input=links, status=1).stderr


@pytest.mark.parametrize(
    ("name", "flags"),
    [("clean", ""), ("typed", ""), ("one-based", "--base 1"), ("one-based-inclusive", "--base 1 --inclusive")],
)
def test_the_reference_files_give_the_same_rows(run, data, name, flags):
    command = ("standoff", "read", data / f"cases/standoff/{name}.ana", "--corpus", data / "cases/bnc")
    if flags:
        assert flags in run(*command, status=1).stderr
    read = run(*command, *flags.split())
    assert [row["antecedent_text"] for row in read.rows()] == ["kettles", "kettles", "", "tap"]
    assert run("standoff", "write", input=read.stdout).stdout == (data / "cases/standoff/clean.ana").read_text()


def test_the_reference_faults_are_found(run, data):
    result = run("standoff", "check", data / "cases/standoff/faults.ana", "--corpus", data / "cases/bnc", status=3)
    assert re.findall(r"ana, line (\d+)", result.stdout) == ["1", "3", "4", "5"]


@pytest.mark.parametrize("folder", ["gum-bnc", "ewt"])
def test_mined_anaphors_come_back_from_a_standoff_file(run, data, folder):
    mined = run("mine", data / folder)
    written = run("standoff", "write", input=mined.stdout).stdout
    rows = run("standoff", "read", "-", "--corpus", data / folder, input=written).rows()
    assert [row["anaphor"] for row in rows] == [row["anaphor"] for row in mined.rows()]
    assert {row["anaphor_text"].lower() for row in rows} == {"one", "ones"}
