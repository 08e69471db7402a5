"""The console over HTTP. One thread owns the machine, and everything queues for that thread."""

import asyncio
import contextlib
import gc
import json
import mimetypes
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from marki import limits
from marki.console import charts, panel
from marki.console.console import Console
from marki.console.controls import CONTROLS, KIOSK_CONTROLS
from marki.console.guard import OwnPageOnly, TooLargeError, capped_body
from marki.console.kiosk import Attendant
from marki.errors import MarkiError
from marki.stimuli import photograph

T = TypeVar("T")

_TICK_S = 0.012
_IDLE_TICK_S = 0.25


class MachineThread:
    """Takes turns between the machine's slices of time and the page's requests."""

    def __init__(self, console: Console, attendant: Attendant | None) -> None:
        self.console, self.attendant = console, attendant
        self._thread = ThreadPoolExecutor(1, "machine")
        self._touched = asyncio.Event()

    async def in_turn(self, job: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job, *arguments)

    async def control(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in (KIOSK_CONTROLS if self.attendant else CONTROLS):
            return _refusal(f"This console has no control called {name}.", 404)
        if request.headers.get("content-type") != "application/json":  # which no form can send
            return _refusal("A control takes application/json.", 415)
        most_bytes = limits.UPLOAD_BYTES if name == "upload" else limits.DRAWING_BYTES
        try:
            body = await capped_body(request, most_bytes)
            return JSONResponse(await self.in_turn(self._operate, name, body))
        except (MarkiError, OSError) as error:
            return _refusal(str(error), 413 if isinstance(error, TooLargeError) else 400)
        finally:
            self._touched.set()

    def view(
        self, of: Callable[[Console], Any], media_type: str | None = None
    ) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            content = await self.in_turn(of, self.console)
            return Response(content, media_type=media_type) if media_type else JSONResponse(content)

        return respond

    @contextlib.asynccontextmanager
    async def lifespan(self, app: Starlette) -> AsyncIterator[None]:
        running = asyncio.create_task(self._keep_running())
        yield
        running.cancel()
        self._thread.shutdown(cancel_futures=True)
        self.console.close()  # here, because uvicorn ends the process itself after a SIGTERM

    async def _keep_running(self) -> None:
        while True:
            self._touched.clear()
            if rest_s := await self.in_turn(self._tick):
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(rest_s):
                        await self._touched.wait()

    def _tick(self) -> float:
        """Give the machine a slice, and say how long it can wait for the next."""
        if self.attendant:
            self.attendant.look_in()
        self.console.advance()
        pace = self.console.pace
        return _IDLE_TICK_S if pace.goal == "stop" else 0 if pace.behind else _TICK_S

    def _operate(self, name: str, body: bytearray) -> dict[str, Any]:
        try:
            arguments = dict(json.loads(body))
        except (ValueError, TypeError, RecursionError):
            raise MarkiError("A control's arguments are one JSON object.") from None
        if self.attendant:
            self.attendant.greet()
        self.console.trouble = ""
        try:
            return CONTROLS[name](self.console, **arguments) or {}
        except ValidationError as error:
            problem = error.errors()[0]
            raise MarkiError(f"{name}: {problem['loc'][0]}: {problem['msg']}.") from None


def _refusal(message: str, status: int) -> Response:
    return JSONResponse({"message": message}, status)


def application(console: Console, attendant: Attendant | None = None) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    thread = MachineThread(console, attendant)
    files = [] if attendant else [Route("/weights.csv", thread.view(panel.weights_csv, "text/csv"))]
    routes = [
        Route("/layout", thread.view(panel.layout)),
        Route("/frame", thread.view(panel.frame)),
        Route("/charts", thread.view(charts.charts)),
        Route("/stand.png", thread.view(panel.stand_png, "image/png")),
        Route("/control/{name}", thread.control, methods=["POST"]),
        *files,
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(OwnPageOnly)], lifespan=thread.lifespan)


def warm_up(console: Console) -> None:
    """Load the compiled code now, or compile it, so that a visitor's first stroke need not wait."""
    photograph([np.eye(64, dtype=np.uint8) * np.uint8(255)], framing="fit")
    panel.frame(console)
    gc.freeze()  # or each full collection would hold up the controls to walk through numba


def listen(port: int) -> socket.socket:
    """A socket on loopback. Port 0 is any that is free."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise MarkiError(
            f"Cannot listen on port {port} ({error.strerror}). Choose another with --port;"
            " --port 0 takes any that is free."
        ) from None
    # Without this, each answer's second packet waits some 40 ms for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(app: Starlette) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=2
    )
    return uvicorn.Server(config)
