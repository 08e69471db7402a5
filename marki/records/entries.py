"""The journal in words."""

from marki.hardware.journal import Entry

_DEVICES = {
    "dead-photocell": ("cell", "dead"),
    "stuck-on-photocell": ("cell", "stuck on"),
    "pulled-lead": ("lead", "pulled"),
    "moved-lead": ("lead", "moved"),
    "stuck-on-relay": ("A-unit", "stuck on"),
    "stuck-off-relay": ("A-unit", "stuck off"),
    "seized-motor": ("motor", "seized"),
    "open-wiper": ("wiper", "open"),
    "turned-knob": ("knob", "turned"),
}


def in_words(entry: Entry) -> str:
    """Such as "128 motors seized" or "knob 7 turned to +2.5 V"."""
    if entry.kind == "lamp":
        return f"lamp at {entry.value:.0%}"
    device, state = _DEVICES[entry.kind]
    which = (
        f"{device} {entry.units[0]}" if len(entry.units) == 1 else f"{len(entry.units):,} {device}s"
    )
    if entry.kind == "moved-lead":
        return f"{which} {state} to cell {entry.value:.0f}"
    if entry.kind == "turned-knob":
        return f"{which} {state} to {entry.value:+.3g} V"
    return f"{which} {state if entry.value > 0 else 'repaired'}"
