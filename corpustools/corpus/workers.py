"""`--jobs`: the tasks of `executor` on processes of this machine.

Each worker has a pipe of its own. The standard library's pools share one, and wait for ever if a worker is killed
while it sends a result; nor can they be stopped in the middle of a task.
"""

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
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from ..interrupts import STOPPING, uninterrupted

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_on_workers(job: Callable[[Task], Result], tasks: Iterable[Task], processes: int) -> Iterator[Result]:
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
