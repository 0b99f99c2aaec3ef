"""Hugging Face encoders. No code that comes with a model is run.

transformers takes seconds to import, so a model without an encoder, or a mistyped setting, does not wait for it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ..errors import InputError, UsageError

_FOLDER = "encoder"


@dataclass(frozen=True)
class Encoder:
    model: Any
    tokenizer: Any

    @classmethod
    def pretrained(
        cls, name: str, *, layers: int | None = None, dropout: float | None = None, masked: bool = False
    ) -> "Encoder":
        """The encoder of a name on the hub, or of a folder.

        With `layers`, only that many of the lowest are kept. With `masked`, it keeps the head that
        fills in masked words.
        """
        from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoTokenizer

        if (name.startswith((".", "~")) or Path(name).is_absolute()) and not Path(name).is_dir():
            raise InputError("--encoder names no folder", name)
        with _loading(name, "give --encoder a folder, or another name, such as FacebookAI/xlm-roberta-base"):
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            _adjust(config, layers, dropout)
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, report = (AutoModelForMaskedLM if masked else AutoModel).from_pretrained(
                name, config=config, trust_remote_code=False, output_loading_info=True
            )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise InputError(f"the encoder lacks weights, such as {missing[0]}", name)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError("the encoder has no tokenizer files", name)
        if tokenizer.vocab_size > model.get_input_embeddings().num_embeddings:
            raise InputError("the tokenizer has more sub-words than the encoder, so it is another model's", name)
        return cls(model.float(), tokenizer)

    @classmethod
    def stored(cls, folder: Path, *, masked: bool = False) -> "Encoder":
        """The encoder of a model folder, without its weights, which are stored with the whole network's."""
        from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoTokenizer

        name = str(folder / _FOLDER)
        with _loading(name, "the model folder is damaged"):
            config = AutoConfig.from_pretrained(name, trust_remote_code=False, local_files_only=True)
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False, local_files_only=True)
            kind = AutoModelForMaskedLM if masked else AutoModel
            model = kind.from_config(config, trust_remote_code=False).float().eval()
            # Some damage shows only in use.
            marks = [mark for mark in (tokenizer.cls_token_id, tokenizer.sep_token_id) if mark is not None]
            with torch.no_grad():
                model(input_ids=torch.tensor([tokenizer("a a a a")["input_ids"] + marks]))
        return cls(model, tokenizer)

    def save(self, folder: Path) -> None:
        try:
            self.model.config.save_pretrained(folder / _FOLDER)
            self.tokenizer.save_pretrained(folder / _FOLDER)
        except Exception as error:  # a fast tokenizer's errors have no narrower type
            raise InputError(f"cannot write: {error}", str(folder / _FOLDER)) from None

    @property
    def capacity(self) -> int:
        """The longest input. RoBERTa's positions start after that of its padding."""
        positions = getattr(getattr(self.model.base_model, "embeddings", None), "position_embeddings", None)
        reserved = getattr(positions, "padding_idx", None)
        return getattr(self.model.config, "max_position_embeddings", 512) - (
            0 if reserved is None else reserved + 1
        )


def _adjust(config: Any, layers: int | None, dropout: float | None) -> None:
    if getattr(config, "is_encoder_decoder", False):
        raise UsageError(
            f"--encoder needs an encoder such as BERT or RoBERTa, and {config.model_type} has a decoder"
        )
    if layers is not None:
        if not 1 <= layers <= config.num_hidden_layers:
            raise UsageError(f"--layers must be from 1 to the encoder's {config.num_hidden_layers}")
        config.num_hidden_layers = layers
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:layers]
    if dropout is not None:
        for name, value in config.to_dict().items():
            if ("dropout" in name or name.endswith("pdrop")) and isinstance(value, float):
                setattr(config, name, float(dropout))


@contextmanager
def _loading(name: str, remedy: str) -> Iterator[None]:
    """A block in which transformers is quiet, and whatever keeps it from loading becomes a short error."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise InputError(f"cannot load the encoder ({cause}); {remedy}", name) from None
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
