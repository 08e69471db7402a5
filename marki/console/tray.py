"""The tray of slides and the names on the lamps. A tray never changes: an edit gives a new one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from marki.common.arrays import Array, Bools, Bytes, Ints
from marki.console.serials import serial
from marki.errors import MarkiError
from marki.stimuli.camera import check_tray
from marki.stimuli.slides import Originals, Slides, Stimuli


@dataclass(frozen=True, eq=False)
class Tray:
    """A *word* is a pattern of lamps that the forcing switches can ask for.

    It is a class only while it has slides. So a lamp that stands for nothing is never given as
    the answer, here or in the saved run.
    """

    stimuli: Stimuli
    words: Bools  # (word, lamp)
    given_names: tuple[str, ...]  # of each word; "" where nobody gave one
    taught: tuple[int, ...]  # the word of each class
    first_own: int  # the slides before this one came with the machine
    serial: int = field(default_factory=serial, init=False)

    @classmethod
    def of(cls, stimuli: Stimuli, code: Bools, words: Bools | None = None) -> Self:
        """By default the words are the classes' own, or all the lamps if each class has one."""
        if words is None:
            words = np.eye(code.shape[1], dtype=np.bool_) if (code.sum(axis=1) == 1).all() else code
        number_of = {word.tobytes(): number for number, word in enumerate(words)}
        taught = tuple(number_of[word.tobytes()] for word in code)
        names = dict(zip(taught, stimuli.recipe.classes, strict=True))
        given = tuple(names.get(word, "") for word in range(len(words)))
        return cls(stimuli, words, given, taught, len(stimuli.train))

    def __len__(self) -> int:
        return len(self.stimuli.train)

    @property
    def light(self) -> Bytes:
        return self.stimuli.train.light

    @property
    def side(self) -> int:
        return self.stimuli.recipe.side

    @cached_property
    def code(self) -> Bools:
        return self.words[list(self.taught)]

    @cached_property
    def lamp_per_class(self) -> bool:
        return np.array_equal(self.words, np.eye(self.words.shape[1]))

    @property
    def is_table(self) -> bool:
        return self.stimuli.recipe.on_switches

    @cached_property
    def slide_words(self) -> Ints:
        return self._words_of(self.stimuli.train)

    @cached_property
    def names(self) -> list[str]:
        """What each word is called, whether or not it was given a name."""
        return [given or self._default_name(word) for word, given in enumerate(self.given_names)]

    def _default_name(self, word: int) -> str:
        name = f"figure {word + 1}"
        while name in self.given_names:
            name += "'"
        return name

    @property
    def free_words(self) -> list[int]:
        """Those with neither a slide nor a name."""
        named = enumerate(self.given_names)
        return [word for word, name in named if not name and word not in self.taught]

    def word_called(self, name: str) -> int | None:
        """Capitals count only where they are all that tells two names apart."""
        if name in self.names:
            return self.names.index(name)
        folded = [one.casefold() for one in self.names]
        return folded.index(name.casefold()) if name.casefold() in folded else None

    def class_of(self, lamps: Bools) -> int | None:
        """The word of the class that has these lamps, if there is one."""
        return next((word for word in self.taught if (self.words[word] == lamps).all()), None)

    def named(self, word: int, name: str) -> Self:
        if name != self.names[word] and name in self.names:
            raise MarkiError(f"Another lamp is already called {name}. Choose another name.")
        return self.with_names([*self.given_names[:word], name, *self.given_names[word + 1 :]])

    def with_names(self, given_names: Sequence[str]) -> Self:
        return replace(self, given_names=tuple(given_names))._with_classes_named()

    def added(self, light: Bytes, sources: Array, word: int) -> Self:
        check_tray(len(self) + len(light), self.stimuli.recipe.side)
        old, words = self.stimuli.train, np.append(self.slide_words, [word] * len(light))
        light, sources = np.concatenate([old.light, light]), np.append(old.names, sources)
        return self._holding(replace(old, light=light, labels=words, names=sources), self._test)

    def refiled(self, slide: int, word: int) -> Self:
        words = self.slide_words.copy()
        words[slide] = word
        return self._holding(replace(self.stimuli.train, labels=words), self._test)

    def keeping(self, kept: Bools, but_word: int | None = None) -> Self:
        """Only these slides. With `but_word`, that class's test slides go too."""
        train, test = replace(self.stimuli.train, labels=self.slide_words), self._test
        tray = self._holding(_rows(train, kept), test and _rows(test, test.labels != but_word))
        return replace(tray, first_own=int(kept[: self.first_own].sum()))

    @property
    def _test(self) -> Slides | None:
        return (test := self.stimuli.test) and replace(test, labels=self._words_of(test))

    def _words_of(self, slides: Slides) -> Ints:
        return np.array(self.taught, np.int64)[slides.labels]

    def _holding(self, train: Slides, test: Slides | None) -> Self:
        """These slides are labelled by word. Classes keep their order, and new ones come last."""
        in_use = {*train.labels.tolist(), *(test.labels.tolist() if test else ())}
        taught = [word for word in dict.fromkeys([*self.taught, *sorted(in_use)]) if word in in_use]
        label_of = np.zeros(len(self.words), np.int64)
        label_of[taught] = range(len(taught))
        stimuli = replace(
            self.stimuli,
            train=replace(train, labels=label_of[train.labels]),
            test=replace(test, labels=label_of[test.labels]) if test else None,
        )
        return replace(self, stimuli=stimuli, taught=tuple(taught))._with_classes_named()

    def _with_classes_named(self) -> Self:
        recipe = replace(self.stimuli.recipe, classes=[self.names[word] for word in self.taught])
        return replace(self, stimuli=replace(self.stimuli, recipe=recipe))


def new_numbers(kept: Bools) -> Ints:
    """Of each thing once the others have gone, and -1 for those."""
    return np.where(kept, np.cumsum(kept) - 1, -1)


def _rows(slides: Slides, kept: Bools) -> Slides:
    originals = None
    if slides.originals and (stay := kept[slides.originals.indices]).any():
        indices, pictures = slides.originals
        originals = Originals(new_numbers(kept)[indices[stay]], pictures[stay])
    columns = None if slides.columns is None else slides.columns[kept]
    return Slides(slides.light[kept], slides.labels[kept], slides.names[kept], columns, originals)
