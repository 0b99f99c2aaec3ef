import pytest


@pytest.fixture
def house(write, conllu):
    """CorefUD: *house* and *It* are one entity, and *roof* is a part of it. *door* is a mention with no link."""
    header = ["newdoc id = d", "global.Entity = eid-etype-head-other", "sent_id = s1"]
    first = conllu("A/DET Entity=(e1-place-2", "house/NOUN Entity=e1)", "stood/VERB", comments=header)
    second = conllu(
        "It/PRON Entity=(e1-place-1)",
        "had/VERB",
        "roof/NOUN Bridge=e1<e2:part|Entity=(e2-object-1)",
        "door/NOUN Entity=(e3-object-1)",
        "one/NOUN Entity=(e4-object-1)",
        comments=["sent_id = s2"],
    )
    return write("house.conllu", first + second)


@pytest.fixture
def typed(write):
    """WebAnno: four links to *a*, from *b* (`bridge:part`), *c* (`bridge:set;part`), *d* (`bridge`) and *e*."""
    header = "#FORMAT=WebAnno TSV 3.2\n#T_SP=c.Referent|entity|infstat\n#T_RL=c.Coref|type|BT_c.Referent\n\n\n"
    rows = ["1-1\t0-1\ta\tplace\tnew\tbridge:part|bridge:set;part|bridge|Coref:appos\t1-2|1-3|1-4|1-5"]
    rows += [f"1-{n}\t{2 * n - 2}-{2 * n - 1}\t{word}\tobject\t*\t_\t_" for n, word in enumerate("bcde", 2)]
    return write("typed.tsv", header + "#Text=a b c d e\n" + "\n".join(rows) + "\n")
