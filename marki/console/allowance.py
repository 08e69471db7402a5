"""A share of the computer's time, so that nobody in a class can crowd the others out."""

import contextlib
import time
from collections.abc import Iterator


class Allowance:
    """Fills at `share` seconds a second, up to `most_s`. With no share, it never runs out."""

    def __init__(self, share: float | None, most_s: float) -> None:
        self._share, self._most_s = share, most_s
        self._left_s, self._counted_s = most_s, time.monotonic()

    @property
    def wait_s(self) -> float:
        """Until it is no longer overdrawn."""
        self.spend(0)
        return max(-self._left_s / self._share, 0) if self._share else 0

    def spend(self, seconds: float) -> None:
        now_s = time.monotonic()
        earned_s = (now_s - self._counted_s) * (self._share or 0)
        self._left_s, self._counted_s = min(self._left_s + earned_s, self._most_s) - seconds, now_s

    @contextlib.contextmanager
    def spending(self) -> Iterator[None]:
        """Charge it with this thread's work."""
        started_s = time.thread_time()
        try:
            yield
        finally:
            self.spend(time.thread_time() - started_s)
