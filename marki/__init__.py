"""A discrete-event hardware simulation of Rosenblatt's Mark I Perceptron.

>>> import marki
>>> marki.run("alphabet").summary["train_lamp_accuracy"]
1.0
"""

from typing import TYPE_CHECKING

from marki.lazy import on_first_use

if TYPE_CHECKING:
    from marki.api.comparing import Comparison as Comparison
    from marki.api.comparing import compare as compare
    from marki.api.cut import cut as cut
    from marki.api.run import Run as Run
    from marki.api.running import load_run as load_run
    from marki.api.running import resume as resume
    from marki.api.running import run as run
    from marki.api.running import train as train
    from marki.api.seeing import see as see
    from marki.api.sweeping import Sweep as Sweep
    from marki.api.sweeping import sweep as sweep
    from marki.api.wiring import Design as Design
    from marki.api.wiring import wire as wire
    from marki.errors import MarkiError as MarkiError

# Imported on first use, so that `marki --help` does not wait for numba.
_HOMES = {
    "Comparison": "api.comparing",
    "Design": "api.wiring",
    "MarkiError": "errors",
    "Run": "api.run",
    "Sweep": "api.sweeping",
    "compare": "api.comparing",
    "cut": "api.cut",
    "load_run": "api.running",
    "resume": "api.running",
    "run": "api.running",
    "see": "api.seeing",
    "sweep": "api.sweeping",
    "train": "api.running",
    "wire": "api.wiring",
}
__getattr__ = on_first_use(__name__, _HOMES)


def __dir__() -> list[str]:
    return sorted(_HOMES)
