"""What the panel shows, as JSON: its layout, which seldom changes, and a frame of its lamps."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from marki import limits
from marki.api.build import Snapshot
from marki.common.arrays import Array, Ints
from marki.common.random_streams import stream
from marki.console.console import Console
from marki.settings.loading import bundled_scenarios

_CORDS_DRAWN = 110
_SLIDES_DRAWN = 48
_BANKS = {"photocell": "cells", "lead": "board", "relay": "a_units", "knob": "pots"}


def layout(console: Console) -> dict[str, Any]:
    session, run_store = console.session, console.run_store
    scenario, parts, tray = session.scenario, session.machine.simulation.parts, session.tray
    board, train, lead_cell = parts.board, tray.stimuli.train, session.machine.snapshot().lead_cell
    cords = stream(scenario.seed, "cords drawn").permutation(len(lead_cell))[:_CORDS_DRAWN]
    return {
        "serial": console.layout_serial,
        "kiosk": not run_store,
        "title": scenario.title,
        "notes": scenario.notes,
        "side": parts.board.side,
        "a_units": len(parts.board.threshold),
        "r_units": parts.code.shape[1],
        "knob_a_unit": _packed(parts.ends[0], "i4"),
        "knob_r_unit": _packed(parts.ends[1], "i4"),
        "range_v": scenario.potentiometers.range_v,
        "travel_deg": scenario.potentiometers.travel_deg,
        "step_v": session.machine.learning_rate_v,
        "leads": len(lead_cell),
        "cords": np.c_[lead_cell[cords], board.lead_unit[cords], board.lead_sign[cords]].tolist(),
        "lamp_per_class": tray.lamp_per_class,
        "words": tray.words.astype(int).tolist(),
        "names": tray.names,
        "taught": tray.taught,
        "tray": len(tray),
        "test_slides": len(tray.stimuli.test or ()),
        "slides": [
            {"slide": slide, "word": tray.word_of(slide), "light": _packed(train.light[slide])}
            for slide in _sample_of_tray(train.labels)
        ],
        "scenarios": list(bundled_scenarios()) if run_store else [],
        "runs": run_store.runs() if run_store else [],
        "upload_bytes": limits.UPLOAD_BYTES,
    }


def _sample_of_tray(labels: Ints) -> list[int]:
    """The first slide of every class, then the second, and so on; and always the newest."""
    order = np.argsort(labels, kind="stable")
    place_in_class = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    dealt = order[np.argsort(place_in_class, kind="stable")[:_SLIDES_DRAWN]].tolist()
    return list(dict.fromkeys([*dealt, *range(len(labels))[-1:]]))


def frame(console: Console) -> dict[str, Any]:
    session, stand, tray = console.session, console.stand, console.session.tray
    machine, shown, camera = session.machine, console.shown, session.scenario.camera
    seen = machine.snapshot(console.light) if stand and not machine.busy else shown.snapshot()
    slide, blank, forced = console.slide, console.blank, shown.forced
    answers = bool(tray) and not blank
    # With nothing to see, or no class, a meter has only noise on it and its lamp would flicker.
    in_use = tray.code.any(axis=0) & answers
    return {
        "layout": console.layout_serial,
        "time_s": shown.now_us / 1e6,
        "presentations": shown.presentations,
        "corrections": shown.corrections,
        "latest": machine.presentations,
        "epochs": machine.epochs,
        "phase": machine.simulation.phase.name.lower(),
        "goal": console.pace.goal,
        "speed": console.pace.speed,
        "resting": session.resting,
        "corrected": bool(tape.drive.any()) if (tape := machine.history.last_tape) else True,
        "past": console.past is not None,
        "demonstrating": console.demonstrating,
        "unsaved": console.unsaved,
        "trouble": console.trouble,
        "stand": stand
        and {
            "serial": stand.serial,
            "name": stand.name,
            "picture": stand.picture is not None,
            "lessons": stand.lessons,
        },
        "blank": blank,
        "slide": slide,
        "answer": tray.taught[machine.answer(seen.meter_v)] if answers else None,
        "forced": console.forced,
        "light": _packed(console.light),
        "glow": _packed((seen.cell_v / camera.supply_v).clip(0, 1) * 255),
        "lit": _packed(seen.lit),
        "firing": _packed(seen.firing),
        "travel": _packed(
            seen.shaft_v / session.scenario.potentiometers.range_v, "f4"
        ),  # from -1 to 1 between the stops
        "turning": _packed(np.sign(shown.motor_drive) * ~seen.broken["seized-motor"], "i1"),
        "broken": _packed(seen.broken_in("pots")),
        "meters_v": seen.meter_v.tolist(),
        "lamps": (np.where(forced, forced > 0, seen.meter_v > 0) & in_use).tolist(),
        "driven": np.sign(forced).tolist(),
        "lamp": _brightness(console),
        "faults": {name: int(seen.broken_in(bank).sum()) for name, bank in _BANKS.items()},
        "unit": _unit(console, seen),
        "weights_sha256": shown.weights_sha256,
    }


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
        "excitation": int(seen.excited[a_unit] - seen.inhibited[a_unit]),
        "threshold": int(parts.board.threshold[a_unit]),
        "firing": bool(seen.firing[a_unit]),
        "weight_v": float(seen.weights_v[knob]),
        "seized": bool(seen.broken["seized-motor"][knob]),
    }


def _brightness(console: Console) -> float:
    """Where the dimmer stands; a hand's entry is made a microsecond ahead."""
    soon_us = console.shown.now_us + 1
    changes = [e for e in console.shown.journal if e.kind == "lamp" and e.time_us <= soon_us]
    return max(reversed(changes), key=lambda entry: entry.time_us).value if changes else 1.0


def stand_png(console: Console) -> bytes:
    stand, file = console.stand, io.BytesIO()
    picture = console.light if not stand or stand.picture is None else stand.picture
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()


def weights_csv(console: Console) -> str:
    rows = zip(*console.shown.parts.ends, console.shown.weights_v, strict=True)
    lines = (f"{knob},{a},{r},{volts:.6f}\n" for knob, (a, r, volts) in enumerate(rows))
    return "potentiometer,a_unit,r_unit,weight_v\n" + "".join(lines)


def _packed(array: Array, dtype: str = "u1") -> dict[str, str]:
    return {"dtype": dtype, "base64": base64.b64encode(array.astype(dtype).tobytes()).decode()}
