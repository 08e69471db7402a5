"""Who may speak to the console: its own page, on this computer."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from marki.errors import MarkiError

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class TooLargeError(MarkiError):
    pass


class OwnPageOnly:
    """A foreign Host is a name rebound to this computer; a foreign Origin is another site's page.

    Any port will do, so that a tunnel may use one of its own.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        answer = self.app
        if scope["type"] == "http" and _is_foreign(Headers(scope=scope)):
            answer = PlainTextResponse("The console answers only its own page.", 403)
        await answer(scope, receive, send_with_headers)


def _is_foreign(headers: Headers) -> bool:
    host = headers.get("host", "")
    name, _, port = host.partition(":")
    own_host = name in _LOOPBACK_NAMES and (port.isdecimal() or not port)
    return not own_host or headers.get("origin", f"http://{host}") != f"http://{host}"


async def capped_body(request: Request, most_bytes: int) -> bytearray:
    """The body of a request, refused as soon as it would hold more than so much in base64."""
    room, body = most_bytes * 3 // 2, bytearray()
    too_large = TooLargeError(
        f"The console takes up to {most_bytes / 1e6:g} MB at a time. For more, name the folder"
        " when you start it: marki console FOLDER"
    )
    if int(request.headers.get("content-length", 0)) > room:
        raise too_large
    async for chunk in request.stream():
        body += chunk
        if len(body) > room:
            raise too_large
    return body
