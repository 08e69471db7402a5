"""How long jobs tell their caller how far they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of the job, the work done and the work in all."""


def unwatched(job: str, done: int, total: int) -> None:
    """The `Progress` of a caller who does not care."""
