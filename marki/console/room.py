"""The seats that one server has. The ordinary console is a room with one."""

import secrets

from marki.console.console import Console
from marki.console.scheduler import Scheduler
from marki.console.seat import Seat

_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is taken for another when it is typed


def new_token() -> str:
    """Some 79 bits, in four groups of four."""
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))


class Room:
    def __init__(self, console: Console) -> None:
        self.scheduler = Scheduler()
        self.seat = Seat(console, self.scheduler)  # of whoever started the server
        self.prefix = f"/{new_token()}"  # of every path that is served

    @property
    def own_path(self) -> str:
        """Where that seat's page is."""
        return f"{self.prefix}/"

    async def tick(self) -> None:
        """Called a few times a second."""
        self.seat.wake()

    async def close(self) -> None:
        await self.seat.close()
        self.scheduler.close()
