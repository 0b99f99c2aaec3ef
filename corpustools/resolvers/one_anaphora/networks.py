"""The paper's three classifiers (section 5.2.3). Each answers instances with one option: no or yes."""

from copy import deepcopy

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from ...training.encoders import Encoder
from .cloze import passage
from .examples import Instance
from .vectors import Vectors

_DROPOUT = 0.5


class Network(nn.Module):
    """`forward` gives a row of logits for each instance."""

    @property
    def place(self) -> torch.device:
        return next(self.parameters()).device

    def penalty(self) -> torch.Tensor | float:
        """What is added to the loss of all the training data."""
        return 0.0


def _embedded(vectors: Vectors, instance: Instance) -> tuple[torch.Tensor, list[int]]:
    """The context's vectors, and where the anaphor and the option are among them."""
    context = instance.context
    marks = [instance.one.at - context.start, instance.options[0] - context.start]
    return vectors.of(instance.one.words[at].text for at in context), marks


class Mlp(Network):
    """The context's summed vectors, the anaphor's and the option's, into one sigmoid layer."""

    def __init__(self, vectors: Vectors, hidden: int) -> None:
        super().__init__()
        self.vectors = vectors
        self.layers = nn.Sequential(nn.Linear(3 * vectors.size, hidden), nn.Sigmoid(), nn.Linear(hidden, 2))

    def forward(self, instances: list[Instance]) -> torch.Tensor:
        embedded = (_embedded(self.vectors, instance) for instance in instances)
        pooled = [torch.cat([words.sum(0), *words[marks]]) for words, marks in embedded]
        return self.layers(torch.stack(pooled).to(self.place))


class BiLstm(Network):
    """A dense layer on each vector, a BiLSTM, normalisation and dropout. It is read at the anaphor and the option.

    The paper normalises by batch; here it is by layer, so that no score depends on the rest of a batch.
    """

    def __init__(self, vectors: Vectors, hidden: int) -> None:
        super().__init__()
        self.vectors = vectors
        self.translate = nn.Linear(vectors.size + 2, hidden)
        self.onwards, self.backwards = (nn.LSTM(hidden, hidden, batch_first=True) for _ in range(2))
        self.predict = nn.Sequential(nn.LayerNorm(4 * hidden), nn.Dropout(_DROPOUT), nn.Linear(4 * hidden, 2))

    def forward(self, instances: list[Instance]) -> torch.Tensor:
        inputs, places = [], []
        for words, marks in (_embedded(self.vectors, instance) for instance in instances):
            inputs.append(torch.cat([words, nn.functional.one_hot(torch.tensor(marks), len(words)).T], 1))
            places.append(marks)
        ahead = torch.tensor(places)
        behind = torch.tensor([[len(words) - 1] for words in inputs]) - ahead
        # Each direction has its padding last, where it changes nothing. That is quicker than packing.
        onwards = self._read(self.onwards, inputs, ahead)
        backwards = self._read(self.backwards, [words.flip(0) for words in inputs], behind)
        return self.predict(torch.cat([onwards, backwards], 1))

    def _read(self, lstm: nn.LSTM, inputs: list[torch.Tensor], places: torch.Tensor) -> torch.Tensor:
        states, _ = lstm(self.translate(pad_sequence(inputs, batch_first=True).to(self.place)))
        return states[torch.arange(len(inputs))[:, None], places].flatten(1)


class Bert(Network):
    """`[CLS] context [SEP] option`. A word may come twice, so the context marks `[ one ]` and `* option *`."""

    def __init__(self, encoder: Encoder, max_length: int) -> None:
        super().__init__()
        self.encoder, self.tokenizer = deepcopy(encoder.model), encoder.tokenizer
        self.room = min(max_length, encoder.capacity)
        self.predict = nn.Linear(encoder.model.config.hidden_size, 2)

    def forward(self, instances: list[Instance]) -> torch.Tensor:
        options = [instance.one.words[instance.options[0]].text for instance in instances]
        contexts = [self._context(*pair) for pair in zip(instances, options, strict=True)]
        fitting = {"padding": True, "padding_side": "right", "truncation": True, "max_length": self.room}
        batch = self.tokenizer(contexts, options, **fitting, return_tensors="pt")
        return self.predict(self.encoder(**batch.to(self.place)).last_hidden_state[:, 0])

    def _context(self, instance: Instance, option: str) -> str:
        one = instance.one
        marked = {instance.options[0]: f"* {option} *", one.at: f"[ {one.words[one.at].text} ]"}
        room = self.room - len(self.tokenizer(["."], [option])["input_ids"][0])
        return passage(one, instance.context, marked, self.tokenizer, room)
