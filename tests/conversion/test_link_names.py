"""Links that a format can only hold under another name."""

import pytest

import corpustools

NAMES = {"=": "identity"}


def entities(corpus):
    rows = corpustools.links(corpus, map=NAMES, relation="identity").to_pylist()
    return {frozenset((row["anaphor_text"], row["antecedent_text"])) for row in rows}


@pytest.mark.parametrize("mode", ["OR", "？"])
@pytest.mark.parametrize("format", ["webanno", "brat"])
@pytest.mark.parametrize("names", [NAMES, None])
def test_knps_alternatives_stay_apart_in_formats_without_modes(write, tmp_path, names, format, mode):
    tags = (
        f'<rel type="=" target="犬" sid="d-1" id="0"/><rel type="=" mode="{mode}" target="猫" sid="d-1" id="1"/>'
    )
    phrases = (
        f"* -1D\n+ -1D {own}".rstrip() + f"\n{word} {word} {word} 名詞 6 普通名詞 1 * 0 * 0 NIL\n"
        for word, own in (("犬", ""), ("猫", ""), ("方", tags))
    )
    source = write("d.knp", f"# S-ID:d-1\n{''.join(phrases)}EOS\n")
    corpustools.convert(source, f"{tmp_path}/out/", to=format, map=names)
    assert entities(tmp_path / "out") == {frozenset("犬方")}
    corpustools.convert(tmp_path / "out", back := tmp_path / "back.knp")
    assert f'<rel type="=" mode="{mode}" target="猫"' in back.read_text("utf-8")


def test_subtypes_on_one_pair_become_one_corefud_link(write, tmp_path):
    write("in/d.txt", "cars and wheels\n")
    write("in/d.ann", "T1\tx 0 4\tcars\nT2\tx 9 15\twheels\nR1\tPart Arg1:T2 Arg2:T1\nR2\tSet Arg1:T2 Arg2:T1\n")
    names = {"Part": "bridge:part", "Set": "bridge:set"}
    lost = corpustools.convert(tmp_path / "in", path := tmp_path / "d.conllu", map=names)
    assert corpustools.links(path)["subtype"].to_pylist() == ["part;set"]
    assert not [kind for kind in lost if "relations" in kind]
