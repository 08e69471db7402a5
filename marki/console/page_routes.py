"""One seat's page over HTTP: its files, its views and its controls."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.staticfiles import StaticFiles

from marki.console import charts, panel
from marki.console.console import Console
from marki.console.controls import CONTROLS
from marki.console.controls.registry import Download
from marki.console.guard import capped_body
from marki.console.roles import Role
from marki.console.seat import Seat

Endpoint = Callable[[Request], Awaitable[Response]]

_PATIENCE_S = 0.3  # before the page is told that its seat is busy, and with what
_CONTROL_BYTES = 100_000


def page_routes(seat_of: Callable[[Request], Seat], *more: BaseRoute) -> Router:
    def view(of: Callable[[Console], Any], least: Role, media_type: str | None = None) -> Endpoint:
        async def respond(request: Request) -> Response:
            if (seat := seat_of(request)).console.role < least:
                raise HTTPException(404)
            content = await seat.look(of)
            return Response(content, media_type=media_type) if media_type else JSONResponse(content)

        return respond

    async def changes(request: Request) -> Response:
        seat, stamps = seat_of(request), dict(request.query_params)
        try:
            return await seat.look(lambda one: _changed_parts(one, stamps), _PATIENCE_S)
        except TimeoutError:
            return JSONResponse({"busy_with": seat.busy_with})

    async def slides(request: Request) -> Response:
        where = request.path_params["word"], request.path_params["skipped"]
        return JSONResponse(
            await seat_of(request).look(lambda one: panel.slides_of(one.session.tray, *where))
        )

    async def control(request: Request) -> Response:
        return await _work(seat_of(request), request)

    return Router(
        [
            Route("/panel", changes),
            Route("/control/{name}", control, methods=["POST"]),
            Route("/slides/{word:int}/{skipped:int}", slides),
            Route("/machines", view(panel.machines, Role.STUDENT)),
            Route("/stand.png", view(panel.stand_png, Role.STUDENT, "image/png")),
            Route("/weights.csv", view(panel.weights_csv, Role.STUDENT, "text/csv")),
            *more,
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ]
    )


def _changed_parts(console: Console, stamps: dict[str, str]) -> Response:
    """Those of the parts that the page names, by the stamps it has, that are out of date."""
    keyboard = "keyboard" in stamps
    parts: dict[str, tuple[object, Callable[[Console], dict[str, Any]]]] = {
        "layout": (console.session.tray.serial, panel.layout),
        "piles": (console.piles[0].serial if console.piles else 0, panel.piles),
        "frame": ((console.version, keyboard), lambda one: panel.frame(one, keyboard=keyboard)),
        "charts": (console.version, charts.charts),
    }
    changed = {
        name: view(console) | {"stamp": str(stamp)}
        for name, (stamp, view) in parts.items()
        if name in stamps and stamps[name] != str(stamp)
    }
    return JSONResponse(changed)


async def _work(seat: Seat, request: Request) -> Response:
    name, role = request.path_params["name"], seat.console.role
    if name not in CONTROLS or role < CONTROLS[name].least_role:
        raise HTTPException(404, "This console has no such control.")
    require_json(request)
    most_bytes = role.caps.upload_bytes if name == "upload" else _CONTROL_BYTES
    reply = await seat.work(name, lambda: capped_body(request, most_bytes))
    if not isinstance(reply, Download):
        return JSONResponse({"message": reply})
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(reply.name)}"}
    return Response(reply.content, headers=disposition, media_type="application/zip")


def require_json(request: Request) -> None:
    if request.headers.get("content-type") != "application/json":  # which no form can send
        raise HTTPException(415, "A control takes application/json.")
