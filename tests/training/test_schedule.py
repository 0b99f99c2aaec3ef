import pytest

from corpustools import UsageError
from corpustools.training.schedule import Schedule, checked_arguments, micro_batches


def test_the_rate_rises_and_falls_in_a_line():
    schedule = Schedule(epochs=1, batch_size=1, learning_rate=1, warmup=2)
    assert [schedule.rate_factor(step, 6) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]
    assert Schedule(1, 1, 1, decay=False).rate_factor(5, 6) == 1


def test_batches_hold_each_example_once_and_are_of_about_one_length():
    lengths = [(number * 37) % 101 + 1 for number in range(403)]
    schedule = Schedule(epochs=2, batch_size=8, learning_rate=1)
    batches = schedule.batches(lengths, 0)
    assert sorted(index for batch in batches for index in batch) == list(range(403))
    assert sum(len(batch) * max(lengths[index] for index in batch) for batch in batches) < 1.05 * sum(lengths)
    assert batches == schedule.batches(lengths, 0) != schedule.batches(lengths, 1)


def test_micro_batches_stay_within_the_budget_and_a_long_example_goes_alone():
    assert list(micro_batches(range(5), [30, 10, 500, 20, 40], budget=90)) == [[1, 3, 0], [4], [2]]


@pytest.mark.parametrize("setting", [{"epochs": 0}, {"learning_rate": float("nan")}, {"warmup": -1}, {"seed": -1}])
def test_a_setting_that_makes_no_sense_is_refused_by_its_flag(setting):
    with pytest.raises(UsageError, match="--" + next(iter(setting)).replace("_", "-")), checked_arguments():
        Schedule(**{"epochs": 1, "batch_size": 1, "learning_rate": 1} | setting)
