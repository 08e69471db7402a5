"""A class over HTTP: whose seat a request is for, and how often it may be asked."""

import io
import time

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from marki import limits
from marki.console.classroom import Classroom
from marki.console.guard import is_secret
from marki.console.page_routes import page_routes, require_json
from marki.console.seat import Seat

_REQUEST_S = limits.STUDENT_TIME_PERCENT / 100 / limits.STUDENT_REQUESTS_PER_S  # its least cost
_ADMISSION_S = 0.05
_COOKIE_S = 24 * 3600


class ClassSite:
    """The students' page, and below it the teacher's.

    Both are told apart by cookies, which have no path of their own and so keep to their page's,
    wherever a proxy puts that. The teacher's secret is thus never in the address on the screen.
    """

    def __init__(self, room: Classroom) -> None:
        self.room = room
        students = page_routes(self._student, Route("/join", self._join, methods=["POST"]))
        teacher = page_routes(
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
            allowance = seat.page_time if seat else self.room.unseated_time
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
        require_json(request)
        if self._seat(request):
            return JSONResponse({})
        self.room.unseated_time.spend(_ADMISSION_S)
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
