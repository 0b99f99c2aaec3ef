"""A damaged Parquet file gives the same data or an error. Files from other tools still open."""

import gzip
import hashlib
import random

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

from corpustools import Corpus, InputError, convert, pairs, stats, write_table
from corpustools.tables.sources import read_table


@pytest.fixture
def corpus(samples, tmp_path):
    (tmp_path / "corpus").mkdir()
    convert(samples / "japanese", tmp_path / "corpus/a.parquet")
    return tmp_path / "corpus/a.parquet"


@pytest.fixture
def table(samples, tmp_path):
    (tmp_path / "tables").mkdir()
    write_table(pairs(samples / "japanese"), tmp_path / "tables/a.parquet")
    return tmp_path / "tables/a.parquet"


def flip(data, bit):
    return data[: bit // 8] + bytes([data[bit // 8] ^ 1 << bit % 8]) + data[bit // 8 + 1 :]


def refusals(path, read, times):
    """Flips seeded bits, and one in each byte by which the file and its digest are found."""
    data, rng, expected, refused = path.read_bytes(), random.Random(0), read(), 0
    mark = data.index(b" sha256 1") - 20
    edges = [*range(4), *range(mark, mark + 64), *range(len(data) - 8, len(data))]
    for bit in [8 * at + rng.randrange(8) for at in edges] + rng.sample(range(8 * len(data)), times):
        path.write_bytes(flip(data, bit))
        try:
            assert read() == expected, bit
        except InputError as error:
            refused += error.path.endswith(path.name)
    return refused


def test_no_flipped_bit_changes_a_corpus_or_has_it_passed_over(corpus, samples):
    convert(samples / "english", corpus.with_name("b.parquet"))
    assert refusals(corpus, lambda: list(Corpus(corpus.parent)), 1000) > 1000


def test_no_flipped_bit_changes_a_table(table):
    assert refusals(table, lambda: read_table(table).data, 1000) > 1000


def test_a_damaged_table_is_not_passed_over_in_a_folder(table, samples):
    table.with_name("0.parquet").write_bytes(table.read_bytes())
    assert refusals(table, lambda: stats(table.parent, corpus=samples / "japanese"), 50) > 50


def test_a_damaged_file_is_named_with_exit_1(corpus, table, run):
    for path in (corpus, table):
        path.write_bytes(flip(path.read_bytes(), 800))
        assert "a.parquet: this file is damaged" in run("stats", path, status=1).stderr
        assert "damaged" in run("stats", "-", input=path.read_bytes(), status=1).stderr


def test_a_packed_file_is_checked_too(corpus, write):
    assert list(Corpus(write("a.parquet.gz", gzip.compress(corpus.read_bytes())))) == list(Corpus(corpus))
    with pytest.raises(InputError, match="damaged"):
        list(Corpus(write("a.parquet.gz", gzip.compress(flip(corpus.read_bytes(), 800)))))


def test_the_digest_is_where_the_manual_says(corpus, table):
    for path, mark in ((corpus, b"corpustools-corpus sha256 1"), (table, b"corpustools-table sha256 1")):
        data = path.read_bytes()
        footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        digest = hashlib.sha256(data[: footer - 32] + data[footer:]).digest()
        assert data[footer - 60 : footer] == mark.ljust(27) + b"\n" + digest


REWRITERS = {
    "pyarrow": lambda old, new: pq.write_table(pq.read_table(old, page_checksum_verification=True)[1:], new),
    "pandas": lambda old, new: pd.read_parquet(old)[1:].to_parquet(new),
    "pandas with Arrow's types": lambda old, new: pd.read_parquet(old, dtype_backend="pyarrow")[1:].to_parquet(
        new
    ),
    "duckdb": lambda old, new: duckdb.sql(f"COPY (FROM '{old}' OFFSET 1) TO '{new}'"),
}


@pytest.mark.parametrize("rewrite", REWRITERS.values(), ids=REWRITERS)
def test_what_another_tool_filtered_is_read(corpus, table, tmp_path, rewrite):
    rewrite(corpus, tmp_path / "corpus.parquet")
    rewrite(table, tmp_path / "table.parquet")
    found, expected = (
        [(document.id, [sentence.tokens for sentence in document.sentences]) for document in Corpus(path)]
        for path in (tmp_path / "corpus.parquet", corpus)
    )
    assert found == expected[1:]
    assert read_table(tmp_path / "table.parquet").data.to_pylist() == read_table(table).data.to_pylist()[1:]


@pytest.mark.parametrize("name", ["english", "japanese", "corefud"])
def test_a_corpus_that_pandas_saved_is_whole(samples, tmp_path, name):
    convert(samples / name, tmp_path / "ours.parquet")
    pd.read_parquet(tmp_path / "ours.parquet").to_parquet(tmp_path / "theirs.parquet")
    assert list(Corpus(tmp_path / "theirs.parquet")) == list(Corpus(tmp_path / "ours.parquet"))
