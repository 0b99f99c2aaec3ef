import json
from typing import NamedTuple
from xml.etree import ElementTree

import pytest

from corpustools import InputError, UsageError, collect_notes
from corpustools.training.schedule import Schedule

torch = pytest.importorskip("torch")

from corpustools.training import loop  # noqa: E402
from corpustools.training.loop import Device  # noqa: E402

CPU = Device.choose("cpu")


class Point(NamedTuple):
    x: float
    length: int = 1
    terms: int = 1


def line_objective(scores=None, length=1, dropout=0.0, stop_at=None):
    """Learns y = 3x. `scores` are the dev figures, epoch by epoch."""
    with loop.seeded(0):
        network = torch.nn.Sequential(torch.nn.Linear(1, 4), torch.nn.Dropout(dropout), torch.nn.Linear(4, 1))
    calls, seen, scores = [], [], iter(scores or range(1000))

    def loss(points):
        calls.append(len(points))
        if len(calls) == stop_at:
            raise KeyboardInterrupt
        x = torch.tensor([[point.x] for point in points])
        return (network(x) - 3 * x).square().sum()

    def evaluate():
        seen.append(weights(network))
        return {"score": next(scores)}

    return loop.Objective(network, [Point(x / 8, length) for x in range(8)], loss, evaluate, "score"), calls, seen


def weights(network):
    return torch.cat([tensor.flatten() for tensor in network.parameters()]).tolist()


def test_the_best_epoch_is_kept_and_patience_ends_the_run(tmp_path):
    objective, _, seen = line_objective([None, 0.7, 0.7, 0.2, 0.9])
    best = loop.fit(objective, Schedule(10, 4, 0.1, patience=2), CPU, tmp_path)
    assert (best["epoch"], len(seen)) == (2, 4)
    assert weights(objective.network) == seen[1] != seen[3]
    log = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert [(line["epoch"], line["step"]) for line in log] == [(1, 2), (2, 4), (3, 6), (4, 8)]
    curve = ElementTree.parse(tmp_path / "curve.svg")
    assert [len(curve.findall(f".//*[@id='{name}']//{{*}}use")) for name in ("loss", "score")] == [4, 3]


def test_a_log_gives_the_same_curve_whatever_the_users_style():
    import matplotlib

    log = [{"epoch": 1, "loss": 0.5, "dev": {"f1": 0.25, "spearman": None}}]
    with matplotlib.rc_context({"lines.linewidth": 9, "svg.hashsalt": None}):
        styled = loop.learning_curve(log, 1)
    assert styled == loop.learning_curve(log, 1)
    assert {"f1", "spearman"} <= set(ElementTree.fromstring(styled).itertext())


@pytest.mark.parametrize("stop_at", [4, 5, 7])
def test_a_run_that_was_stopped_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch, stop_at):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    schedule = Schedule(3, 2, 0.1, warmup=2, seed=5)
    whole, _, _ = line_objective(dropout=0.5)
    loop.fit(whole, schedule, CPU, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        loop.fit(line_objective(dropout=0.5, stop_at=stop_at)[0], schedule, CPU, tmp_path / "broken")
    resumed, calls, _ = line_objective([5, 6, 7], dropout=0.5)
    loop.fit(resumed, schedule, CPU, tmp_path / "broken")
    assert len(calls) == 12 - (stop_at - 1)
    assert weights(resumed.network) == weights(whole.network)


def test_a_batch_in_micro_batches_gives_the_update_of_the_whole(tmp_path):
    (whole, few, _), (parted, many, _) = line_objective(), line_objective(length=CPU.budget // 3)
    loop.fit(whole, Schedule(3, 8, 0.1), CPU, tmp_path / "whole")
    loop.fit(parted, Schedule(3, 8, 0.1), CPU, tmp_path / "parted")
    assert (few, many) == ([8] * 3, [3, 3, 2] * 3)
    assert weights(parted.network) == pytest.approx(weights(whole.network), abs=1e-5)


def test_progress_is_reported_by_step_and_the_callers_generator_is_left_alone(tmp_path):
    objective, before, steps = line_objective(dropout=0.5)[0], torch.get_rng_state(), []
    with collect_notes(lambda done, total: steps.append((done, total))):
        loop.fit(objective, Schedule(2, 4, 0.1), CPU, tmp_path)
    assert steps == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert torch.equal(torch.get_rng_state(), before)


def test_a_loss_that_overflows_ends_the_run(tmp_path):
    with pytest.raises(UsageError, match="lower --learning-rate"):
        loop.fit(line_objective()[0], Schedule(5, 4, 1e30), CPU, tmp_path)


@pytest.mark.parametrize("name", ["gpu", "cuda:x", "cpu:1", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(name):
    with pytest.raises(UsageError, match="--device"):
        Device.choose(name)


def test_a_checkpoint_of_a_network_that_began_otherwise_is_refused(tmp_path):
    loop.fit(line_objective()[0], Schedule(1, 4, 0.1), CPU, tmp_path)
    other = line_objective()[0]
    torch.nn.init.zeros_(other.network[0].weight)
    with pytest.raises(InputError, match="--restart"):
        loop.fit(other, Schedule(1, 4, 0.1), CPU, tmp_path)
