"""The models, and the settings that they start from."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...errors import UsageError
from ...training.schedule import Schedule

TASK = "one-anaphora"
DETECTION, SELECTION = "detection", "selection"


@dataclass(frozen=True)
class Settings:
    """What a model does not use is `None`."""

    model: str
    negatives: str
    encoder: str | None = None
    layers: int | None = None
    max_length: int | None = None
    hidden: int | None = None
    vectors: str | None = None
    augment: int = 0

    def __post_init__(self) -> None:
        if self.negatives not in ("balanced", "all"):
            raise UsageError(f"--negatives is balanced or all, not {self.negatives!r}")
        least = {"augment": 0}
        if self.model in ("mlp", "bilstm"):
            least["hidden"] = 1
        elif self.model in ("bert", "cloze"):
            least["max_length"] = 16
        for name, bound in least.items():
            if (getattr(self, name) or 0) < bound:
                raise UsageError(f"--{name.replace('_', '-')} must be {bound} or more")

    @property
    def weighs_cues(self) -> bool:
        return self.model in ("linear", "cloze")


class _Recipe(NamedTuple):
    """`takes` are the settings that not all models have."""

    settings: Settings
    schedule: Schedule
    takes: tuple[str, ...]


# Section 5.2.3: Keras's Adam, which neither clips nor decays. Its rate would wreck BERT, which gets its own.
_PAPER = Schedule(100, 16, 1e-3, decay=False, weight_decay=0.0, eps=1e-7, clip=1e9, patience=10)
_CONVEX = Schedule(40, 128, 0.1, weight_decay=0.0, clip=1e9)
_OF_VECTORS = ("vectors", "hidden", "patience")
_RECIPES = {
    "cloze": _Recipe(
        Settings("cloze", "all", "FacebookAI/roberta-base", max_length=300), _CONVEX, ("encoder", "max_length")
    ),
    "linear": _Recipe(Settings("linear", "all"), _CONVEX, ()),
    "mlp": _Recipe(Settings("mlp", "balanced", hidden=768), _PAPER, _OF_VECTORS),
    "bilstm": _Recipe(Settings("bilstm", "balanced", hidden=64), _PAPER, _OF_VECTORS),
    "bert": _Recipe(
        Settings("bert", "balanced", "google-bert/bert-base-uncased", max_length=300),
        replace(_PAPER, learning_rate=2e-5),
        ("encoder", "layers", "max_length", "patience"),
    ),
}
MODELS = tuple(_RECIPES)


def chosen_settings(model: str, **given: Any) -> tuple[Settings, Schedule]:
    """A model's own values, but for those that are given and not `None`."""
    if model not in _RECIPES:
        raise UsageError(f"no model is called {model!r}; choose among {', '.join(MODELS)}")
    recipe, given = _RECIPES[model], {name: value for name, value in given.items() if value is not None}
    for name in given:
        takers = [other for other, own in _RECIPES.items() if name in own.takes]
        if takers and model not in takers:
            raise UsageError(f"--{name.replace('_', '-')} is for --model {' or '.join(takers)}, not {model}")
    paces = {name: given.pop(name) for name in list(given) if hasattr(recipe.schedule, name)}
    return replace(recipe.settings, **given), replace(recipe.schedule, **paces)
