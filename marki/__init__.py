"""A discrete-event hardware simulation of Rosenblatt's Mark I Perceptron.

>>> import marki
>>> marki.run("alphabet").summary["train_lamp_accuracy"]
1.0
"""

from typing import TYPE_CHECKING

from marki.common.lazy import on_first_use

if TYPE_CHECKING:
    from marki.api.build import Machine as Machine
    from marki.api.build import build as build
    from marki.api.compare import Comparison as Comparison
    from marki.api.compare import compare as compare
    from marki.api.cut import cut as cut
    from marki.api.run import load_run as load_run
    from marki.api.run import resume as resume
    from marki.api.run import run as run
    from marki.api.run import train as train
    from marki.api.see import see as see
    from marki.api.stored_run import Run as Run
    from marki.api.sweep import Sweep as Sweep
    from marki.api.sweep import sweep as sweep
    from marki.api.tolerance import Tolerance as Tolerance
    from marki.api.tolerance import tolerance as tolerance
    from marki.api.wire import Design as Design
    from marki.api.wire import wire as wire
    from marki.errors import MarkiError as MarkiError

# Imported on first use, so that `marki --help` does not wait for numba.
_HOMES = {
    "Comparison": "api.compare",
    "Design": "api.wire",
    "Machine": "api.build",
    "MarkiError": "errors",
    "Run": "api.stored_run",
    "Sweep": "api.sweep",
    "Tolerance": "api.tolerance",
    "build": "api.build",
    "compare": "api.compare",
    "cut": "api.cut",
    "load_run": "api.run",
    "resume": "api.run",
    "run": "api.run",
    "see": "api.see",
    "sweep": "api.sweep",
    "tolerance": "api.tolerance",
    "train": "api.run",
    "wire": "api.wire",
}
__getattr__ = on_first_use(__name__, _HOMES)


def __dir__() -> list[str]:
    return sorted(_HOMES)
