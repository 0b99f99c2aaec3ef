import itertools

import pytest

import corpustools
from corpustools.resolvers.one_anaphora.occurrences import occurrences

NOUNS = ("mug", "pen", "coat", "bus", "gate", "lamp")
ADJECTIVES = ("red", "blue", "small", "cheap")


def _conllu(documents):
    """From sentences such as `the/DT red/JJ one/CD`, by their document."""
    lines = []
    for name, sentences in documents.items():
        lines.append(f"# newdoc id = {name}")
        for number, sentence in enumerate(sentences, 1):
            lines.append(f"# sent_id = {name}.{number}")
            for place, word in enumerate(sentence.split(), 1):
                form, _, tag = word.rpartition("/")
                lines.append("\t".join([str(place), form, "_", "_", tag, *"_____"]))
            lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture
def penn(write):
    """Writes the document `d` from sentences with Penn tags, and returns its path."""
    return lambda *sentences: write("d.conllu", _conllu({"d": sentences}))


@pytest.fixture
def last_one(penn):
    return lambda *sentences: occurrences(next(iter(corpustools.Corpus(penn(*sentences)))))[-1]


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """Six documents of four anaphors, four numerals and a repeated noun each, and their ANA/ANT file."""
    folder, documents, gold = tmp_path_factory.mktemp("shop"), {}, []
    for (number, noun), adjective in itertools.product(enumerate(NOUNS), ADJECTIVES):
        sentences = documents.setdefault(f"d{number}", [])
        sentences.append(f"She/PRP sold/VBD a/DT {noun}/NN in/IN town/NN ./.")
        sentences.append(f"He/PRP kept/VBD the/DT {adjective}/JJ one/NN ./.")
        gold.append(f"ANA d{number}.{len(sentences)} 4 5\nANT d{number}.{len(sentences) - 1} 3 4\n")
        sentences.append("It/PRP took/VBD one/CD hour/NN ./.")
    for sentences in documents.values():
        sentences.append("A/DT big/JJ dog/NN bit/VBD a/DT small/JJ dog/NN ./.")
    (folder / "shop.conllu").write_text(_conllu(documents))
    (folder / "gold.ana").write_text("".join(gold))
    return folder / "shop.conllu", folder / "gold.ana"


@pytest.fixture(scope="session")
def masked_model(shop, tmp_path_factory):
    """A folder with a one-layer BERT of random weights that knows the shop's words."""
    torch = pytest.importorskip("torch")
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    forms = {t.form.lower() for d in corpustools.Corpus(shop[0]) for s in d.sentences for t in s.tokens}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(forms), "ones", "mugs", "##s", *"[]*"]
    folder = tmp_path_factory.mktemp("masked")
    BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), max_position_embeddings=40, initializer_range=0.2, **sizes)
    BertForMaskedLM(config).save_pretrained(folder)
    return folder
