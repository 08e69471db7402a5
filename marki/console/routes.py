"""The console over HTTP: what each path does, and for whose seat."""

import asyncio
import contextlib
import io
import mimetypes
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from marki import limits
from marki.console import charts, panel
from marki.console.classroom import Classroom
from marki.console.console import Console, in_words
from marki.console.controls import CONTROLS
from marki.console.controls.registry import Download, UnsavedError
from marki.console.guard import OneUseLink, OwnPageOnly, TooLargeError, capped_body, is_secret
from marki.console.roles import Role
from marki.console.room import Room
from marki.console.seat import Seat
from marki.errors import MarkiError
from marki.settings.catalogue import catalogue

Endpoint = Callable[[Request], Awaitable[Response]]

_LOOK_IN_S = 0.25
_PATIENCE_S = 0.3  # before the page is told that its seat is busy, and with what
_CONTROL_BYTES = 100_000
_REQUEST_S = limits.STUDENT_TIME_PERCENT / 100 / limits.STUDENT_REQUESTS_PER_S  # its least cost
_ADMISSION_S = 0.05
_COOKIE_S = 24 * 3600


def application(room: Room, opener: OneUseLink | None = None) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        attending = asyncio.create_task(_attend(room))
        yield
        attending.cancel()
        await room.close()  # here, because uvicorn ends the process itself after a SIGTERM

    is_class = isinstance(room, Classroom)
    site = _ClassSite(room).router if isinstance(room, Classroom) else _page(lambda _: room.seat)
    return Starlette(
        routes=[Mount(room.prefix, site)],
        middleware=[Middleware(OwnPageOnly, room.prefix, is_class, opener)],
        exception_handlers=dict.fromkeys((MarkiError, OSError, HTTPException), _refusal),
        lifespan=lifespan,
    )


async def _attend(room: Room) -> None:
    while True:
        await room.look_in()
        await asyncio.sleep(_LOOK_IN_S)


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"message": error.detail}, error.status_code)
    message = in_words(error)
    status = {TooLargeError: 413, UnsavedError: 409}.get(type(error), 400)  # type: ignore[arg-type]
    # The page asks for any setting that a reader of data names.
    named = dict.fromkeys(re.findall(r"\w+\.\w+", message))
    settings = {key: catalogue()[key].meaning for key in named if key in catalogue()}
    return JSONResponse({"message": message, "settings": settings}, status)


# One seat's page.


def _page(seat_of: Callable[[Request], Seat], *more: BaseRoute) -> Router:
    def view(of: Callable[[Console], Any], least: Role, media_type: str | None = None) -> Endpoint:
        async def respond(request: Request) -> Response:
            if (seat := seat_of(request)).console.role < least:
                raise HTTPException(404)
            content = await seat.look(of)
            return Response(content, media_type=media_type) if media_type else JSONResponse(content)

        return respond

    async def news(request: Request) -> Response:
        seat, stamps = seat_of(request), dict(request.query_params)
        try:
            return await seat.look(lambda one: JSONResponse(_news(one, stamps)), _PATIENCE_S)
        except TimeoutError:
            return JSONResponse({"meanwhile": seat.meanwhile})

    async def slides(request: Request) -> Response:
        where = request.path_params["word"], request.path_params["skipped"]
        return JSONResponse(
            await seat_of(request).look(lambda one: panel.slides_of(one.session.tray, *where))
        )

    async def control(request: Request) -> Response:
        return await _work(seat_of(request), request)

    return Router(
        [
            Route("/panel", news),
            Route("/control/{name}", control, methods=["POST"]),
            Route("/slides/{word:int}/{skipped:int}", slides),
            Route("/machines", view(panel.machines, Role.STUDENT)),
            Route("/stand.png", view(panel.stand_png, Role.STUDENT, "image/png")),
            Route("/weights.csv", view(panel.weights_csv, Role.STUDENT, "text/csv")),
            *more,
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ]
    )


def _news(console: Console, stamps: dict[str, str]) -> dict[str, Any]:
    """Those of the parts that the page names, by the stamps it has, that are out of date."""
    keyboard = "keyboard" in stamps
    parts: dict[str, tuple[object, Callable[[Console], dict[str, Any]]]] = {
        "layout": (console.session.tray.serial, panel.layout),
        "piles": (console.piles[0].serial if console.piles else 0, panel.piles),
        "frame": ((console.version, keyboard), lambda one: panel.frame(one, keyboard=keyboard)),
        "charts": (console.version, charts.charts),
    }
    return {
        name: told(console) | {"stamp": str(stamp)}
        for name, (stamp, told) in parts.items()
        if name in stamps and stamps[name] != str(stamp)
    }


async def _work(seat: Seat, request: Request) -> Response:
    name, role = request.path_params["name"], seat.console.role
    if name not in CONTROLS or role < CONTROLS[name].least_role:
        raise HTTPException(404, "This console has no such control.")
    _require_json(request)
    most_bytes = role.caps.upload_bytes if name == "upload" else _CONTROL_BYTES
    reply = await seat.work(name, lambda: capped_body(request, most_bytes))
    if not isinstance(reply, Download):
        return JSONResponse({"message": reply})
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(reply.name)}"}
    return Response(reply.content, headers=disposition, media_type="application/zip")


def _require_json(request: Request) -> None:
    if request.headers.get("content-type") != "application/json":  # which no form can send
        raise HTTPException(415, "A control takes application/json.")


# A class.


class _ClassSite:
    """The students' page, and below it the teacher's.

    Both are told apart by cookies, which have no path of their own and so keep to their page's,
    wherever a proxy puts that. The teacher's secret is thus never in the address on the screen.
    """

    def __init__(self, room: Classroom) -> None:
        self.room = room
        students = _page(self._student, Route("/join", self._join, methods=["POST"]))
        teacher = _page(
            lambda _: room.seat,
            Route("/students", self._overview),
            Route("/students/{number:int}", self._drawings),
            Route("/qr.svg", self._qr_code),
        )
        self.router = Router(
            [Mount("/teacher", self._for_teacher(teacher)), Mount("/", self._rationed(students))]
        )

    def _for_teacher(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            request, key = Request(scope), self.room.teacher_key
            if is_secret(request.query_params.get("key", ""), key):
                await _with_cookie(RedirectResponse("./", 303), "teacher", key)(
                    scope, receive, send
                )
            elif is_secret(request.cookies.get("teacher", ""), key):
                await app(scope, receive, send)
            else:
                raise HTTPException(403, "This page needs the teacher's own link.")

        return guarded

    def _rationed(self, app: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            seat = self._seat(Request(scope))
            allowance = seat.page_time if seat else self.room.strangers_time
            if allowance.wait_s:
                raise HTTPException(429, "Too many requests. Wait a moment.")
            allowance.spend(_REQUEST_S)
            await app(scope, receive, send)

        return guarded

    def _seat(self, request: Request) -> Seat | None:
        student = self.room.students.get(request.cookies.get("seat", ""))
        return student.seat if student else None

    def _student(self, request: Request) -> Seat:
        if not (seat := self._seat(request)):
            raise HTTPException(401, "This browser has no machine yet.")
        seat.seen_s = time.monotonic()
        return seat

    async def _join(self, request: Request) -> Response:
        _require_json(request)
        if self._seat(request):
            return JSONResponse({})
        self.room.strangers_time.spend(_ADMISSION_S)
        lost = "Your machine was idle too long, or the teacher dropped it. This is a new one."
        reply = JSONResponse({"message": lost if "seat" in request.cookies else None})
        return _with_cookie(reply, "seat", await self.room.admit())

    async def _overview(self, request: Request) -> Response:
        return JSONResponse(self.room.overview())

    async def _drawings(self, request: Request) -> Response:
        return JSONResponse(self.room.drawings(request.path_params["number"]))

    async def _qr_code(self, request: Request) -> Response:
        """The page gives the link, since only it knows a proxy's address."""
        import segno

        file, link = io.BytesIO(), request.query_params.get("link", "")[:500]
        segno.make_qr(link).save(file, "svg", light="white", omitsize=True)
        return Response(file.getvalue(), media_type="image/svg+xml")


def _with_cookie(response: Response, name: str, secret: str) -> Response:
    response.set_cookie(name, secret, _COOKIE_S, path=None, httponly=True)
    return response
