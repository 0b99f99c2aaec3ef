import pytest

from corpustools import collect_notes, mine


def remarks(corpus, **rules):
    with collect_notes() as notes:
        mine(corpus, **rules)
    return notes.remarks


def test_a_tag_that_no_tagset_lists_is_remarked_on_once(bnc, write):
    path = write("t.txt", 'A = <aj0 JJ VV*> | "<Z>"\nt: A|<AJO Q*> [one]\n')
    assert remarks(bnc("the_AT0 red_AJ0 one_PNI"), templates=path) == [
        f"{path}, line 2: no tagset lists the tag {tag}; is it misspelled?" for tag in ("AJO", "Q*")
    ]


@pytest.mark.parametrize("tagset", ["tags ART E*\n", "Det = <ART>\n"])
def test_the_tags_of_a_users_own_tagset_are_not(bnc, write, tagset):
    rules = {"templates": write("t.txt", "t: <ART> <EIG> [one]\n"), "tagset": write("tags.txt", tagset)}
    assert remarks(bnc("the_ART red_EIG one_X"), **rules) == []


@pytest.mark.parametrize("tagset", ["c5", "c7", "penn", "upos"])
def test_the_built_in_files_use_only_listed_tags(bnc, tagset):
    assert remarks(bnc("cups_NN2"), templates="extended", tagset=tagset) == []
