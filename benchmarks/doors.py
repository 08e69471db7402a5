"""Every command and Python entry point, on a small input, a large one and one ten times larger.

    python benchmarks/doors.py [WORD]      WORD picks the rows that contain it

Each figure is the wall time and peak memory of a new process, on Linux or macOS. The pictures
are letters drawn here, which nothing in marki was tuned on. With MARKI_DATA set, the stated
targets are measured as well.
"""

import compileall
import multiprocessing
import os
import shlex
import socket
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import marki

PICTURES = (60, 1200, 12_000)
DOORS = [
    "marki train data --out run",
    "marki run scenario.toml --out again --no-report",
    "marki resume again",
    "marki see PICTURES",
    "marki classify run PICTURES",
    "marki trace run",
    "marki trace run --csv weights.csv",
    "marki trace run --plot weights.png",
    "marki trace run --vcd first.vcd",
    "marki trace run --spice last.cir",
    "marki explain run --at 100",
    "marki compare data --out compared",
    "marki sweep data --vary training.exposure_ms=60,500 --seeds 2 --out swept",
    "marki wire data --out board.csv",
    "marki console run",
    "marki.run('scenario.toml')",
    "marki.load_run('run').trace.weights_v",
    "marki.load_run('run').classify_all(pictures)",
    "run = marki.load_run('run'); [run.classify(one) for one in pictures]",
    "marki.see(pictures)",
    "marki.compare('data')",
    "marki.sweep('data', vary={'training.exposure_ms': [60, 500]}, seeds=2)",
    "marki.wire('data')",
    *(
        f"estimators.{name}Classifier().fit(X, y).predict(X)"
        for name in ("MarkI", "Perceptron", "Lms", "Backprop")
    ),
]
MNIST = "MNIST/train-images-idx3-ubyte.gz --test MNIST/t10k-images-idx3-ubyte.gz"
CROSSBAR = f"marki train {MNIST} --set machine.preset=crossbar"
TARGETS = [
    ("marki --help", "0.3 s"),
    ("marki scenarios", ""),
    ("marki settings", ""),
    ("marki run alphabet --out letters", "3 s"),
    ("marki classify letters data/A/0.png", "1.2 s"),
    (f"marki train {MNIST} --set training.epochs=5", "8 s, 500 MB"),
    (f"{CROSSBAR} --set training.epochs=5", "8 s, 500 MB"),
    (f"{CROSSBAR} --set patchboard.association_units=16384", "60 s, 1 GB"),
    ("marki wire MNIST/train-images-idx3-ubyte.gz --out digits.csv", "120 s"),
    *(
        (f"{CROSSBAR} --set training.epochs=1 --set patchboard.association_units={units}", "")
        for units in (13_107, 131_072)
    ),
]


def draw_letters(folder, count):
    chance, font = np.random.default_rng(count), ImageFont.load_default(36)
    rows, labels = [], [string.ascii_uppercase[number % 6] for number in range(count)]
    for number, letter in enumerate(labels):
        picture = Image.new("L", (64, 64), "white")
        ImageDraw.Draw(picture).text(chance.uniform(26, 38, 2), letter, font=font, anchor="mm")
        picture = picture.rotate(chance.uniform(-40, 40), Image.Resampling.BILINEAR, fillcolor=255)
        (folder / "data" / letter).mkdir(parents=True, exist_ok=True)
        picture.save(folder / "data" / letter / f"{number}.png")
        rows.append(1 - np.asarray(picture.reduce(4)).ravel() / 255)
    np.savez(folder / "arrays.npz", X=rows, y=labels)
    (folder / "scenario.toml").write_text('[data]\ntrain = "data"\n', encoding="utf-8")


def command_line(door, folder):
    if door.startswith("marki "):
        pictures = [str(path.relative_to(folder)) for path in folder.glob("data/*/*")]
        mnist = shlex.quote(f"{Path(os.environ.get('MARKI_DATA', '')).resolve()}/mnist/")
        words = shlex.split(door.replace("PICTURES", " ".join(pictures)).replace("MNIST/", mnist))
        return [sys.executable, "-m", *words]
    setting = "import glob, marki; pictures = glob.glob('data/*/*')"
    if door.startswith("estimators"):
        setting = "import numpy; from marki.api import estimators; "
        setting += "X, y = numpy.load('arrays.npz').values()"
    return [sys.executable, "-c", f"{setting}; {door}"]


def measure(door, folder, **environment):
    """Wall seconds and peak megabytes; for the console, until it accepts a visitor."""
    command, quiet = command_line(door, folder), subprocess.DEVNULL
    if serving := "console" in door:
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = free.getsockname()
        command += ["--no-browser", f"--port={address[1]}"]
    started = time.perf_counter()
    child = subprocess.Popen(
        command, cwd=folder, env=os.environ | environment, stdout=quiet, stderr=quiet
    )
    if serving:
        await_page(child, address)
        child.kill()
    _, child.returncode, used = os.wait4(child.pid, 0)
    if child.returncode and not serving:
        sys.exit(f"failed: {door}")
    peak_mb = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{time.perf_counter() - started:6.2f} s {peak_mb:4.0f} MB"


def await_page(child, address):
    while child.poll() is None:
        with socket.socket() as visitor:
            if not visitor.connect_ex(address):
                visitor.sendall(f"GET / HTTP/1.0\r\nHost: localhost:{address[1]}\r\n\r\n".encode())
                return visitor.recv(1)
        time.sleep(0.01)
    sys.exit("the console did not start")


def main(scratch, word=""):
    compileall.compile_dir(Path(marki.__file__).parent, quiet=1)
    warm_up, *folders = (scratch / str(number) for number in range(len(PICTURES) + 1))
    with multiprocessing.Pool(1) as apart:  # a child's peak memory starts from its parent's
        apart.starmap(draw_letters, zip([warm_up, *folders], [PICTURES[0], *PICTURES], strict=True))
    print("".join(f"{count:>8,} pictures" for count in PICTURES))
    for door in DOORS:
        if word in door or door in DOORS[:2]:  # these two make the runs that the others open
            measure(door, warm_up)
            print(*(measure(door, folder) for folder in folders), "", door, flush=True)

    if os.environ.get("MARKI_DATA") and not word:
        empty = {"MARKI_CACHE": str(scratch / "cache"), "MPLCONFIGDIR": str(scratch / "fonts")}
        print(f"\n{measure('marki run alphabet', warm_up, **empty)}  the very first run  (20 s)")
        for door, target in TARGETS:
            name = door.replace(MNIST, "MNIST")
            print(measure(door, warm_up), "", name, f" ({target})" if target else "", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), *sys.argv[1:])
