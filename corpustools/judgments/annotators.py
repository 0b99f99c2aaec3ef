"""Who judged each row."""

from collections import defaultdict

import numpy as np

from .coding import Codes, encode, natural_order
from .labels import Spelling, commonest, remark_on_merging
from .pile import Pile
from .settings import Reading


def read_annotators(pile: Pile, reading: Reading) -> tuple[Codes, list[str]]:
    """Each row's annotator as an index into the names, which are in order. An empty name comes first.

    The owner of a file with no rows is among the names.
    """
    column = encode(pile.gather(lambda part: part.annotators(reading)))
    texts = column.texts.to_pylist()
    times = dict.fromkeys(filter(None, (part.owner(reading) for part in pile.parts)), 0)
    times.update(column.times())
    key = Spelling(reading.case_sensitive).id_key
    spellings: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for text, number in times.items():
        spellings[key(text)][text] = number
    remark_on_merging("annotators", spellings.values())
    found = [commonest(group) for group in spellings.values()]
    names = [found[at] for at in natural_order(found)]
    codes = {key(name): code for code, name in enumerate(names)}
    return np.array([codes[key(text)] for text in texts], np.int32)[column.codes], names
