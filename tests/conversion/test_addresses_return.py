"""What we export comes back with its ids and tokens, and so with its addresses, with no flag."""

import json

import pytest
import rhoknp
from hypothesis import given, settings
from hypothesis import strategies as st

from corpustools import Corpus, InputError, convert, links, mine, pairs

FORMATS = ["brat", "webanno", "conllu", "conll2012", "knp", "vrt", "jsonl", "parquet"]
SUFFIXES = {"brat": "ann", "webanno": "tsv", "conll2012": "conll"}


def skeleton(corpus):
    """Some formats write `_` for an empty token and for whitespace in one, and no sentence without tokens."""
    return {
        document.id: [
            (sentence.id, ["".join(token.form.replace("_", "").split()) for token in sentence.tokens])
            for sentence in document.sentences
            if sentence.tokens
        ]
        for document in corpus
    }


def ends(table):
    return sorted((row["doc"], row["anaphor"], row["antecedent"] or "") for row in table.to_pylist())


IDS = ["doc", "a.b-1", "A/B", "con", ".x", "12", "x-part2", "w201106-0000060050-1", "屋(根)", "%41", "é" * 150]
WORDS = ["word", "n't", "New York", "", "\u3000", " ", "屋根", "3.5", "#", "😀"]


@st.composite
def documents(draw):
    name, sentences, spans = draw(st.sampled_from(IDS)), [], []
    for index in range(draw(st.integers(1, 4))):
        forms = draw(st.lists(st.sampled_from(WORDS), max_size=4)) + ["x"] * (index == 0)
        tokens = [{"form": form, "after": draw(st.sampled_from(["", " ", "\n"]))} for form in forms]
        own = draw(st.sampled_from(["{0}.{1}", "{0}-{1}", "{0}.{1}0", "s({1})", "{0}-{1}-01"]))
        sentences.append({"id": own.format(name, index + 1), "tokens": tokens})
        if forms:
            start = draw(st.integers(0, len(forms) - 1))
            piece = {"sentence": index, "start": start, "end": draw(st.integers(start + 1, len(forms)))}
            spans.append({"id": f"m{index}", "kind": "mention", "pieces": [piece], "entity": "e"})
    return {"format": "corpustools-corpus", "version": 1, "id": name, "sentences": sentences, "spans": spans}


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=100)
@given(document=documents(), target=st.sampled_from(["out/", "annotation/round1/", "other.{}"]))
def test_odd_ids_and_tokens_come_back_from_any_file_name(tmp_path_factory, format, document, target):
    folder = tmp_path_factory.mktemp("trip")
    (source := folder / "source.jsonl").write_text(json.dumps(document))
    output = f"{folder}/{target.format(SUFFIXES.get(format, format))}"
    convert(source, output, to=format)
    assert skeleton(Corpus(output)) == skeleton(Corpus(source))
    if format not in ("knp", "vrt"):  # which have no entities
        assert ends(links(output)) == ends(links(source))


@pytest.mark.parametrize("format", FORMATS[:6])
@pytest.mark.parametrize("name", ["ewt/dev", "gum/dev", "crowd/knp", "gum-bnc/X00.xml", "cases/bnc"])
def test_real_corpora_come_back_with_their_addresses(data, tmp_path, name, format):
    source = Corpus(data / name, docs=Corpus(data / name).document_ids()[::15])
    lost = convert(source, tmp_path, to=format)
    assert not {"document ids", "token boundaries", "sentence boundaries"} & lost.keys()
    assert skeleton(Corpus(tmp_path)) == skeleton(source)
    if format in ("brat", "webanno"):
        assert ends(links(tmp_path)) == ends(links(source))


@pytest.fixture
def project(write, conllu, tmp_path):
    first = conllu("I", "do SpaceAfter=No", "n't", "like", "e-mail", comments=["newdoc id = d", "sent_id = d-07"])
    second = conllu("Send", "a", "real", "one SpaceAfter=No", ".", comments=["sent_id = d-09"])
    table = write("links.tsv", "anaphor\tantecedent\nd-09:3-4\td-07:4-5\n")
    convert(write("source.conllu", first + second), tmp_path / "project", to="brat", links=table)
    assert (tmp_path / "project/d.txt").read_bytes() == b"I don't like e-mail\nSend a real one.\n"
    return tmp_path / "project"


def change(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def test_links_come_back_from_brat_without_a_word_about_tokens(project, run):
    result = run("links", project)
    assert [(row["anaphor"], row["antecedent"]) for row in result.rows()] == [("d-09:3-4", "d-07:4-5")]
    assert "tokens" not in result.stderr
    assert "no brat corpus" not in result.stderr


def test_what_is_added_or_moved_in_brat_gets_the_addresses_of_the_corpus(project):
    change(project / "d.ann", b"13 19\te-mail", b"8 19\tlike e-mail")
    with (project / "d.ann").open("ab") as stream:
        stream.write(b"T9\tanaphor 27 31\treal\nT10\tantecedent 4 7\tn't\nR5\tbridge Arg1:T9 Arg2:T10\t\n")
    assert ends(links(project)) == [("d", "d-09:2-3", "d-07:2-3"), ("d", "d-09:3-4", "d-07:3-5")]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (b"like", b"love", 1),
        (b"like", b"liked", 1),
        (b"a real", b"areal", 2),
        (b"real", b"re al", 2),
        (b"mail\nSend a", b"mail Send\na", 1),
        (b"one.\n", b"one.\nThanks.\n", 3),
        (b"Send a real one.\n", b"", 2),
    ],
)
def test_an_edited_text_never_gets_the_old_tokens(project, run, old, new, line):
    (project / "d.ann").write_bytes(b"")
    change(project / "d.txt", old, new)
    said = run("links", project, status=1).stderr
    assert f"d.txt, line {line}: the text was edited" in said
    assert "--tokens-from" in said
    (project / "d.addresses").unlink()
    assert next(iter(Corpus(project))).sentences[0].id == "d.1"


def test_an_edited_text_takes_its_tokens_from_a_corpus_with_that_text(project, tmp_path):
    for path in (project / "d.txt", source := tmp_path / "source.conllu"):
        change(path, b"like", b"love")
    assert ends(links(project, tokens_from=source)) == [("d", "d-09:3-4", "d-07:4-5")]
    convert(project, tmp_path / "back.jsonl", tokens_from=source)
    assert skeleton(Corpus(tmp_path / "back.jsonl")) == skeleton(Corpus(source))


@pytest.mark.parametrize(("old", "new"), [(b".\n", b"."), (b"\n", b"\r\n"), (b"I ", b"\xef\xbb\xbfI ")])
def test_what_an_editor_changes_unasked_is_no_edit(project, tmp_path, old, new):
    (project / "d.ann").write_bytes(b"")
    change(project / "d.txt", old, new)
    assert skeleton(Corpus(project)) == skeleton(Corpus(tmp_path / "source.conllu"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"d-09"', b"9", "line 3: this is not as convert wrote it"),
        (b'"pieces":{}}', b"", "line 1: this is not as convert wrote it"),
        (b'"version":1', b'"version":2', "line 1: this file has format version 2"),
    ],
)
def test_a_damaged_or_newer_file_of_addresses_is_refused(project, old, new, words):
    change(project / "d.addresses", old, new)
    with pytest.raises(InputError, match=f"d.addresses, {words}"):
        list(Corpus(project))


def test_a_project_without_the_file_has_the_tokens_of_the_rule(project, run):
    (project / "d.addresses").unlink()
    result = run("links", project)
    assert [(row["anaphor"], row["antecedent"]) for row in result.rows()] == [("d.2:3-4", "d.1:5-8")]
    assert "--tokens-from" in result.stderr


@pytest.mark.parametrize("format", ["brat", "webanno"])
def test_links_on_ewt_and_on_base_phrases_come_back(data, samples, tmp_path, format):
    anaphors = mine(data / "ewt/dev", all=True).to_pandas()[["doc", "anaphor"]]
    anaphors["antecedent"] = anaphors.anaphor.str.replace(r":.*", ":0-1", regex=True)
    convert(data / "ewt/dev", tmp_path / "ewt", to=format, links=anaphors)
    assert len(anaphors) > 10
    assert ends(links(tmp_path / "ewt")) == sorted(anaphors.itertuples(index=False, name=None))
    table = pairs(samples / "japanese")
    convert(samples / "japanese", tmp_path / "japanese", to=format, links=table)
    assert ends(links(tmp_path / "japanese", relation=["bridge"])) == ends(table)


def test_rhoknp_reads_knp_that_has_our_ids(samples, tmp_path):
    convert(samples / "english", tmp_path, to="knp")
    text = (tmp_path / "S01.knp").read_text(encoding="utf-8")
    assert text.startswith("# S-ID:S01-1 SENT-ID:S01.1\n")
    assert rhoknp.Document.from_knp(text).sentences[0].sid == "S01-1"
