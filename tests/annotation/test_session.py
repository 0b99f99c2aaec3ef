import random
import time
from collections import Counter

import pytest

from corpustools import collect_notes
from corpustools.annotation import exclude_annotators, export_study, session, study_status, verify_codes
from corpustools.annotation.study import Refusal

GOLD = "".join(f"[[gold]]\ntext = 'check {name} [one]'\nanswer = '[NULL]'\n" for name in "xyz")


def answered(study, **options):
    return [(row["anaphor"], row["annotator"]) for row in export_study(study, **options).to_arrow().to_pylist()]


def test_the_order_is_random_and_follows_the_seed(many, join):
    orders = [join(many(12, seed=seed, name=f"{n}.db"), "a").finish() for n, seed in enumerate([1, 1, 2])]
    in_order = [f"{number + 1} one" for number in range(12)]
    assert orders[0] == orders[1] != orders[2] != in_order
    assert sorted(orders[2]) == sorted(in_order)


@pytest.mark.parametrize("seed", range(4))
def test_each_item_ends_with_n_different_annotators_whatever_happens_meanwhile(many, join, wait, seed):
    study, chance = many(15, f"practice = []\n{GOLD}", workers=3, annotators=list("abcdef")), random.Random(seed)
    people = {name: join(study, name) for name in "abcdef"}
    for _ in range(90):
        name, event = chance.choice("abcdef"), chance.random()
        try:
            if event < 0.1:
                wait(31)
            elif event < 0.2:
                exclude_annotators(study, chance.choice("ab"), undo=chance.random() < 0.5)
            elif people[name].view["stage"] == "question":
                people[name].answer("[NULL]")
            else:
                people[name].reload()
        except Refusal:
            people[name].view = {"stage": "refused"}
    wait(31)
    for name in "cdef":
        people[name].reload()
        people[name].finish()
    pairs = answered(study)
    assert len(set(pairs)) == len(pairs) == 45
    assert set(Counter(anaphor for anaphor, _ in pairs).values()) == {3}


def test_an_abandoned_item_returns_to_the_pool_and_the_late_answer_is_refused(many, join, wait):
    study = many(3, workers=1)
    a, b = join(study, "a"), join(study, "b")
    assert a.sentence not in b.finish()
    wait(31)
    b.reload()
    assert b.finish() == [a.sentence]
    with pytest.raises(Refusal, match="gone to others"):
        a.answer("[NULL]")
    assert a.reload() == {"stage": "full"}
    assert {name for _, name in answered(study)} == {"b"}


def test_a_late_answer_counts_while_its_item_has_room(many, join, wait):
    study = many(3, workers=2)
    a = join(study, "a")
    wait(31)
    join(study, "b").finish()
    assert len(a.finish()) == 3


def test_a_repeated_submission_counts_once_and_a_changed_one_replaces_it(many, join):
    study = many(3)
    a = join(study, "a")
    first = a.view
    a.answer("[NULL]")
    second, a.view = a.view, first
    a.answer("[NULL]")
    assert a.view == second
    assert a.reload(0)["answer"] == {"antecedents": ("[NULL]",), "best": ""}
    a.answer()
    assert a.view == second
    assert export_study(study).to_arrow()["antecedent"].to_pylist() == [""]


def test_no_question_is_given_before_the_practice_is_right(many, join):
    a = join(many(3, "[[practice]]\ntext = 'a cup or a big [one]'\nanswer = 'cup'"), "a")
    assert not session.practise(a.study, a.token, 0, ["[NULL]"])["right"]
    assert a.reload()["stage"] == "practice"
    with pytest.raises(Refusal):
        session.practise(a.study, a.token, 1, [])
    for _ in range(2):
        assert session.practise(a.study, a.token, 0, ["0:1-2"])["right"]
    assert a.reload()["stage"] == "question"
    assert study_status(a.study.path)["annotators"][0]["practice_mistakes"] == 1


def test_gold_checks_come_one_to_a_block_and_count_in_the_progress(many, join):
    study = many(14, f"practice = []\ngold_every = 4\n{GOLD}")
    a = join(study, "a")
    assert a.view["total"] == 17
    seen = a.finish({"check x": []})
    assert [at // 4 for at, sentence in enumerate(seen) if sentence.startswith("check")] == [0, 1, 2]
    assert len(set(seen)) == 17
    person = study_status(study)["annotators"][0]
    assert (person["answers"], person["gold_checks"], person["gold_right"]) == (14, 3, 2)


def test_a_crowd_worker_gets_a_code_for_each_task(many, join):
    study = many(20, f"practice = []\ntask_size = 4\ntasks_per_worker = 2\n{GOLD}")
    worker, codes = join(study, "w1"), []
    for may_go_on in (True, False):
        assert (worker.view["number"], worker.view["total"], len(worker.finish())) == (0, 4, 4)
        assert worker.view["another"] is may_go_on
        codes.append(worker.reload()["code"])
        worker.view = session.take_another_task(worker.study, worker.token)
        if may_go_on:
            worker.answer("[NULL]")
            assert [row[3] for row in verify_codes(study).rows] == [4]
            worker.reload(4)
    assert worker.view["code"] == codes[1] != codes[0]
    assert list(verify_codes(study).rows) == [(code, "valid", "w1", 4, 1, 1) for code in codes]
    typed = [f" {codes[0].lower()}", codes[0], "AAAAAAAAAA"]
    assert [row[1] for row in verify_codes(study, typed, annotator="W1").rows] == ["valid", "repeated", "unknown"]
    assert [row[1] for row in verify_codes(study, codes[0], annotator="w2").rows] == ["another annotator's"]
    exclude_annotators(study, "w1")
    assert [row[1] for row in verify_codes(study, codes[0]).rows] == ["excluded"]


def test_a_worker_gets_a_code_for_a_short_last_task_but_none_for_nothing(many, join):
    study = many(3, workers=1)
    worker = join(study, "w1")
    assert len(worker.finish()) == 3
    assert worker.view["code"]
    assert join(study, "w2").view == {"stage": "full"}


def test_an_excluded_annotators_items_reopen_and_undoing_never_overfills_one(many, join):
    study = many(3, workers=1)
    a = join(study, "a")
    a.finish()
    exclude_annotators(study, ["A"])
    with pytest.raises(Refusal, match="closed"):
        a.reload()
    assert (len(answered(study)), len(answered(study, excluded=True))) == (0, 3)
    b = join(study, "b")
    with collect_notes() as notes:
        exclude_annotators(study, ["a"], undo=True)
    assert list(notes.counts.values()) == [2, 1]
    b.finish()
    assert sorted(name for _, name in answered(study)) == ["a", "a", "b"]


def test_an_answer_set_aside_counts_again_when_its_place_comes_free(many, join, wait):
    study = many(2, workers=1, annotators=list("abc"))
    join(study, "a").finish()
    exclude_annotators(study, "a")
    b = join(study, "b")
    b.answer("[NULL]")  # and holds the other item
    exclude_annotators(study, "a", undo=True)
    assert [name for _, name in answered(study)] == ["b"]
    wait(31)
    assert join(study, "c").view == {"stage": "full"}
    assert sorted(name for _, name in answered(study)) == ["a", "b"]
    exclude_annotators(study, "b")
    people = study_status(study)["annotators"]
    assert [(person["answers"], person["set_aside"]) for person in people] == [(2, 0), (0, 1), (0, 0)]


def test_the_later_choice_stands_and_a_wrong_clock_locks_no_answer(many, join, wait):
    study = many(2)
    a, start = join(study, "a"), time.time()
    ticket = a.view["ticket"]

    def choose(antecedents, minute):
        session.answer(a.study, a.token, ticket, antecedents, chosen_at=start + 60 * minute)
        return export_study(study).to_arrow().select(["antecedent", "seconds"]).to_pylist()[0].values()

    wait(10)
    assert list(choose(["[NULL]"], 2)) == list(choose(["[NULL]"], 1)) == ["[NULL]", 120]
    with pytest.raises(Refusal, match="later choice"):
        choose([], 1.5)
    assert list(choose([], 1e6)) == ["", 120]
    assert list(choose(["[NULL]"], 10)) == ["[NULL]", 120]
    wait(-5)
    assert list(choose([], 4.9)) == ["", 120]


def test_a_waiting_worker_gets_a_short_tasks_code_once_the_others_have_answered(many, join):
    study = many(3, "practice = []\ntask_size = 3", workers=1)
    slow, worker = join(study, "slow"), join(study, "w1")
    assert (len(worker.finish()), worker.view["stage"], worker.view["minutes"]) == (2, "waiting", 30)
    assert study_status(study)["tasks"] == {"size": 3, "done": 0, "projected": 1}
    slow.finish()
    assert worker.reload()["answered"] == 2
    assert [row[2:4] for row in verify_codes(study).rows] == [("slow", 1), ("w1", 2)]
