"""A finding, and the remedies that several checks share."""

from dataclasses import dataclass, field
from typing import Any

from marki import limits
from marki.analysis.diagnosis.evidence import Evidence
from marki.settings.catalogue import catalogue

Remedy = dict[str, Any]
"""Overrides to run with, by dotted key."""

FLAWLESS, GOOD = 0.98, 0.9  # accuracy


@dataclass(frozen=True)
class Finding:
    name: str
    evidence: str
    advice: str
    remedies: list[Remedy]  # alternatives, the best first
    gains: list[float] = field(default_factory=list)  # the accuracy that each added in its trial

    @property
    def options(self) -> list[str]:
        """Each remedy as it is typed on the command line."""
        return [" ".join(map(_option, one, one.values())) for one in self.remedies]

    @property
    def outcomes(self) -> list[str]:
        """How each remedy did. The first release tried none."""
        words = [f"{100 * gain:+.0f} points in a short trial" for gain in self.gains]
        return words or ["not tried"] * len(self.remedies)


def _option(key: str, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return f"--set {key}={'' if value is None else str(value).lower()}"
    if isinstance(value, list):
        return f'--set "{key}={value}"'  # some shells take bare brackets for a pattern
    return f"--set {key}={value:.10g}" if isinstance(value, float) else f"--set {key}={value}"


def undone(case: Evidence, *keys: str) -> list[Remedy]:
    """The remedy, if there is one, of putting these settings back to their defaults."""
    settings = (catalogue()[key] for key in keys)
    usual = {one.key: one.default for one in settings if one.value_in(case.scenario) != one.default}
    return [usual] if usual else []


def designed_board(case: Evidence) -> list[Remedy]:
    settings = case.scenario.patchboard
    drawn = settings.wiring == "random" and not settings.file
    return [{"patchboard.wiring": "designed"}] if drawn else []


def more_units(case: Evidence) -> list[Remedy]:
    settings, now = case.scenario.patchboard, case.scenario.patchboard.association_units
    room = min(limits.A_UNITS, limits.POTENTIOMETERS // case.summary["r_units"])
    more = min(max(4 * now, 512), room if case.scenario.crossbar else limits.MARK1_A_UNITS)
    counted = settings.wiring != "one-to-one" and not settings.file
    return [{"patchboard.association_units": more}] if counted and more > now else []
