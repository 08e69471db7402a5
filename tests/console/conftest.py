import base64
import contextlib
import errno
import gc
import io
import math
import threading
import time

import httpx
import numpy as np
import pytest
from PIL import Image, ImageDraw

import marki
from marki.console import panel
from marki.console.application import application
from marki.console.console import Console
from marki.console.controls import operate
from marki.console.saving import RunStore
from marki.console.server import listen, server_for, warm_up
from marki.records.store import Store


class Hands:
    """Works a console's controls directly, as the server would."""

    def __init__(self, console):
        self.console = console

    def __getattr__(self, control):
        return lambda **arguments: operate(self.console, control, arguments)

    @property
    def frame(self):
        def unpacked(value):
            packed = isinstance(value, dict) and "dtype" in value
            return (
                np.frombuffer(base64.b64decode(value["base64"]), value["dtype"])
                if packed
                else value
            )

        return {name: unpacked(value) for name, value in panel.frame(self.console).items()}

    @property
    def guide(self):
        return "{heading}: {sentence}".format_map(self.frame["advice"])

    def wait(self):
        while self.console.pace.goal != "stop":
            self.console.advance()

    def run_out(self):
        self.speed(times=None)
        self.run()
        self.wait()

    def teach(self, strokes, word):
        self.speed(times=None)
        self.draw(strokes=strokes)
        self.force(word=word)
        self.reinforce()
        self.wait()


def strokes_of(kind, squash=0):
    """A ring, a cross or a triangle, in thousandths of the slate. `squash` makes another hand's."""
    top, turns = 160 + squash, [turn / 3 for turn in range(20)]
    middle, height = (top + 840) / 2, (840 - top) / 2
    return {
        "ring": [
            [(round(500 + 310 * math.cos(t)), round(middle + height * math.sin(t))) for t in turns]
        ],
        "cross": [[(190, top), (810, 840)], [(810, top), (190, 840)]],
        "triangle": [[(500, top), (850, 840), (150, 840), (500, top)]],
    }[kind]


@pytest.fixture(scope="session")
def figure():
    return strokes_of


@pytest.fixture(scope="session")
def png():
    """A picture of rows of figures, in black on white: png(["ring", "ring"], ["cross"])."""

    def picture(*rows):
        page, file = Image.new("L", (200 * max(map(len, rows)), 200 * len(rows)), 255), io.BytesIO()
        for row, kinds in enumerate(rows):
            for column, kind in enumerate(kinds):
                for stroke in strokes_of(kind, 30 * column):
                    points = [
                        (200 * column + 40 + x / 8, 200 * row + 40 + y / 8) for x, y in stroke
                    ]
                    ImageDraw.Draw(page).line(points, 0, 8)
        page.save(file, "PNG")
        return file.getvalue()

    return picture


@pytest.fixture(autouse=True)
def quickly(request, monkeypatch):
    """Only a test that is about the report waits for it, and none for the collector."""
    if "report" not in request.node.name:
        monkeypatch.setattr(marki.Run, "write_report", lambda run: None)
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def console(tmp_path):
    with contextlib.closing(Console(RunStore(tmp_path / "runs"))) as console:
        yield console


@pytest.fixture
def hands(console):
    return Hands(console)


@pytest.fixture(scope="session")
def hands_on():
    return Hands


@pytest.fixture
def disk(monkeypatch):
    """While `disk.full`, no arrays can be written."""

    class Disk:
        full = False

    def write_arrays(store, name, arrays, write=Store.write_arrays):
        if Disk.full:
            raise OSError(errno.ENOSPC, "No space left on device", str(store.path / name))
        write(store, name, arrays)

    monkeypatch.setattr(Store, "write_arrays", write_arrays)
    return Disk


@pytest.fixture(scope="session")
def compiled():
    warm_up()


@pytest.fixture
def serve(compiled):
    """Serve a room on a free port of loopback, and return a client at the link that it prints."""

    @contextlib.contextmanager
    def served(room, opener=None):
        with listen(0) as listener:
            link = f"http://127.0.0.1:{listener.getsockname()[1]}{room.prefix}/"
            server = server_for(application(room, opener))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            while thread.is_alive() and not server.started:
                time.sleep(0.005)
            try:
                with httpx.Client(
                    base_url=link, trust_env=False, verify=False, timeout=120
                ) as client:
                    yield client
            finally:
                server.should_exit = True
                thread.join()

    with contextlib.ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(served(*arguments))
