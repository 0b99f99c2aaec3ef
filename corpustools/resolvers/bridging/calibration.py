"""Calibration, which turns a network's outputs into scores from 0 to 1.

The ranking loss only orders one anaphor's antecedents, so a pair is measured against the anaphor's `[NULL]` and
its best other antecedent. The order of an anaphor's other antecedents never changes.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import FiniteFloat
from pydantic.dataclasses import dataclass
from scipy.optimize import minimize
from scipy.special import expit, logit

from ...evaluation import THRESHOLD, best_threshold, single_f1
from .pairs import Floats


class Outputs(NamedTuple):
    """A network's outputs, a row a pair.

    `anaphor` numbers its anaphor. `measures` are its own output, that of `[NULL]`, and the anaphor's best other.
    """

    anaphor: NDArray[np.int64]
    null: NDArray[np.bool_]
    measures: Floats

    @classmethod
    def of(cls, anaphor: NDArray[np.int64], null: NDArray[np.bool_], raw: Floats) -> "Outputs":
        of_null, top = np.zeros(anaphor.max() + 1), np.full(anaphor.max() + 1, -np.inf)
        of_null[anaphor[null]] = raw[null]
        np.maximum.at(top, anaphor[~null], raw[~null])
        top = np.where(np.isfinite(top), top, of_null - 1)[anaphor]
        return cls(anaphor, null, np.column_stack([np.where(null, top, raw), of_null[anaphor], top]))

    def take(self, rows: NDArray[np.bool_]) -> "Outputs":
        return Outputs(self.anaphor[rows], self.null[rows], self.measures[rows])


@dataclass(frozen=True, config={"extra": "forbid"})
class Calibration:
    """A logistic model of a pair's three measures, whose weighted sum is z.

    A pair scores σ(z + bias), and `[NULL]` scores σ(null_bias - z) of its anaphor's best other pair.
    """

    weights: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    bias: FiniteFloat
    null_bias: FiniteFloat

    def scores(self, outputs: Outputs) -> Floats:
        z = outputs.measures @ np.array(self.weights)
        return expit(np.where(outputs.null, self.null_bias - z, z + self.bias))

    @classmethod
    def fitted(cls, outputs: Outputs, gold: Floats) -> "Calibration":
        """Logistic regression on dev data. Then the biases move to where Multi-F1 and Single-F1 are best there."""
        own, of_null, of_top, bias = _regression(outputs.measures[~outputs.null], gold[~outputs.null])
        fitted = cls((own, of_null, of_top), bias, -bias)
        if (gold[~outputs.null] >= THRESHOLD).any():
            cut = np.clip(best_threshold(outputs.null, gold, fitted.scores(outputs)), 1e-4, 1 - 1e-4)
            fitted = replace(fitted, bias=float(bias + logit(THRESHOLD) - logit(cut) + 1e-3))
        shifts = sorted(np.linspace(-4, 4, 41).tolist(), key=abs)

        def score(trial: Calibration) -> float:
            return single_f1(outputs.anaphor, outputs.null, gold, trial.scores(outputs)) or 0

        return max((replace(fitted, null_bias=shift - fitted.bias) for shift in shifts), key=score)


def _regression(measures: Floats, gold: Floats) -> list[float]:
    """A logistic regression's weights, then its bias. A light penalty keeps them finite on separable data."""
    centre = measures.mean(axis=0)
    inputs = np.column_stack([measures - centre, np.ones(len(gold))])

    def cost(weights: Floats) -> tuple[float, Floats]:
        z = inputs @ weights
        value = np.sum(np.logaddexp(0, z) - gold * z) + 0.005 * weights @ weights
        return float(value), inputs.T @ (expit(z) - gold) + 0.01 * weights

    bounds = [(0.01, None), *[(None, None)] * 3]
    *weights, bias = minimize(cost, np.array([1.0, 0, 0, 0]), jac=True, bounds=bounds).x.tolist()
    return [*weights, float(bias - centre @ weights)]
