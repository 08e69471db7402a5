"""What the panel shows, as JSON: its layout, which seldom changes, and a frame of its lamps."""

import base64
import functools
import io
from typing import Any

import numpy as np
from PIL import Image

from marki.api.build import Snapshot
from marki.api.history import brightness_at
from marki.common.arrays import Array, Ints
from marki.common.random_streams import stream
from marki.common.wording import counted
from marki.console.console import Console, Mode
from marki.console.guide import advice
from marki.console.tray import Tray
from marki.settings.loading import bundled_scenarios, read_scenario

_CORDS_DRAWN = 110
_SLIDES_AT_ONCE = 24
_CLASSES_AT_ONCE = 32
_BANKS = {"photocell": "cells", "lead": "board", "relay": "a_units", "knob": "pots"}


def layout(console: Console) -> dict[str, Any]:
    session, tray = console.session, console.session.tray
    scenario, parts, board = session.scenario, console.shown.parts, console.shown.parts.board
    cords = _cords_drawn(scenario.seed, len(board.lead_cell))
    counts = np.bincount(tray.slide_words, minlength=len(tray.words))
    return {
        "role": console.role.name.lower(),
        "frame_ms": 1000 * console.role.caps.frame_s,
        "upload_bytes": console.role.caps.upload_bytes,
        "title": scenario.title,
        "about": _about(console),
        "side": board.side,
        "a_units": len(board.threshold),
        "r_units": tray.words.shape[1],
        "knob_a_unit": packed(parts.ends[0], "i4"),
        "knob_r_unit": packed(parts.ends[1], "i4"),
        "range_v": scenario.potentiometers.range_v,
        "travel_deg": scenario.potentiometers.travel_deg,
        "step_v": session.machine.learning_rate_v,
        "leads": len(board.lead_cell),
        "cords": np.c_[board.lead_unit[cords], board.lead_sign[cords]].tolist(),
        "table": tray.is_table,
        "lamp_per_class": tray.lamp_per_class,
        "words": tray.words.astype(int).tolist(),
        "names": tray.names,
        "given_names": tray.given_names,
        "tray": len(tray),
        "test_slides": len(tray.stimuli.test or ()),
        "slides_at_once": _SLIDES_AT_ONCE,
        "classes": [
            {
                "word": word,
                "count": int(counts[word]),
                "newest": slides_of(tray, word) if place < _CLASSES_AT_ONCE else None,
            }
            for place, word in enumerate(sorted(tray.taught))
        ],
    }


def _about(console: Console) -> list[str]:
    """What the panel does with this machine, and the notes, which may be about another command."""
    tray, notes = console.session.tray, console.session.scenario.notes
    paragraphs = []
    if tray.is_table:
        paragraphs.append(
            f"Here the Mark I learns {counted(len(tray), 'row')} of a table. Each column sets the"
            " length of a bar on the stimulus switches. Press a slide in the tray to show its row,"
            " or Run to teach them all."
        )
    if "marki compare" in notes:
        notes = f"At the command line, with other learners than this panel's: {notes}"
    return [*paragraphs, notes] if notes else paragraphs


@functools.lru_cache(32)
def _cords_drawn(seed: int, leads: int) -> Ints:
    return stream(seed, "cords drawn").permutation(leads)[:_CORDS_DRAWN].copy()


def slides_of(tray: Tray, word: int, skipped: int = 0) -> dict[str, Any]:
    """Some of a class's slides, the newest first."""
    numbers = np.flatnonzero(tray.slide_words == word)[::-1][skipped:][:_SLIDES_AT_ONCE]
    return {"numbers": numbers.tolist(), "light": packed(tray.light[numbers])}


def piles(console: Console) -> dict[str, Any]:
    return {
        "piles": [
            {
                "title": pile.title,
                "count": len(pile.light),
                "light": packed(pile.light[:_SLIDES_AT_ONCE]),
                "suggested": pile.suggested,
            }
            for pile in console.piles
        ]
    }


def frame(console: Console, *, keyboard: bool = False) -> dict[str, Any]:
    session, stand, tray = console.session, console.held, console.session.tray
    machine, shown, seen = session.machine, console.shown, console.snapshot()
    scenario, answer, driven = session.scenario, console.answer(seen), shown.forced
    # With nothing to see, or no class, a meter has only noise on it and its lamp would flicker.
    in_use = tray.code.any(axis=0) & (answer is not None)
    return {
        "mode": console.mode,
        "advice": advice(console, seen, keyboard=keyboard)._asdict(),
        "undo": console.undos[-1].what if console.undos else None,
        "time_s": shown.now_us / 1e6,
        "presentations": shown.presentations,
        "corrections": shown.corrections,
        "epochs": session.epoch_of(shown.presentations) if console.past else machine.epochs,
        "latest": machine.presentations,
        "speed": console.pace.speed,
        "resting": session.resting,
        "demonstrating": console.demonstrating,
        "student": console.student,
        "handout": console.handout and len(console.handout.tray),
        "stand": stand
        and {
            "serial": stand.serial,
            "strokes": stand.strokes,
            "picture": stand.picture is not None,
            "taught": stand.lessons > 0,
        },
        "blank": console.blank,
        "slide": console.slide,
        "filed_as": console.filed_as,
        "refiles": console.refiles,
        "answer": answer,
        "forced": _on_the_switches(console),
        "light": packed(console.light),
        "glow": packed((seen.cell_v / scenario.camera.supply_v).clip(0, 1) * 255),
        "lit": packed(seen.lit),
        "broken_cells": packed(seen.broken_in("cells")),
        "cord_cells": packed(
            seen.lead_cell[_cords_drawn(scenario.seed, len(seen.lead_cell))], "i4"
        ),
        "firing": packed(seen.firing),
        "travel": packed(seen.shaft_v / scenario.potentiometers.range_v, "f4"),  # from -1 to 1
        "turning": packed(np.sign(shown.motor_drive) * ~seen.broken["seized-motor"], "i1"),
        "broken_knobs": packed(
            seen.broken_in("pots") | seen.broken_in("a_units")[shown.parts.ends[0]]
        ),
        "meters_v": seen.meter_v.tolist(),
        "lamps": (np.where(driven, driven > 0, seen.meter_v > 0) & in_use).tolist(),
        "driven": np.sign(driven).tolist(),
        "brightness": brightness_at(shown.journal, shown.now_us),
        "faults": {name: int(seen.broken_in(bank).sum()) for name, bank in _BANKS.items()},
        "unit": _unit(console, seen),
        "weights_sha256": shown.weights_sha256,
    }


def _on_the_switches(console: Console) -> int | None:
    if console.mode is Mode.HISTORY:
        return None
    return console.session.hand_word if console.forced is None else console.forced


def _unit(console: Console, seen: Snapshot) -> dict[str, Any]:
    knob, parts = console.selected, console.shown.parts
    a_unit, r_unit = (int(ends[knob]) for ends in parts.ends)
    leads = np.flatnonzero(parts.board.lead_unit == a_unit)
    columns = seen.lead_cell, parts.board.lead_sign, seen.broken["pulled-lead"]
    return {
        "knob": knob,
        "a_unit": a_unit,
        "r_unit": r_unit,
        "leads": np.column_stack([leads, *(column[leads] for column in columns)]).tolist(),
        "lead_in_hand": console.lead_in_hand,
        "excitation": int(seen.excited[a_unit] - seen.inhibited[a_unit]),
        "threshold": int(parts.board.threshold[a_unit]),
        "firing": bool(seen.firing[a_unit]),
        "jammed": bool(seen.broken_in("a_units")[a_unit]),
        "weight_v": float(seen.weights_v[knob]),
        "seized": bool(seen.broken["seized-motor"][knob]),
        "wiper_open": bool(seen.broken["open-wiper"][knob]),
    }


def machines(console: Console) -> dict[str, Any]:
    """Those that there are to choose from."""
    return {
        "scenarios": _scenario_titles(),
        "runs": console.run_store.runs() if console.run_store else [],
    }


@functools.cache
def _scenario_titles() -> dict[str, str]:
    return {name: read_scenario(file).title for name, file in bundled_scenarios().items()}


def stand_png(console: Console) -> bytes:
    stand, file = console.held, io.BytesIO()
    picture = console.light if not stand or stand.picture is None else stand.picture
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()


def weights_csv(console: Console) -> str:
    rows = zip(*console.shown.parts.ends, console.shown.weights_v, strict=True)
    lines = (f"{knob},{a},{r},{volts:.6f}\n" for knob, (a, r, volts) in enumerate(rows))
    return "potentiometer,a_unit,r_unit,weight_v\n" + "".join(lines)


def packed(array: Array, dtype: str = "u1") -> dict[str, str]:
    return {"dtype": dtype, "base64": base64.b64encode(array.astype(dtype).tobytes()).decode()}
