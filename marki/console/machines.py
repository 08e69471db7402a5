"""The machines that a console builds. A class shares them, since a plan never changes."""

from functools import cached_property

from marki.api.plans import MachinePlan, blank_plan, plan_from
from marki.common.progress import Progress, unwatched
from marki.console.roles import Caps, Role
from marki.errors import MarkiError, suggestion
from marki.settings.data import Data
from marki.settings.loading import Overrides, bundled_scenarios, by_dotted_key, load_scenario

# Brisk motors, so that one lesson shows on the knobs, and a margin to match.
_BLANK = {
    "title": "Your own drawings",
    "camera": {"framing": "fit"},
    "response": {"code": "one-per-class"},
    "potentiometers": {"speed_deg_per_s": 36.0},
    "training": {"pulse_ms": 700.0, "margin_v": 2.0, "final_pulse_share": 0.2},
}
_STUDENT_TRACE_VALUES = 2**17


class Machines:
    def __init__(self, overrides: Overrides | None = None) -> None:
        self.overrides = overrides or {}
        self._bundled: dict[str, MachinePlan] = {}

    @cached_property
    def blank(self) -> MachinePlan:
        """It has no data to choose from, nor for a learner to learn its weights from."""
        overrides = {
            key: value
            for key, value in by_dotted_key(self.overrides).items()
            if not key.startswith("data.") and (key != "training.dial_in" or "." in str(value))
        }
        return blank_plan(load_scenario(_BLANK, overrides))

    def bundled(self, name: str, progress: Progress = unwatched) -> MachinePlan:
        if name not in (files := bundled_scenarios()):
            raise MarkiError(f"{name} is not a bundled scenario. {suggestion(name, files)}")
        if name not in self._bundled:
            self._bundled[name] = plan_from(files[name], self.overrides, progress)
        return self._bundled[name]


def check_knobs(knobs: int, caps: Caps) -> None:
    if knobs > caps.knobs:
        raise MarkiError(
            f"This machine has {knobs:,} potentiometers, and there is room here for"
            f" {caps.knobs:,}. Use marki run and marki trace for it."
        )


def without_data_paths(plan: MachinePlan) -> MachinePlan:
    if not plan.scenario.data.train:
        return plan
    return plan._replace(scenario=plan.scenario.model_copy(update={"data": Data()}))


def for_a_student(plan: MachinePlan) -> MachinePlan:
    """Its run names none of the server's folders, and its trace is a short one."""
    check_knobs(plan.parts.motor_gain.size, caps := Role.STUDENT.caps)
    if (slides := len(plan.stimuli.train)) > caps.slides:
        raise MarkiError(
            f"This tray has {slides:,} slides, and a student's holds {caps.slides:,}. Take fewer."
        )
    plan = without_data_paths(plan)
    values = min(plan.scenario.simulation.trace_values, _STUDENT_TRACE_VALUES)
    simulation = plan.scenario.simulation.model_copy(update={"trace_values": values})
    return plan._replace(scenario=plan.scenario.model_copy(update={"simulation": simulation}))
