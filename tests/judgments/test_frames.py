"""Judgments as a notebook holds them. All are simulated."""

import krippendorff
import pandas as pd
import pyarrow as pa
import pytest

from corpustools import InputError, UsageError, aggregate, agree

WIDE = pd.DataFrame({"a": [1, 2, 3, 1], "b": [1, 2, 2, None], "c": [1, 3, 3, 1]})


def test_a_wide_frame_needs_no_item_column():
    expected = krippendorff.alpha(WIDE.T.to_numpy(), level_of_measurement="interval")
    assert agree(WIDE, layout="wide", level="interval")["measures"]["alpha"]["value"] == pytest.approx(expected)
    with pytest.raises(InputError, match="item"):
        agree(pd.DataFrame({"tweet": list("uvwxyz"), "a": 1, "b": 2}), layout="wide")


def test_integers_stay_integers():
    long = WIDE.reset_index(names="item").melt("item", var_name="annotator", value_name="label")
    for result in (aggregate(WIDE, layout="wide"), aggregate(long)):
        assert result.select(["item", "label"]).to_pydict() == {"item": [0, 1, 2, 3], "label": [1, 2, 3, 1]}
    assert aggregate(long, disputed=True)["proposed"].type == pa.int64()
    assert aggregate(long.dropna().astype(str))["label"].type == pa.string()


def test_agree_has_the_same_keys_whatever_it_is_given(samples):
    spans = pd.DataFrame({"doc": "d", "annotator": ["a", "b"], "start": [0, 1], "end": [3, 3], "label": "x"})
    results = [
        agree(WIDE, layout="wide", by="item", confusion=True),
        agree(pd.DataFrame({"yes": [2, 1], "no": [0, 1]}), layout="counts"),
        agree(samples / "judgments/bridging.tsv"),
        agree(sorted(samples.glob("standoff/sim-*.ana"))),
        agree(spans, layout="spans", extent=(0, 9)),
    ]
    assert len({tuple(result) for result in results}) == 1
    assert all(result["measures"] for result in results)


def test_a_frames_index_names_its_items_and_is_no_annotator_or_label():
    long = pd.DataFrame({"sent": [10, 10, 20, 20, 30, 30], "who": list("ababab"), "lab": list("xxyyxx")})
    wide, expected = (
        long.pivot(index="sent", columns="who", values="lab"),
        {"sent": [10, 20, 30], "label": list("xyx")},
    )
    for result in (aggregate(wide, layout="wide"), aggregate(pd.crosstab(long.sent, long.lab), layout="counts")):
        assert result.select(["sent", "label"]).to_pydict() == expected
    assert agree(wide.assign(item=list("pqr")), layout="wide")["annotators"] == 2
    assert agree(wide.set_index(pd.MultiIndex.from_product([["d"], [1, 2, 3]])), layout="wide")["annotators"] == 2
    assert aggregate(WIDE.sort_values("a"), layout="wide") == aggregate(WIDE, layout="wide")


@pytest.mark.parametrize("layout", ["long", "wide", "counts"])
def test_no_table_at_all_is_a_usage_error(layout):
    with pytest.raises(UsageError, match="at least one table"):
        agree([], layout=layout)
