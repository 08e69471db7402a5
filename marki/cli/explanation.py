"""One presentation in words."""

import textwrap
from typing import TYPE_CHECKING

import numpy as np

from marki.api.build import Explanation
from marki.cli.terminal import lamp_row, retina_lines, say, say_table
from marki.common.arrays import Bools, Ints

if TYPE_CHECKING:
    from marki.api.stored_run import Run

_EXAMPLES, _R_UNITS = 6, 16


def tell(run: "Run", story: Explanation, potentiometers: Ints | None) -> None:
    """The tables list these potentiometers and their A-units, or else a few telling ones."""
    tray = run.folder.stimuli.train
    say(f"Presentation {story.presentation:,} of {run.summary['presentations']:,}", bold=True)
    if story.slide < len(tray):
        label = run.classes[tray.labels[story.slide]]
        shown = f"slide {story.slide} ({tray.names[story.slide]}), of class {label}"
        if story.is_taught and story.taught != tray.labels[story.slide]:
            shown += f", but takes it for {run.classes[story.taught]}"
    else:
        shown = "a slide that is not in the tray"
    _paragraph(f"At {story.start_s:,.3f} s the operator shows {shown}.")
    for entry in story.journal[:_R_UNITS]:
        _paragraph(f"At {entry.time_us / 1e6:,.3f} s: {entry.words}.")
    _tell_retina(story)
    chosen = None if potentiometers is None else np.unique(story.motors.a_unit[potentiometers])
    _tell_a_units(story, chosen)
    _tell_r_units(story, run.classes)
    _tell_motors(story, potentiometers)


def _tell_retina(story: Explanation) -> None:
    retina = story.retina
    _heading("Retina")
    for line in retina_lines(retina.lit):
        say(f"  {line}")
    closed = f"{retina.lit.sum():,} of {retina.lit.size:,} S-units are closed"
    how = (
        "They are set by the stimulus switches."
        if retina.on_switches
        else f"The cells give {retina.cell_v.min():.2f} V to {retina.cell_v.max():.2f} V; a relay"
        f" pulls in above {retina.pull_in_v:.2f} V and drops out below {retina.drop_out_v:.2f} V."
    )
    exposure_ms = 1000 * (story.read_s - story.start_s)
    _paragraph(f"The lamps are read {exposure_ms:,.6g} ms later, when {closed}. {how}")


def _tell_a_units(story: Explanation, chosen: Ints | None) -> None:
    units = story.a_units
    net = units.excited - units.inhibited
    vetoed = ~units.firing & (units.excited >= units.threshold) & (net < units.threshold)
    bias = units.firing & (units.leads == 0)
    _heading("A-units")
    _paragraph(
        f"{units.firing.sum():,} of {len(net):,} fire, because their lit excitatory leads, less"
        f" their lit inhibitory ones, reach the threshold. Inhibition alone holds back"
        f" {vetoed.sum():,} more."
        + (f" Stuck relays: {units.stuck.sum():,}." if units.stuck.any() else "")
    )
    if chosen is None:
        quiet = ~units.firing & ~vetoed
        chosen = _examples(units.firing & ~bias, vetoed, quiet, bias, units.stuck)
    rows = [
        (
            f"A{a}",
            *(f"{count[a]:>9}" for count in (units.excited, units.inhibited, units.threshold)),
            ("fires" if units.firing[a] else "silent")
            + (" (stuck)" if units.stuck[a] else " (the bias: no leads)" if bias[a] else ""),
        )
        for a in chosen
    ]
    say_table([("", "  excited", "inhibited", "threshold", ""), *rows], header=True)


def _tell_r_units(story: Explanation, classes: list[str]) -> None:
    units = story.r_units
    _heading("R-units")
    _paragraph("Each adds the weights of its firing A-units, and lights if its meter is above 0.")
    rest_v = units.meter_v - units.sum_v
    listed = np.sort(np.argsort(units.correction == 0, kind="stable")[:_R_UNITS])
    rows = [
        (
            f"R{r}",
            f"{units.firing[r]:>6}",
            *(f"{units.sum_v[r]:+8.3f}", f"{rest_v[r]:+13.3f}", f"{units.meter_v[r]:+9.3f}"),
            lamp_row([units.lamps[r]]),
            "" if units.wanted is None else lamp_row([units.wanted[r]]),
            _verdict(story, r),
        )
        for r in listed
    ]
    wanted = "wanted" if story.is_taught else ""
    header = ("", "firing", " sum (V)", "offset, noise", "meter (V)", "lamp", wanted, "")
    say_table([header, *rows], header=True)
    if unlisted := len(rest_v) - len(listed):
        _paragraph(f"--json has the other {unlisted:,}.")
    verdict = "Nobody says which class is right."
    if story.is_taught:
        wrong = np.count_nonzero(units.lamps != units.wanted)
        verdict = f"The operator wants {classes[story.taught]},"
        verdict += f" and finds {wrong or 'none'} of the lamps wrong."
    _paragraph(f"The meters lie nearest class {classes[story.answer]}. {verdict}")


def _verdict(story: Explanation, r: int) -> str:
    units = story.r_units
    turn = ("turn down", "", "turn up")[units.correction[r] + 1]
    if turn and abs(units.drive[r]) < 1:
        turn += f" at {abs(units.drive[r]):.1%}"
    if units.wanted is None:
        return turn
    verdict = "right" if units.lamps[r] == units.wanted[r] else "wrong"
    if turn and verdict == "right" and story.procedure == "error-correction":
        verdict = f"right, but within {units.margin_v:g} V"
    return f"{verdict}: {turn}" if turn else verdict


def _tell_motors(story: Explanation, chosen: Ints | None) -> None:
    motors, driven = story.motors, story.motors.asked_deg != 0
    _heading("Motors")
    if not story.r_units.correction.any():
        why = "The operator only looks" if story.procedure == "look" else "Nothing needs correcting"
        _paragraph(f"{why}, so no motor runs.")
        return
    slack, seized, stopped = (
        driven & cause for cause in (motors.backlash_deg != 0, motors.seized, motors.at_stop)
    )
    procedure = "operator's own" if story.procedure == "own" else story.procedure
    asked, achieved = (np.abs(deg[driven]).sum() for deg in (motors.asked_deg, motors.achieved_deg))
    _paragraph(
        f"By the {procedure} procedure, {driven.sum():,} motors run for"
        f" {story.pulse_ms:,.6g} ms. At their rated speed they would turn {asked:,.2f}° in all; the"
        f" shafts turn {achieved:,.2f}°. Taking up backlash: {slack.sum():,}. At an end stop:"
        f" {stopped.sum():,}. Seized: {seized.sum():,}. The rest of the difference is the start"
        " lag, each motor's own speed, and any decay."
    )
    if chosen is None:
        free, by_hand = driven & ~(slack | seized | stopped), motors.by_hand_v != 0
        chosen = _examples(free, slack, stopped, seized, by_hand)
    rows = [
        (
            f"A{motors.a_unit[pot]}_R{motors.r_unit[pot]}",
            *(f"{motors.asked_deg[pot]:+9.3f}", f"{motors.achieved_deg[pot]:+12.3f}"),
            f"{motors.before_v[pot]:+7.3f} to {motors.after_v[pot]:+7.3f}",
            _remarks(story, pot),
        )
        for pot in chosen
    ]
    if rows:
        say_table([("", "asked (°)", "achieved (°)", " wiper (V)", ""), *rows], header=True)


def _remarks(story: Explanation, pot: int) -> str:
    motors = story.motors
    causes = {
        "not driven": not motors.asked_deg[pot],
        "seized": motors.seized[pot],
        "at its stop": motors.at_stop[pot],
        f"{abs(motors.backlash_deg[pot]):.3g}° lost in backlash": motors.backlash_deg[pot],
        f"{motors.by_hand_v[pot]:+.3f} V of it by hand": motors.by_hand_v[pot],
    }
    return ", ".join(words for words, holds in causes.items() if holds)


def _examples(*kinds: Bools) -> Ints:
    """The first few of each kind that occurs."""
    each = max(_EXAMPLES // max(sum(kind.any() for kind in kinds), 1), 2)
    return np.unique(np.concatenate([np.flatnonzero(kind)[:each] for kind in kinds]))


def _heading(text: str) -> None:
    say()
    say(text, bold=True)


def _paragraph(text: str) -> None:
    for line in textwrap.wrap(text, 94):
        say(f"  {line}")
