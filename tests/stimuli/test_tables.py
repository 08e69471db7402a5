"""Tables, and their rows as bars."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris

from marki.common.bundled import ASSETS
from marki.errors import MarkiError
from marki.stimuli import from_arrays, prepare, read_rows

IRIS = load_iris()
HEADER, *LINES = (ASSETS / "iris.csv").read_text(encoding="utf-8").splitlines()
NUMBERED = [f"{number},{line}" for number, line in enumerate(LINES, 1)]


@pytest.fixture
def table(tmp_path):
    def table(*lines, name="t.csv"):
        (tmp_path / name).write_bytes("\n".join(lines).encode())
        return tmp_path / name

    return table


FORMS = {
    "plain": [HEADER, *LINES],
    "windows": ["\ufeff" + HEADER + "\r", *(line + "\r" for line in LINES)],
    "tabs": [line.replace(",", "\t") for line in (HEADER, *LINES)],
    "spaces": ["  " + line.replace(",", "   ") for line in (HEADER, *LINES)],
    "numpy's comment": [line.replace(",", " ") for line in ("# " + HEADER, *LINES)],
    "decimal commas": [line.replace(",", ";").replace(".", ",") for line in (HEADER, *LINES)],
    "title and gaps": ["Irises, 1936,,,", "", HEADER, *LINES[:9], ",,,,", "", *LINES[9:]],
    "no header": LINES,
    "title but no header": ["Irises", *LINES],
    "R": ['"",' + HEADER, *NUMBERED],
    "R with a short header": [HEADER, *NUMBERED],
    "ids": ["Id," + HEADER, *NUMBERED],
    "unnamed row numbers": NUMBERED,
    "pandas": [",0,1,2,3,4", *NUMBERED],
    "remarks": [
        HEADER + ",remark",
        *(line + ",fine" * (n % 9 == 0) for n, line in enumerate(LINES)),
    ],
    "class first": ["kind,a,b,c,d", *(",".join(np.roll(line.split(","), 1)) for line in LINES)],
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_numbers(table, load, form):
    stimuli = load(train=table(*FORMS[form]))
    assert stimuli.recipe.classes == IRIS.target_names.tolist()
    assert (stimuli.train.labels == IRIS.target).all()
    assert np.array_equal(stimuli.train.columns, IRIS.data)


def test_the_published_layouts_of_iris(load, reference_data):
    for path in (reference_data / "iris").iterdir():
        stimuli = load(train=path)
        differing = np.flatnonzero((stimuli.train.columns != IRIS.data).any(axis=1)) + 1
        assert differing.tolist() == ([35, 38] if "uci" in path.name else [])
        assert stimuli.recipe.classes[0].endswith("setosa")


def test_chosen_columns_are_used_and_printed(load):
    stimuli = load(
        train=ASSETS / "iris.csv",
        label=5,
        features=["Sepal Width", 1],
        classes=["versicolor", "setosa"],
    )
    assert np.array_equal(stimuli.train.columns, IRIS.data[:100, [1, 0]])
    assert stimuli.notes[0] == (
        "Columns of iris.csv: class from species; features sepal_width, sepal_length; "
        "not used: petal_length, petal_width."
    )


def test_what_numpy_saves(tmp_path, load):
    rows = np.column_stack([IRIS.target, IRIS.data])
    np.savetxt(tmp_path / "t.csv", rows, delimiter=",", header="label,a,b,c,d")
    stimuli = load(train=tmp_path / "t.csv")
    assert (stimuli.recipe.class_heading, stimuli.recipe.classes) == ("label", ["0", "1", "2"])
    assert np.array_equal(stimuli.train.columns, IRIS.data)


def test_a_tiny_table_of_numbers(table, load):
    xor = load(train=table("0,0,0", "0,1,1.0", "1,0,1", "1,1,0"))
    assert (xor.recipe.classes, xor.train.labels.tolist()) == (["0", "1"], [0, 1, 1, 0])


@pytest.mark.parametrize(
    ("lines", "settings", "message"),
    [
        ([HEADER, *LINES, "1,,3,4,setosa"], {}, "line 152, column sepal_width: the cell is empty"),
        ([HEADER, "NA,NA,NA,NA,setosa", *LINES], {}, "line 2, column sepal_length: 'NA' is not"),
        (["?,2,3,4,setosa", *LINES], {}, r"line 1, column 1: '\?' is not a number"),
        (["a,b,class", "1,2 cm,x", "2,3 cm,y"], {}, "line 2, column b: .* set data.features"),
        ([HEADER, *LINES, "1,2,3,4,"], {}, "line 152, column species: the class is empty"),
        ([HEADER, *LINES, "1,2,3,4,Setosa"], {}, "is 'Setosa' the class 'setosa'"),
        ([HEADER, *(line.replace(".", ",") for line in LINES)], {}, "5 headings stand over 9"),
        (["2019,2020,2021,2022,kind", *LINES], {}, "line 1: this may be a header or a row"),
        (["1,0.5", "2,0.7", "1,0.9"], {}, "not clear which column holds the class"),
        (["a,class", *["1,0", "2,1"] * 4, "3,#REF!"], {}, "line 10, column class: '#REF!' is no"),
        ([HEADER], {}, "no rows of numbers"),
        ([HEADER, *LINES], {"label": "specis"}, "Did you mean species"),
        ([HEADER, *LINES], {"label": 1, "features": [1]}, "both the class and a feature"),
        ([HEADER, *LINES], {"shift_cells": 1}, "bars cannot be moved"),
        ([HEADER, *LINES], {"side": 1}, "4 features do not fit on 1 x 1"),
        ([HEADER, *LINES], {"test": ASSETS / "shapes"}, "both be tables, or both pictures"),
    ],
)
def test_refusals(table, load, lines, settings, message):
    with pytest.raises(MarkiError, match=message):
        load(train=table(*lines), **settings)


@given(st.text('01.,;\n\n"a -', max_size=40))
def test_any_text_is_read_or_cleanly_refused(table, load, text):
    try:
        assert np.isfinite(load(train=table(text)).train.columns).all()
    except MarkiError as error:
        assert "t.csv" in str(error)


def test_a_test_table_is_matched_by_heading_and_scaled_like_the_training_one(table, load):
    train = table("a,b,class", "0,0,x", "10,100,y")
    stimuli = load(train=train, test=table("class,b,a", "y,500,2.5", name="test.csv"))
    expected = np.zeros((20, 20))
    expected[:10, :5] = expected[10:] = 255
    assert (stimuli.test.light[0] == expected).all()
    assert stimuli.test.labels.tolist() == [1]


@pytest.mark.parametrize(("features", "cells"), [(1, 400), (4, 100), (7, 40), (30, 10), (400, 1)])
def test_each_feature_has_a_bar_of_its_own(features, cells):
    rows = np.vstack([np.zeros(features), np.eye(features)])
    light = from_arrays(rows, np.arange(len(rows)) % 2, ["a", "b"]).train.light // 255
    assert light.sum(axis=(1, 2)).tolist() == [0] + [cells] * features
    assert light.sum(axis=0).max() == 1


def test_new_rows_are_set_like_the_old(table, load):
    stimuli = load(train=ASSETS / "iris.csv")
    for path in (table(HEADER, LINES[0]), table("5.1,3.5,1.4,0.2", name="bare.csv")):
        names, rows = read_rows(stimuli.recipe, path)
        assert len(names) == 1
        assert (prepare(stimuli.recipe, rows) == stimuli.train.light[:1]).all()
    for wrong in ([1, 2, 3], [1, 2, 3, np.nan], "cat.png"):
        with pytest.raises(MarkiError, match="a finite number for each of: sepal_length"):
            prepare(stimuli.recipe, [wrong])
