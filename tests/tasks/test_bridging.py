"""One rule says what a valid bridging answer is, to every command. All judgments are simulated."""

import pytest


def judgments(**answers):
    targets = ("s:0-1", "s:1-2", "[NULL]")
    rows = (
        f"s:4-5,{to},{who},{label}\n"
        for who, own in answers.items()
        for to, label in zip(targets, own, strict=True)
    )
    return "anaphor,antecedent,annotator,label\n" + "".join(rows)


@pytest.mark.parametrize(
    ("labels", "cause"), [("221", "[NULL] beside"), ("220", "2 labels 2"), ("110", "0 labels 2")]
)
@pytest.mark.parametrize("command", ["essentiality", "agree", "aggregate", "stats", "validate"])
def test_an_invalid_answer_is_a_fault_to_every_command(run, command, labels, cause):
    text = judgments(a="210", b="200", c=labels)
    result = run(command, input=text, status=3 if command == "validate" else 1)
    assert "line 8" in result.output and cause in result.output
    if command not in ("stats", "validate"):
        assert (
            run(command, "--skip-bad", input=text).stdout == run(command, input=judgments(a="210", b="200")).stdout
        )


def test_one_annotators_invalid_answer_is_no_links(run):
    assert "[NULL] beside" in run("standoff", "write", input=judgments(a="221"), status=1).stderr


def test_pairs_that_were_rated_one_by_one_follow_no_such_rule(run):
    assert run("agree", "--labels", "0,1,2", input=judgments(a="221", b="110")).stdout.startswith("3 items")


def test_a_tie_between_labels_that_are_both_kept_is_kept(run):
    text = judgments(a="210", b="120")
    assert [row["antecedent"] for row in run("aggregate", "--keep", "1,2", input=text).rows()] == [
        "s:0-1",
        "s:1-2",
    ]
    assert run("aggregate", "--keep", "2", input=text).rows() == []
