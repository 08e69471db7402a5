"""The scenario's [data] table: which stimuli are shown, and how they vary."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from marki import limits
from marki.settings.fields import ON_PICTURES, Location, Need, Section, setting, where

Typeface = Literal[
    "sans", "sans-bold", "sans-italic", "serif", "serif-bold", "serif-italic",
    "mono", "mono-bold", "roman", "typewriter",
]  # fmt: skip


def _listed(value: Any) -> Any:
    """One name may stand for a list of one, and `3` for the name "3"."""
    items = value if isinstance(value, list | tuple) else [value]
    return [_spelt(item) for item in items]


def _spelt(value: Any) -> Any:
    return str(value) if type(value) is int else value


Name = Annotated[str, BeforeValidator(_spelt)]
Names = Annotated[list[str], Field(min_length=1), BeforeValidator(_listed)]
Font = Annotated[Typeface | Location, Field(union_mode="left_to_right")]
Fonts = Annotated[list[Font], Field(min_length=1), BeforeValidator(_listed)]


class Data(Section):
    """The stimuli: files of your own or generated figures, and how their copies vary."""

    train: Location | None = setting(
        None, "What to train on: a folder per class, IDX, CSV, NPZ or NPY files, or a ZIP."
    )
    subset: Name | None = setting(
        None, "Which set to read, where a folder holds several, such as EMNIST's letters."
    )
    test: Location | None = setting(None, "Stimuli of the same kind, for scoring only.")
    holdout: float | None = setting(
        None, "Share of each class that is set aside as the test set.", gt=0, lt=1
    )
    classes: Names | None = setting(
        None, "The classes to keep, in this order; or the letters or shapes to generate."
    )
    train_per_class: int | None = setting(
        None, "Train on at most this many stimuli of each class, drawn at random.", ge=1
    )
    test_per_class: int | None = setting(
        None, "Test on at most this many stimuli of each class, drawn at random.", ge=1
    )

    label: Name | None = setting(None, "A table's class column, by name or by number from 1.")
    features: Names | None = setting(
        None, "A table's feature columns, by name, by number or as a range such as 2-5."
    )
    image_shape: Annotated[list[PositiveInt], Field(max_length=3)] | None = setting(
        None,
        "Read each row as a picture of [rows, columns] or [rows, columns, channels]; "
        "[] reads it as features.",
    )

    generate: Literal["letters", "bars", "shapes", "random"] | None = setting(
        None,
        "Draw the stimuli instead of reading them from files; random is speckle, with two classes"
        " dealt by chance.",
    )
    fonts: Fonts = setting(
        ["sans-bold"],
        "Typefaces of the letters, by name or as font files.",
        needs=[where("generate", "letters")],
    )
    test_fonts: Fonts | None = setting(None, "Typefaces of the test letters, if they differ.")
    filled: bool = setting(
        False, "Draw shapes solid instead of in outline.", needs=[where("generate", "shapes")]
    )
    random_slides: int = setting(
        50, "How many there are.", within=(2, 100_000), needs=[where("generate", "random")]
    )
    first_class_times: int | None = setting(
        None,
        "Show the first class this many times as often as each other; the test slides have each"
        " figure once.",
        within=(1, 100),
        needs=[
            Need("for generated stimuli", lambda setup: bool(setup.table.generate)),
            where("holdout", None),
        ],
    )

    copies: int = setting(
        1, "Slides made of each training stimulus, each varied anew.", within=(1, limits.SLIDES)
    )
    test_copies: int | None = setting(
        None,
        "Slides made of each test stimulus. With no test set, fresh copies of the training "
        "stimuli become one.",
        within=(1, limits.SLIDES),
    )
    size: float = setting(
        1.0,
        "Share of the retina that a picture spans; less leaves room to shift.",
        within=(0.1, 1),
        needs=[ON_PICTURES],
    )
    shift_cells: int = setting(
        0, "Largest random shift, each way along each axis.", "cells", (0, limits.RETINA_SIDE)
    )
    rotation_deg: float = setting(0.0, "Largest random rotation, each way.", "deg", (0, 180))
    scale: float = setting(
        0.0, "Largest random change of size, as a share: 0.2 is 80 % to 120 %.", within=(0, 0.9)
    )
    move_test: bool = setting(
        True,
        "Shift, turn and scale the test slides too.",
        needs=[Need("where slides are shifted, turned or scaled", lambda setup: setup.table.moves)],
    )
    noise: float = setting(0.0, "Chance that a cell's light is reversed.", within=(0, 1))
    test_noise: float | None = setting(
        None, "The test slides' noise, if it differs.", within=(0, 1)
    )
    seed: int = setting(
        0,
        "Seed of the holdout and of all variation; the run's seed changes no slide.",
        ge=0,
        needs=[
            Need(
                "where something is held out, drawn or varied at random",
                lambda setup: setup.table.is_random,
            )
        ],
    )

    @property
    def is_random(self) -> bool:
        chosen = self.holdout or self.train_per_class or self.test_per_class
        speckled = self.noise or self.test_noise or self.generate == "random"
        return bool(chosen or speckled or self.moves)

    @property
    def moves(self) -> bool:
        return bool(self.shift_cells or self.rotation_deg or self.scale)

    @model_validator(mode="after")
    def _one_source_each(self) -> Self:
        if self.train and self.generate:
            raise ValueError("give data.train or data.generate, not both")
        if self.test and self.holdout:
            raise ValueError("give data.test or data.holdout, not both")
        if self.test_fonts and (self.test or self.holdout or self.generate != "letters"):
            raise ValueError(
                'data.test_fonts needs data.generate = "letters" and no other test set'
            )
        return self
