"""How well and how fast figures are found on pages: `python benchmarks/pages.py`.

MARKI_DATA names the reference data. The pages are simulated photographs of MNIST's test digits.
"""

import argparse
import gzip
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from paper_photos import Conditions, any_conditions, matches, photograph_page
from PIL import Image

import marki
from marki.stimuli import find_page

READER = {"machine.preset": "crossbar", "patchboard.association_units": 4000, "training.epochs": 4}


def mnist(data, part):
    images, labels = (
        gzip.decompress((data / f"mnist/{part}-{name}-ubyte.gz").read_bytes())
        for name in ("images-idx3", "labels-idx1")
    )
    digits = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28)
    return digits, np.frombuffer(labels, np.uint8, offset=8)


def simulated_pages(reader, digits, labels, count):
    drawn = found = extra = read = in_order = 0
    for number in range(count):
        chance = np.random.default_rng([1960, number])
        which = chance.integers(len(digits), size=(chance.integers(2, 9), chance.integers(3, 11)))
        jpeg, boxes = photograph_page(digits[which], any_conditions(chance), chance)
        figures = reader.classify(Image.open(io.BytesIO(jpeg))).figures
        same = matches(boxes, [figure.box for figure in figures])
        drawn, found = drawn + len(boxes), found + same.any(axis=1).sum()
        extra += len(figures) - same.any(axis=1).sum()
        read += sum(figures[j].label == str(labels[which.flat[i]]) for i, j in np.argwhere(same))
        in_order += len(figures) == len(boxes) and same.diagonal().all()
    print(
        f"{count} pages of {drawn:,} figures: {found / drawn:.2%} found, {extra / drawn:.2%} extra,"
    )
    print(f"  {read / drawn:.1%} read rightly; {in_order} pages complete and in order")


def single_figures(reader, data):
    digits = np.concatenate([mnist(data, part)[0] for part in ("train", "t10k")])
    large = [Image.fromarray(one).resize((140, 140)) for one in digits[60_000:]]
    sets = {"MNIST": digits, "MNIST's test digits, enlarged": large}
    for name in ("omniglot-latin", "hand-drawn-shapes"):
        sets[name] = sorted((data / name).rglob("*.png"))
    for name, pictures in sets.items():
        split = sum(bool(reading.figures) for reading in reader.classify_all(pictures))
        print(f"{name}: {split} of {len(pictures):,} split")


def real_photographs(reader, data):
    files = sorted(data.glob("photos/digits/*/*/*"))
    readings = zip(reader.classify_all(files), files, strict=True)
    right = sum(reading.label == file.parent.name for reading, file in readings)
    print(f"Real photographs of one digit: {right} of {len(files)} read rightly")
    for file in sorted(data.glob("photos/pages/*")):
        print(f"  {file.name}: rows of {[len(row) for row in find_page(file).rows]}")


def cutting_time(digits, repeats=5):
    conditions = Conditions("squared", "wood", shadow=True, tilt_deg=6, pixels=4032)
    jpeg, _ = photograph_page(
        digits[:80].reshape(8, 10, 28, 28), conditions, np.random.default_rng(0)
    )
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        (page := Path(scratch, "page.jpg")).write_bytes(jpeg)
        for repeat in range(repeats):
            command = ["cut", page, "--class", "digit", "--out", Path(scratch, str(repeat))]
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "marki", *command], check=True, capture_output=True
            )
            times.append(time.perf_counter() - start)
    print(f"marki cut, 80 figures on 12 megapixels, start-up included: {min(times):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--part", choices=["t10k", "train"], default="t10k", help="tune on train")
    options, data = parser.parse_args(), Path(os.environ["MARKI_DATA"])
    digits, labels = mnist(data, options.part)
    cutting_time(digits)
    reader = marki.train(data / "mnist", READER)
    simulated_pages(reader, digits, labels, options.pages)
    single_figures(reader, data)
    real_photographs(reader, data)


if __name__ == "__main__":
    main()
