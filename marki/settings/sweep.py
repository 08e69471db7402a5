"""The [sweep] table: what `marki sweep` varies, how often, and what it plots."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from marki import limits
from marki.settings.fields import Need, Section, beside_scenario, setting

Measure = Literal[
    "test_accuracy", "train_accuracy", "test_lamp_accuracy", "train_lamp_accuracy",
    "agreement", "separable", "learned",
    "corrections", "presentations", "epochs", "machine_time_s",
]  # fmt: skip

_NAMES_A_FILE = re.compile(r"data\.(train|test)|patchboard\.file|measured\.\w+")
_FONT_FILE = re.compile(r".*\.(ttf|otf|ttc)", re.IGNORECASE)
_DRAWN = Need(
    "where the stimuli are generated, and something of them is random",
    lambda setup: bool(setup.scenario.data.generate and setup.scenario.data.is_random),
)


class SweepSettings(Section):
    """Many runs. Only `marki sweep` and `marki tolerance` read this table."""

    vary: dict[str, list[Any]] = setting(
        {}, "Settings, each with a list of values. Every combination is a point"
    )
    seeds: int = setting(
        10,
        "Replicates of each point; their seeds count up from the scenario's",
        ge=1,
        le=limits.SWEEP_RUNS,
    )
    ablate: bool = setting(
        False, "In place of a grid, switch each imperfection on alone and off alone"
    )
    tolerated_loss: float | None = setting(
        None,
        "In place of a grid, find the value of each imperfection that costs this much accuracy",
        "share",
        gt=0,
        lt=1,
    )
    only: list[str] | None = setting(
        None, "The imperfections, or their tables, whose limits are found. Unset: all", min_length=1
    )
    learner: str | None = setting(
        None,
        "The row of marki compare that is measured; it can be varied. Unset: the hardware, or the"
        " learners whose settings vary",
    )
    fresh_slides: bool = setting(
        False, "Draw the slides anew for each seed, which is then data.seed too", needs=[_DRAWN]
    )
    keep_runs: bool = setting(False, "Keep a run folder for each row")
    measures: list[Measure] | None = setting(
        None,
        "What is plotted and tabled; the first ranks an ablation. Unset: test and training"
        " accuracy, or without a test set, training accuracy by meters and by lamps",
        min_length=1,
        max_length=4,
    )

    @field_validator("vary", mode="before")
    @classmethod
    def _by_dotted_key(cls, table: Any, info: ValidationInfo) -> dict[str, list[Any]]:
        if not isinstance(table, Mapping):
            raise ValueError("write a table, such as { training.epochs = [5, 10] }")
        return {key: _values(key, values, info) for key, values in flattened(table)}

    @field_validator("measures", "only", mode="before")
    @classmethod
    def _one_or_several(cls, names: Any) -> Any:
        return names.split(",") if isinstance(names, str) else names

    @model_validator(mode="after")
    def _one_experiment(self) -> Self:
        if self.ablate and self.vary:
            raise ValueError("an ablation chooses its own points, so give ablate or vary, not both")
        if self.tolerated_loss and (self.ablate or self.vary):
            raise ValueError("tolerated_loss chooses its own points, so leave out vary and ablate")
        if self.fresh_slides and "data.seed" in self.vary:
            raise ValueError("fresh_slides chooses data.seed, so that cannot be varied as well")
        if self.only and not self.tolerated_loss:
            raise ValueError("only goes with tolerated_loss, as in marki tolerance")
        return self

    @property
    def kind(self) -> Literal["sweep", "ablation", "tolerance"]:
        return "tolerance" if self.tolerated_loss else "ablation" if self.ablate else "sweep"


def spelt(value: Any) -> str:
    """A value as `--set` takes it."""
    if isinstance(value, str) and not re.match(r"""[-+\d\s"'[{]|(true|false|inf|nan)$""", value):
        return value
    return _inline_toml(value)


def is_bench_text(value: Any) -> bool:
    """Bench data from Python are the text of a CSV file."""
    return isinstance(value, str) and "\n" in value


def named(key: str, value: Any, vary: Mapping[str, list[Any]]) -> str:
    """As `spelt`, but for bench data from Python, which go by their number in the sweep."""
    if not (key.startswith("measured.") and is_bench_text(value)):
        return spelt(value)
    return f"table {vary[key].index(value) + 1}" if key in vary else "table"


def _inline_toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_inline_toml(value[key])}" for key in value) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads a key with dots and no quotes as tables within tables."""
    for key, inner in table.items():
        if isinstance(inner, Mapping) and not f"{prefix}{key}".startswith("measured."):
            yield from flattened(inner, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", inner


def _values(key: str, given: Any, info: ValidationInfo) -> list[Any]:
    if key == "seed":
        raise ValueError("the seed is varied by --seeds, or by sweep.seeds")
    if key.split(".")[0] == "sweep" and key != "sweep.learner":
        raise ValueError(f"{key} changes nothing in a run of the machine")
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ValueError(f"{key} needs a list of values, in square brackets")
    values: dict[str, Any] = {}
    for one in given:
        value = _plain(key, one, info)
        if spelt(value) in values:
            raise ValueError(f"{key} has the value {spelt(value)} twice")
        if len(values) == limits.SWEEP_POINTS:
            raise ValueError(f"{key} has over {limits.SWEEP_POINTS:,} values, the limit of points")
        values[spelt(value)] = value
    if not values:
        raise ValueError(f"{key} needs at least one value")
    return list(values.values())


def _plain(key: str, value: Any, info: ValidationInfo) -> Any:
    """What TOML and JSON can hold, with each file named in full. "" stands for unset."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return [_plain(key, inner, info) for inner in value]
    if isinstance(value, str | Path) and value and not is_bench_text(value):
        is_font = key.endswith("fonts") and _FONT_FILE.fullmatch(str(value))
        is_weights = key == "training.dial_in" and "." in str(value)
        is_file = is_font or is_weights or _NAMES_A_FILE.fullmatch(key)
        return str(beside_scenario(Path(value), info) if is_file else value)
    return "" if value is None else value
