"""Running independent tasks: in turn, on the job's cores, or on a Dask cluster."""

import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from contextvars import Context, ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from dband_tui.errors import InputError, WorkersLost
from dband_tui.work.progress import checkpoint, step

T = TypeVar("T")

_BATCHES_PER_WORKER = 24  # few enough to cost nothing to send, and enough to end together
_BATCHES_FOR_A_CLUSTER = 2000  # whose workers may not have arrived yet


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """None for all the allocated cores."""
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"--jobs must be 1 or more, not {self.jobs}")

    def map(self, work: Callable[[Any], T], tasks: Sequence[Any], *, fork: bool = True) -> list[T]:
        """Results in order. `fork` says that the work is safe in a forked process."""
        limit = None if self.jobs == -1 else self.jobs
        if self.scheduler is not None:
            from dband_tui.work.cluster import cluster

            with cluster(self.scheduler) as (executor, watch):
                return _spread(work, tasks, executor, _BATCHES_FOR_A_CLUSTER, limit, watch)
        if limit is None and len(tasks) > 1:
            from dband_tui.work.cores import allocated_cores

            limit = allocated_cores()
        if (jobs := min(limit or 1, len(tasks))) > 1:
            with _processes(jobs, fork) as executor:
                return _spread(work, tasks, executor, jobs * _BATCHES_PER_WORKER)
        results = []
        for index, task in enumerate(tasks):
            with step(index, len(tasks)), using(IN_TURN):
                results.append(work(task))
        return results


IN_TURN = Workers(1)
_lent: ContextVar[Workers] = ContextVar("workers", default=IN_TURN)


def lent_workers() -> Workers:
    """Those that work deep inside a command may use. In the app and in a worker there are none."""
    return _lent.get()


@contextmanager
def using(workers: Workers) -> Iterator[None]:
    token = _lent.set(workers)
    try:
        yield
    finally:
        _lent.reset(token)


def _spread(
    work: Callable[[Any], T],
    tasks: Sequence[Any],
    executor: Executor,
    batch_count: int,
    most_at_once: int | None = None,
    watch: Callable[[], None] = lambda: None,
) -> list[T]:
    size = math.ceil(len(tasks) / batch_count)
    waiting = list(range(0, len(tasks), size))
    running, results = dict[Future[list[T]], int](), dict[int, list[T]]()
    while waiting or running:
        while waiting and len(running) < (most_at_once or batch_count):
            start = waiting.pop(0)
            running[executor.submit(_run_batch, work, tasks[start : start + size])] = start
        done = wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done
        if not done:
            watch()
        for future in done:
            results[running.pop(future)] = future.result()
        checkpoint(min(len(results) * size / len(tasks), 1))
    return [result for start in sorted(results) for result in results[start]]


def _run_batch(work: Callable[[Any], T], tasks: Sequence[Any]) -> list[T]:
    # In an empty context, or a forked worker would use its parent's progress bar and workers.
    return [Context().run(work, task) for task in tasks]


@contextmanager
def _processes(count: int, fork: bool) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    executor: Executor
    if fork and sys.platform == "linux":
        # A fresh process would spend a second importing scikit-learn again.
        executor = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _follow_parent)
    else:
        from joblib.externals import loky  # which can also send a class that a script defines

        executor = loky.ProcessPoolExecutor(count, initializer=_follow_parent)
    try:
        yield executor
    except BaseException as error:
        for child in set(multiprocessing.active_children()) - others:
            child.terminate()
        if isinstance(error, BrokenExecutor):
            raise WorkersLost(
                "a worker was killed, perhaps for lack of memory: try --jobs 1"
            ) from error
        raise
    finally:
        executor.shutdown()


def _follow_parent() -> None:
    """Leave ctrl+c to the parent, and end when it has."""

    def exit_when_orphaned(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_when_orphaned, args=[os.getppid()], daemon=True).start()
