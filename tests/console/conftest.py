import base64
import contextlib
import io
import threading
import time

import httpx
import pytest
from PIL import Image, ImageDraw

from marki.console import panel
from marki.console.console import Console
from marki.console.controls import CONTROLS
from marki.console.run_store import RunStore
from marki.console.server import application, listen, server_for


class Hands:
    """Works a console's controls directly, as the server would."""

    def __init__(self, console):
        self.console = console

    def __getattr__(self, name):
        return lambda **arguments: CONTROLS[name](self.console, **arguments)

    @property
    def frame(self):
        return panel.frame(self.console)

    def wait(self):
        while self.console.pace.goal != "stop":
            self.console.advance()

    def run_out(self):
        self.speed(times=None)
        self.run()
        self.wait()

    def teach(self, png, word):
        self.speed(times=None)
        self.draw(png=base64.b64encode(png))
        self.force(word=word)
        self.reinforce()
        self.wait()


@pytest.fixture(scope="session")
def figure():
    """The PNG of a ring or a cross; `squash` makes another hand's."""

    def png(kind, squash=0):
        slate, file = Image.new("L", (320, 320)), io.BytesIO()
        pen, (left, top, right, bottom) = ImageDraw.Draw(slate), (60, 50 + squash, 260, 270)
        if kind == "ring":
            pen.ellipse((left, top, right, bottom), outline=255, width=24)
        else:
            pen.line((left, top, right, bottom), 255, 24)
            pen.line((right, top, left, bottom), 255, 24)
        slate.save(file, "PNG")
        return file.getvalue()

    return png


@pytest.fixture
def console(tmp_path):
    with contextlib.closing(Console(RunStore(tmp_path / "runs"))) as console:
        yield console


@pytest.fixture
def hands(console):
    return Hands(console)


@pytest.fixture
def serve():
    """Serve a console on a free port, and return a client of it."""

    @contextlib.contextmanager
    def served(console, attendant):
        with listen(0) as listener:
            address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
            server = server_for(application(console, attendant))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            while thread.is_alive() and not server.started:
                time.sleep(0.005)
            try:
                with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                    yield client
            finally:
                server.should_exit = True
                thread.join()

    with contextlib.ExitStack() as stack:
        yield lambda console, attendant=None: stack.enter_context(served(console, attendant))
