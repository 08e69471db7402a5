"""A setting in plain words, for an axis, a table's heading or a sentence."""

import re

from marki.settings.catalogue import catalogue
from marki.settings.operation import Fault
from marki.settings.scenario import Scenario

# A key reads as its last part, after its table's word here, unless it has words of its own.
_TABLES = {
    "camera": "photocell",
    "s_units": "S-unit",
    "a_units": "A-unit",
    "response": "R-unit",
    "designer": "designer's",
    "measured": "measured",
}
_WORDS = {
    "data.train": "training set",
    "data.test": "test set",
    "data.train_per_class": "training stimuli per class",
    "data.test_per_class": "test stimuli per class",
    "data.random_slides": "number of slides",
    "data.first_class_times": "ratio of the classes",
    "data.copies": "copies of each stimulus",
    "data.size": "size of the figure",
    "data.shift_cells": "largest shift",
    "data.rotation_deg": "largest rotation",
    "data.scale": "largest change of size",
    "data.noise": "share of cells reversed",
    "data.test_noise": "share of test cells reversed",
    "data.seed": "seed of the data",
    "machine.preset": "machine",
    "machine.ideal": "ideal machine",
    "camera.framing": "framing",
    "camera.side_cells": "side of the retina",
    "camera.lamp_lux": "projector's light",
    "camera.kohm_at_10_lux": "photocell resistance at 10 lx",
    "camera.dark_kohm": "photocell dark resistance",
    "camera.rise_ms": "photocell rise time",
    "camera.decay_ms": "photocell decay time",
    "patchboard.file": "board",
    "patchboard.association_units": "A-units",
    "patchboard.excitatory": "excitatory leads per A-unit",
    "patchboard.inhibitory": "inhibitory leads per A-unit",
    "patchboard.threshold": "A-unit threshold",
    "patchboard.window_cells": "A-unit window",
    "patchboard.bias": "bias unit",
    "potentiometers.range_v": "wiper range",
    "potentiometers.travel_deg": "shaft travel",
    "potentiometers.speed_deg_per_s": "motor speed",
    "potentiometers.speed_spread": "spread of motor speeds",
    "potentiometers.down_speed_ratio": "speed down over speed up",
    "potentiometers.start_lag_ms": "motor start lag",
    "potentiometers.wire_wound": "wire-wound track",
    "potentiometers.wire_turns": "turns of wire",
    "potentiometers.decay_per_s": "decay of the weights",
    "potentiometers.track_kohm": "track resistance",
    "potentiometers.summing_kohm": "summing resistance",
    "response.code": "lamp code",
    "response.separated_lamps": "lamps in a code word",
    "training.start": "starting weights",
    "training.pulse_ms": "first pulse",
    "training.final_pulse_share": "last pulse over first",
    "training.trainer_error_share": "share of wrong lessons",
}
_BROKEN = {
    "dead-photocell": "photocells dead",
    "stuck-on-photocell": "photocells stuck on",
    "pulled-lead": "leads pulled",
    "stuck-relay": "A-units stuck {0.stuck}",
    "seized-motor": "motors seized",
    "open-wiper": "wipers open",
    "dimming-lamp": "projector dimmed",
}
_OF_A_FAULT = {
    "kind": "kind of fault",
    "at_s": "time of the fault",
    "for_s": "time to repair",
    "after_training": "fault after training",
    "units": "{}",
    "fraction": "share of {}",
    "stuck": "relays stuck",
    "brightness": "projector's brightness",
}
_UNIT_ENDING = re.compile(r"_(ms|s|v|deg|kohm|lux|cells)$")
_SYMBOLS = {"kohm": "k\N{GREEK CAPITAL LETTER OMEGA}", "deg": "degrees"}


def setting_words(key: str, scenario: Scenario) -> str:
    """Such as "exposure" or "share of motors seized", to stand inside a sentence."""
    table, *_, name = key.split(".") if "." in key else ("", key)
    if fault := re.fullmatch(r"faults\.(\d+)\.\w+", key):
        known = scenario.faults[int(fault[1]) : int(fault[1]) + 1]
        return _OF_A_FAULT[name].format(broken_devices(known[0]) if known else "devices broken")
    owner = key.split(".")[-2] if table == "learners" else _TABLES.get(table, "")
    return _WORDS.get(key) or f"{owner} {_UNIT_ENDING.sub('', name)}".replace("_", " ").strip()


def setting_unit(key: str) -> str:
    """Such as "ms"; empty for a count, a share or a name, of which the words say enough."""
    setting = catalogue().get(re.sub(r"\.\d+\.", ".", key))
    unit = setting.unit if setting else ""
    unspoken = unit in ("units", "leads", "lamps", "turns", "ratio") or unit.startswith("share")
    return "" if unspoken else _SYMBOLS.get(unit, unit)


def setting_label(key: str, scenario: Scenario) -> str:
    """Such as "Exposure (ms)", for an axis or a heading."""
    words, unit = setting_words(key, scenario), setting_unit(key)
    return words[0].upper() + words[1:] + (f" ({unit})" if unit else "")


def broken_devices(fault: Fault) -> str:
    """Such as "motors seized"."""
    return _BROKEN[fault.kind].format(fault)
