"""The table of docs/one-anaphora-models.md: every resolver on the open set, the trained ones in five folds.

    CORPUSTOOLS_DATA=... python -m benchmarks.one_anaphora_table FOLDER [RUN...]

FOLDER keeps the retagged corpora, the models and each run's figures, so a run that has ended is not repeated.
"""

import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import corpustools
from corpustools.resolvers.one_anaphora import Resolve, builtin, nearest_noun
from corpustools.resolvers.one_anaphora.examples import Example, read_data
from corpustools.resolvers.one_anaphora.folds import balanced_setting, figures
from corpustools.resolvers.one_anaphora.occurrences import Prediction

GOLD = [Path(__file__).parent.parent / f"datasets/one-anaphora/{name}.ana" for name in ("ewt", "gum")]
TAGS = {"treebank": "treebank", "nltk": "NLTK", "spacy": "spaCy"}
# bert-base is out of one CPU core's reach. This has 6 layers of 384 units.
SMALL_BERT: dict[str, Any] = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "max_length": 48, "epochs": 2}
Figures = dict[str, Any]


class Run(NamedTuple):
    label: str
    tags: str
    measure: Callable[[corpustools.Corpus, Path], Figures]


@cache
def examples(corpus: corpustools.Corpus) -> list[Example]:
    return read_data(corpus, [corpustools.read_standoff(GOLD)]).examples


def templates(name: str, corpus: corpustools.Corpus, _: Path) -> Figures:
    found = corpustools.mine(corpus, templates=name)
    half = balanced_setting([(example, Prediction(0, {})) for example in examples(corpus)], 0)
    shown = {example.one.anaphor for example, _ in half}
    tables = {"all": found, "balanced": found.filter([one in shown for one in found["anaphor"].to_pylist()])}
    gold = corpustools.read_standoff(GOLD)
    return {
        setting: {"detection": corpustools.evaluate_one_anaphora(gold, table)["detection"]}
        for setting, table in tables.items()
    }


def baseline(resolve: Resolve, corpus: corpustools.Corpus, _: Path) -> Figures:
    def prediction(example: Example) -> Prediction:
        """Selection is also asked about an anaphor that the templates miss."""
        one = example.one
        (found,) = resolve([replace(one, template="given") if example.is_anaphor else one])
        return found._replace(anaphor=float(bool(one.template)))

    return figures([(example, prediction(example)) for example in examples(corpus)], corpus, 0)


def trained(settings: dict[str, Any], corpus: corpustools.Corpus, folder: Path) -> Figures:
    gold = corpustools.read_standoff(GOLD)
    return corpustools.train_one_anaphora(corpus, gold, folder, folds=5, **settings)["held_out"]


def _model(label: str, tags: str = "treebank", **settings: Any) -> Run:
    return Run(label, tags, partial(trained, settings))


RUNS = {
    **{f"paper-{tags}": Run("templates `paper`", tags, partial(templates, "paper")) for tags in TAGS},
    **{f"extended-{tags}": Run("templates `extended` †", tags, partial(templates, "extended")) for tags in TAGS},
    "nearest-noun": Run("`nearest-noun` †", "treebank", partial(baseline, nearest_noun)),
    "builtin": Run("`builtin` †", "treebank", partial(baseline, builtin)),
    "builtin-nltk": Run("`builtin` †", "nltk", partial(baseline, builtin)),
    "mlp": _model("`mlp`", model="mlp"),
    "bilstm": _model("`bilstm`", model="bilstm"),
    "bert": _model("`bert`, small ‡", model="bert", learning_rate=2e-4, **SMALL_BERT),
    "linear": _model("`linear` †", model="linear"),
    "linear-augment": _model("`linear --augment 400` †", model="linear", augment=400),
    "cloze": _model("`cloze` †", model="cloze"),
    "cloze-nltk": _model("`cloze` †", "nltk", model="cloze"),
}


@cache
def corpus_with(tags: str, folder: Path) -> corpustools.Corpus:
    data = Path(os.environ["CORPUSTOOLS_DATA"])
    treebanks = corpustools.Corpus([data / name / part for name in ("ewt", "gum") for part in ("train", "dev")])
    if tags == "treebank":
        return treebanks
    retagged = folder / f"{tags}.conllu"
    if not retagged.exists():
        corpustools.tag(treebanks, retagged, tagger=tags, retag=True)
    return corpustools.Corpus(retagged)


def cells(result: Figures) -> list[str]:
    """Detection, selection and pipeline by head word; for all occurrences, also the pipeline by exact span."""
    shown = []
    for setting in ("balanced", "all"):
        own, by_head = result[setting], result[setting].get("by_head", {})
        shown += [own["detection"], by_head.get("selection"), by_head.get("pipeline")]
    return ["" if own is None else f"{100 * (own['f1'] or 0):.1f}" for own in (*shown, own.get("pipeline"))]


def main(folder: Path, names: Sequence[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    steps = "detection | selection | pipeline"
    print(f"| resolver | tags | balanced: {steps} | all: {steps} | pipeline, exact span |\n|{' --- |' * 9}")
    for name in names or RUNS:
        run, stored = RUNS[name], folder / f"{name}.json"
        if not stored.exists():
            stored.write_text(json.dumps(run.measure(corpus_with(run.tags, folder), folder / name), indent=1))
        print(f"| {' | '.join([run.label, TAGS[run.tags], *cells(json.loads(stored.read_text()))])} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= RUNS.keys() or "CORPUSTOOLS_DATA" not in os.environ:
        sys.exit(f"{__doc__}\nRuns: {' '.join(RUNS)}")
    main(Path(sys.argv[1]), sys.argv[2:])
