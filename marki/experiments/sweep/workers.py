"""Where the work is done: in processes of this computer, or on a Dask cluster."""

import contextlib
import logging
import os
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import joblib

from marki.errors import MarkiError

if TYPE_CHECKING:
    from distributed import Client

Task = TypeVar("Task")
Load = TypeVar("Load")
Result = TypeVar("Result")

_CONNECT_S = 10


class Workers(Protocol):
    count: int

    def each(
        self, work: Callable[[Task, Load], Result], jobs: Sequence[tuple[Task, Load]]
    ) -> Iterator[tuple[Task, Result]]:
        """Each task with its result, as they finish. A load may be large, and shared by many."""


@contextlib.contextmanager
def start_workers(jobs: int | None, scheduler: "str | Client | None") -> Iterator[Workers]:
    if scheduler is None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise MarkiError(f"jobs is {jobs}, but must be at least 1. Leave it out for all cores.")
        yield _Processes(jobs)
    elif jobs is not None:
        raise MarkiError("Give jobs for this computer or a scheduler for a cluster, not both.")
    elif isinstance(scheduler, str):
        with _connect(scheduler) as client:
            yield _Cluster(client)
    else:
        yield _Cluster(scheduler)


class _Processes:
    def __init__(self, jobs: int | None) -> None:
        cores = int(joblib.cpu_count())
        # Each process holds its own numba, so very many more than cores would only fill memory.
        self.count = cores if jobs in (None, -1) else min(jobs or 1, 4 * cores)

    def each(
        self, work: Callable[[Task, Load], Result], jobs: Sequence[tuple[Task, Load]]
    ) -> Iterator[tuple[Task, Result]]:
        if not jobs:
            return
        parallel = joblib.Parallel(
            self.count if len(jobs) > 1 else 1,
            return_as="generator_unordered",
            batch_size=1,
            mmap_mode="c",  # large slides are shared, and numba must see them as writable
            initializer=_end_with_parent,
            initargs=(os.getpid(),),
        )
        results = parallel(joblib.delayed(_paired)(work, *job) for job in jobs)
        try:
            for result in results:  # noqa: UP028, since yield from would close it too soon
                yield result
        except BrokenExecutor:
            raise MarkiError(
                "A worker process was killed, most likely for lack of memory. Use fewer jobs."
            ) from None
        finally:
            with warnings.catch_warnings(action="ignore"):  # that tasks were left undone
                results.close()


def _end_with_parent(parent: int) -> None:
    """The workers of a sweep that is killed would otherwise stay for minutes."""
    import psutil

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _paired(work: Callable[[Task, Load], Result], task: Task, load: Load) -> tuple[Task, Result]:
    return task, work(task, load)


class _Cluster:
    def __init__(self, client: "Client") -> None:
        self._client = client
        self._loads: dict[int, Any] = {}
        self.count = max(1, threads := sum(client.nthreads().values()))
        if not threads:
            logging.getLogger("marki").info("The scheduler has no worker yet. Waiting for one.")

    def each(
        self, work: Callable[[Task, Load], Result], jobs: Sequence[tuple[Task, Load]]
    ) -> Iterator[tuple[Task, Result]]:
        from distributed import KilledWorker, as_completed

        tasks = {
            self._client.submit(work, task, self._sent(load), pure=False): task
            for task, load in jobs
        }
        lost = 0
        for future in as_completed(tasks, loop=self._client.loop):
            try:
                yield tasks.pop(future), future.result()
            except KilledWorker:
                lost += 1
            except CancelledError:
                raise MarkiError("The Dask scheduler was lost, or cancelled the work.") from None
            except ImportError as error:
                raise MarkiError(
                    f"{error}, on the cluster. Install marki for the scheduler and every worker."
                ) from None
        if lost:
            raise MarkiError(f"{lost:,} tasks killed every worker that tried them. Add memory.")

    def _sent(self, load: Any) -> Any:
        """Upload once, as a task: scattered data would be lost with the worker that held it."""
        if id(load) not in self._loads:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                key = f"marki-inputs-{uuid.uuid4().hex}"
                self._loads[id(load)] = self._client.submit(_itself, load, key=key)
        return self._loads[id(load)]


def _itself(load: Load) -> Load:
    return load


@contextlib.contextmanager
def _connect(address: str) -> Iterator["Client"]:
    try:
        from distributed import Client
    except ImportError:
        raise MarkiError('A scheduler needs Dask. Add it with: pip install "marki[dask]"') from None
    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False, name="marki")
    except (OSError, ValueError) as error:
        raise MarkiError(
            f"No Dask scheduler answers at {address!r} ({error}). Give the address that"
            " dask scheduler printed, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        yield client
    finally:
        # Closing a client that has lost its scheduler logs a traceback of no use to anyone.
        logger = logging.getLogger("distributed.client")
        was, logger.disabled = logger.disabled, True
        client.close()
        logger.disabled = was
