"""A class on loopback: students draw and teach while some of them run flat out.

    python benchmarks/classroom.py [--students N] [--flat-out N] [--seconds S]

Each client asks what the page would, as often, and nobody stops to think: a figure is drawn for
two seconds, named, taught and followed by the next. The teacher's page watches meanwhile. The
clients and the server share the processor.
"""

import argparse
import asyncio
import contextlib
import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from urllib.parse import urlencode, urlsplit

import psutil

FRAME_S, RESTING_S, CHARTS_S, OVERVIEW_S = 0.12, 1.0, 0.4, 1.5  # as in the page's scripts
DRAWING_S, POINTS = 2.0, 120

waits_ms: dict[str, list[float]] = defaultdict(list)


class Line:
    """One connection. A full HTTP client would cost more than the server that it is to time."""

    def __init__(self, link: str, cookies: dict[str, str]) -> None:
        self.link, self.cookies = urlsplit(link), cookies
        self.streams = None
        self.used_s = 0.0

    async def ask(self, path: str, values: dict | None = None) -> dict:
        if self.streams and time.monotonic() > self.used_s + 4:  # the server closes idle ones
            self.streams[1].close()
            self.streams = None
        self.streams = self.streams or await asyncio.open_connection(
            self.link.hostname, self.link.port
        )
        (reader, writer), body = self.streams, "" if values is None else json.dumps(values)
        writer.write(
            f"{'POST' if body else 'GET'} {self.link.path}{path} HTTP/1.1\r\n"
            f"Host: {self.link.netloc}\r\nCookie: {self.cookies.get('own', '')}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        reply = await reader.readexactly(int(re.search(r"content-length: (\d+)", head)[1]))
        self.used_s, status = time.monotonic(), int(head.split()[1])
        if cookie := re.search(r"set-cookie: ([^;]+)", head):
            self.cookies["own"] = cookie[1]
        if status == 429:
            await asyncio.sleep(0.3)
            return await self.ask(path, values)
        if status >= 400:
            raise RuntimeError(f"{path}: {status} {reply.decode()}")
        return json.loads(reply or "{}")


class Student:
    def __init__(self, link: str, number: int) -> None:
        cookies: dict[str, str] = {}
        self.controls, self.views = Line(link, cookies), Line(link, cookies)
        self.chance, self.controlled = random.Random(number), asyncio.Event()
        self.frame = {"mode": "still", "presentations": 0}
        self.shown = 0  # presentations of the machines before this one

    async def work(self, control: str, **values: object) -> None:
        started_s = time.perf_counter()
        await self.controls.ask(f"control/{control}", values)
        waits_ms[control].append(1000 * (time.perf_counter() - started_s))
        self.frame = (
            self.frame | {"mode": "running"} if control in ("run", "reinforce") else self.frame
        )
        self.controlled.set()

    async def watch(self) -> None:
        stamps, charts_due_s = dict.fromkeys(("layout", "piles", "frame", "charts"), ""), 0.0
        while True:
            self.controlled.clear()
            started_s = time.monotonic()
            asked = {k: v for k, v in stamps.items() if k != "charts" or started_s > charts_due_s}
            news = await self.views.ask(f"panel?{urlencode(asked)}")
            waits_ms["(views)"].append(1000 * (time.monotonic() - started_s))
            stamps |= {kind: news[kind]["stamp"] for kind in stamps if kind in news}
            charts_due_s = time.monotonic() + CHARTS_S if "charts" in news else charts_due_s
            if not self.controlled.is_set():
                self.frame = news.get("frame", self.frame)
            rest_s = RESTING_S if self.frame["mode"] == "still" else FRAME_S
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(started_s + rest_s - time.monotonic()):
                    await self.controlled.wait()

    async def until_still(self) -> None:
        while self.frame["mode"] != "still":
            await asyncio.sleep(FRAME_S)

    async def draw_and_teach(self) -> None:
        await asyncio.sleep(self.chance.uniform(0, 4))
        while True:
            corners, turn = self.chance.choice([3, 4, 40]), self.chance.uniform(0, 0.3)
            stroke = [polygon_point(at / POINTS, corners, turn) for at in range(POINTS + 1)]
            started_s = time.monotonic()
            while (share := (time.monotonic() - started_s) / DRAWING_S) < 1:
                await self.work("draw", strokes=[stroke[: 2 + round(share * POINTS)]])
                await asyncio.sleep(FRAME_S)
            await self.work("draw", strokes=[stroke])
            await asyncio.sleep(0.5)
            await self.work("force", word=min(corners - 3, 2))
            await asyncio.sleep(0.5)
            await self.work("reinforce")
            await self.until_still()
            if self.chance.random() < 0.15:
                await self.work("undo")

    async def run_flat_out(self) -> None:
        await self.work("speed", times=None)
        while True:
            self.shown += self.frame["presentations"]
            await self.work("scenario", name="digits", discard=True)
            for _ in range(10):
                await self.work("run")
                while self.frame["mode"] != "still":
                    await asyncio.sleep(0.5)
                    await self.work("select", knob=self.chance.randrange(512))


def polygon_point(share: float, corners: int, turn: float) -> tuple[int, int]:
    side, along = divmod(share * corners, 1)
    ends = [turn + 2 * math.pi * corner / corners for corner in (side, side + 1)]
    x, y = ((1 - along) * way(ends[0]) + along * way(ends[1]) for way in (math.sin, math.cos))
    return round(500 + 380 * x), round(500 - 380 * y)


async def watch_class(link: str) -> None:
    line, trays = Line(link, {}), {}
    await line.ask(f"?{urlsplit(link).query}")
    while True:
        for student in await line.ask("students"):
            if trays.get(student["number"]) != student["tray"]:
                trays[student["number"]] = student["tray"]
                await line.ask(f"students/{student['number']}")
        await asyncio.sleep(OVERVIEW_S)


async def hold_class(links: list[str], server: psutil.Process, chosen: argparse.Namespace) -> None:
    students = [Student(links[0], number) for number in range(chosen.students)]
    await asyncio.gather(*(student.controls.ask("join", {}) for student in students))
    jobs = [watch_class(links[1]), *(student.watch() for student in students)]
    jobs += [student.run_flat_out() for student in students[: chosen.flat_out]]
    jobs += [student.draw_and_teach() for student in students[chosen.flat_out :]]
    processes = server, psutil.Process()
    before_s = [sum(psutil.cpu_times()[:3]), *(sum(one.cpu_times()[:2]) for one in processes)]
    memory_mb = []
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job) for job in jobs]
        for _ in range(chosen.seconds):
            await asyncio.sleep(1)
            memory_mb.append(server.memory_info().rss / 1e6)
        for task in tasks:
            task.cancel()
    after_s = [sum(psutil.cpu_times()[:3]), *(sum(one.cpu_times()[:2]) for one in processes)]
    busy, served, asked = ((b - a) / chosen.seconds for a, b in zip(before_s, after_s, strict=True))

    waits_ms["all controls"] = [
        x for name, some in waits_ms.items() if name[0] != "(" for x in some
    ]
    for name, some in waits_ms.items():
        print(
            f"{name:14}{len(some):8,} answered; median {statistics.median(some):5.0f} ms,"
            f" 95 % within {sorted(some)[int(0.95 * len(some))]:5.0f} ms, worst {max(some):5.0f} ms"
        )
    shown = sum(one.shown + one.frame["presentations"] for one in students[: chosen.flat_out])
    print(f"flat out, together: {shown / chosen.seconds:,.0f} presentations a second")
    most_mb = (max(memory_mb[: len(memory_mb) * fifth // 5]) for fifth in range(1, 6))
    print("the server's most memory, by each fifth of the time:", *map(round, most_mb), "MB")
    others = busy - served - asked
    print(f"cores busy: {served:.2f} with it, {asked:.2f} with clients, {others:.2f} with others")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=60)
    parser.add_argument("--flat-out", type=int, default=10)
    parser.add_argument("--seconds", type=int, default=120)
    command = [sys.executable, "-m", "marki", "console", "--class", "--port", "0", "--no-browser"]
    with (
        tempfile.TemporaryDirectory() as runs,
        subprocess.Popen([*command, "--out", runs], stdout=subprocess.PIPE, text=True) as child,
    ):
        try:
            links = [re.search(r"http://\S+", child.stdout.readline())[0] for _ in range(2)]
            asyncio.run(hold_class(links, psutil.Process(child.pid), parser.parse_args()))
        finally:
            child.terminate()
