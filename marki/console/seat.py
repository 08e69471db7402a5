"""A console in the server. A slow control locks its own seat, and no other."""

import asyncio
import contextlib
import json
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar

from marki.console.allowance import Allowance
from marki.console.console import Console
from marki.console.controls import CONTROLS, operate
from marki.console.controls.registry import Reply
from marki.console.scheduler import Scheduler
from marki.console.serials import serial
from marki.errors import MarkiError

T = TypeVar("T")


class Seat:
    def __init__(self, console: Console, scheduler: Scheduler) -> None:
        self.console, self._scheduler, share = console, scheduler, console.role.caps.time_share
        self.page_time, self._machine_time = Allowance(share, 0.6), Allowance(share, 2.0)
        self.seen_s = time.monotonic()
        self.busy_with = ""  # what a slow control is doing
        self.lock = asyncio.Lock()  # on the console
        self._receiving = asyncio.Lock()  # so that only one control's body is held at a time
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._closed = False
        console.progress = self._note_progress

    async def look(self, view: Callable[[Console], T], patience_s: float | None = None) -> T:
        """Raises TimeoutError if a slow control keeps the console for longer than that."""
        await self._scheduler.turn()
        async with asyncio.timeout(patience_s), self._locked():
            with self.page_time.spending():
                return view(self.console)

    async def work(self, name: str, body: Callable[[], Awaitable[bytes]]) -> Reply:
        control = CONTROLS[name]
        room = self._scheduler.uploads if name == "upload" else contextlib.nullcontext()
        async with self._receiving, room:
            arguments = await body()

            def job() -> Reply:
                with (self._machine_time if control.queue else self.page_time).spending():
                    return operate(self.console, name, _parsed(arguments))

            async with self._locked():
                self.busy_with = control.busy_with
                try:
                    if not control.queue:
                        return job()
                    await asyncio.sleep(self._machine_time.wait_s)
                    return await self._scheduler.run(control.queue, job)
                finally:
                    self.wake()

    def _note_progress(self, job: str, done: int, total: int) -> None:
        self.busy_with = f"{job}: {done:,} of {total:,}"

    @contextlib.asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        async with self.lock:
            if self._closed:
                raise MarkiError("This machine has been switched off.")
            yield

    def wake(self) -> None:
        """The console may have something new to get on with."""
        for name, needed, task in (
            ("machine", self.console.pace.goal != "stop", self._run_machine),
            ("desk", self.console.background_job(), self._work_for_desk),
        ):
            if needed and (name not in self._tasks or self._tasks[name].done()):
                self._tasks[name] = asyncio.create_task(task())

    async def _run_machine(self) -> None:
        console = self.console
        while console.pace.goal != "stop":
            await self._scheduler.turn()
            if free := not self.lock.locked():
                with self._machine_time.spending():
                    console.advance()
            rest_s = 0 if free and console.pace.behind else console.role.caps.frame_s
            if rest_s := max(rest_s, self._machine_time.wait_s):
                await asyncio.sleep(rest_s)

    async def _work_for_desk(self) -> None:
        def charged(job: Callable[[], None]) -> None:
            with self._machine_time.spending():
                job()

        while job := self.console.background_job():
            try:
                await self._scheduler.run("desk", lambda: charged(job))
            except Exception:
                logging.getLogger("marki").exception("The desk's work has failed.")
                return
            self.console.version = serial()
            await asyncio.sleep(self._machine_time.wait_s)

    async def close(self) -> None:
        async with self.lock:
            self._closed = True
            for task in self._tasks.values():
                task.cancel()
            self.console.close()


def _parsed(body: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(body))
    except (ValueError, TypeError, RecursionError):
        raise MarkiError("A control's arguments are one JSON object.") from None
