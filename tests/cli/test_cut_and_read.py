"""From a photographed page to a machine that reads pages."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw

import marki
from marki.cli import main
from marki.common.bundled import ASSETS

ROWS, MIXED = ASSETS / "pages/rows.jpg", ASSETS / "pages/mixed.jpg"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    out = tmp_path_factory.mktemp("reader") / "run"
    return marki.run(
        {"data": {"generate": "letters", "classes": list("HOX"), "fonts": "sans"}}, out=out
    )


def command(*words, status=0):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def census(folder):
    return {one.name: len(list(one.iterdir())) for one in Path(folder).iterdir() if one.is_dir()}


def test_the_tutorials_page_trains_a_machine():
    command("cut", ROWS, "--rows", "circle,square,triangle", "--out", "cut")
    assert census("cut") == {"circle": 12, "square": 12, "triangle": 12}
    run = marki.train("cut")
    labels = [figure.label for figure in run.classify(ROWS).figures]
    assert labels == np.repeat(run.classes, 12).tolist() and len(run.classify(MIXED).figures) == 6


@pytest.mark.parametrize(
    ("how", "text"),
    [
        ("--rows H,O,X", "H H\nO O\nX X"),
        ("--columns H,O,X", "H O X\nH O X"),
        ("--rows ,X", "H O\nX X"),
    ],
)
def test_each_figure_goes_to_its_class(write, reader, how, text):
    write(text).save("page.png")
    command("cut", "page.png", *how.split(), "--out", "cut")
    assert set(census("cut").values()) == {2}
    for file in Path("cut").glob("*/*"):
        assert reader.classify(file).label == file.parent.name


def test_a_row_that_does_not_fit_is_named(write):
    write("H O X\nH O\nH O X").save("page.png")
    said = command("cut", "page.png", "--columns", "H,O,X", "--out", "columns").output
    assert "Row 2 has 2 figures for 3 columns" in said and set(census("columns").values()) == {2}
    said = command("cut", "page.png", "--rows", "a,b,c", "--out", "rows").output
    assert "Row 2 (b) has 2 figures" in said and census("rows") == {"a": 3, "b": 2, "c": 3}


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("page.png --rows a,b,c", "it has 2 rows, but 3 names were given"),
        ("page.png --columns a,b,c", "row 1 has 2, row 2 has 2"),
        ("page.png blank.png --class a", "Cannot cut blank.png: no figure was found"),
        ("page.png missing.png --class a", "Cannot read missing.png"),
        ("page.png", "Give the classes in one way"),
        ("page.png --rows a,b --class a", "Give the classes in one way"),
        ("page.png --rows ../a,b", "cannot be its name"),
    ],
)
def test_a_refusal_writes_nothing(write, words, complaint):
    write("H O\nX X").save("page.png")
    Image.new("L", (300, 200), 200).save("blank.png")
    assert complaint in command("cut", *words.split(), "--out", "cut", status=2).output
    assert not Path("cut").exists()


def test_further_pages_are_added_and_no_file_is_replaced(write):
    write("H H\nO O").save("page.png")
    command("cut", "page.png", "--rows", "H,O", "--out", "cut")
    weed, retouched = sorted(Path("cut/H").iterdir())
    weed.unlink()
    retouched.write_bytes(b"retouched")
    before = contents("cut")
    shutil.copy("page.png", "copy.png")
    assert "already in cut" in command("cut", "copy.png", "--rows", "H,O", "--out", "cut").output
    refusal = command("cut", "page.png", "--rows", "O,H", "--out", "cut", status=2)
    assert "filed in another way" in refusal.output and contents("cut") == before

    write("H H H\nO O O").save("page.png")  # another page under the same name
    command("cut", "page.png", "--rows", "H,O", "--out", "cut")
    assert census("cut") == {"H": 4, "O": 5} and before.items() <= contents("cut").items()


def test_cut_from_python_needs_no_files(write):
    (one,) = marki.cut(np.array(write("H O\nH O")), columns=["H", "O"])
    assert one.labels == list("HOHO") and not one.files and not any(Path().iterdir())


def test_a_page_is_read_figure_by_figure(write, reader):
    write("H O X\nX H").save("page.png")
    write("O").save("one.png")
    said = command(
        "classify", reader.folder.path, "page.png", "one.png", "--json", "--png", "a.png"
    )
    page, one = json.loads(said.stdout)
    assert (page["label"], one["label"], one["figures"]) == (None, "O", [])
    assert [list(figure) for figure in page["figures"]] == [["box", "label", "lamps", "meters"]] * 5
    assert [figure["label"] for figure in page["figures"]] == list("HOXXH")
    with Image.open("page.png") as picture, Image.open("a.png") as sheet:
        for figure in page["figures"]:
            assert reader.classify(picture.crop(figure["box"])).label == figure["label"]
        assert (0, 114, 178) in {colour for _, colour in sheet.getcolors(2**16)}
    assert "reads: H O X / X H" in command("classify", reader.folder.path, "page.png").output
    assert "page.png, row 2, figure 2: " in command("see", "page.png").output


def pips(count, chance):
    face = Image.new("L", (200, 200), 255)
    for place in [[4], [0, 8], [0, 2, 6, 8]][count]:
        middle = 50 + 50 * np.array(divmod(place, 3)) + chance.normal(0, 2, 2)
        ImageDraw.Draw(face).circle(middle.tolist(), 15, 0)
    return face


@pytest.mark.parametrize("kind", ["words", "dice"])
def test_a_machine_reads_whole_what_it_was_taught_whole(write, kind):
    chance = np.random.default_rng(0)

    def picture(label):
        word = ["cat", "HOW", "10"][label]
        return pips(label, chance) if kind == "dice" else write(word, size=chance.integers(50, 90))

    for number in range(9):
        Path(f"data/{number % 3}").mkdir(parents=True, exist_ok=True)
        picture(number % 3).save(f"data/{number % 3}/{number}.png")
    run = marki.train("data", {"machine.preset": "crossbar"})
    assert marki.see(picture(2))[0].figures
    assert [run.classify(picture(label)).label for label in range(3)] == ["0", "1", "2"]
    if kind == "words":
        assert [one.label for one in run.classify(write("10      cat")).figures] == ["2", "0"]


@pytest.mark.parametrize("png", ["page.png", "./page.png", "link.png"])
def test_png_never_replaces_an_input(write, reader, png):
    write("H O").save("page.png")
    link = Path.hardlink_to if os.name == "nt" else Path.symlink_to
    link(Path("link.png"), "page.png")
    before = contents(".")
    for words in (["see"], ["classify", reader.folder.path]):
        refusal = command(*words, "page.png", "--png", png, "--force", status=2)
        assert "is an input" in refusal.output and contents(".") == before


@pytest.mark.parametrize(
    "light", [np.zeros((1000, 1000)), np.zeros(400), [[0]], np.full((20, 20), "a")]
)
def test_the_retina_takes_only_a_slide(reader, light):
    with pytest.raises(marki.MarkiError, match="20 x 20 numbers"):
        reader.retina(light)
