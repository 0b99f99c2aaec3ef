import pytest


@pytest.fixture(scope="session")
def japanese(samples):
    return samples / "japanese"


@pytest.fixture(scope="session")
def gold(japanese, tmp_path_factory):
    """The standard gold of the Japanese samples."""
    import corpustools

    path = tmp_path_factory.mktemp("gold") / "gold.tsv"
    pairs = corpustools.pairs(japanese, specials=True)
    corpustools.write_table(corpustools.essentiality(japanese, pairs=pairs, coreferent=True), path)
    return path


@pytest.fixture(scope="session")
def encoder(japanese, tmp_path_factory):
    """A folder with a one-layer BERT of random weights, whose sub-words are the samples' characters and の屋根."""
    torch = pytest.importorskip("torch")
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    import corpustools

    text = "".join(sentence.text() for document in corpustools.Corpus(japanese) for sentence in document.sentences)
    marks = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep")}
    letters = sorted(set(text + "abcdefghijklmnopqrstuvwxyz[]SEP家の屋根が赤い") - {" "})
    vocabulary = [*((mark, -99.0) for mark in marks.values()), *((piece, -1.0) for piece in [*letters, "の屋根"])]
    core = Tokenizer(models.Unigram(vocabulary, unk_id=1))
    core.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    folder = tmp_path_factory.mktemp("encoder")
    PreTrainedTokenizerFast(tokenizer_object=core, **marks).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=128, **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def quick(japanese, gold, encoder):
    """Arguments for `train_bridging` that take a second."""
    settings = {"epochs": 3, "batch_size": 2, "learning_rate": 0.01, "warmup": 2, "hidden": 32, "device": "cpu"}
    return {"corpus": japanese, "train": gold, "dev": gold, "encoder": encoder, **settings}
