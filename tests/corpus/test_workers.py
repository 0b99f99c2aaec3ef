import multiprocessing
import os
import signal
import threading
import time

import pytest

from corpustools.corpus.workers import run_in_order

pytestmark = pytest.mark.skipif(
    multiprocessing.get_start_method() != "fork", reason="workers cannot import this file"
)


def die_while_sending(task):
    def cut_short(connection, data):
        os.write(connection.fileno(), bytes(data)[:100_000])
        if len(data) > 100_000:
            os.kill(os.getpid(), signal.SIGKILL)

    multiprocessing.connection.Connection._send = cut_short
    return bytes(1_000_000)


def test_a_worker_that_dies_while_it_sends_a_result_is_an_error_and_no_hang():
    with pytest.raises(ChildProcessError, match="killed"):
        list(run_in_order(die_while_sending, range(4), 2))
    assert not multiprocessing.active_children()


def test_a_run_that_is_given_up_does_not_wait_for_its_tasks():
    threads = threading.active_count()
    results = run_in_order(time.sleep, [0, 3600, 3600, 3600], 2)
    next(results)
    results.close()
    assert (multiprocessing.active_children(), threading.active_count()) == ([], threads)


def test_a_jobs_own_error_reaches_the_caller_in_its_turn():
    results = run_in_order(int, ["1", "x", "3"], 2)
    assert next(results) == 1
    with pytest.raises(ValueError, match="'x'"):
        next(results)
