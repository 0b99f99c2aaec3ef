"""Who judged each row."""

from collections import defaultdict

import numpy as np

from .coding import Codes, encode, natural_order
from .labels import Spelling, commonest, remark_on_merging
from .pile import JoinedTables
from .settings import ReadOptions


def read_annotators(tables: JoinedTables, options: ReadOptions) -> tuple[Codes, list[str]]:
    """Each row's annotator as an index into the names, which are in order. An empty name comes first.

    The owner of a file with no rows is among the names.
    """
    column = encode(tables.gather(lambda part: part.annotators(options)))
    texts = column.texts.to_pylist()
    times = dict.fromkeys(filter(None, (part.owner(options) for part in tables.parts)), 0)
    times.update(column.times())
    key = Spelling(options.case_sensitive).id_key
    spellings: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for text, number in times.items():
        spellings[key(text)][text] = number
    remark_on_merging("annotators", spellings.values())
    found = [commonest(group) for group in spellings.values()]
    names = [found[at] for at in natural_order(found)]
    codes = {key(name): code for code, name in enumerate(names)}
    return np.array([codes[key(text)] for text in texts], np.int32)[column.codes], names
