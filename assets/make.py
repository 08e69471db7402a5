"""Make every file in this folder again: `python assets/make.py`. Needs scikit-learn."""

import gzip
import struct
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from sklearn.datasets import load_digits, load_iris, make_moons

from marki.common.random_streams import stream
from marki.common.sheets import write_sheet

HERE = Path(__file__).parent
CORNERS = {
    "circle": np.exp(2j * np.pi * np.arange(48) / 48),
    "square": 1.15 * np.exp(2j * np.pi * (np.arange(4) + 0.5) / 4),
    "triangle": -1.15j * np.exp(2j * np.pi * np.arange(3) / 3),
}


def pen_path(shape, chance):
    """Points about the origin, as a hand would stray from the shape and miss its own start."""
    corners = CORNERS[shape]
    if shape != "circle":
        corners = corners + chance.normal(0, 0.08, (len(corners), 2)) @ [1, 1j]
    along = chance.random() + np.linspace(0, chance.uniform(0.96, 1.06), 200)
    path = np.interp(along, np.arange(len(corners)) / len(corners), corners, period=1)
    for waves in (1.3, 2.7, 4.1, 7.3):
        path += chance.normal(0, 0.06 / waves) * np.exp(
            2j * np.pi * (waves * along + chance.random())
        )
    stretch = np.exp(chance.normal(0, 0.13))
    return (path.real * stretch + 1j * path.imag / stretch) * np.exp(1j * chance.normal(0, 0.13))


def stroke(path, size, width):
    """How much of each pixel the pen covers."""
    mask = Image.new("L", (4 * size[0], 4 * size[1]))
    points = [(4 * point.real, 4 * point.imag) for point in path]
    ImageDraw.Draw(mask).line(points, fill=255, width=round(4 * width), joint="curve")
    return mask.reduce(4)


def inked(mask, ink, ground):
    picture = Image.new("RGB", mask.size, ground)
    picture.paste(ink, mask=mask)
    return picture


def make_shapes():
    for role, count in (("train", 60), ("test", 20)):
        for shape in CORNERS:
            folder = HERE / "shapes" / role / shape
            folder.mkdir(parents=True, exist_ok=True)
            for number in range(1, count + 1):
                chance = stream(0, f"{role} {shape}", number)
                path = pen_path(shape, chance)
                radius = chance.uniform(20, 42)
                middle = 48 + 48j + chance.uniform(radius - 44, 44 - radius, 2) @ [1, 1j]
                mask = stroke(
                    middle + path * radius / abs(path).max(), (96, 96), chance.uniform(1.5, 4)
                )
                picture = inked(mask, "black", "white").quantize(4)
                picture.save(folder / f"{number:02}.png", optimize=True)


def make_samples():
    folder, chance = HERE / "samples", stream(0, "samples")
    folder.mkdir(exist_ok=True)
    circle, square, triangle = (pen_path(shape, chance) for shape in CORNERS)

    page = Image.new("RGB", (1200, 900), (205, 200, 188))
    pen = ImageDraw.Draw(page)
    for y in range(30, 900, 55):
        pen.line([(0, y), (1200, y + 25)], fill=(172, 180, 190), width=2)
    pen.ellipse([70, 790, 82, 800], fill=(50, 45, 40))
    pen.polygon([(1200, 0), (1120, 0), (1085, 900), (1200, 900)], fill=(95, 62, 38))
    page.paste((25, 40, 130), mask=stroke(520 + 450j + 210 * triangle, page.size, 6))
    light = np.linspace(0.55, 1, 1200)[:, None] * np.array(page.filter(ImageFilter.BoxBlur(1)))
    photo = Image.fromarray((light + chance.normal(0, 3, light.shape)).clip(0, 255).astype("u1"))
    orientation = Image.Exif()
    orientation[0x0112] = 6
    photo.rotate(90, expand=True).save(folder / "phone-photo.jpg", quality=70, exif=orientation)

    ink = Image.new("RGBA", (300, 300), "black")
    ink.putalpha(stroke(150 + 150j + 110 * circle, ink.size, 7))
    ink.save(folder / "ink-on-transparency.png", optimize=True)
    pencil = stroke(440 + 130j + 70 * square, (600, 450), 2)
    inked(pencil, (214, 214, 214), (244, 243, 238)).save(folder / "faint-pencil.png", optimize=True)
    chalk = stroke(170 + 160j + 100 * triangle, (400, 300), 9)
    inked(chalk, (235, 235, 225), (30, 60, 45)).save(folder / "chalk.png", optimize=True)


def make_pages():
    """Simulated photographs of a tilted sheet of squared paper on a desk, partly in shadow."""
    folder, chance = HERE / "pages", stream(0, "pages")
    folder.mkdir(exist_ok=True)
    rows = [[shape] * 12 for shape in CORNERS]
    mixed = [["square", "circle", "triangle"], ["triangle", "square", "circle"]]
    for name, shapes, tilt_deg in (("rows", rows, 4), ("mixed", mixed, -6)):
        sheet = Image.new("RGB", (1400, 760), (222, 220, 212))
        pen = ImageDraw.Draw(sheet)
        for at in range(12, 1400, 28):
            pen.line([(at, 0), (at, 760)], fill=(180, 192, 205))
            pen.line([(0, at), (1400, at)], fill=(180, 192, 205))
        across, down = 1280 / len(shapes[0]), 640 / len(shapes)
        for row, column in np.ndindex(np.shape(shapes)):
            middle = 60 + 60j + across * (column + 0.5) + 1j * down * (row + 0.5)
            path = pen_path(shapes[row][column], chance)
            radius = 0.36 * min(across, down) * chance.uniform(0.85, 1.05) / abs(path).max()
            path = middle + chance.normal(0, 3) + 1j * chance.normal(0, 7) + radius * path
            sheet.paste((25, 40, 130), mask=stroke(path, sheet.size, 3))
        desk = Image.new("RGB", (1600, 1000), (105, 72, 46))
        desk.paste(sheet, (100, 120))
        desk = desk.rotate(tilt_deg, Image.Resampling.BICUBIC, fillcolor=(105, 72, 46))
        y, x = np.indices((1000, 1600))
        shade = 0.82 + 0.18 * np.tanh((np.hypot(x - 1500, y - 1050) - 650) / 60)
        light = np.array(desk) * shade[..., None] + chance.normal(0, 2, (1000, 1600, 1))
        Image.fromarray(light.clip(0, 255).astype("u1")).save(folder / f"{name}.jpg", quality=60)


def make_iris():
    iris = load_iris()
    header = ["sepal_length", "sepal_width", "petal_length", "petal_width", "species"]
    species = iris.target_names[iris.target].tolist()
    rows = [[*row, name] for row, name in zip(iris.data.tolist(), species, strict=True)]
    write_sheet(HERE / "iris.csv", header, rows)


def make_tables():
    xor = [(x1, x2, "same" if x1 == x2 else "different") for x1 in (0, 1) for x2 in (0, 1)]
    write_sheet(HERE / "xor.csv", ["x1", "x2", "class"], xor)
    line = [(x, "high" if x > -0.1 else "low") for x in (-0.4, -0.2, 0, 0.3, 0.4, 0.6, 0.8, 1)]
    write_sheet(HERE / "quadratic.csv", ["x", "class"], line)
    points, arcs = make_moons(600, noise=0.35, random_state=1)
    names = np.array(["upper", "lower"])[arcs].tolist()
    rows = [[*point, name] for point, name in zip(points.round(3).tolist(), names, strict=True)]
    write_sheet(HERE / "arcs.csv", ["x", "y", "arc"], rows)


def make_sides():
    for name, column in (("left", 3), ("right", 13)):
        picture = np.zeros((20, 20), np.uint8)
        picture[8:12, column : column + 4] = 255
        (HERE / "sides" / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(HERE / "sides" / name / "square.png")


def make_digits():
    digits = load_digits()
    (HERE / "digits").mkdir(exist_ok=True)
    images = np.rint(digits.images * 255 / 16)
    for name, values in (("images-idx3", images), ("labels-idx1", digits.target)):
        header = struct.pack(f">HBB{values.ndim}I", 0, 8, values.ndim, *values.shape)
        packed = gzip.compress(header + values.astype("u1").tobytes(), mtime=0)
        (HERE / "digits" / f"digits-{name}-ubyte.gz").write_bytes(packed)


if __name__ == "__main__":
    make_shapes()
    make_samples()
    make_pages()
    make_iris()
    make_tables()
    make_sides()
    make_digits()
