"""Time files-to-slides beside a plain Pillow loop: `python benchmarks/images.py`.

The pictures are generated. MNIST is timed too if MARKI_DATA names the reference data.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from marki.settings.data import Data
from marki.stimuli import load_stimuli


def sketch(size, mode, number, chance):
    """An ellipse or a rectangle, somewhere on white paper."""
    picture = Image.new(mode, size, "white")
    corners = np.array([size, size]) * chance.uniform([[0.05], [0.6]], [[0.4], [0.95]], (2, 2))
    pen = ImageDraw.Draw(picture)
    draw = pen.ellipse if number % 2 else pen.rectangle
    draw(corners.ravel().tolist(), outline="navy", width=max(2, size[0] // 200))
    return picture


def make_photos(folder, count, chance):
    shade = np.linspace(0.55, 0.85, 4000, dtype=np.float32)[:, None]
    grain = 4 * chance.standard_normal((3000, 4000, 1), dtype=np.float32)
    for number in range(count):
        light = np.asarray(sketch((4000, 3000), "RGB", number, chance)) * shade + grain
        photo = Image.fromarray(light.clip(0, 255).astype(np.uint8))
        photo.save(place(folder, number, "jpg"), quality=90)


def make_drawings(folder, count, side, mode, chance):
    for number in range(count):
        sketch((2 * side, 2 * side), mode, number, chance).reduce(2).save(
            place(folder, number, "png")
        )


def place(folder, number, suffix):
    (folder / str(number % 2)).mkdir(parents=True, exist_ok=True)
    return folder / str(number % 2) / f"{number}.{suffix}"


def pillow_loop(folder):
    slides = []
    for path in sorted(folder.glob("*/*")):
        with Image.open(path) as image:
            slides.append(np.asarray(image.convert("L").resize((20, 20))))
    return np.stack(slides)


def marki_slides(folder):
    return load_stimuli(Data(train=folder), framing="auto")


def seconds(job, folder):
    start = time.perf_counter()
    job(folder)
    return time.perf_counter() - start


def race(title, folder, repeats):
    rounds = [(seconds(pillow_loop, folder), seconds(marki_slides, folder)) for _ in range(repeats)]
    theirs, ours = np.min(rounds, axis=0)
    print(
        f"{title:34} Pillow {theirs:6.2f} s   marki {ours:6.2f} s   {theirs / ours:5.2f}x as fast"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=40)
    parser.add_argument("--drawings", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts")
    options = parser.parse_args()
    chance = np.random.default_rng(0)
    load_stimuli(Data(generate="shapes"), framing="fit")  # compile first
    with tempfile.TemporaryDirectory() as scratch:
        make_photos(folder := Path(scratch, "photos"), options.photos, chance)
        race(f"{options.photos} JPEGs of 12 megapixels", folder, options.repeats)
        for side, mode in ((28, "L"), (70, "RGBA"), (128, "RGB")):
            make_drawings(folder := Path(scratch, mode), options.drawings, side, mode, chance)
            race(f"{options.drawings:,} PNGs, {side} x {side} {mode}", folder, options.repeats)
    if reference := os.environ.get("MARKI_DATA"):
        best = min(seconds(marki_slides, Path(reference, "mnist")) for _ in range(options.repeats))
        print(f"{'70,000 MNIST digits, gzipped IDX':52} marki {best:6.2f} s")


if __name__ == "__main__":
    main()
