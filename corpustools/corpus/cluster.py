"""`--scheduler`: the tasks of `executor` on a dask.distributed cluster. Dask reruns those of a lost worker."""

import logging
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

from .. import __version__
from ..errors import UsageError, missing_extra

Task = TypeVar("Task")
Result = TypeVar("Result")

PATIENCE = 30.0
"""Seconds to wait for the scheduler, and for a first or a new worker."""


def run_on_cluster(job: Callable[[Task], Result], tasks: Iterable[Task], address: str) -> Iterator[Result]:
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
    logging.getLogger("asyncio").addFilter(_is_news)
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


def _is_news(record: logging.LogRecord) -> bool:
    """Each wait that was given up ends in dask's `AllExit`, which asyncio would log with a traceback."""
    return not (record.exc_info and type(record.exc_info[1]).__name__ == "AllExit")


def _in_order(client: Any, job: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Jobs and tasks travel as bytes, since dask would search their lists and tuples for tasks of its own."""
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
    """Dask would wait for ever on a cluster whose last worker is gone."""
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
