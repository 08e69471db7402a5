import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import marki
from tests.hardware.workbench import speckles, trainer_for

BOARD = """\
unit,r_unit,threshold,excitatory,inhibitory,class,lamps
0,0,2,r0c0 r0c1 r0c1,r3c3,0,R0
1,1,1,r1c2,,1,R0 R1
2,0,0,,,2,none
3,1,-1,,r2c0 r2c1,,
"""


def read(path, text, **settings):
    path.write_bytes(text.encode())
    parts = trainer_for(speckles(3, 4, classes=3), {"patchboard.file": path} | settings).parts
    board = parts.board
    leads = zip(board.lead_unit, board.lead_cell, board.lead_sign, strict=True)
    return list(leads), board.threshold.tolist(), board.r_unit.tolist(), parts.code.tolist()


def upside_down(text):
    header, *rows = text.splitlines()
    return "\n".join([header, *reversed(rows)])


@pytest.mark.parametrize(
    "text",
    [
        BOARD,
        "\ufeff" + BOARD.replace("\n", "\r\n"),
        BOARD.replace(",", ";"),
        "My board\n\n" + BOARD.replace(",", "\t").upper(),
        BOARD.replace("r0c0 r0c1 r0c1", '"r0c0, r0c1,r0c1"') + ",,,,,,\n",
        upside_down(BOARD),
    ],
)
def test_a_board_as_people_save_it(tmp_path, text):
    assert read(tmp_path / "board.csv", text) == (
        [(0, 0, 1), (0, 1, 1), (0, 1, 1), (0, 15, -1), (1, 6, 1), (3, 8, -1), (3, 9, -1)],
        [2, 1, 0, -1],
        [0, 1, 0, 1],
        [[True, False], [True, True], [False, False]],
    )


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("r1c2", "r1c4", "line 3, column excitatory: 'r1c4' is no cell. Cells are r0c0 to r3c3"),
        ("1,1,1,", "0,1,1,", "line 3, column unit: unit 0 is listed twice"),
        ("1,1,1,", "1,1,1.5,", "line 3, column threshold: write a whole number"),
        ("1,1,1,", "1,,1,", "line 3, column r_unit: the cell is empty"),
        ("1,1,1,", "1,3,1,", "feeds R-units 0, 1, 3, but these 3 classes use 0 to 3"),
        ("1,1,1,", "1,all,1,", "2 potentiometers on one A-unit, but the Mark I has 1"),
        ("r1c2", "r1c2 " * 41, "41 leads from cell r1c2, but the Mark I has 40"),
        ("R0 R1", "R0", "gives two classes the same lamps"),
        ("R0 R1", "on", "line 3, column lamps: 'on' is no list of lamps"),
        (",2,none", ",,", "gives no lamps for the class '2'"),
        ("threshold", "limit", "no column is called threshold"),
    ],
)
def test_a_wrong_board_is_refused_by_line(tmp_path, old, new, complaint):
    with pytest.raises(marki.MarkiError, match=complaint):
        read(tmp_path / "board.csv", BOARD.replace(old, new))


@pytest.mark.parametrize("preset", ["mark1", "crossbar"])
def test_a_runs_own_board_makes_the_same_run(preset):
    first = marki.run("alphabet", {"machine.preset": preset, "training.epochs": 3})
    by_file = {"patchboard.file": first.folder.path / "board.csv"}
    again = marki.run(first.scenario, by_file | {"response.code": "auto"})
    assert again.summary["weights_sha256"] == first.summary["weights_sha256"]


@settings(max_examples=200)
@given(
    st.integers(0, len(BOARD)), st.integers(0, 9), st.text('0123456789rcR-.e,;" \nal', max_size=6)
)
def test_a_damaged_board_is_read_or_cleanly_refused(tmp_path_factory, place, cut, insert):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    try:
        leads, threshold, r_unit, code = read(path, BOARD[:place] + insert + BOARD[place + cut :])
    except marki.MarkiError:
        return
    assert all(0 <= unit < len(threshold) and 0 <= cell < 16 for unit, cell, _ in leads)
    assert max(r_unit) < len(code[0])
