"""What held a run back. Each check measures one symptom, and names the settings that cure it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from marki import limits
from marki.arrays import Array, Bools, Ints
from marki.experiments.evidence import Evidence
from marki.hardware.photocells import LEVELS
from marki.settings.catalogue import catalogue, imperfections

Remedy = dict[str, Any]
"""Overrides to run with, by dotted key."""

_WHITE = LEVELS - 1
_FLAWLESS, _GOOD = 0.98, 0.9  # accuracy
_OPTICS = (
    *("camera.lamp_lux", "camera.kohm_at_10_lux", "camera.dark_kohm", "camera.load_kohm"),
    *("camera.supply_v", "camera.spread", "camera.noise_v", "s_units.hysteresis_v"),
)


@dataclass(frozen=True)
class Finding:
    name: str
    evidence: str
    advice: str
    remedies: list[Remedy]  # alternatives, the likeliest first

    @property
    def options(self) -> list[str]:
        """Each remedy as it is typed on the command line."""
        return [" ".join(map(_option, one, one.values())) for one in self.remedies]


def _option(key: str, value: Any) -> str:
    if isinstance(value, list):
        return f'--set "{key}={value}"'  # some shells take bare brackets for a pattern
    return f"--set {key}={value:.10g}" if isinstance(value, float) else f"--set {key}={value}"


def diagnose(case: Evidence) -> list[Finding]:
    """Follow the signal from the lens to the lamps. A healthy run has no findings."""
    scores = (case.summary[key] for key in ("train_lamp_accuracy", "test_accuracy"))
    if all(score is None or score >= _FLAWLESS for score in scores):
        return []
    # A fault early on the path starves all that follows, so only the earliest is named.
    seeing = [*_retinas(case)] or [*_garbled(case)] or [*_association(case)] or [*_confusable(case)]
    causes = [*seeing, *_exposure(case), *_stops(case), *_broken_parts(case)]
    suspects = [*_backlash(case)]
    suspects += _harsh_settings(case, causes + suspects)
    causes = causes or [*_forced(case), *_cut_short(case)]
    # Beside a suspect, only a machine that is plainly too small is called so.
    causes = causes or [*_too_few_units(case, 10 if suspects else 1), *_too_few_slides(case)]
    return causes + suspects


def _retinas(case: Evidence) -> Iterator[Finding]:
    lit = case.settled.lit.mean(axis=1)
    for name, state, bad in (
        ("blank-retinas", "light next to no S-unit", lit < 0.005),
        ("flooded-retinas", "light next to every S-unit", lit > 0.98),
    ):
        if bad.mean() < 0.05 or case.on_switches:
            continue
        light = case.light[bad].reshape(bad.sum(), -1) / _WHITE
        darkest, brightest = np.median(light.min(axis=1)), np.median(light.max(axis=1))
        between = round(float(np.clip((darkest + brightest) / 2, 0.01, 0.99)), 2)
        remedies: list[Remedy] = []
        if brightest > darkest and case.stimuli.recipe.framing == "whole":
            remedies.append({"camera.framing": "fit"})
        if brightest > darkest and abs(between - case.scenario.s_units.threshold) > 0.1:
            remedies.append({"s_units.threshold": between})
        yield Finding(
            name,
            f"{bad.mean():.0%} of the slides {state}. Their light runs from {darkest:.2f} to"
            f" {brightest:.2f}, and the S-units switch at {case.scenario.s_units.threshold:g}.",
            "The S-units must switch between the figure and its ground; marki see shows both.",
            remedies + _undone(case, *_OPTICS),
        )


def _garbled(case: Evidence) -> Iterator[Finding]:
    bright = case.light.reshape(len(case.light), -1) > case.scenario.s_units.threshold * _WHITE
    wrong = (case.settled.lit != bright).mean()
    if wrong > 0.15 and (remedies := _undone(case, *_OPTICS)):
        yield Finding(
            "garbled-retinas",
            f"{wrong:.0%} of the S-units do not follow the light on their cells.",
            "Light and dark must differ by more volts than the cells' spread and noise.",
            remedies,
        )


def _exposure(case: Evidence) -> Iterator[Finding]:
    scenario = case.scenario
    cells_ms = 0 if case.on_switches else 5 * max(scenario.camera.rise_ms, scenario.camera.decay_ms)
    needed_ms = math.ceil(scenario.s_units.delay_ms + scenario.a_units.delay_ms + cells_ms) + 1
    if scenario.training.exposure_ms >= needed_ms:
        return
    wrong = (case.as_read.lit != case.settled.lit).sum(axis=1).mean()
    if wrong > 0.1 * case.settled.lit.sum(axis=1).mean():
        yield Finding(
            "short-exposure",
            f"The lamps are read {scenario.training.exposure_ms:g} ms after the slide changes, when"
            f" on average {wrong:.0f} S-units have yet to follow it.",
            f"The cells and relays need about {needed_ms:,} ms.",
            [{"training.exposure_ms": needed_ms}],
        )


def _association(case: Evidence) -> Iterator[Finding]:
    board, settings = case.parts.board, case.scenario.patchboard
    plugged = np.bincount(board.lead_unit, minlength=len(board.threshold)) > 0  # not the bias
    if not plugged.any() or len(case.light) < 10:
        return
    activity = case.settled.firing[:, plugged].mean(axis=0)
    silent, always_on = activity == 0, activity == 1
    idle = int((silent | always_on).sum())
    if idle < 0.75 * len(activity) or case.summary["train_lamp_accuracy"] >= _FLAWLESS:
        return
    remedies: list[Remedy] = []
    if settings.wiring == "random" and not settings.file:
        excitation = case.settled.excitation[:, plugged]
        low, high = excitation.min(axis=0), excitation.max(axis=0)
        thresholds = np.arange(low.min(), high.max() + 1)
        working = [((low < threshold) & (threshold <= high)).sum() for threshold in thresholds]
        if max(working) > 1.5 * (len(activity) - idle):
            best = max(zip(working, thresholds.tolist(), strict=True))[1]
            remedies += [{"patchboard.threshold": best}] * (best != settings.threshold)
    shape = ("excitatory", "inhibitory", "threshold", "window_cells")
    remedies += _undone(case, *(f"patchboard.{key}" for key in shape))
    yield Finding(
        "silent-a-units" if silent.sum() >= always_on.sum() else "always-on-a-units",
        f"Of {len(activity):,} A-units, {silent.sum():,} fire for none of {len(case.light):,}"
        f" slides and {always_on.sum():,} for all of them.",
        "An A-unit tells slides apart only if it fires for some and not for others.",
        remedies[:1] or _designed(case),
    )


def _confusable(case: Evidence) -> Iterator[Finding]:
    """Slides that no setting of the weights can tell apart."""
    lost = _doomed(np.packbits(case.settled.firing, axis=1), case.labels)
    alike = _doomed(case.light.reshape(len(case.light), -1), case.labels)
    share = max(lost.mean(), alike.mean())
    if share < max(0.02, (1 - case.summary["train_accuracy"]) / 4):
        return
    if alike.sum() > lost.sum() / 2:
        advice = "The slides themselves are the same: look for a picture filed under two classes."
        cropped = case.stimuli.recipe.framing == "fit"
        advice += " If classes differ only in size or place, do not crop them." * cropped
        remedies = [{"camera.framing": "whole"}] * cropped
    else:
        advice = "The slides differ, but the patchboard does not look where they do."
        remedies = _more_units(case) + _designed(case)
    example = case.stimuli.recipe.classes[case.labels[(lost | alike).argmax()]]
    yield Finding(
        "same-a-pattern",
        f"{share:.0%} of the slides, one of class {example!r:.40} among them, must be answered"
        " wrongly, because a slide of another class fires the very same A-units.",
        advice,
        remedies,
    )


def _doomed(patterns: Array, labels: Ints) -> Bools:
    """The slides outvoted by another class among those with their pattern."""
    _, group = np.unique([pattern.tobytes() for pattern in patterns], return_inverse=True)
    votes = np.zeros((group.max() + 1, labels.max() + 1), np.int32)
    np.add.at(votes, (group, labels), 1)
    return np.asarray(votes.argmax(axis=1)[group] != labels)


def _stops(case: Evidence) -> Iterator[Finding]:
    pots, training = case.machine.pots, case.scenario.training
    stopped = (
        np.abs(pots.shaft_uv * (pots.disconnected == 0))[case.parts.wired]
        >= 0.99 * pots.spec[0]["stop_uv"]
    )
    if stopped.mean() < 0.1:
        return
    travel_deg = case.scenario.potentiometers.travel_deg
    step_deg = case.travel_deg(round(1000 * training.pulse_ms))
    percent = 100 * step_deg / travel_deg
    shorter = [{"training.pulse_ms": _rounded(training.pulse_ms / max(percent, 4))}]
    rarer = _undone(case, "training.procedure", "training.margin_v")
    yield Finding(
        "end-stops",
        f"{stopped.mean():.0%} of the potentiometers stand at an end stop, where they can learn no"
        f" more. A first correction turns a shaft {step_deg:.3g}° of its {travel_deg:g}°.",
        "Turn the shafts less far, or less often.",
        shorter + rarer if percent > 2 else rarer or shorter,
    )


def _backlash(case: Evidence) -> Iterator[Finding]:
    pots = case.scenario.potentiometers
    step_deg = case.travel_deg(case.mean_pulse_us)
    if not case.summary["corrections"] or step_deg > pots.backlash_deg:
        return
    remedies = _undone(case, "potentiometers.backlash_deg", "potentiometers.start_lag_ms")
    # A pulse long enough to clear wide play would overshoot every weight.
    for pulse_ms in np.geomspace(case.scenario.training.pulse_ms, 6e5, 60):
        if 4 * pots.backlash_deg < case.travel_deg(round(1000 * pulse_ms)) < pots.travel_deg / 50:
            longer = {"training.pulse_ms": _rounded(pulse_ms), "training.final_pulse_share": 1}
            remedies.append(longer)
            break
    yield Finding(
        "backlash",
        f"The average correction, of {case.mean_pulse_us / 1000:.4g} ms, turns a motor"
        f" {step_deg:.2g}°, and the gears have {pots.backlash_deg:g}° of play: after each"
        " reversal, whole steps are lost.",
        "A step must be longer than the play in the gears.",
        remedies,
    )


def _broken_parts(case: Evidence) -> Iterator[Finding]:
    machine, wired = case.machine, case.parts.wired
    devices = {
        "photocells are dead or stuck on": machine.cells.dead | machine.cells.stuck_on,
        "leads are pulled": machine.board.pulled,
        "A-unit relays are stuck": machine.a_relays.stuck_on | machine.a_relays.stuck_off,
        "motors have seized": machine.pots.seized[wired],
        "wipers are open": machine.pots.disconnected[wired],
    }
    counts = [
        f"{np.count_nonzero(broken):,} of {len(broken):,} {state}"
        for state, broken in devices.items()
        if np.count_nonzero(broken) > 0.05 * len(broken)
    ]
    lamps = [entry for entry in case.journal if entry.kind == "lamp"]
    if lamps and lamps[-1].value < 0.9:
        counts.append(f"the lamp is at {lamps[-1].value:.0%}")
    if counts:
        yield Finding(
            "broken-parts",
            f"At the end of the run, {'; '.join(counts)}.",
            "The same run without faults shows what they cost.",
            [{"faults": []}] * bool(case.scenario.faults),
        )


def _harsh_settings(case: Evidence, found: list[Finding]) -> list[Finding]:
    """Imperfections set over three times as far from perfect as usual, and not yet named."""
    named = {key for finding in found for remedy in finding.remedies for key in remedy}
    perfect = imperfections() | {"training.trainer_error_share": 0}
    harmless = ("rise_ms", "decay_ms", "delay_ms", "margin_v")  # unless another check objects
    harsh = {
        key: one
        for key, one in catalogue().items()
        if key in perfect and key not in named and not key.endswith(harmless)
        if abs(one.value_in(case.scenario) - perfect[key]) > 3 * abs(one.default - perfect[key])
    }
    if not harsh or case.summary["train_accuracy"] >= _GOOD:
        return []
    values = (f"{key} is {one.value_in(case.scenario):g}" for key, one in harsh.items())
    finding = Finding(
        "harsh-settings",
        f"Far beyond the usual, {' and '.join(values)}.",
        "That makes a suspect, not a proof; marki sweep measures what a setting costs.",
        _undone(case, *harsh),
    )
    return [finding]


def _forced(case: Evidence) -> Iterator[Finding]:
    accuracy = case.summary["train_accuracy"]
    if case.scenario.training.procedure == "forced" and accuracy < _GOOD:
        yield Finding(
            "forced-training",
            f"Forced training leaves {1 - accuracy:.0%} of the training slides wrong.",
            "It reinforces right and wrong answers alike, so it never attends to the hard slides.",
            _undone(case, "training.procedure"),
        )


def _barely_trained(case: Evidence) -> bool:
    return bool(case.summary["corrections"] < 2 * case.a_units_per_r_unit)


def _cut_short(case: Evidence) -> Iterator[Finding]:
    summary, training = case.summary, case.scenario.training
    ran_out = training.procedure == "error-correction" and summary["epochs"] == training.epochs
    if ran_out and summary["train_accuracy"] < _GOOD and _barely_trained(case):
        yield Finding(
            "too-few-epochs",
            f"training.epochs is {training.epochs:,}, which ended the run after"
            f" {summary['corrections']:,} corrections.",
            "Train for longer.",
            [{"training.epochs": min(max(10 * training.epochs, 30), limits.EPOCHS)}],
        )


def _too_few_units(case: Evidence, slides_per_unit: int) -> Iterator[Finding]:
    """An R-unit with a weight for each slide could have learned them all by heart."""
    summary, slides = case.summary, len(case.stimuli.train)
    a_units = case.a_units_per_r_unit
    trained = case.scenario.training.procedure == "error-correction" and not _barely_trained(case)
    if not trained or summary["train_accuracy"] >= _GOOD or slides <= slides_per_unit * a_units:
        return
    advice, remedies = "Give the machine more A-units.", _more_units(case)
    if not case.scenario.crossbar:
        advice = "On the Mark I an A-unit serves one R-unit only."
        if designed := _designed(case):
            advice += " Make each count with a board chosen from the slides (marki wire saves one)."
        advice += " The textbook's crossbar lets every R-unit use them all."
        remedies += designed + [{"machine.preset": "crossbar"}] * (summary["r_units"] > 1)
    yield Finding(
        "too-few-a-units",
        f"An R-unit has only {a_units:,} A-units with which to sort {slides:,} slides of"
        f" {len(summary['classes']):,} classes, and {1 - summary['train_accuracy']:.0%} of them"
        " are still answered wrongly.",
        advice,
        remedies or [{"machine.preset": "crossbar", "patchboard.association_units": 2048}],
    )


def _too_few_slides(case: Evidence) -> Iterator[Finding]:
    train, test = case.summary["train_accuracy"], case.summary["test_accuracy"]
    if test is None or train < _GOOD or train - test < 0.15:
        return
    data, remedies = case.scenario.data, list[Remedy]()
    if data.train_per_class:
        remedies = [{"data.train_per_class": 10 * data.train_per_class}]
    elif data.copies == 1 and not case.on_switches:
        remedies = [{"data.copies": 20, "data.rotation_deg": 10, "data.scale": 0.1}]
    yield Finding(
        "too-few-slides",
        f"The machine gets {train:.0%} of its {len(case.stimuli.train):,} training slides right,"
        f" but only {test:.0%} of the test slides.",
        "Train on more slides that are like the test slides, or on varied copies.",
        remedies,
    )


def _undone(case: Evidence, *keys: str) -> list[Remedy]:
    """The remedy, if there is one, of putting these settings back to their defaults."""
    settings = (catalogue()[key] for key in keys)
    usual = {one.key: one.default for one in settings if one.value_in(case.scenario) != one.default}
    return [usual] if usual else []


def _designed(case: Evidence) -> list[Remedy]:
    settings = case.scenario.patchboard
    return [{"patchboard.wiring": "designed"}] * (settings.wiring == "random" and not settings.file)


def _more_units(case: Evidence) -> list[Remedy]:
    settings, now = case.scenario.patchboard, case.scenario.patchboard.association_units
    room = min(limits.A_UNITS, limits.POTENTIOMETERS // case.summary["r_units"])
    more = min(max(4 * now, 512), room if case.scenario.crossbar else limits.MARK1_A_UNITS)
    counted = settings.wiring != "one-to-one" and not settings.file
    return [{"patchboard.association_units": more}] * (counted and more > now)


def _rounded(milliseconds: float) -> float:
    return max(float(f"{milliseconds:.2g}"), 0.001)
