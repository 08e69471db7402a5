"""Which reader a scenario's [data] table calls for."""

import contextlib
from dataclasses import replace
from pathlib import Path

from marki.errors import MarkiError
from marki.settings.data import Data
from marki.stimuli.archives import Unpacked
from marki.stimuli.emnist import as_published
from marki.stimuli.folders import read_folder
from marki.stimuli.generated import generate
from marki.stimuli.idx import is_idx, read_idx
from marki.stimuli.locating import locate
from marki.stimuli.numpy_files import holds_arrays, read_arrays
from marki.stimuli.pictures import is_picture
from marki.stimuli.pixels import folded, picture_shape
from marki.stimuli.sources import Source
from marki.stimuli.switches import outlier_notes
from marki.stimuli.tables import NoClassColumn, read_table
from marki.stimuli.unused_settings import require


def find_sources(data: Data, side: int) -> tuple[Source, Source | None]:
    test = None
    with contextlib.ExitStack() as stack:
        reader = _SetReader(data, stack)
        if data.generate:
            train, test = generate(data, side)
        elif data.train:
            train_path, test_path = reader.locate(data.train)
            train = reader.read(train_path, to_test=False)
            if test_path and not data.test and not data.holdout:
                try:
                    test = reader.read(test_path, to_test=True)
                except NoClassColumn:  # as in a competition
                    note = f"{test_path.name} has no classes, so it is not a test set."
                    train = replace(train, notes=[*train.notes, note])
        else:
            raise MarkiError(
                "There is nothing to show the machine. Set data.train or data.generate."
            )
        if data.test:
            only, tested = reader.locate(data.test)
            test = reader.read(tested or only, to_test=True)
    table = reader.table
    require(data, "subset", reader.chose_a_set, "it chooses among the data files in a folder")
    require(data, "features image_shape", table, f"{train.title} is not a table")
    require(data, "label", table and table.class_heading, f"{train.title} is not a CSV table")
    if test and bool(test.features) != bool(train.features):
        raise MarkiError(f"{train.title} and {test.title} must both be tables, or both pictures.")
    if test:
        test = replace(test, notes=[note for note in test.notes if note not in train.notes])
    return replace(train, notes=train.notes + outlier_notes(train)), test


class _SetReader:
    """Reads the training set, and then the test set in the same way."""

    def __init__(self, data: Data, stack: contextlib.ExitStack) -> None:
        self._data, self._stack = data, stack
        self._archives: dict[Path, Unpacked] = {}
        self._shape: tuple[int, ...] | None = None  # of the pictures in the table's rows
        self.table: Source | None = None  # as it was before any rows became pictures
        self.chose_a_set = False

    def locate(self, path: Path) -> tuple[Path, Path | None]:
        try:
            path.stat()
        except FileNotFoundError:
            raise MarkiError(f"{path} does not exist. Check the path.") from None
        except OSError as error:
            raise MarkiError(f"Cannot read {path}: {error.strerror}.") from None
        if path.suffix.lower() == ".zip" and path.is_file():
            if path not in self._archives:
                self._archives[path] = Unpacked(path)
                self._stack.enter_context(self._archives[path].messages())
            path = self._archives[path].folder
        train, test = locate(path, self._data.subset)
        self.chose_a_set |= path.is_dir() and train.is_file()
        return train, test

    def read(self, path: Path, *, to_test: bool) -> Source:
        like = self.table
        if like and self._shape and not like.class_heading:
            like = None  # an array of pixels says nothing of where a CSV file has its classes
        source = self._as_stored(path, like, to_test)
        if source.features:
            if not like:
                self.table, self._shape = source, picture_shape(source, self._data.image_shape)
            if self._shape:
                source = folded(source, self._shape)
        for unpacked in self._archives.values():
            if path.is_relative_to(unpacked.folder):
                source = unpacked.kept_for(source)
        return as_published(source, path)

    def _as_stored(self, path: Path, like: Source | None, to_test: bool) -> Source:
        if path.is_file() and is_picture(path.name):
            raise MarkiError(
                f"{path} is one picture, and training needs a folder for each class. If it is a "
                f"page of many figures, make them with: marki cut {path} --rows A,B,C --out DIR"
            )
        if holds_arrays(path):
            return read_arrays(path, self._data, like, to_test=to_test)
        if path.is_dir():
            return read_folder(path)
        if is_idx(path.name):
            return read_idx(path)
        return read_table(path, self._data, like)
