"""The tray of slides and the names on the lamps, both of which grow as a visitor teaches."""

from dataclasses import replace

import numpy as np

from marki.common.arrays import Bools, Bytes
from marki.errors import MarkiError
from marki.stimuli import Slides, Stimuli
from marki.stimuli.camera import check_tray


class Tray:
    """A *word* is a pattern of lamps that the forcing switches can ask for.

    With a lamp per class, every lamp is a word, but it becomes a class only with its first
    slide. So an untaught lamp is never given as the answer, here or in the saved run.
    """

    def __init__(self, stimuli: Stimuli, code: Bools) -> None:
        self.stimuli = stimuli
        self.lamp_per_class = bool((code.sum(axis=1) == 1).all())
        self.words = np.eye(code.shape[1], dtype=np.bool_) if self.lamp_per_class else code
        # The word of each class.
        self.taught: list[int] = (
            code.argmax(axis=1).tolist() if self.lamp_per_class else list(range(len(code)))
        )
        self.names = [""] * len(self.words)
        for word, name in zip(self.taught, stimuli.recipe.classes, strict=True):
            self.names[word] = name

    def __len__(self) -> int:
        return len(self.stimuli.train)

    @property
    def code(self) -> Bools:
        return self.words[self.taught]

    @property
    def on_switches(self) -> bool:
        return self.stimuli.recipe.on_switches

    def word_of(self, slide: int) -> int:
        return self.taught[int(self.stimuli.train.labels[slide])]

    def name(self, word: int, name: str) -> None:
        if name and name != self.names[word] and name in self.names:
            raise MarkiError(f"Another class is already called {name}. Choose another name.")
        self.names[word] = name
        self._update(self.stimuli.train)

    def label(self, word: int) -> int:
        """The number of a word's class. A word without one gets one."""
        if word not in self.taught:
            self.taught.append(word)
            self._update(self.stimuli.train)
        return self.taught.index(word)

    def add(self, light: Bytes, names: list[str], word: int) -> None:
        check_tray(len(self) + len(light), self.stimuli.recipe.side)
        old = self.stimuli.train
        self._update(
            Slides(
                np.concatenate([old.light, light]),
                np.append(old.labels, [self.label(word)] * len(light)),
                np.append(old.names, names),
                originals=old.originals,
            )
        )

    def refile(self, slide: int, word: int) -> None:
        labels = self.stimuli.train.labels.copy()
        labels[slide] = self.label(word)
        self._update(replace(self.stimuli.train, labels=labels))

    def _update(self, train: Slides) -> None:
        for word in self.taught:
            self.names[word] = self.names[word] or self._unused_name(word)
        recipe = replace(self.stimuli.recipe, classes=[self.names[word] for word in self.taught])
        self.stimuli = replace(self.stimuli, recipe=recipe, train=train)

    def _unused_name(self, word: int) -> str:
        name = f"figure {word + 1}"
        while name in self.names:
            name += "'"
        return name
