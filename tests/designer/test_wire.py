import json
import re
import shlex

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import marki
from marki.cli import main
from marki.hardware.board import Board
from marki.stimuli import Recipe
from marki.views.parts_list import part_counts
from marki.views.patchboard import board_figure, wiring_list
from marki.views.table import Table

QUICK = "--set designer.effort=0.02 --set patchboard.association_units=48"


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, shlex.split(line))


def test_the_suggested_command_trains_the_board_that_designed_wiring_would(command):
    wired = command(f"wire alphabet --out 'my board.csv' --seed 4 {QUICK}")
    assert wired.exit_code == 0, wired.output
    from_file = command(wired.stdout.partition("Train it with: marki ")[2] + " --json")
    at_once = command(f"run alphabet --seed 4 --set patchboard.wiring=designed {QUICK} --json")
    from_file, at_once = json.loads(from_file.stdout), json.loads(at_once.stdout)
    assert from_file["corrections"] > 0
    assert from_file["weights_sha256"] == at_once["weights_sha256"]


def test_data_stands_for_a_scenario_and_json_names_the_files(command, tmp_path):
    rows = "size,kind\n1,<b>x\n2,<b>x\n8,=1+1\n9,=1+1\n"
    (tmp_path / "sizes.csv").write_text(rows, encoding="utf-8")
    found = json.loads(command(f"wire sizes.csv {QUICK} --json").stdout)
    assert (found["a_units"], found["r_units"]) == (48, 1)
    board, page = ((tmp_path / found[key]).read_text("utf-8") for key in ("board", "wiring_list"))
    assert len(re.findall(r"r\d+c\d+", board)) == found["leads"]
    assert "&lt;b&gt;x" in page
    assert "<b>x" not in page
    with Image.open(tmp_path / found["picture"]) as picture:
        assert picture.format == "PNG"


@pytest.mark.parametrize("name", ["board.csv", "board.png", "board.html"])
def test_nothing_is_replaced_without_force(command, tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    refused = command(f"wire alphabet {QUICK}")
    assert refused.exit_code == 2
    assert f"{name} already exists" in refused.stderr
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(name, b"mine")]


def test_force_replaces(command, tmp_path):
    (tmp_path / "board.csv").write_bytes(b"mine")
    assert command(f"wire alphabet {QUICK} --force").exit_code == 0
    assert (tmp_path / "board.csv").read_bytes().startswith(b"unit,r_unit")


def test_a_board_must_be_named_csv(tmp_path):
    with pytest.raises(marki.MarkiError, match=r"must end in \.csv"):
        marki.wire("alphabet", out=tmp_path / "board.png")


def test_the_list_and_the_picture_show_every_lead():
    cell, unit, sign = np.array([(1, 0, 1), (1, 0, 1), (2, 0, -1), (2, 1, 1)]).T
    board = Board(2, cell, unit, sign, np.array([2, 1, 0]), np.array([0, 0, 0]))
    code, classes = np.array([[False], [True]]), ["no", "yes"]
    figure = board_figure(board, code, classes)
    about = {"title": "", "option": "", "values": Table([[]]), "loss": None}
    counts = part_counts(board, code, Recipe(classes, "whole", 2))
    assert list(counts.values()) == [2, 3, 1, 2, 1, 3, 1]
    page = wiring_list(board, code, classes, counts=counts, **about)
    rows = [re.findall(r"<t[dh][^>]*>([^<]*)", row) for row in page.split("<tr>")]
    assert ["A0", "R0", "2", "3", "r0c1 r0c1", "r1c0"] in rows
    assert ["r1c0", "2", "A1", "A0"] in rows
    assert ["no", "none"] in rows

    tiles = figure.axes[0].images[0].get_array()
    assert tiles[1:3, 1:3].tolist() == [[0, 2], [-1, 0]]
    assert tiles[1:3, 4:6].tolist() == [[0, 0], [1, 0]]
    assert figure.axes[0].get_title("left") == "R0 lights for: yes"


def rows_of(page):
    return [
        re.findall(r"<t[dh][^>]*>([^<]*)", row) for row in page.read_text("utf-8").split("<tr>")
    ]


def test_the_conclusion_is_what_runs_with_the_board_and_with_random_ones_score():
    small = {"patchboard.association_units": 32, "training.epochs": 5}
    designed = small | {"patchboard.wiring": "designed", "designer.effort": 0.05}
    own = marki.run("digits", designed).summary["test_accuracy"]
    random = marki.sweep("digits", small, vary={"title": [""]}, seeds=3, jobs=1).values()
    assert marki.wire("digits", designed).conclusion.startswith(
        f"With this designed board, the machine reads {100 * own:.1f} % of the test slides,"
        f" {100 * (own - random.mean()):.1f} points more than with a random one."
    )


def test_a_random_board_a_runs_and_a_file_are_listed_too(command, tmp_path):
    marki.run("bars", {"seed": 3}, out="mine")
    board = (tmp_path / "mine/board.csv").read_bytes()
    assert command("wire bars --seed 3 --set patchboard.wiring=random --out a.csv").exit_code == 0
    assert "With this random board" in command("wire mine --out b.csv").stdout
    (tmp_path / "c.csv").write_bytes(board + b"\n")
    assert command("wire bars --set patchboard.file=c.csv --out c.csv").exit_code == 0
    assert [(tmp_path / f"{n}.csv").read_bytes() for n in "abc"] == [board, board, board + b"\n"]
    a, b, c = (rows_of(tmp_path / f"{name}.html") for name in "abc")
    assert a == b == c
    assert ["Inhibitory leads", "63"] in a
    assert "cannot be set" in command("wire mine --seed 4 --out d.csv").stderr


def test_the_parts_list_has_the_tolerances_of_its_machine(command, tmp_path, monkeypatch):
    monkeypatch.setattr("marki.views.style.figure_bytes", lambda *_: b"")
    found = marki.tolerance("bars", only="response.noise_v", loss=0.1, seeds=3, jobs=1, out="t")
    assert command("wire t").exit_code == 0
    row = ["R-unit noise (V rms)", "0.02", f"≤ {found.limits[0]['limit']:g}"]
    assert row in [cells[:3] for cells in rows_of(tmp_path / "board.html")]
    assert marki.wire(found).limits == found.limits
