"""Whether any weights at all would let a machine read its training slides."""

from marki import limits
from marki.errors import MarkiError
from marki.hardware.parts import Parts
from marki.hardware.simulation import Simulation
from marki.settings.scenario import Scenario
from marki.stimuli import Stimuli
from marki.theory.cover import is_separable
from marki.training.scoring import look, unpacked


def separable(scenario: Scenario, stimuli: Stimuli, parts: Parts) -> bool:
    """For every R-unit, on the A-units' activity as the machine itself sees the slides."""
    slides, potentiometers = stimuli.train, len(parts.motor_gain)
    if len(slides) * potentiometers > limits.SEPARABLE_VALUES:
        raise MarkiError(
            f"The measure separable takes up to {limits.SEPARABLE_VALUES:,} slides x"
            f" potentiometers, and this is {len(slides):,} x {potentiometers:,}. Use fewer."
        )
    machine = Simulation(scenario, parts, on_switches=stimuli.recipe.on_switches)
    firing = unpacked(look(machine, slides.light, activity=True).activity, parts.wired.shape[1])
    lamps = parts.code[slides.labels].T
    return all(
        is_separable(firing[:, own], lit) for own, lit in zip(parts.wired, lamps, strict=True)
    )
