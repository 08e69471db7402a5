"""What held a run back. Each check measures one symptom, and names the settings that cure it."""

from marki.experiments.diagnosis import devices, seeing, teaching
from marki.experiments.diagnosis.evidence import Evidence
from marki.experiments.diagnosis.finding import FLAWLESS, Finding

__all__ = ["Evidence", "Finding", "diagnose"]


def diagnose(case: Evidence) -> list[Finding]:
    """Follow the signal from the lens to the lamps. A healthy run has no findings."""
    scores = (case.summary[key] for key in ("train_lamp_accuracy", "test_accuracy"))
    if all(score is None or score >= FLAWLESS for score in scores):
        return []
    # A fault early on the path starves all that follows, so only the earliest is named.
    unseen = (
        [*seeing.blank_or_flooded(case)]
        or [*seeing.garbled(case)]
        or [*seeing.idle_a_units(case)]
        or [*seeing.same_a_pattern(case)]
    )
    causes = [
        *devices.broken_parts(case),
        *unseen,
        *seeing.short_exposure(case),
        *devices.end_stops(case),
    ]
    suspects = [*devices.backlash(case)]
    suspects += devices.harsh_settings(case, causes + suspects)
    # Beside a suspect, only a machine that is plainly too small is called so.
    slides_per_unit = 10 if suspects else 1
    causes = (
        causes
        or [*teaching.forced_training(case), *teaching.too_few_epochs(case)]
        or [*teaching.one_to_one(case)]
        or [*teaching.too_few_a_units(case, slides_per_unit), *teaching.too_few_slides(case)]
    )
    return causes + suspects
