"""Where `measure` runs: in this process's threads, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from metricscope.errors import InputError
from metricscope.progress import usable_cores
from metricscope.study.masks.measure import Measurement, Rubrics, measure
from metricscope.study.masks.pair import Case

T = TypeVar("T")
R = TypeVar("R")

_MOST_LOCAL_THREADS = 8
_MOST_IN_FLIGHT = 128
_QUEUED_PER_THREAD = 8
PATIENCE_SECONDS = 30


class ClusterError(InputError):
    """The cluster's fault, not a file's."""


@dataclass(frozen=True)
class Workers:
    measure: Callable[[Case, Rubrics], dict[str, Measurement]]
    threads: int

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Generator[R]:
        """Results in order, with only a few items started ahead of the caller."""
        pool = ThreadPoolExecutor(self.threads, thread_name_prefix="masks")
        started: deque[Future[R]] = deque()
        try:
            for item in items:
                started.append(pool.submit(work, item))
                if len(started) > _QUEUED_PER_THREAD * self.threads:
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def workers_at(scheduler: str | None) -> Iterator[Workers]:
    if scheduler is None:
        _keep_freed_memory()
        # Decoding and counting release the GIL, so threads keep every core busy.
        yield Workers(measure, min(usable_cores(), _MOST_LOCAL_THREADS))
        return
    with _connect(scheduler) as client:
        _await_worker(client, scheduler)
        threads = min(2 * sum(client.nthreads().values()) + 1, _MOST_IN_FLIGHT)
        yield Workers(lambda case, rubrics: _on_cluster(client, scheduler, case, rubrics), threads)


def _keep_freed_memory() -> None:
    """Let each image reuse the last one's memory, as fresh pages take a fifth of its time.

    glibc hands free memory back to the system once there is twice as much as the largest block
    freed so far, up to 32 MiB (M_MMAP_THRESHOLD in `man mallopt`). This block is never touched.
    """
    np.empty(31 << 20, dtype=np.uint8)


def _connect(scheduler: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        fix = "Install it with: pip install 'metricscope[dask]'."
        raise ClusterError("--scheduler", "Dask is not installed", fix) from error
    client: Any = distributed.Client
    try:
        return client(scheduler, timeout=PATIENCE_SECONDS / 3, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = f"no Dask scheduler answers at {scheduler}"
        raise ClusterError("--scheduler", cause, "Check the address and that it runs.") from error


def _await_worker(client: Any, scheduler: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
    except TimeoutError as error:
        cause = f"the cluster at {scheduler} has no workers"
        raise ClusterError("--scheduler", cause, "Start one, and run this again.") from error


def _on_cluster(
    client: Any, scheduler: str, case: Case, rubrics: Rubrics
) -> dict[str, Measurement]:
    """The scheduler gives a dead worker's images to another."""
    from distributed import KilledWorker

    portable = case.portable(rubrics)
    try:
        future = client.submit(measure, portable, rubrics, pure=False)
        while True:
            try:
                results: dict[str, Measurement] = future.result(timeout=PATIENCE_SECONDS)
            except TimeoutError:
                _await_worker(client, scheduler)
            else:
                return results
    except KilledWorker as error:
        cause = "every worker that tried this image died"
        raise InputError(case.truth.name, cause, "Give the workers more memory.") from error
    except ClusterError:
        raise
    except Exception as error:  # Dask passes on whatever a worker or a connection raised.
        cause = f"the cluster at {scheduler} failed ({type(error).__name__}: {str(error)[:200]})"
        fix = "Check that its workers have this version of Metricscope, and run this again."
        raise ClusterError("--scheduler", cause, fix) from error
