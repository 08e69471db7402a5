"""The closing summary of a run."""

import shutil
import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marki.cli.terminal import retina_lines, say, say_json, say_table
from marki.common.wording import counted, duration

if TYPE_CHECKING:
    from marki.api.stored_run import Finding, Run

_MOST_CLASSES = 30
_NOUNS = {"a_units": "A-unit", "r_units": "R-unit"} | {
    f"{noun}s": noun for noun in ("potentiometer", "presentation", "correction", "epoch")
}


def say_summary(run: "Run", *, as_json: bool, report: bool = False) -> None:
    """With `report`, also write report.html, unless the run has one already."""
    summary, line = run.summary, partial(say, err=as_json)
    line(summary["title"] or "marki", bold=True)
    say_paragraphs(run.conclusion, run.scenario.notes, err=as_json)
    if not as_json:
        _say_retinas(run)
    say_table(_figures(summary, run.scenario.machine.preset) + _by_class(run), err=as_json)
    if unreached := summary["journal_entries_not_reached"]:
        line(f"  Training ended before {unreached} of the faults and repairs were due.")
    say_diagnosis(run.diagnosis, err=as_json)
    line()
    line(f"Saved in {shortest(run.folder.path)}")
    if report:
        page = run.folder.path / "report.html" if run.has_report else run.write_report()
        line(f"Open {shortest(page)} for the whole story.")
    if run.scenario.sweep.vary or run.scenario.sweep.ablate:
        line("This was one run. For all those in the scenario's [sweep] table, use marki sweep.")
    if as_json:
        say_json(summary)


def say_paragraphs(*paragraphs: str, err: bool) -> None:
    for paragraph in filter(None, paragraphs):
        for text in [*textwrap.wrap(paragraph, 96), ""]:
            say(text, err=err)


def say_diagnosis(findings: Sequence["Finding"], *, err: bool = False) -> None:
    line = partial(say, err=err)
    if findings:
        line()
        line("What held it back", bold=True)
    for finding in findings:
        words = f"{finding.evidence} {finding.advice}"
        for text in textwrap.wrap(words, 96, initial_indent="  - ", subsequent_indent="    "):
            line(text)
        for number, (option, outcome) in enumerate(
            zip(finding.options, finding.outcomes, strict=True)
        ):
            line(f"      {'or ' if number else 'Try'} {option}")
            line(f"          ({outcome})")


def shortest(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _say_retinas(run: "Run") -> None:
    """The first slide of as many classes as fit across the terminal."""
    width = run.folder.recipe.side + 3
    count, slides = min(shutil.get_terminal_size().columns // width, 4), run.folder.stimuli.train
    labels = slides.labels.tolist()
    firsts = [labels.index(label) for label in sorted(set(labels))[:count]]
    panels = [
        [*retina_lines(run.retina(slides.light[first])), f" {run.classes[slides.labels[first]]}"]
        for first in firsts
    ]
    for parts in zip(*panels, strict=True):
        say("".join(part[: width - 1].ljust(width) for part in parts).rstrip())
    say()


def _by_class(run: "Run") -> list[tuple[str, str]]:
    shares = {name: share for name, share in run.class_accuracy.items() if share is not None}
    if len(shares) > _MOST_CLASSES or min(shares.values()) == 1:
        return []
    each = [f"{name}: {share:.1%}" for name, share in shares.items()]
    across = max(80 // (max(map(len, each)) + 2), 1)
    lines = (", ".join(each[first : first + across]) for first in range(0, len(each), across))
    return [("" if number else "By class", line) for number, line in enumerate(lines)]


def _figures(summary: dict[str, Any], preset: str) -> list[tuple[str, str]]:
    scores = [
        (title, f"{by_meters:.1%} by meters, {summary[f'{name}_lamp_accuracy']:.1%} by lamps")
        for name, title in (("train", "Training set"), ("test", "Test set"))
        if (by_meters := summary[f"{name}_accuracy"]) is not None
    ]
    machine = "{a_units}, {potentiometers}, {r_units}"
    work = "{presentations} and {corrections} in {epochs}"
    counts = {key: counted(summary[key], noun) for key, noun in _NOUNS.items()}
    times = duration(summary["machine_time_s"]), duration(summary["train_wall_s"])
    return [
        ("Machine", f"{preset}: {machine.format_map(counts)}"),
        ("Training", work.format_map(counts)),
        ("Learning rate", f"{summary['learning_rate']:.4g} V per correction in the first epoch"),
        ("Time", "{} on the machine, {} on the wall clock".format(*times)),
        *scores,
    ]
