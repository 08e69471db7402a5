"""Who may speak to the console: its own page, opened by its own link."""

import asyncio
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from marki.errors import MarkiError

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_RECEIVING_S = 120
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


class TooLargeError(MarkiError):
    pass


class OneUseLink:
    """For the browser's command line, which other users of the computer can read."""

    def __init__(self, leads_to: str) -> None:
        self.path, self._leads_to = f"/{secrets.token_urlsafe(16)}", leads_to

    def follow(self, path: str) -> Response | None:
        if not (self._leads_to and is_secret(path, self.path)):
            return None
        target, self._leads_to = self._leads_to, ""
        return RedirectResponse(target, 303)


class OwnPageOnly:
    """A foreign Host is a name rebound to this computer; a foreign Origin is another site's page.

    Any port will do, so that a tunnel may use one of its own. A class may go by `any_name`.
    """

    def __init__(
        self, app: ASGIApp, prefix: str, any_name: bool, opener: OneUseLink | None
    ) -> None:
        self.app, self._prefix, self._any_name, self._opener = app, prefix, any_name, opener

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        answer = self._intercept(scope) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send_with_headers)

    def _intercept(self, scope: Scope) -> Response | None:
        path = scope["path"]
        if self._is_foreign(Headers(scope=scope)):
            return PlainTextResponse("The console answers only its own page.", 403)
        if is_secret(path[: len(self._prefix)], self._prefix):
            # Starlette's own redirect would lead from a proxy's HTTPS to plain HTTP.
            return RedirectResponse(f".{path}/") if path == self._prefix else None
        opened = self._opener and self._opener.follow(path)
        return opened or PlainTextResponse("Open the whole link that marki console printed.", 403)

    def _is_foreign(self, headers: Headers) -> bool:
        host = headers.get("host", "")
        name, _, port = host.partition(":")
        own_host = self._any_name or (name in _LOOPBACK_NAMES and (port.isdecimal() or not port))
        return not own_host or headers.get("origin", f"//{host}").partition("//")[2] != host


def is_secret(given: str, secret: str) -> bool:
    """Without telling, by the time it takes, how much of it is right."""
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


async def capped_body(request: Request, most_bytes: int) -> bytes:
    """The body of a request, refused as soon as it would hold more than so much in base64."""
    room, body = most_bytes * 3 // 2, bytearray()
    too_large = TooLargeError(f"The page takes up to {most_bytes / 1e6:g} MB at a time.")
    if int(request.headers.get("content-length", 0)) > room:
        raise too_large
    try:
        async with asyncio.timeout(_RECEIVING_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > room:
                    raise too_large
    except (ClientDisconnect, TimeoutError):
        raise MarkiError("That did not arrive whole. Send it again.") from None
    return bytes(body)
