"""Which column is the class and which are features: marki is sure, or it asks."""

import json
import re

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine

import marki
from marki.errors import MarkiError
from marki.stimuli import Recipe, from_arrays, prepare, read_rows

ROWS = 60
CHANCE = np.random.default_rng(0)
A, B = CHANCE.uniform(0, 9, (2, ROWS)).round(2)
SORTED = np.repeat(["p", "q"], ROWS // 2)
CODE = np.arange(ROWS) % 3
FLAG = CHANCE.integers(0, 2, ROWS)
SEX = CHANCE.choice(["F", "M"], ROWS)
COUNT = np.arange(1, ROWS + 1)
GAPPY = np.sort(CHANCE.choice(2 * ROWS, ROWS, replace=False))
SPARSE = CHANCE.choice(10**6, ROWS, replace=False)
COLOUR = np.array(["red", "green", "blue"])[CODE]


@pytest.fixture
def table(tmp_path):
    def table(header, *columns, name="t.csv"):
        lines = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
        (tmp_path / name).write_text("\n".join([header, *lines]), encoding="utf-8")
        return tmp_path / name

    return table


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("patient_id", 1000 + 3 * COUNT),
        ("PassengerId", SPARSE),
        ("ID", COUNT // 2),
        ("store id", COUNT // 31),
        ("", COUNT % 30),
        ("Unnamed: 0", GAPPY),
        ("...1", COUNT),
        ("Sample No.", GAPPY),
        ("name", [f"plant {number}" for number in COUNT]),
        ("class_name", np.char.upper(SORTED)),
        ("class code", COUNT // 31),
    ],
)
def test_what_would_give_the_class_away_is_no_feature(table, load, heading, values):
    stimuli = load(train=table(f"{heading},a,class", values, A, SORTED))
    assert stimuli.recipe.features == ["a"]


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("X", GAPPY),
        ("age", COUNT),
        ("year", 2050 - COUNT),
        ("ticket", CHANCE.permutation(5 * COUNT)),
        ("account number", SPARSE),
        ("index", B),
        ("subject", COUNT // 4),
        ("group", COUNT // 31),
    ],
)
def test_a_doubtful_column_is_asked_about_and_both_answers_work(table, load, heading, values):
    path = table(f"{heading},a,class", values, A, SORTED)
    with pytest.raises(MarkiError, match=heading) as question:
        load(train=path)
    answers = map(json.loads, re.findall(r"data\.features=(\[.*?\])", str(question.value)))
    read = [load(train=path, features=answer).train.columns.T.tolist() for answer in answers]
    assert read == [[A.tolist()], [values.tolist(), A.tolist()]]


def test_a_wide_table_is_answered_with_ranges(table, load):
    path = table("a,b,age,c,d,e,f,class", A, B, COUNT, A, B, A, B, SORTED)
    with pytest.raises(MarkiError, match=r'out, set data.features=\["1-2","4-7"\]'):
        load(train=path)
    assert load(train=path, features=["1-2", "4-7"]).recipe.features == list("abcdef")


@pytest.mark.parametrize(
    ("header", "columns"),
    [("income,a,class", (SPARSE, A)), ("age,class", (COUNT,)), (",a,class", (B, A))],
)
def test_measurements_that_all_differ_are_features(table, load, header, columns):
    stimuli = load(train=table(header, *columns, SORTED))
    assert np.array_equal(stimuli.train.columns.T, columns)


@pytest.mark.parametrize(
    ("header", "columns", "label"),
    [
        ("a,sex,outcome", (A, SEX, FLAG), "outcome"),
        ("digit,p0,p1,p2", (CODE, A, B, FLAG), "digit"),
        ("fruit,p0,p1,p2", (CODE, A, B, FLAG), "fruit"),
        ("type,a,class", (SEX, A, CODE), "class"),
        ("a,smoker,b,fruit", (A, FLAG, B, COLOUR), "fruit"),
        ("a,rank,b,y", (A, CODE, B, FLAG), "y"),
        ("label,x,y", (SEX, CODE, FLAG), "label"),
        ("", (A, FLAG, B, CODE), "column 4"),
        ("", np.transpose([(*row, sum(row) % 2) for row in np.ndindex(2, 2, 2)]), "column 4"),
    ],
)
def test_a_class_column_that_is_plain_to_see(table, load, header, columns, label):
    assert load(train=table(header, *columns)).recipe.class_heading == label


@pytest.mark.parametrize(
    ("header", "columns", "offered"),
    [
        ("a,sex,passed", (A, SEX, FLAG), "sex, passed"),
        ("passed,a,sex", (FLAG, A, SEX), "passed, sex"),
        ("a,survived,sex", (A, FLAG, SEX), "survived, sex"),
        ("a,fruit,seeds", (A, FLAG, CODE), "fruit, seeds"),
        ("survived,class,a", (FLAG, CODE, A), "survived, class"),
        ("", (CODE + 1, A, B, FLAG), "column 1, column 4"),
        ("a,b,target", (A, B, SPARSE), "a, b, target"),
        ("a,b,age", (A, B, 20 + COUNT % 25), "a, b, age"),
    ],
)
def test_a_doubtful_class_column_is_asked_for(table, load, header, columns, offered):
    path = table(header, *columns)
    with pytest.raises(MarkiError, match=rf"Set data.label to one of: {offered}\.$"):
        load(train=path)
    first = offered.split(", ")[0]
    assert load(train=path, label=first).recipe.class_heading == first


def test_names_are_not_taken_for_the_class_of_a_small_table(table, load):
    path = table("who,a,passed", list("abcdefghijkl"), A[:12], FLAG[:12])
    assert load(train=path).recipe.classes == ["0", "1"]


def test_words_become_a_bar_each_and_are_read_again(table, tmp_path):
    path = table("colour,a,class", COLOUR, A, CODE)
    marki.train(path, holdout=0.3, out=tmp_path / "run")
    run = marki.load_run(tmp_path / "run")
    recipe = run.folder.recipe
    assert recipe.features == ["colour = blue", "colour = green", "colour = red", "a"]
    assert run.summary["test_accuracy"] == 1
    new = table("a,colour", [1, 2], ["blue", "green"], name="new.csv")
    assert read_rows(recipe, new)[1].tolist() == [[1, 0, 0, 1], [0, 1, 0, 2]]
    assert [reading.label for _, reading in run.classify_files([new])] == ["2", "1"]
    assert run.classify(["red", 4]).label == run.classify({"a": 4, "colour": "red"}).label == "0"
    with pytest.raises(MarkiError, match=r"colour \(blue, green, red\), a"):
        run.classify(["pink", 4])
    with pytest.raises(MarkiError, match="line 2, column colour: .* Did you mean green"):
        read_rows(recipe, table("a,colour", [1], ["gren"], name="new.csv"))


@pytest.mark.parametrize("header", ["sky,wind,class", ""])
def test_a_table_of_words_alone_loses_no_row(table, load, header):
    stimuli = load(train=table(header, COLOUR, SEX, SORTED), label=3)
    assert stimuli.train.columns.sum(axis=0).tolist() == [20, 20, 20, *np.unique_counts(SEX).counts]


@pytest.mark.parametrize(
    ("header", "before", "after"),
    [("", [], [CODE]), ("", [COUNT], [CODE]), ("", [GAPPY], []), ("n,a,b", [COUNT], [])],
)
@pytest.mark.parametrize("numbered", [[], [COUNT]])
def test_later_tables_line_up_however_they_are_numbered(
    table, load, numbered, header, before, after
):
    train = table("", *numbered, A, B, CODE)
    later = table(header, *before, A, B, *after, name="later.csv")
    assert np.array_equal(read_rows(load(train=train).recipe, later)[1].T, [A, B])
    if after:
        test = load(train=train, test=later).test
        assert np.array_equal([*test.columns.T, test.labels], [A, B, CODE])


def test_later_tables_that_do_not_line_up_are_refused(table, load):
    train = table("", A, FLAG, CODE)
    recipe = load(train=train).recipe
    with pytest.raises(MarkiError, match="column 1 may number the rows, or be a feature"):
        read_rows(recipe, table("", COUNT, A, FLAG, name="later.csv"))
    with pytest.raises(MarkiError, match="has 4 columns, which do not line up"):
        load(train=train, test=table("", B, A, FLAG, CODE, name="later.csv"))
    with pytest.raises(MarkiError, match="has no column of classes"):
        load(train=train, test=table("", A, FLAG, name="later.csv"))


def test_a_recipe_stored_without_its_table_s_headings_reads_by_column_number(table):
    stored = Recipe(["p"], "switches", 20, features=["column 2", "column 3"])
    for columns in ([COUNT, A, B, SORTED], [A, B]):
        assert np.array_equal(read_rows(stored, table("", *columns))[1].T, [A, B])


@pytest.mark.parametrize("far", [[999], [-999], [50, 1e300], [-1e308, 1e308]])
def test_outliers_leave_the_rest_most_of_the_bar(far):
    values = np.concatenate([np.linspace(2, 7, 100), far])[:, None]
    stimuli = from_arrays(values, np.arange(len(values)) % 2, ["a", "b"])
    lit = (stimuli.train.light > 0).sum(axis=(1, 2))
    assert len(set(lit[:100])) == 100 and np.ptp(lit[:100]) > 0.8 * 400
    assert lit[100:].tolist() == [400 if value > 0 else 0 for value in far]
    assert not {*lit[100:]} & {*lit[:100]}
    assert (prepare(stimuli.recipe, values) == stimuli.train.light).all()


def test_an_outlier_is_pointed_out(table, load):
    notes = load(train=table("a,class", [*A[1:], 720], SORTED)).notes
    assert notes[1].endswith("a is 720 in t.csv line 61.")


@pytest.mark.parametrize("data", [load_wine(), load_breast_cancer()])
def test_a_long_tail_is_no_outlier(data):
    recipe = from_arrays(data.data, data.target, data.target_names).recipe
    assert [recipe.low, recipe.high] == [data.data.min(0).tolist(), data.data.max(0).tolist()]
