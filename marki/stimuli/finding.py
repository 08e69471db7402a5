"""Which reader a scenario's [data] table calls for."""

from pathlib import Path

from marki.errors import MarkiError
from marki.settings.data import Data
from marki.stimuli.folders import read_folder, split
from marki.stimuli.generated import generate
from marki.stimuli.idx import is_idx, read_idx
from marki.stimuli.pictures import is_picture
from marki.stimuli.sources import Source
from marki.stimuli.tables import read_table


def find_sources(data: Data, side: int) -> tuple[Source, Source | None]:
    test_path = None
    if data.generate:
        train, test = generate(data, side)
    elif data.train:
        train_path, test_path = split(data.train)
        train, test = _read(train_path, data.label, data.features), None
    else:
        raise MarkiError("There is nothing to show the machine. Set data.train or data.generate.")
    if data.test:
        only, tested = split(data.test)
        test_path = tested or only
    if test_path and not data.holdout:
        test = _read(test_path, data.label, train.features)
        if bool(test.features) != bool(train.features):
            raise MarkiError(
                f"{train.title} and {test.title} must both be tables, or both pictures."
            )
    if (data.label or data.features) and not train.features:
        raise MarkiError(f"data.label and data.features are for tables; {train.title} is not one.")
    return train, test


def _read(path: Path, label: str | None, features: list[str] | None) -> Source:
    if not path.exists():
        raise MarkiError(f"{path} does not exist. Check the path.")
    if path.is_dir():
        return read_folder(path)
    if is_picture(path.name):
        raise MarkiError(f"{path} is one picture. Give a folder that holds a folder per class.")
    if path.suffix.lower() in (".zip", ".tar", ".tgz", ".7z"):
        raise MarkiError(f"{path} is an archive. Unpack it, and give the folder.")
    return read_idx(path) if is_idx(path.name) else read_table(path, label, features)
