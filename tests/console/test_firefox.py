"""The page in the ordinary Firefox, which Playwright cannot drive. It speaks WebDriver BiDi."""

import itertools
import json
import re
import subprocess
import time

import pytest
from websockets.sync.client import connect

from marki.console.room import Room


class Firefox:
    def __init__(self, line):
        self._line, self._numbers, self.complaints = line, itertools.count(), []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._tab = self._ask("browsingContext.create", type="tab")["context"]

    def _ask(self, method, **params):
        number = next(self._numbers)
        self._line.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._line.recv(60))).get("id") != number:
            self.complaints.append(reply["params"]["text"])
        return reply["result"]

    def open(self, link, width, height):
        viewport = {"width": width, "height": height}
        self._ask("browsingContext.setViewport", context=self._tab, viewport=viewport)
        self._ask("browsingContext.navigate", context=self._tab, url=link, wait="complete")

    def read(self, selector, what="textContent"):
        script = f"JSON.stringify(document.querySelector({selector!r}).{what})"
        target = {"context": self._tab}
        found = self._ask("script.evaluate", expression=script, target=target, awaitPromise=False)
        return json.loads(found["result"]["value"])

    def stroke(self, selector, points=((500, 500),)):
        """With the mouse, through thousandths of an element. One point is a click."""
        box = self.read(selector, "getBoundingClientRect()")
        first, *rest = (
            {
                "type": "pointerMove",
                "x": round(box["x"] + x * box["width"] / 1000),
                "y": round(box["y"] + y * box["height"] / 1000),
            }
            for x, y in points
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, *rest, up]}
        self._ask("input.performActions", context=self._tab, actions=[mouse])

    def wait_for(self, selector, words):
        deadline_s = time.monotonic() + 60
        while words not in (text := self.read(selector)):
            assert time.monotonic() < deadline_s, text
            time.sleep(0.03)


@pytest.fixture
def firefox(program, tmp_path):
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    command = [program("firefox-esr"), "--headless", "--profile", tmp_path]
    with subprocess.Popen(
        [*command, "--remote-debugging-port=0"], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with connect(f"{address[0]}/session", proxy=None) as line:
                yield Firefox(line)
        finally:
            process.terminate()


def test_it_is_taught_two_figures_and_a_lesson_is_undone(firefox, serve, console, figure):
    console.pace.speed = 30.0
    firefox.open(str(serve(Room(console)).base_url), 1366, 650)
    firefox.wait_for("#guide", "Step 1")
    for lamp, kind, after in ((1, "triangle", "It has learnt"), (2, "cross", "Now it says")):
        for points in figure(kind):
            firefox.stroke("#pad", points)
        firefox.stroke(f"#r-units .r-unit:nth-child({lamp}) .lamp")
        firefox.stroke("#reinforce")
        firefox.wait_for("#guide", f"{after} “figure {lamp}”")
    firefox.stroke("#undo")
    firefox.wait_for("#presentations", "0000001")
    assert (firefox.read("#tray-count"), firefox.complaints) == ("of 1", [])
