"""From TOML and overrides to a checked scenario, and back."""

import datetime
import logging
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from marki import limits
from marki.common.bundled import SCENARIOS
from marki.errors import MarkiError, suggestion
from marki.settings.catalogue import catalogue, sections
from marki.settings.ideal import imperfect_keys, with_ideal_values
from marki.settings.scenario import Scenario
from marki.settings.stored import FORMAT_VERSION, is_spelled_out
from marki.settings.sweep import flattened
from marki.settings.unused import of_a_run, refuse, unused_settings

Overrides = Mapping[str, Any]
"""Settings by dotted key, such as ``{"training.epochs": 5, "faults.0.at_s": 60}``."""

ScenarioSource = str | Path | Mapping[str, Any] | Scenario
"""A bundled scenario's name, a TOML file, its tables as a dict, or a scenario already read."""


PAIR_FILES = {"train": "pair-train.npz", "test": "pair-test.npz"}
"""(X, y) from Python has no file of its own, so a result's folder keeps it under these names."""


def bundled_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SCENARIOS.glob("*.toml"))}


def load_scenario(source: ScenarioSource, overrides: Overrides | None = None) -> Scenario:
    """Read and check a scenario. Paths in `overrides` are relative to the working folder."""
    before = read_scenario(source)
    scenario = overridden(before, overrides) if overrides else before
    scenario.check_preset()
    given, unused = by_dotted_key(overrides or {}), unused_settings(scenario)
    # A row of a sweep runs alone too, and in a grid a setting need not count at every point.
    if not scenario.sweep.vary or set(given) - {"seed"} != set(scenario.sweep.vary):
        designer = {k: unused[k] for k in given if k in unused and k.startswith("designer.")}
        refuse(of_a_run(unused) | designer)
    for key in _superseded_changes(before, scenario, given):
        logging.getLogger("marki").info(f"The scenario's {key} gives way to your settings.")
    return scenario


def read_scenario(source: ScenarioSource, *, folder: Path = Path()) -> Scenario:
    """A scenario whose values are each allowed, though they may not make a run together."""
    if isinstance(source, Scenario):
        return source
    if isinstance(source, Mapping):
        return _from_tables(source, folder, "")
    path = _find(source)
    return _from_tables(_read_toml(path), path.parent, f"{path}: ")


def overridden(scenario: Scenario, overrides: Overrides) -> Scenario:
    """The scenario with some settings changed.

    Its own settings give way where the changes leave them unused, and its imperfections where
    the changes make the machine ideal.
    """
    given = by_dotted_key(overrides)
    own = imperfect_keys() if given.get("machine.ideal") and not scenario.machine.ideal else []
    tables = _tables_without(scenario, own)
    for key, value in given.items():
        _override(tables, key, value)
    changed = _validate(tables, Path(), "")
    if unused := unused_settings(changed).keys() - given.keys():
        return _without(changed, unused - unused_settings(scenario).keys())
    return changed


def by_dotted_key(overrides: Overrides) -> dict[str, Any]:
    """Overrides with no table among their values, and in Python's own types."""
    if not isinstance(overrides, Mapping):
        raise MarkiError('overrides must be a dict, such as {"training.epochs": 5}.')
    return dict(flattened(_plain(overrides)))


def scenario_for_data(
    data: str | Path, *, test: str | Path | None = None, holdout: float | None = None
) -> Scenario:
    """The default scenario, on the user's own stimuli."""
    table = {"train": data, "test": test, "holdout": holdout}
    name = Path(os.path.realpath(data)).name[:200]
    return load_scenario(
        {"title": "(X, y)" if name == PAIR_FILES["train"] else name, "data": table}
    )


def scenario_or_data(source: ScenarioSource) -> ScenarioSource:
    """For the commands that also take DATA in a scenario's place."""
    if isinstance(source, str | Path) and is_data(source):
        _say_which(source, "your own folder, not the bundled scenario of that name")
        return scenario_for_data(source)
    return source


def note_tables_of_other_commands(overrides: Overrides | None, *tables: str) -> None:
    """One set of overrides may serve several commands, so these are not refused."""
    commands = {"learners": "compare", "sweep": "sweep"}
    given = by_dotted_key(overrides or {})
    unread = {*tables} - ({"learners"} if "training.dial_in" in given else set())
    for table in sorted({key.split(".")[0] for key in given} & unread):
        logging.getLogger("marki").warning(f"Only marki {commands[table]} reads [{table}].")


def files_named(source: ScenarioSource, scenario: Scenario) -> list[Path]:
    """The scenario's own file, and the files and folders that it names."""
    data, own = scenario.data, [Path(source)] if isinstance(source, str | Path) else []
    named = [data.train, data.test, *scenario.sheets.values()]
    return own + [path for path in named if path and path.name not in PAIR_FILES.values()]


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
        raise MarkiError(
            f"{path}: this is not UTF-8 text. Save it as UTF-8. PowerShell's > writes UTF-16, so"
            " there use: marki scenarios NAME --out FILE"
        ) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MarkiError(
            f"{path}: this is not valid TOML: {error}. Put text in straight quotes, write"
            " decimals with a point, and paths with forward slashes."
        ) from None


def _from_tables(given: Mapping[str, Any], folder: Path, place: str) -> Scenario:
    tables = _plain(given)
    if (version := tables.pop("format", 1)) not in range(1, FORMAT_VERSION + 1):
        raise MarkiError(
            f"{place}format is {version!r:.20}, and this marki reads up to {FORMAT_VERSION}."
            " Upgrade marki."
        )
    scenario = _validate(tables, folder, place)
    if not is_spelled_out(tables):
        return scenario
    # A stored scenario names everything, which is not the same as asking for it. In format 1,
    # machine.ideal overruled the rest, and what did not apply was passed over.
    if scenario.machine.ideal:
        scenario = _without(
            scenario, [k for k in imperfect_keys() if version == 1 or _is_default(scenario, k)]
        )
    if version == 1:
        if scenario.learners.inputs == "columns":  # they were never scaled
            rules = ("perceptron", "gradient_descent", "lms")
            scenario = overridden(scenario, {f"learners.{r}.normalise": "none" for r in rules})
        learners = [key for key in unused_settings(scenario) if key.startswith("learners.")]
        scenario = _without(scenario, learners)
        for part, file in tables.get("measured", {}).items():  # as Windows stored it
            if file == f"measured\\{part}.csv" and getattr(scenario.measured, part):
                scenario = overridden(
                    scenario, {f"measured.{part}": folder / "measured" / f"{part}.csv"}
                )
        if not scenario.sweep.vary:
            scenario = _without(scenario, of_a_run(unused_settings(scenario)))
    return scenario


def _is_default(scenario: Scenario, key: str) -> bool:
    return bool(catalogue()[key].value_in(scenario) == catalogue()[key].default)


def _superseded_changes(before: Scenario, after: Scenario, given: Overrides) -> list[str]:
    if after is before:
        return []
    was, now = (dict(flattened(one.model_dump(exclude_unset=True))) for one in (before, after))
    gone = (key for key in was if key not in now and key not in given and key in catalogue())
    return [key for key in gone if not _is_default(before, key)]


def _without(scenario: Scenario, keys: Iterable[str]) -> Scenario:
    return _validate(_tables_without(scenario, keys), Path(), "")


def _tables_without(scenario: Scenario, keys: Iterable[str]) -> dict[str, Any]:
    tables = scenario.model_dump(exclude_unset=True)
    for *steps, last in (key.split(".") for key in keys):
        table: Any = tables
        for step in steps:
            table = table[int(step)] if isinstance(table, list) else table.get(step, {})
        table.pop(last, None)
    return tables


def _plain(value: Any) -> Any:
    """numpy's numbers, arrays and tuples are what Python programs have at hand."""
    names = getattr(getattr(value, "dtype", None), "names", None) or getattr(value, "columns", None)
    if names is not None:  # a structured array, or a DataFrame
        return {str(name): _plain(list(value[name])) for name in names}
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _override(tables: dict[str, Any], key: str, value: Any) -> None:
    *steps, last = key.split(".")
    table: Any = tables
    for step in steps:
        if isinstance(table, list) and step.isdecimal() and int(step) <= len(table):
            if int(step) == len(table):
                table.append({})
            table = table[int(step)]
        elif isinstance(table, dict):
            if table.get(step) is None:
                table[step] = [] if step == "faults" else {}
            table = table[step]
        else:
            table = None
    if not isinstance(table, dict):
        raise MarkiError(f"{key} is not a setting. Write section.key, or faults.0.key for a fault.")
    if value == "" and key in catalogue() and catalogue()[key].default is None:
        value = None  # TOML has no word for unset
    table[last] = value


def _validate(tables: Mapping[str, Any], folder: Path, place: str) -> Scenario:
    try:
        return with_ideal_values(Scenario.model_validate(tables, context={"folder": folder}))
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
