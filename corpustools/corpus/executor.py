"""The one seam through which work is spread over processes. Results come in the order of the tasks."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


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

    from multiprocessing import current_process

    from .workers import run_on_workers

    if current_process().daemon:  # as in another pool's worker, which may start no process
        yield from map(job, chain(first, tasks))
        return
    yield from run_on_workers(job, chain(first, tasks), len(first))
