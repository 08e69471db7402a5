"""A scenario: everything that decides a run."""

from pathlib import Path
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from marki import limits
from marki.errors import MarkiError
from marki.settings.bench_data import as_text
from marki.settings.data import Data
from marki.settings.designer import Designer
from marki.settings.fields import Section, setting
from marki.settings.hardware import (
    AUnitSettings,
    Camera,
    MachineSettings,
    Measured,
    PatchboardSettings,
    PotentiometerSettings,
    Response,
    SUnitSettings,
)
from marki.settings.learners import Learners
from marki.settings.operation import Fault, SimulationSettings, Training
from marki.settings.sweep import SweepSettings

TRY_CROSSBAR = 'Set machine.preset = "crossbar" for a machine without that limit.'


def _section(kind: type[Section]) -> Any:
    return Field(default_factory=kind.model_construct)


class Scenario(Section):
    """The keys above the first table."""

    title: str = setting("", "Shown on plots and reports", max_length=200)
    notes: str = setting("", "What to look for", max_length=5000)
    seed: int = setting(
        1, "Decides the board, the devices, the slide order and the noise", ge=0, lt=2**63
    )

    data: Data = _section(Data)
    machine: MachineSettings = _section(MachineSettings)
    camera: Camera = _section(Camera)
    s_units: SUnitSettings = _section(SUnitSettings)
    patchboard: PatchboardSettings = _section(PatchboardSettings)
    designer: Designer = _section(Designer)
    a_units: AUnitSettings = _section(AUnitSettings)
    potentiometers: PotentiometerSettings = _section(PotentiometerSettings)
    response: Response = _section(Response)
    measured: Measured = _section(Measured)
    training: Training = _section(Training)
    simulation: SimulationSettings = _section(SimulationSettings)
    learners: Learners = _section(Learners)
    sweep: SweepSettings = _section(SweepSettings)
    faults: list[Fault] = Field(default_factory=list, max_length=limits.FAULTS)

    @field_validator("measured", mode="before")
    @classmethod
    def _as_text(cls, table: Any, info: ValidationInfo) -> Any:
        travel_deg = getattr(info.data.get("potentiometers"), "travel_deg", 1.0)
        if not isinstance(table, dict):
            return table
        return {part: as_text(part, given, travel_deg) for part, given in table.items()}

    @property
    def sheets(self) -> dict[str, Path]:
        """The CSV files that describe the machine, by the setting that names each."""
        named = {f"measured.{part}": value for part, value in self.measured}
        named |= {
            "patchboard.file": self.patchboard.file,
            "training.dial_in": self.training.dial_in,
        }
        return {key: value for key, value in named.items() if isinstance(value, Path)}

    @property
    def crossbar(self) -> bool:
        return self.machine.preset == "crossbar"

    def code_style(self, classes: int) -> str:
        """`response.code`, with auto decided."""
        if self.response.code != "auto":
            return self.response.code
        lamps = limits.R_UNITS if self.crossbar else limits.MARK1_R_UNITS
        return "binary" if classes <= 2 else "one-per-class" if classes <= lamps else "separated"

    def check_preset(self) -> None:
        """Refuse what the real machine could not do, before any slide is read."""
        if self.crossbar:
            return
        for key, value, most in (
            ("camera.side_cells", self.camera.side_cells, limits.MARK1_RETINA_SIDE),
            (
                "patchboard.association_units",
                self.patchboard.association_units,
                limits.MARK1_A_UNITS,
            ),
            ("response.separated_lamps", self.response.separated_lamps, limits.MARK1_R_UNITS),
        ):
            if value > most:
                raise MarkiError(f"{key} is {value}, but the Mark I has {most}. {TRY_CROSSBAR}")
