"""The console while it trains flat out: frames drawn, controls answered, and memory held.

    python benchmarks/console.py [--presentations N] [--kiosk-visitors N]

Needs the dev extra and Chromium. The browser, the server and this script share the processor.
"""

import argparse
import collections
import contextlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import httpx
import psutil
from playwright.sync_api import Page, sync_playwright

# A trainer who errs keeps the motors running, so the knobs never come to rest.
ENDLESS = (
    *("shapes", "--set", "training.epochs=1000000", "--set", "training.stop_when_clean=false"),
    *("--set", "training.trainer_error_share=0.1", "--set", "training.final_pulse_share=1"),
)

COUNT_FRAMES = """async (seconds) => {
  const times = [];
  const note = () => times.push(performance.now());
  addEventListener("frame", note);
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  removeEventListener("frame", note);
  return times;
}"""

# From a press on a control to the paint after the first frame that shows its effect.
TIME_CONTROL = """async () => {
  const box = document.getElementById("seize");
  const wanted = !box.checked;
  const pressed = performance.now();
  box.click();
  await new Promise((done) => {
    addEventListener("frame", function watch({ detail }) {
      if (detail.unit.seized !== wanted) return;
      removeEventListener("frame", watch);
      requestAnimationFrame(done);
    });
  });
  return performance.now() - pressed;
}"""


@contextlib.contextmanager
def console(*arguments: str) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    with tempfile.TemporaryDirectory() as runs:
        command = [sys.executable, "-m", "marki", "console", "--port", "0", "--no-browser"]
        with subprocess.Popen(
            [*command, "--out", runs, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            assert server.stdout
            address = next(w for w in server.stdout.readline().split() if w.startswith("http"))
            try:
                with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                    yield client, psutil.Process(server.pid)
            finally:
                server.terminate()


def work(client: httpx.Client, control: str, **arguments: object) -> None:
    client.post(f"control/{control}", json=arguments).raise_for_status()


def presentations(client: httpx.Client) -> int:
    return int(client.get("panel?frame").json()["frame"]["presentations"])


def megabytes(process: psutil.Process) -> float:
    return float(process.memory_info().rss / 1e6)


def others_cpu_s() -> float:
    """Processor time so far that was not this benchmark's."""
    ours = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return float(sum(psutil.cpu_times()[:3]) - sum(sum(one.cpu_times()[:2]) for one in ours))


def watch(page: Page, client: httpx.Client) -> None:
    page.evaluate(TIME_CONTROL)  # the first fault loads compiled code
    before, started_s = presentations(client), time.perf_counter()
    others_s = others_cpu_s()
    times_ms = page.evaluate(COUNT_FRAMES, 10)
    rate = (presentations(client) - before) / (time.perf_counter() - started_s)
    by_second = collections.Counter((time_ms - times_ms[0]) // 1000 for time_ms in times_ms)
    worst = min(by_second[second] for second in range(9))
    print(f"frames a second: {len(times_ms) / 10:.1f}, and {worst} in the worst second")
    print(f"presentations a second meanwhile: {rate:,.0f}")
    waits_ms = []
    for _ in range(60):
        page.wait_for_timeout(100)
        waits_ms.append(page.evaluate(TIME_CONTROL))
    print(
        f"press to paint: median {statistics.median(waits_ms):.0f} ms,"
        f" 95th percentile {sorted(waits_ms)[56]:.0f} ms, worst {max(waits_ms):.0f} ms"
    )
    cores = (others_cpu_s() - others_s) / (time.perf_counter() - started_s)
    print(f"other programs meanwhile kept {cores:.2f} cores busy")


def train_flat_out(most: int) -> None:
    with console(*ENDLESS) as (client, server), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(str(client.base_url))
        work(client, "speed", times=None)
        work(client, "run")
        for tenth in range(1, 11):
            while (done := presentations(client)) < most * tenth / 10:
                time.sleep(0.05)
            print(f"after {done:>10,} presentations: {megabytes(server):.1f} MB")
        watch(page, client)
        print(f"after {presentations(client):>10,} presentations: {megabytes(server):.1f} MB")


def receive_visitors(visitors: int) -> None:
    with console("--kiosk") as (client, server):
        for visitor in range(1, visitors + 1):
            work(client, "blank")
            work(client, "draw", strokes=[[(500, 150), (850, 850), (150, 850), (500, 150)]])
            work(client, "force", word=0)
            work(client, "reinforce")
            if visitor % (visitors // 5) == 0:
                print(f"kiosk after {visitor:>5,} visitors: {megabytes(server):.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presentations", type=int, default=1_000_000)
    parser.add_argument("--kiosk-visitors", type=int, default=500)
    chosen = parser.parse_args()
    train_flat_out(chosen.presentations)
    if chosen.kiosk_visitors >= 5:
        receive_visitors(chosen.kiosk_visitors)
