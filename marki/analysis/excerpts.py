"""Some presentations of a run, each with its whole story, for an animation."""

from collections.abc import Iterator

import numpy as np

from marki.analysis.explanation import Explanation, explain
from marki.analysis.replay import play_again, replay
from marki.common.arrays import Ints
from marki.records.folder import RunFolder

_MOST, _ONE_BY_ONE = 100, 12


def chosen_presentations(first: int, last: int) -> Ints:
    """All of a short stretch. Of a long one the first few, and then ever sparser ones."""
    if last - first < _MOST:
        return np.arange(first, last + 1)
    later = np.arange(1, _MOST - _ONE_BY_ONE + 1)
    skipped = np.rint((last - first + 1 - _MOST) * (later / later[-1]) ** 2.5).astype(np.int64)
    return first + np.arange(_MOST) + np.append(np.zeros(_ONE_BY_ONE, np.int64), skipped)


def explained(folder: RunFolder, presentations: Ints) -> Iterator[Explanation]:
    """These, which are in order, in one replay."""
    simulation, ahead = replay(folder, int(presentations[0]) - 1), presentations.tolist()
    for log in folder.logs(ahead[0], ahead[-1]):
        done = 0
        for row in np.flatnonzero(np.isin(log.presentation, ahead)).tolist():
            if row > done:
                play_again(folder, simulation, log[done:row])
            yield explain(simulation, log[row : row + 1].tape())
            done = row + 1
        if done < len(log):
            play_again(folder, simulation, log[done:])
