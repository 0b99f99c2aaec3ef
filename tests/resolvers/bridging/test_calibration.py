import numpy as np
import pytest

from corpustools.evaluation import bridging_metrics
from corpustools.resolvers.bridging.calibration import Calibration, Outputs

ANAPHOR = np.repeat(np.arange(200), 4)
NULL = np.tile([False, False, False, True], 200)
GOLD = np.eye(4)[np.random.default_rng(0).integers(4, size=200)].ravel()


@pytest.mark.parametrize(("scale", "null_lead"), [(1, 0), (30, 0), (1, 0.9)])
def test_outputs_that_only_rank_within_an_anaphor_become_right_scores(scale, null_lead):
    rng = np.random.default_rng(1)
    raw = scale * (GOLD + null_lead * NULL + rng.normal(0, 0.05, 800) + rng.normal(0, 5, 200)[ANAPHOR])
    outputs = Outputs.of(ANAPHOR, NULL, raw)
    scores = Calibration.fitted(outputs, GOLD).scores(outputs)
    figures = bridging_metrics(ANAPHOR, NULL, GOLD, scores)
    assert (figures["multi_f1"], figures["single_f1"]) == (1, 1)
    assert 0 <= scores.min() < scores.max() <= 1


def test_an_anaphors_order_is_kept_even_if_the_network_is_wrong():
    raw = -GOLD + np.random.default_rng(1).normal(0, 0.05, 800)
    outputs = Outputs.of(ANAPHOR, NULL, raw)
    scores = Calibration.fitted(outputs, GOLD).scores(outputs)
    assert (scores.reshape(-1, 4)[:, :3].argsort() == raw.reshape(-1, 4)[:, :3].argsort()).all()
