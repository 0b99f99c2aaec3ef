import pytest

from corpustools import Corpus, InputError, convert


def test_ranges_and_empty_nodes_are_no_tokens(write, conllu):
    lines = conllu("I", "do", "n't", "#", "_").split("\n")
    lines.insert(1, "2-3\tdon't" + "\t_" * 8)
    lines.insert(4, "3.1\tgo" + "\t_" * 7 + "\tEntity=(e1-event)")
    (document,) = Corpus(write("a.conllu", "\n".join(lines)))
    assert [token.form for token in document.sentences[0].tokens] == ["I", "do", "n't", "#", "_"]
    assert document.sentences[0].text() == "I don't # _"
    assert document.address(document.spans[0].pieces) == "a.1:3-3"


def test_missing_and_bare_ids_come_from_the_file_and_the_position(write, conllu):
    text = conllu("a", comments=["newdoc", "sent_id = 17"]) + conllu("b", comments=["sent_id = x y"])
    text += conllu("c", comments=["global.Entity = eid", "newdoc id = second"]) + conllu("d", comments=["newdoc"])
    ids = [(document.id, [s.id for s in document.sentences]) for document in Corpus(write("f.conllu", text))]
    assert ids == [("f-1", ["f-1.1", "x_y"]), ("second", ["second.1"]), ("f-3", ["f-3.1"])]


def test_mentions_nest_come_in_parts_and_link_to_the_nearest_earlier_one(write, conllu):
    text = conllu(
        "a Entity=(e1[1/2]-place)",
        "b Entity=(e2-big%2Dthing(e2-thing)",
        "c Entity=(e1[2/2]-place)e2)",
        "d Entity=(e1-place)",
        "e Bridge=e1<e3:part|Entity=(e3-thing)",
        "f Entity=(e1-place)",
    )
    (document,) = Corpus(write("a.conllu", text))
    assert [(span.entity, span.label, document.text(span.pieces)) for span in document.spans[:3]] == [
        ("e1", "place", "a c"),
        ("e2", "big-thing", "b c"),
        ("e2", "thing", "b"),
    ]
    (link,) = document.relations
    assert [document.text(document.span_by_id[end].pieces) for end in (link.source, link.target)] == ["e", "d"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-12], "line 4: . columns where CoNLL-U has 10"),
        (lambda text: text[: text.index("3\t")], "line 3: the last sentence is incomplete"),
        (lambda text: text.replace("2\tb", "5\tb"), "line 3: the ID '5' stands where 2 should"),
        (lambda text: text[:-1] + text, "line 5: a comment inside a sentence"),
        (lambda text: text.replace("Entity=e1)", "_"), "line 2: the mention of e1 that opens here never closes"),
        (lambda text: text.replace("Entity=(e1-x", "_"), "line 4: the mention of e1 closes here"),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(write, conllu, damage, message):
    text = conllu("a Entity=(e1-x", "b", "c Entity=e1)", comments=["text = a b c"])
    with pytest.raises(InputError, match=message):
        list(Corpus(write("a.conllu", damage(text))))


def test_a_comment_that_only_starts_like_an_id_is_none(write, conllu):
    (document,) = Corpus(write("a.conllu", conllu("a", comments=["sent_id_old = x", "sent_id = y"])))
    assert document.sentences[0].id == "y"


def test_whitespace_before_the_first_token_keeps_its_place_in_brat_and_back(write, conllu, tmp_path):
    convert(write("a.conllu", conllu(r"a SpacesBefore=\n\s\s", "cup Entity=(e1-thing)")), tmp_path / "a.ann")
    assert (tmp_path / "a.txt").read_bytes() == b"\n  a cup\n"
    assert (tmp_path / "a.ann").read_bytes() == b"T1\tthing 5 8\tcup\n"
    convert(tmp_path / "a.ann", tmp_path / "b.conllu")
    assert rb"SpacesBefore=\n\s\s" in (tmp_path / "b.conllu").read_bytes()
