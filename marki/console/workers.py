"""How all seats share the processor.

Quick work is done in the event loop's own thread: views, most controls, and the machines' slices
of time. Slow work goes to a queue. Each has one thread, so that the loop keeps most of a core.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypeVar, get_args

T = TypeVar("T")

Queue = Literal["record", "files", "desk"]
"""Work on a machine's record is seldom slow, so it does not wait behind that on files."""

_UPLOADS_AT_ONCE = 4
_LONGEST_ROUND_S = 0.02


class Workers:
    def __init__(self) -> None:
        self.uploads = asyncio.Semaphore(_UPLOADS_AT_ONCE)
        self._queues = {name: ThreadPoolExecutor(1, name) for name in get_args(Queue)}
        self._slices: deque[tuple[Callable[[], None], asyncio.Event]] = deque()

    async def run(self, queue: Queue, job: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._queues[queue], job)

    async def in_turn(self, one_slice: Callable[[], None]) -> None:
        self._slices.append((one_slice, done := asyncio.Event()))
        if len(self._slices) == 1:
            asyncio.get_running_loop().call_soon(self._give_turns, time.monotonic())
        await done.wait()

    def _give_turns(self, since_s: float) -> None:
        """One slice to a round of the loop; if requests crowd in, for half as long as they took."""
        now_s = time.monotonic()
        until_s = now_s + min((now_s - since_s) / 2, _LONGEST_ROUND_S)
        while self._slices:
            one_slice, done = self._slices.popleft()
            one_slice()
            done.set()
            if self._slices and (now_s := time.monotonic()) >= until_s:
                asyncio.get_running_loop().call_soon(self._give_turns, now_s)
                return

    def close(self) -> None:
        for queue in self._queues.values():
            queue.shutdown(cancel_futures=True)
