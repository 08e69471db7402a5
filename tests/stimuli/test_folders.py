"""Folders of pictures, as people keep them."""

import dataclasses
import json
import shutil
import sys
import unicodedata

import numpy as np
import pytest
from matplotlib.figure import Figure

import marki
from marki.common.bundled import ASSETS
from marki.errors import MarkiError
from marki.stimuli import Recipe, Slides, from_arrays, prepare
from marki.stimuli.own_output import PNG_MARK


@pytest.fixture
def fill(tmp_path, draw):
    def fill(*names):
        for number, name in enumerate(names):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            draw().rotate(7 * number, fillcolor="white").save(tmp_path / name)
        return tmp_path

    return fill


def test_litter_is_neither_class_nor_sample(fill, load):
    root = fill(
        "d/a/1.png",
        "d/a/2.png",
        "d/b/1.png",
        "d/__MACOSX/a/1.png",
        "d/.ipynb_checkpoints/1.png",
        "d/a/.ipynb_checkpoints/1.png",
    )
    for name in (".DS_Store", "a/._1.png", "b/Thumbs.db", "b/notes.txt"):
        (root / "d" / name).write_bytes(b"litter")
    stimuli = load(train=root / "d")
    assert stimuli.train.names.tolist() == ["a/1.png", "a/2.png", "b/1.png"]
    assert stimuli.notes == [
        "Skipped in d: b/notes.txt.",
        "To train, 3 from d: a (2), b (1).",
        "Framing is fit, chosen from the pictures: "
        "each figure is cropped, centred and made bright.",
    ]


def test_names_are_read_in_natural_order(fill, load):
    stimuli = load(train=fill("10/x.JPG", "2/my café 10.Png", "2/my café 9.png", "1/more/x.bmp"))
    assert stimuli.recipe.classes == ["1", "2", "10"]
    assert stimuli.train.labels.tolist() == [0, 1, 1, 2]
    assert stimuli.train.names[1] == "2/my café 9.png"


def test_the_split_is_used_and_matched_by_name(fill, load):
    decomposed = unicodedata.normalize("NFD", "é")
    root = fill(
        "zip/Train/=1+1/1.png",
        "zip/Train/[red]/1.png",
        "zip/Train/é/1.png",
        f"zip/test/{decomposed}/1.png",
    )
    stimuli = load(train=root)
    assert stimuli.recipe.classes == ["=1+1", "[red]", "é"]
    assert stimuli.test.labels.tolist() == [2]


def test_train_may_be_just_a_class(fill, load):
    assert load(train=fill("bus/1.png", "train/1.png")).recipe.classes == ["bus", "train"]


def test_an_unknown_test_class_is_refused_by_name(fill, load):
    root = fill(
        "train/circle/1.png", "train/square/1.png", "test/circles/1.png", "test/square/1.png"
    )
    with pytest.raises(MarkiError, match=r"lacks: circles\. Did you mean circle\?"):
        load(train=root)
    assert load(train=root, classes=["square", "circle"]).test.labels.tolist() == [0]


def test_every_bad_file_is_named_at_once(fill, load):
    root = fill(
        *(f"{role}/{name}/{n}.png" for role in ("train", "test") for name in "ab" for n in range(9))
    )
    cut, empty = root / "train/b/7.png", root / "test/a/3.png"
    cut.write_bytes(cut.read_bytes()[:200])
    empty.write_bytes(b"")
    with pytest.raises(MarkiError) as refusal:
        load(train=root)
    count, first, second = str(refusal.value).splitlines()
    assert count == "2 pictures cannot be read."
    assert "7.png" in first and "truncated" in first
    assert "3.png" in second and "not a picture" in second


def test_a_blank_picture_is_said_to_be_blank(fill, load, draw):
    root = fill("a/1.png", "b/1.png")
    draw(ink="white").save(root / "b/2.png")
    assert load(train=root).notes[-1] == "Blank, with nothing to see: b/2.png."


@pytest.mark.parametrize(
    ("files", "given", "message"),
    [
        (["1.png"], ".", "no class folders.* marki cut"),
        (["1.png"], "1.png", "is one picture.* marki cut .*1.png --rows"),
        (["a/1.png"], ".", "only the class 'a'"),
        ([], "absent", "does not exist"),
    ],
)
def test_data_of_the_wrong_form(fill, load, files, given, message):
    with pytest.raises(MarkiError, match=message):
        load(train=fill(*files) / given)


def test_holdout_is_stratified_disjoint_and_seeded(load):
    def split(seed):
        return load(train=ASSETS / "shapes/train", holdout=0.25, seed=seed)

    stimuli = split(0)
    assert np.bincount(stimuli.test.labels).tolist() == [15, 15, 15]
    assert len({*stimuli.train.names, *stimuli.test.names}) == 180
    assert set(split(0).test.names) == set(stimuli.test.names) != set(split(1).test.names)


def test_classes_and_counts_can_be_limited(load):
    stimuli = load(
        train=ASSETS / "shapes", classes=["triangle", "circle"], train_per_class=7, test_per_class=2
    )
    assert np.bincount(stimuli.train.labels).tolist() == [7, 7]
    assert [name.split("/")[0] for name in stimuli.test.names] == ["circle"] * 2 + ["triangle"] * 2
    assert stimuli.test.labels.tolist() == [1, 1, 0, 0]
    with pytest.raises(MarkiError, match="Did you mean circle"):
        load(train=ASSETS / "shapes", classes=["cricle", "square"])


def test_digests_follow_contents_not_location(fill, load, draw):
    root = fill("here/d/a/1.png", "here/d/b/1.png")
    shutil.copytree(root / "here", root / "there")
    digests = load(train=root / "here/d").sha256
    assert digests == load(train=root / "there/d").sha256
    draw("blue").save(root / "there/d/a/1.png")
    assert digests != load(train=root / "there/d").sha256


@pytest.mark.parametrize("framing", ["fit", "whole"])
def test_a_stored_recipe_treats_a_file_as_training_did(load, framing):
    stimuli = load(framing, 32, train=ASSETS / "shapes/test", size=0.8)
    recipe = Recipe(**json.loads(json.dumps(dataclasses.asdict(stimuli.recipe))))
    files = [ASSETS / "shapes/test" / name for name in stimuli.train.names]
    assert (prepare(recipe, files) == stimuli.train.light).all()


def test_originals_are_the_sources_of_their_slides(load, tmp_path):
    tray = load("whole", train=ASSETS / "shapes", copies=2).test
    np.savez(tmp_path / "slides.npz", **tray.arrays())
    with np.load(tmp_path / "slides.npz", allow_pickle=False) as stored:
        again = Slides.from_arrays(stored)
    indices, pictures = again.originals
    assert again.labels[indices].tolist() == [0] * 4 + [1] * 4 + [2] * 4
    reframed = prepare(Recipe([], "whole", 20), pictures).astype(int)
    assert np.abs(reframed - tray.light[indices]).mean() < 3


def test_arrays_keep_one_scale_however_they_are_batched():
    images = np.random.default_rng(0).integers(0, 17, (6, 20, 20))
    images[0] //= 16
    stimuli = from_arrays(images, np.arange(6) % 2, ["b", "a"], framing="whole")
    assert stimuli.train.labels.tolist() == [0, 1] * 3
    assert np.abs(stimuli.train.light - images * 255 / 16).max() <= 0.5
    assert (prepare(stimuli.recipe, images[:1]) == stimuli.train.light[:1]).all()


def test_a_split_may_carry_the_set_s_name(fill, load):
    parts = ("seg_train/seg_train/a", "seg_train/seg_train/b", "seg_test/seg_test/b", "seg_pred")
    stimuli = load(train=fill(*(f"{part}/1.png" for part in parts)))
    assert (stimuli.recipe.classes, stimuli.test.labels.tolist()) == (["a", "b"], [1])


@pytest.mark.parametrize("inside", [".", "data"])
def test_marki_s_results_are_never_a_class(fill, load, inside):
    root = fill(f"{inside}/a/1.png", f"{inside}/b/1.png")
    marki.sweep(root, {"sweep.seeds": 2, "training.epochs": 1}, out=root / "runs/old/sweep")
    assert list(root.glob("runs/old/sweep/*.png"))
    fill("test/curves.png", f"{inside}/a/compared/curves.png", "boards/mine.png")
    for unfinished in ("test", f"{inside}/a/compared"):
        (root / unfinished / "parts.npz").touch()
    for beside_board in ("mine.csv", "mine.html"):
        (root / "boards" / beside_board).touch()
    (root / "plots").mkdir()
    for plot in ("plots/weights.png", f"{inside}/b/weights.png"):
        Figure((1, 1)).savefig(root / plot, metadata=PNG_MARK)
    assert load(train=root).train.names.tolist() == ["a/1.png", "b/1.png"]
    marki.run("bars", out=root / "runs/old/run")
    for kind in ("sweep", "run"):
        with pytest.raises(MarkiError, match="holds marki's results"):
            load(train=root / "runs/old" / kind)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege on Windows")
@pytest.mark.parametrize(
    "links",
    [{"a/up": ".."}, {"up": "."}, {"a/up": "up"}, {"a/on": "../b", "b/up": "../a"}],
)
def test_a_loop_of_links_is_named(fill, load, links):
    root = fill("d/a/1.png", "d/b/1.png", "elsewhere/1.png") / "d"
    (root / "c").symlink_to("../elsewhere")
    assert load(train=root).recipe.classes == ["a", "b", "c"]
    for link, target in links.items():
        (root / link).symlink_to(target)
    with pytest.raises(MarkiError, match="up:? .*symbolic link"):
        load(train=root)
