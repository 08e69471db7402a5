"""A room as a web application: its guard, its routes, its refusals and its clock."""

import asyncio
import contextlib
import mimetypes
import re
from collections.abc import AsyncIterator

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount

from marki.console.class_routes import ClassSite
from marki.console.classroom import Classroom
from marki.console.console import in_words
from marki.console.controls.registry import UnsavedError
from marki.console.guard import OneUseLink, OwnPageOnly, TooLargeError
from marki.console.page_routes import page_routes
from marki.console.room import Room
from marki.errors import MarkiError
from marki.settings.catalogue import catalogue

_TICK_S = 0.25
_STATUSES: dict[type[Exception], int] = {UnsavedError: 409, TooLargeError: 413}


def application(room: Room, opener: OneUseLink | None = None) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        ticking = asyncio.create_task(_keep_ticking(room))
        yield
        ticking.cancel()
        await room.close()  # here, because uvicorn ends the process itself after a SIGTERM

    if isinstance(room, Classroom):
        site, any_name = ClassSite(room).router, True
    else:
        site, any_name = page_routes(lambda _: room.seat), False
    return Starlette(
        routes=[Mount(room.prefix, site)],
        middleware=[Middleware(OwnPageOnly, room.prefix, any_name, opener)],
        exception_handlers=dict.fromkeys((MarkiError, OSError, HTTPException), _refusal),
        lifespan=lifespan,
    )


async def _keep_ticking(room: Room) -> None:
    while True:
        await room.tick()
        await asyncio.sleep(_TICK_S)


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"message": error.detail}, error.status_code)
    message, status = in_words(error), _STATUSES.get(type(error), 400)
    # The page asks for any setting that a reader of data names.
    named = dict.fromkeys(re.findall(r"\w+\.\w+", message))
    settings = {key: catalogue()[key].meaning for key in named if key in catalogue()}
    return JSONResponse({"message": message, "settings": settings}, status)
