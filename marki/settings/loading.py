"""From TOML and overrides to a checked scenario, and back."""

import datetime
import logging
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from marki import limits
from marki.bundled import SCENARIOS
from marki.errors import MarkiError, suggestion
from marki.settings.catalogue import catalogue, sections
from marki.settings.scenario import Scenario

Overrides = Mapping[str, Any]
"""Settings by dotted key, such as ``{"training.epochs": 5, "faults.0.at_s": 60}``."""

ScenarioSource = str | Path | Mapping[str, Any] | Scenario
"""A bundled scenario's name, a TOML file, its tables as a dict, or a scenario already read."""


def bundled_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SCENARIOS.glob("*.toml"))}


def load_scenario(source: ScenarioSource, overrides: Overrides | None = None) -> Scenario:
    """Read and check a scenario. Paths in `overrides` are relative to the working folder."""
    if isinstance(source, Scenario):
        scenario = source
    elif isinstance(source, Mapping):
        scenario = _validate(source, Path(), "")
    else:
        path = _find(source)
        scenario = _validate(_read_toml(path), path.parent, f"{path}: ")
    if overrides:
        scenario = overridden(scenario, overrides)
    scenario.check_preset()
    return scenario


def overridden(scenario: Scenario, overrides: Overrides) -> Scenario:
    """The scenario with some settings changed, checked against all but its preset's limits."""
    if not isinstance(overrides, Mapping):
        raise MarkiError('overrides must be a dict, such as {"training.epochs": 5}.')
    tables = scenario.model_dump(exclude_unset=True)
    for key, value in overrides.items():
        _override(tables, key, value)
    return _validate(tables, Path(), "")


def scenario_for_data(
    data: str | Path, *, test: str | Path | None = None, holdout: float | None = None
) -> Scenario:
    """The default scenario, on the user's own stimuli."""
    table = {"train": data, "test": test, "holdout": holdout}
    return load_scenario({"title": Path(data).resolve().name[:200], "data": table})


def scenario_or_data(source: ScenarioSource, overrides: Overrides | None = None) -> Scenario:
    """`load_scenario` for the commands that also take DATA in a scenario's place."""
    if isinstance(source, str | Path) and is_data(source):
        _say_which(source, "your own folder, not the bundled scenario of that name")
        source = scenario_for_data(source)
    return load_scenario(source, overrides)


def is_data(source: str | Path) -> bool:
    """Whether this names the user's stimuli. A run called after its scenario does not."""
    path = Path(source)
    earlier_run = str(source) in bundled_scenarios() and (path / "run.json").exists()
    return path.exists() and path.suffix.lower() != ".toml" and not earlier_run


def parse_value(text: str) -> Any:
    """A value typed on the command line: TOML if it is TOML, else plain text."""
    zeroed = re.sub(r"(?<![^\s,\[-])\.(?=\d+(?:[\s,\]]|$))", "0.", text)  # TOML refuses .5
    try:
        value = tomllib.loads(f"value = {zeroed}")["value"]
    except tomllib.TOMLDecodeError:
        return {"True": True, "False": False}.get(text, text)
    return text if isinstance(value, datetime.date | datetime.time) else value


def to_toml(scenario: Scenario) -> str:
    """Every setting spelled out, so that a later change of defaults cannot change the run."""
    return tomli_w.dumps(scenario.model_dump(mode="json", exclude_none=True))


def _find(name: str | Path) -> Path:
    path, bundled = Path(name), bundled_scenarios()
    if path.is_file():
        return path
    if str(name) in bundled:
        _say_which(name, "the bundled scenario. For your own folder, use marki train")
        return bundled[str(name)]
    if path.is_dir():
        raise MarkiError(f"{name} is a folder, not a scenario. For pictures, use marki train.")
    raise MarkiError(
        f"{name} is neither a file nor a bundled scenario. {suggestion(str(name), bundled)}"
    )


def _say_which(name: str | Path, meant: str) -> None:
    if str(name) in bundled_scenarios() and is_data(name):
        logging.getLogger("marki").info(f"Here, {name} is {meant}.")


def _read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > limits.SCENARIO_BYTES:
        raise MarkiError(f"{path}: a scenario is at most {limits.SCENARIO_BYTES:,} bytes of TOML.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise MarkiError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MarkiError(
            f"{path}: this is not valid TOML: {error}. Put text in straight quotes, write"
            " decimals with a point, and paths with forward slashes."
        ) from None


def _override(tables: dict[str, Any], key: str, value: Any) -> None:
    if isinstance(value, Mapping):
        for inner, inner_value in value.items():
            _override(tables, f"{key}.{inner}", inner_value)
        return
    *steps, last = key.split(".")
    table: Any = tables
    for step in steps:
        if isinstance(table, list) and step.isdecimal() and int(step) <= len(table):
            table += [{}] * (int(step) == len(table))
            table = table[int(step)]
        elif isinstance(table, dict):
            if table.get(step) is None:
                table[step] = [] if step == "faults" else {}
            table = table[step]
        else:
            table = None
    if not isinstance(table, dict):
        raise MarkiError(f"{key} is not a setting. Write section.key, or faults.0.key for a fault.")
    # numpy's numbers and tuples are what Python programs have at hand.
    value = value.tolist() if hasattr(value, "tolist") else value
    if value == "" and key in catalogue() and catalogue()[key].default is None:
        value = None  # TOML has no word for unset
    table[last] = list(value) if isinstance(value, tuple) else value


def _validate(tables: Mapping[str, Any], folder: Path, place: str) -> Scenario:
    try:
        return Scenario.model_validate(dict(tables), context={"folder": folder})
    except ValidationError as error:
        problems = dict.fromkeys(_explain(problem) for problem in error.errors()[:10])
        raise MarkiError("\n".join(place + problem for problem in problems)) from None


def _explain(problem: ErrorDetails) -> str:
    written = ".".join(map(str, problem["loc"]))
    key = ".".join(step for step in problem["loc"] if isinstance(step, str))
    match problem["type"]:
        case "extra_forbidden":
            return f"{written} is not a setting. {_nearest_setting(key)}"
        case "missing":
            return f"{written} is missing."
        case "value_error":
            return f"{written}: {problem['ctx']['error']}.".lstrip(": ")
        case "model_type":
            return f"{written} must be a table of settings, headed [{key}]."
        case "string_type" if type(problem["input"]) in (int, float, bool):
            return (
                f"""{written} must be text. Put it in quotes: '"{problem["input"]}"' after --set."""
            )
        case "list_type" if key == "faults":
            return "each fault is a table headed [[faults]], with two pairs of brackets."
    rule = problem["msg"].replace("Input should", "must", 1)
    known = catalogue().get(key)
    bounded = known and known.allowed and problem["type"].startswith(("greater", "less"))
    if known and bounded:
        rule = f"must be {known.allowed.replace(', ', ' and ')}"
    return f"{written} is {problem['input']!r:.80}, but {rule[0].lower()}{rule[1:]}."


def _nearest_setting(key: str) -> str:
    table, _, name = key.rpartition(".")
    siblings = dict(sections()).get(table, Scenario).model_fields
    if elsewhere := [known for known in catalogue() if known.rpartition(".")[2] == name]:
        return f"Did you mean {' or '.join(elsewhere)}?"
    return suggestion(name, siblings)
