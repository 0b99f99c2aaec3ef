import pytest
import rhoknp

from corpustools import Corpus, InputError
from corpustools.model.bridging import base_phrases


def sentence(sid, *forms, tags=""):
    morphemes = "".join(f"{form} {form} {form} 名詞 6 普通名詞 1 * 0 * 0 NIL\n" for form in forms)
    return f"# S-ID:{sid}\n* -1D\n+ -1D{tags and ' '}{tags}\n{morphemes}EOS\n"


def test_tokens_that_look_like_syntax_are_tokens(write):
    forms = ["#", "*", "+", "@", "EOS", "\u3000", "<", "\\␣", " "]
    (document,) = Corpus(write("a.knp", sentence("d-1", *forms)))
    assert [token.form for token in document.sentences[0].tokens] == [*forms[:7], " ", " "]


@pytest.mark.parametrize("lemma", ["13", "１３"])
def test_a_lemma_that_is_a_number_is_no_tag(write, lemma):
    (document,) = Corpus(write("a.knp", f"１３：００ じゅうさんじ {lemma} 名詞 6 時相名詞 10 * 0 * 0 NIL\nEOS\n"))
    assert [(token.lemma, token.tag) for token in document.sentences[0].tokens] == [(lemma, "名詞-時相名詞")]


def test_documents_in_one_file_are_told_apart_by_their_sentence_ids(write):
    ids = ["w201106-0000000001-1-01", "w201106-0000000001-2", "950101003-001", "950101003-001-01", "記事.a-1"]
    corpus = Corpus(write("all.knp", "".join(sentence(sid, "家") for sid in ids).replace("\n", "\r\n")))
    assert [(d.id, len(d.sentences)) for d in corpus] == [
        ("w201106-0000000001", 2),
        ("950101003", 2),
        ("記事.a", 1),
    ]


def test_bare_numbers_get_the_files_name_and_links_still_find_them(write):
    link = '<rel type="ノ" target="<"家">" sid="5" id="0"/>'
    (document,) = Corpus(write("my text.knp", sentence(5, "家") + sentence(6, "屋根", tags=link)))
    (relation,) = document.relations
    assert document.address(document.span_by_id[relation.target].pieces) == "my_text.1:0-1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sentence("d-1", "家")[:-4], "line 4: the last sentence has no EOS"),
        (sentence("d-1", "家")[:-4] + sentence("d-2", "家"), "line 5: the sentence before this line has no EOS"),
        (sentence("d-1", "家").replace(" 6 ", " "), "line 4: this is no KNP line"),
        (sentence("d-1", "家") * 2, "line 6: the sentence id 'd-1' is also that of"),
        (sentence("d-1"), "line 2: this phrase has no morpheme"),
        (sentence("d-1", "家", tags='<rel type="ノ" target="家" sid="d-1" id="x"/>'), "line 3: malformed <rel>"),
        (
            sentence("d-1", "家").replace("NIL\nEOS\n", "NIL " + "<素性>" * 60 + "<素"),
            "line 4: this is no KNP line",
        ),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(write, text, message):
    with pytest.raises(InputError, match=message):
        list(Corpus(write("a.knp", text)))


def test_base_phrases_are_rhoknps_on_real_files(data):
    for path in [*(data / "crowd/knp").iterdir(), *(data / "formats/knp").glob("*.knp")]:
        (document,) = Corpus(path)
        theirs = rhoknp.Document.from_knp(path.read_text(encoding="utf-8")).base_phrases
        assert [document.text(span.pieces) for span in base_phrases(document)] == [p.text for p in theirs]
        assert len(document.relations) == sum(len(phrase.rel_tags) for phrase in theirs)


@pytest.mark.parametrize("mode", ["OR", "？"])
def test_an_alternative_is_not_closed_into_an_entity(run, write, tmp_path, mode):
    rels = (
        f'<rel type="=" target="犬" sid="d-1" id="0"/><rel type="=" mode="{mode}" target="猫" sid="d-1" id="1"/>'
    )
    phrases = [("犬", ""), ("猫", ""), ("それ", " " + rels)]
    lines = [f"* -1D\n+ -1D{tags}\n{word} {word} {word} 名詞 6 普通名詞 1 * 0 * 0 NIL\n" for word, tags in phrases]
    source, names = write("d.knp", "# S-ID:d-1\n" + "".join(lines) + "EOS\n"), ("--map", "==identity")
    listed = [(row["antecedent_text"], row["relation"]) for row in run("links", source, *names).rows()]
    assert listed == [("犬", "identity"), ("猫", "=")]
    dog, cat, it = (row["entity"] for row in run("mentions", source, *names).rows())
    assert dog == it != cat
    for format in ("conllu", "conll2012", "jsonl"):
        run("convert", source, *names, "--to", format, "-o", tmp_path / format)
        (document,) = Corpus(tmp_path / format)
        assert [[document.text(s.pieces) for s in own] for own in document.entities().values()] == [["犬", "それ"]]
    assert run("convert", source, *names, "--to", "knp").stdout == source.read_text("utf-8")
