"""What the panel shows, as JSON: its layout, which seldom changes, and a frame of its lamps."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from marki import limits
from marki.common.arrays import Array, Ints
from marki.common.random_streams import stream
from marki.console.console import Console
from marki.hardware.banks import Machine, weights_sha256, weights_v
from marki.hardware.codes import nearest_class
from marki.hardware.device import UV_PER_V
from marki.hardware.journal import Entry, apply
from marki.hardware.operator import Phase, new_tape
from marki.hardware.r_units import lamps
from marki.hardware.simulation import Simulation
from marki.settings.loading import bundled_scenarios
from marki.training.schedule import learning_rate_v
from marki.training.scoring import copy_to_look, settled_look

_CORDS_DRAWN = 110
_SLIDES_DRAWN = 48


def layout(console: Console) -> dict[str, Any]:
    session, run_store = console.session, console.run_store
    scenario, parts, tray = session.course.scenario, session.parts, session.tray
    board, train = session.machine.board, tray.stimuli.train
    cords = stream(scenario.seed, "cords drawn").permutation(len(board.cell))[:_CORDS_DRAWN]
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
        "step_v": learning_rate_v(scenario, parts),
        "leads": len(board.cell),
        "cords": np.c_[board.cell[cords], board.unit[cords], board.sign[cords]].tolist(),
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
    machine, parts, seen = console.shown.machine, session.parts, _read_relays(console)
    (a_unit, r_unit), pots, clock = parts.ends, seen.pots, machine.clock[0]
    firing = machine.a_relays.firing  # the motors follow the pattern that was latched
    drive = machine.pots.drive[r_unit, firing[a_unit].astype(int)]
    broken = (pots.seized != 0) | (pots.disconnected != 0)
    travel = pots.shaft_uv[r_unit, a_unit] / pots.spec[0]["range_uv"]
    slide, blank, playing = console.slide, console.blank, session.playing
    answers = bool(tray) and not blank
    # With nothing to see, or no class, a meter has only noise on it and its lamp would flicker.
    in_use = tray.code.any(axis=0) & answers
    return {
        "layout": console.layout_serial,
        "time_s": console.shown.now_us / 1e6,
        "presentations": int(clock["presentations"]),
        "corrections": int(clock["corrections"]),
        "latest": session.presentations,
        "epochs": len(session.earlier_epochs) + len(session.course.epochs),
        "phase": Phase(session.simulation.operator.spec[0]["phase"] * playing).name.lower(),
        "goal": console.pace.goal,
        "speed": console.pace.speed,
        "resting": session.resting,
        "corrected": session.played is session.last_corrected,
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
        "answer": tray.taught[nearest_class(seen.r_units.meter_v, tray.code)] if answers else None,
        "forced": console.forced,
        "light": _packed(console.light),
        "glow": _packed((seen.scratch.volts / seen.cells.spec[0]["supply_v"]).clip(0, 1) * 255),
        "lit": _packed(seen.s_relays.closed),
        "firing": _packed(seen.a_relays.firing),
        "travel": _packed(travel, "f4"),  # from -1 to 1 between the stops
        "turning": _packed(np.sign(drive) * (pots.seized[r_unit, a_unit] == 0), "i1"),
        "broken": _packed(broken[r_unit, a_unit]),
        "meters_v": seen.r_units.meter_v.tolist(),
        "lamps": (lamps(seen.r_units) & in_use).tolist(),
        "driven": machine.r_units.forced.tolist(),
        "lamp": _brightness(console),
        "faults": _faults(seen, int(broken[r_unit, a_unit].sum())),
        "unit": _unit(console, seen),
        "weights_sha256": weights_sha256(machine, parts),
    }


def _read_relays(console: Console) -> Machine:
    """A twin, read at this very instant: half-risen cells, half-turned knobs and all."""
    session, shown = console.session, console.shown
    needs = session.scenario, session.parts, shown.machine
    if console.stand and not session.playing:
        return settled_look(*needs, console.light, on_switches=session.tray.on_switches)
    simulation = copy_to_look(*needs, console.light[None], session.tray.on_switches)
    machine, camera = simulation.machine, simulation.scenario.camera
    # An entry that names no motor still brings them all up to its instant.
    apply(Entry(shown.now_us, "seized-motor", (), 0), machine, session.parts, camera)
    machine.clock[0]["now_us"] = shown.now_us
    machine.clock[0]["presentations"] = shown.machine.clock[0]["presentations"]  # its own noise
    simulation.operator.spec[0]["exposure_us"] = 1
    simulation = Simulation(simulation.scenario, session.parts, machine, simulation.operator)
    simulation.play(new_tape(machine, np.arange(1)))
    return machine


def _unit(console: Console, seen: Machine) -> dict[str, Any]:
    knob, board = console.selected, seen.board
    a_unit, r_unit = (int(ends[knob]) for ends in console.session.parts.ends)
    leads = np.flatnonzero(board.unit == a_unit)
    return {
        "knob": knob,
        "a_unit": a_unit,
        "r_unit": r_unit,
        "leads": np.c_[leads, board.cell[leads], board.sign[leads], board.pulled[leads]].tolist(),
        "excitation": int(board.excitation[a_unit]),
        "threshold": int(seen.a_relays.threshold[a_unit]),
        "firing": bool(seen.a_relays.firing[a_unit]),
        "weight_v": int(seen.pots.wiper_uv[r_unit, a_unit]) / UV_PER_V,
        "seized": bool(seen.pots.seized[r_unit, a_unit]),
    }


def _brightness(console: Console) -> float:
    """Where the dimmer stands; a hand's entry is made a microsecond ahead."""
    soon_us = console.shown.now_us + 1
    changes = [e for e in console.shown.journal if e.kind == "lamp" and e.time_us <= soon_us]
    return max(reversed(changes), key=lambda entry: entry.time_us).value if changes else 1.0


def _faults(machine: Machine, knobs: int) -> dict[str, int]:
    cells, relays = machine.cells, machine.a_relays
    return {
        "photocell": int(np.count_nonzero(cells.dead | cells.stuck_on)),
        "lead": int(np.count_nonzero(machine.board.pulled)),
        "relay": int(np.count_nonzero(relays.stuck_on | relays.stuck_off)),
        "knob": knobs,
    }


def stand_png(console: Console) -> bytes:
    stand, file = console.stand, io.BytesIO()
    picture = console.light if not stand or stand.picture is None else stand.picture
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()


def weights_csv(console: Console) -> str:
    parts = console.session.parts
    rows = zip(*parts.ends, weights_v(console.shown.machine, parts), strict=True)
    lines = (f"{knob},{a},{r},{volts:.6f}\n" for knob, (a, r, volts) in enumerate(rows))
    return "potentiometer,a_unit,r_unit,weight_v\n" + "".join(lines)


def _packed(array: Array, dtype: str = "u1") -> dict[str, str]:
    return {"dtype": dtype, "base64": base64.b64encode(array.astype(dtype).tobytes()).decode()}
