import gzip

import pytest

from corpustools import InputError

torch = pytest.importorskip("torch")
models = pytest.importorskip("gensim.models")

from corpustools.resolvers.one_anaphora import vectors  # noqa: E402

VEC = "3 2\nthe 3 4 \nLeeds 0 2 \nmug -1 0 \n"


@pytest.mark.parametrize(("name", "content"), [("a.vec", VEC), ("a.vec.gz", gzip.compress(VEC.encode(), mtime=0))])
def test_a_vec_file_gives_unit_vectors_in_the_words_own_case_or_the_lower(write, tmp_path, name, content):
    vectors.published_vectors(write(name, content), []).save(tmp_path)
    found = vectors.Vectors.load(tmp_path).of(["The", "unknown", "Leeds"])
    assert torch.allclose(found, torch.tensor([[0.6, 0.8], [0, 0], [0, 1]]))


def test_a_rare_word_is_kept_only_if_the_data_has_it(write, monkeypatch):
    monkeypatch.setattr(vectors, "KEPT", 1)
    assert vectors.published_vectors(write("a.vec", VEC), ["Mug"]).words == ["the", "mug"]


@pytest.mark.parametrize("packed", [False, True])
def test_a_bin_file_gives_fasttexts_vectors_also_for_a_new_word(write, tmp_path, packed):
    peer = models.FastText([["walking", "talked", "walker"]], vector_size=8, min_count=1, bucket=500, max_n=3)
    path = tmp_path / "a.bin"
    models.fasttext.save_facebook_model(peer, str(path))
    path = write("a.bin.gz", gzip.compress(path.read_bytes())) if packed else path
    words = ["walking", "walked"]  # each trigram of the second is in a known word
    expected = torch.nn.functional.normalize(torch.tensor(peer.wv[words]))
    assert torch.allclose(vectors.published_vectors(path, []).of(words), expected, atol=0.01)


@pytest.mark.parametrize(
    "content", ["", "the 3 4\n", "5 2\nthe 3 4\n", b"PK\x03\x04\xff", b"\xba\x16\x4f\x2f\x0c"]
)
def test_another_file_is_refused(write, content):
    with pytest.raises(InputError, match=r"a\.vec(, line 1)?: these are no fastText"):
        vectors.published_vectors(write("a.vec", content), [])


def test_of_a_word_that_comes_twice_the_first_vector_counts(write):
    found = vectors.published_vectors(write("a.vec", "3 2\r\nthe 3 4\r\nthe 1 0\r\nmug 0 1\r\n\r\n"), [])
    assert (found.words, found.table.tolist()) == (["the", "mug"], [[3, 4], [0, 1]])


@pytest.mark.parametrize(
    ("values", "cause"), [("1", "line 3.*needs 2"), ("1 x", "line 3"), ("1 nan", "no numbers")]
)
def test_a_vector_that_is_cut_short_or_no_number_is_refused(write, values, cause):
    with pytest.raises(InputError, match=cause):
        vectors.published_vectors(write("a.vec", f"2 2\nthe 3 4\nmug {values}\n"), [])


def test_a_bin_file_that_is_cut_short_anywhere_is_refused(write, tmp_path):
    peer = models.FastText([["the", "mug"]], vector_size=2, min_count=1, bucket=4, workers=1)
    models.fasttext.save_facebook_model(peer, str(tmp_path / "a.bin"))
    whole = (tmp_path / "a.bin").read_bytes()
    for end in range(0, len(whole) - 40, 3):  # the last bytes are the output layer, which is not read
        with pytest.raises(InputError, match="no fastText"):
            vectors.published_vectors(write("a.bin", whole[:end]), [])
