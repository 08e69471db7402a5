"""Checks of the way from the lens to the A-units."""

import math
from collections.abc import Iterator

import numpy as np

from marki.analysis.diagnosis.evidence import Evidence
from marki.analysis.diagnosis.finding import (
    FLAWLESS,
    GOOD,
    Finding,
    Remedy,
    designed_board,
    more_units,
    undone,
)
from marki.common.arrays import Array, Bools, Ints
from marki.hardware.photocells import LEVELS

_WHITE = LEVELS - 1
_OPTICS = (
    *("camera.lamp_lux", "camera.kohm_at_10_lux", "camera.dark_kohm", "camera.load_kohm"),
    *("camera.supply_v", "camera.spread", "camera.noise_v", "s_units.hysteresis_v"),
)


def blank_or_flooded(case: Evidence) -> Iterator[Finding]:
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
            remedies + undone(case, *_OPTICS),
        )


def wrong_framing(case: Evidence) -> Iterator[Finding]:
    """auto has tried both already."""
    framing, test = case.scenario.camera.framing, case.summary["test_accuracy"]
    if (
        framing != "auto"
        and min(case.summary["train_accuracy"], 1 if test is None else test) < GOOD
    ):
        yield Finding(
            "wrong-framing",
            f"camera.framing is {framing}.",
            "Cropping to the figure hides its size and place."
            if framing == "fit"
            else "The machine must learn each figure anew at each size and place.",
            [{"camera.framing": "whole" if framing == "fit" else "fit"}],
        )


def garbled(case: Evidence) -> Iterator[Finding]:
    bright = case.light.reshape(len(case.light), -1) > case.scenario.s_units.threshold * _WHITE
    wrong = (case.as_read.lit != bright).mean()
    if wrong > 0.15 and (remedies := undone(case, *_OPTICS)):
        yield Finding(
            "garbled-retinas",
            f"{wrong:.0%} of the S-units do not follow the light on their cells.",
            "Light and dark must differ by more volts than the cells' spread and noise.",
            remedies,
        )


def short_exposure(case: Evidence) -> Iterator[Finding]:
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


def idle_a_units(case: Evidence) -> Iterator[Finding]:
    board, settings = case.parts.board, case.scenario.patchboard
    plugged = np.bincount(board.lead_unit, minlength=len(board.threshold)) > 0  # not the bias
    if not plugged.any():
        return
    activity = case.settled.firing[:, plugged].mean(axis=0)
    silent, always_on = activity == 0, activity == 1
    idle = int((silent | always_on).sum())
    too_many = 0.75 if len(case.light) >= 10 else 0.98  # a few slides leave many idle by chance
    if idle < too_many * len(activity) or case.summary["train_lamp_accuracy"] >= FLAWLESS:
        return
    remedies: list[Remedy] = []
    if settings.wiring == "random" and not settings.file:
        carried = case.settled.lit[:, board.lead_cell] * board.lead_sign.astype(np.int16)
        excitation = carried.reshape(len(carried), len(activity), -1).sum(axis=2)
        low, high = excitation.min(axis=0), excitation.max(axis=0)
        thresholds = np.arange(low.min(), high.max() + 1)
        working = [((low < threshold) & (threshold <= high)).sum() for threshold in thresholds]
        if max(working) > 1.5 * (len(activity) - idle):
            best = max(zip(working, thresholds.tolist(), strict=True))[1]
            if best != settings.threshold:
                remedies.append({"patchboard.threshold": best})
    shape = ("excitatory", "inhibitory", "threshold", "window_cells")
    remedies += undone(case, *(f"patchboard.{key}" for key in shape))
    yield Finding(
        "silent-a-units" if silent.sum() >= always_on.sum() else "always-on-a-units",
        f"Of {len(activity):,} A-units, {silent.sum():,} fire for none of {len(case.light):,}"
        f" slides and {always_on.sum():,} for all of them.",
        "An A-unit tells slides apart only if it fires for some and not for others.",
        remedies or designed_board(case),
    )


def same_a_pattern(case: Evidence) -> Iterator[Finding]:
    """Slides that no setting of the weights can tell apart."""
    lost = _doomed(np.packbits(case.settled.firing, axis=1), case.labels)
    alike = _doomed(case.light.reshape(len(case.light), -1), case.labels)
    share = max(lost.mean(), alike.mean())
    if share < max(0.02, (1 - case.summary["train_accuracy"]) / 4):
        return
    if alike.sum() > lost.sum() / 2:
        advice = "The slides themselves are the same: look for a picture filed under two classes."
        cropped = case.stimuli.recipe.framing == "fit"
        if cropped:
            advice += " If classes differ only in size or place, do not crop them."
        remedies = [{"camera.framing": "whole"}] * cropped
    else:
        advice = "The slides differ, but the patchboard does not look where they do."
        remedies = more_units(case) + designed_board(case)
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
