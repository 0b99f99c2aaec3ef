"""Tasks spread over processes (`--jobs`) or a dask.distributed cluster (`--scheduler`), with results in order.

Each local worker has a pipe of its own. The pools of loky and the standard library share one, and wait for ever if
a worker is killed while it sends a result. loky also starts its workers afresh, which costs 0.4 s of CPU a run.
"""

import logging
import multiprocessing
import os
import pickle
import signal
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import lru_cache
from itertools import chain, islice
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from .. import __version__
from ..errors import UsageError, missing_extra
from ..outputs import STOPPING, uninterrupted

Task = TypeVar("Task")
Result = TypeVar("Result")

PATIENCE = 30.0
"""Seconds to wait for the scheduler, and for a first or a new worker."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_order(
    job: Callable[[Task], Result], tasks: Iterable[Task], processes: int, scheduler: str | None = None
) -> Iterator[Result]:
    """`map`, on a cluster, or on several processes if there is enough to do. Few tasks are under way at a time."""
    if scheduler is not None:
        yield from _on_cluster(job, tasks, scheduler)
        return
    tasks = iter(tasks)
    first = list(islice(tasks, processes))
    if len(first) < 2 or multiprocessing.current_process().daemon:  # another pool's worker may start no process
        yield from map(job, chain(first, tasks))
    else:
        yield from _on_workers(job, chain(first, tasks), len(first))


def _on_workers(job: Callable[[Task], Result], tasks: Iterable[Task], processes: int) -> Iterator[Result]:
    idle: SimpleQueue[Connection] = SimpleQueue()
    under_way: deque[Future[Result]] = deque()
    with ExitStack() as pipes, ThreadPoolExecutor(processes) as waiting, ExitStack() as workers:
        with uninterrupted():
            for _ in range(processes):
                ours, theirs = multiprocessing.Pipe()
                with theirs:
                    worker = multiprocessing.Process(target=_serve, args=(job, theirs), daemon=True)
                    worker.start()
                workers.callback(worker.join)
                workers.callback(worker.kill)
                idle.put(pipes.enter_context(ours))
        for task in tasks:
            under_way.append(waiting.submit(_ask, idle, task))
            if len(under_way) > 2 * processes:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()


def _ask(idle: "SimpleQueue[Connection]", task: object) -> Any:
    pipe = idle.get()
    try:
        pipe.send_bytes(pickle.dumps(task))  # a failed `send` leaves a buffer of which Python 3.14 complains
        result, error = pipe.recv()
    except (EOFError, OSError):
        raise ChildProcessError("a worker process was killed; if memory ran out, lower --jobs") from None
    finally:
        idle.put(pipe)
    if error:
        raise error
    return result


def _serve(job: Callable[[Any], Any], pipe: Connection) -> None:
    for number in STOPPING:  # the parent handles them, and ends its workers
        signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)
    multiprocessing.current_process().daemon = False  # so that a job may start processes of its own
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                pipe.send((job(task), None))
            except Exception as error:
                error.add_note(f"In a worker process:\n{''.join(traceback.format_tb(error.__traceback__))}")
                pipe.send((None, error))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _on_cluster(job: Callable[[Task], Result], tasks: Iterable[Task], address: str) -> Iterator[Result]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ImportError:
        raise missing_extra("cluster", "--scheduler") from None

    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except ValueError:
        raise UsageError(f"--scheduler takes an address like tcp://HOST:8786, not {address!r}") from None
    except OSError:
        raise ConnectionError(f"no dask scheduler answers at {address}") from None
    logging.getLogger("asyncio").addFilter(_is_worth_logging)
    with client:
        try:
            yield from _in_order(client, job, tasks)
        except KilledWorker:
            raise ChildProcessError(
                "one task killed several workers in turn; do they have enough memory?"
            ) from None
        except FutureCancelledError:
            raise ConnectionError(f"the scheduler at {address} went away") from None
        except ImportError as error:
            raise ChildProcessError(f"a worker lacks {error.name}; install corpustools there") from None


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """False for dask's `AllExit`, in which each wait that timed out ends."""
    return not (record.exc_info and type(record.exc_info[1]).__name__ == "AllExit")


def _in_order(client: Any, job: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """The results. Jobs and tasks travel as bytes, or dask would search their lists for tasks of its own."""
    threads = _threads(client)
    shared = client.submit(bytes, pickle.dumps(job), pure=False)
    under_way: deque[Any] = deque()
    for task in tasks:
        under_way.append(client.submit(_run, __version__, shared, pickle.dumps(task), pure=False))
        if len(under_way) > 4 * threads:
            yield _awaited(client, under_way.popleft())
    while under_way:
        yield _awaited(client, under_way.popleft())


def _threads(client: Any) -> int:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise ChildProcessError(f"the scheduler has had no worker for {PATIENCE:g} seconds") from None
    return sum(client.nthreads().values())


def _awaited(client: Any, future: Any) -> Any:
    """A future's result, or an error if the last worker is gone, where dask would wait for ever."""
    while True:
        try:
            return pickle.loads(future.result(timeout=2))
        except TimeoutError:
            _threads(client)


def _run(version: str, job: bytes, task: bytes) -> bytes:
    if version != __version__:
        raise ChildProcessError(f"a worker has corpustools {__version__}, and this is {version}")
    return pickle.dumps(_unpickled(job)(pickle.loads(task)))


_unpickled = lru_cache(maxsize=2)(pickle.loads)
