"""The one seam through which work is spread over processes. Results come in the order of the tasks."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_job: Callable[[Any], Any]  # set in each worker, so that it travels once and not with every task


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_order(
    job: Callable[[Task], Result], tasks: Iterable[Task], processes: int, scheduler: str | None = None
) -> Iterator[Result]:
    """`map`, on a cluster, or on several processes if there is enough to do. Few tasks are under way at a time."""
    if scheduler is not None:
        from .cluster import run_on_cluster

        yield from run_on_cluster(job, tasks, scheduler)
        return

    tasks = iter(tasks)
    first = list(islice(tasks, processes))
    if len(first) < 2:
        yield from map(job, chain(first, tasks))
        return

    from concurrent.futures import Future, ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    pool = ProcessPoolExecutor(len(first), initializer=_start_worker, initargs=(job,))
    under_way: deque[Future[Result]] = deque()
    try:
        for task in chain(first, tasks):
            under_way.append(pool.submit(_run, task))
            if len(under_way) > 2 * processes:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    except BrokenProcessPool:
        raise ChildProcessError("a worker process was killed; if memory ran out, lower --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(task: Any) -> Any:
    return _job(task)
