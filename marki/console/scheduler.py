"""How all seats share the processor.

Quick work is done in the event loop's own thread. A control is worked at once, while frames and
the machines' slices of time take turns; so in a crowd it is those that slow down. Slow work goes
to a queue. Each has one thread, so that the loop keeps most of a core.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypeVar, get_args

T = TypeVar("T")

Queue = Literal["record", "files", "desk"]
"""Work on a machine's record is seldom slow, so it does not wait behind that on files."""

_UPLOADS_AT_ONCE = 4
_TURNS_IN_A_ROUND = 4


class Scheduler:
    def __init__(self) -> None:
        self.uploads = asyncio.Semaphore(_UPLOADS_AT_ONCE)
        self._queues = {name: ThreadPoolExecutor(1, name) for name in get_args(Queue)}
        self._waiting: deque[asyncio.Event] = deque()

    async def run(self, queue: Queue, job: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._queues[queue], job)

    async def turn(self) -> None:
        """Wait for it. A few are given in each round of the loop, so that a round is short."""
        self._waiting.append(given := asyncio.Event())
        if len(self._waiting) == 1:
            asyncio.get_running_loop().call_soon(self._give_turns)
        await given.wait()

    def _give_turns(self) -> None:
        for _ in range(min(len(self._waiting), _TURNS_IN_A_ROUND)):
            self._waiting.popleft().set()
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._give_turns)

    def close(self) -> None:
        for queue in self._queues.values():
            queue.shutdown(cancel_futures=True)
