"""The slides that a user's operator shows: each is found in the tray, or kept beside it."""

import numpy as np
from numpy.typing import ArrayLike

from marki import limits
from marki.common.arrays import Bytes
from marki.errors import MarkiError
from marki.hardware.tape import OWN_SLIDES
from marki.stimuli import Slides
from marki.training.trainer import Trainer


class OwnSlides:
    def __init__(self, trainer: Trainer, stored: Bytes | None = None) -> None:
        self._trainer, self._side = trainer, trainer.parts.board.side
        self._room = np.zeros((0, self._side, self._side), np.uint8) if stored is None else stored
        self._count = len(self._room)
        self._indexed: Slides | None = None
        self._numbers: dict[bytes, int] = {}
        trainer.simulation.load(trainer.stimuli.train.light, own=self._room)

    @property
    def light(self) -> Bytes:
        return self._room[: self._count]

    def checked(self, slide: ArrayLike) -> Bytes:
        light, side = np.asarray(slide), self._side
        if light.dtype == np.bool_:
            light = light * np.uint8(255)
        whole = light.dtype.kind in "iu" and light.shape == (side, side)
        if not whole or (light.dtype != np.uint8 and not 0 <= light.min() <= light.max() <= 255):
            raise MarkiError(
                f"A slide is {side} x {side} whole numbers from 0 to 255, or booleans; not"
                f" {light.dtype} {light.shape}. marki.stimuli.prepare makes slides of pictures."
            )
        return light.astype(np.uint8, copy=False)

    def number_of(self, slide: ArrayLike) -> tuple[int, int]:
        """Its number on a tape, and its class, which is -1 for one that is not in the tray."""
        train = self._trainer.stimuli.train
        if isinstance(slide, int | np.integer):
            if not 0 <= (number := int(slide)) < len(train):
                raise MarkiError(f"There is no slide {slide}, only 0 to {len(train) - 1}.")
        else:
            number = self._find(self.checked(slide), train)
        return number, int(train.labels[number]) if number < OWN_SLIDES else -1

    def _find(self, light: Bytes, train: Slides) -> int:
        if self._indexed is not train:
            trays = (OWN_SLIDES, self.light), (0, train.light)
            self._numbers = {
                tray[n].tobytes(): first + n
                for first, tray in trays
                for n in reversed(range(len(tray)))
            }
            self._indexed = train
        if (key := light.tobytes()) not in self._numbers:
            self._numbers[key] = self._keep(light)
        return self._numbers[key]

    def _keep(self, light: Bytes) -> int:
        if self._count >= (most := min(limits.SLIDES, limits.SLIDE_BYTES // light.size)):
            raise MarkiError(f"A machine keeps at most {most:,} different slides of your own.")
        if self._count == len(self._room):
            more = np.zeros((self._count + 16, *light.shape), np.uint8)
            self._room = np.concatenate([self._room, more])
            self._trainer.simulation.load(self._trainer.stimuli.train.light, own=self._room)
        self._room[self._count] = light
        self._count += 1
        return OWN_SLIDES + self._count - 1
