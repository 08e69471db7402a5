"""Switching on: the socket, its address, the browser, and the compiled code."""

import contextlib
import gc
import ipaddress
import os
import socket
import subprocess
import sys
import threading

import psutil
import uvicorn
from starlette.applications import Starlette

from marki.console import charts, panel
from marki.console.console import Console
from marki.console.controls import operate
from marki.console.roles import Role
from marki.errors import MarkiError

LOOPBACK = "127.0.0.1"

_MOST_CONNECTIONS = 1500
_SWITCH_S = 0.001  # the longest that a worker thread keeps the event loop waiting


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    """Port 0 is any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_MOST_CONNECTIONS)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        remedy = (
            "" if host == LOOPBACK else " --host takes an address of this computer, or 0.0.0.0."
        )
        raise MarkiError(
            f"Cannot listen on {host}, port {port} ({cause}). Choose another with --port;"
            f" --port 0 takes any that is free.{remedy}"
        ) from None
    # Without this, each answer's second packet waits some 40 ms for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def origins(host: str, port: int) -> list[str]:
    """By which browsers reach a socket that is bound so. It has several if it is bound to all."""
    hosts, bound = [host], ipaddress.ip_address(host)
    if bound.is_unspecified:
        up = {name for name, card in psutil.net_if_stats().items() if card.isup}
        own = [
            ipaddress.ip_address(one.address)
            for name, card in psutil.net_if_addrs().items()
            for one in card
            if name in up and one.family in (socket.AF_INET, socket.AF_INET6)
        ]
        own = [one for one in own if one.version == bound.version and not one.is_link_local]
        hosts = [str(one) for one in [one for one in own if not one.is_loopback] or own]
    return [f"http://[{one}]:{port}" if ":" in one else f"http://{one}:{port}" for one in hosts]


def open_browser(link: str) -> None:
    """In a process without a terminal, where a text browser ends at once and holds nothing up."""
    command = [sys.executable, "-I", "-m", "webbrowser", link]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    options = quiet | {"start_new_session": True}
    threading.Thread(target=subprocess.run, args=[command], kwargs=options, daemon=True).start()


def warm_up() -> None:
    """Compile or load the machine's code now. Later, that would hold up every seat at once."""
    with contextlib.closing(Console(role=Role.VISITOR)) as console:
        for word, end in enumerate([(900, 900), (900, 100)]):
            operate(console, "draw", {"strokes": [[(100, 100), end]]})
            panel.frame(console)
            operate(console, "force", {"word": word})
            operate(console, "reinforce", {})
            console.pace.halt()
        operate(console, "step", {"by": "event"})
        operate(console, "damage", {"kind": "pulled-lead", "share": 0.1})
        operate(console, "dim", {"brightness": 0.5})
        panel.frame(console)
        charts.charts(console)
    gc.freeze()  # or each full collection would hold up the controls to walk through numba


def server_for(app: Starlette) -> uvicorn.Server:
    sys.setswitchinterval(_SWITCH_S)
    with contextlib.suppress(ImportError, ValueError):  # macOS starts with too few for a class
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * _MOST_CONNECTIONS), hard))
    config = uvicorn.Config(
        app,
        log_level="error",
        ws="none",
        proxy_headers=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
