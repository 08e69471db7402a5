"""What held a run back. Each check measures one symptom, and names the settings that may cure it.

Those are tried on a sample before they are offered.
"""

from collections.abc import Iterable
from dataclasses import replace

from marki.analysis.diagnosis import devices, retina, teaching
from marki.analysis.diagnosis.evidence import Evidence
from marki.analysis.diagnosis.finding import FLAWLESS, GOOD, Finding
from marki.analysis.diagnosis.trials import Trials

__all__ = ["Evidence", "Finding", "diagnose"]


def diagnose(case: Evidence) -> list[Finding]:
    """The findings, that with the best remedy first. A healthy run has none."""
    scores = (case.summary[key] for key in ("train_lamp_accuracy", "test_accuracy"))
    if all(score is None or score >= FLAWLESS for score in scores):
        return []
    # A fault early on the path starves all that follows, so only the earliest is named.
    unseen = (
        [*retina.blank_or_flooded(case)]
        or [*retina.garbled(case)]
        or [*retina.idle_a_units(case)]
        or [*retina.same_a_pattern(case)]
    )
    symptoms = [
        *devices.broken_parts(case),
        *unseen,
        *retina.short_exposure(case),
        *devices.end_stops(case),
        *devices.dead_pulses(case),
        *teaching.accuracy_fell(case),
    ]
    suspects = [*devices.step_size(case), *devices.backlash(case), *retina.wrong_framing(case)]
    suspects += devices.harsh_settings(case, symptoms + suspects)
    suspects += [
        *teaching.unshuffled(case),
        *teaching.forced_training(case),
        *teaching.too_few_epochs(case),
    ]

    # A symptom is a fact whether or not it can be cured. A suspect needs a remedy that helps.
    trials = Trials(case)
    findings = _tried(symptoms, trials)
    for suspect in _tried(suspects, trials):
        if suspect.gains and not any(suspect.remedies[0] in one.remedies for one in findings):
            findings.append(suspect)
    best_gain = max((one.gains[0] for one in findings if one.gains), default=0)
    if not unseen and case.summary["train_accuracy"] + best_gain < GOOD:
        too_small = [*teaching.one_to_one(case)] or [*teaching.too_few_a_units(case)]
        # More A-units make up for almost any fault, so beside one they must do far better.
        findings += [
            one for one in _tried(too_small, trials) if max(one.gains, default=0) > 3 * best_gain
        ]
    if not findings:
        findings = _tried(teaching.too_few_slides(case), trials)
    return sorted(findings, key=lambda one: -max(one.gains, default=0))


def _tried(findings: Iterable[Finding], trials: Trials) -> list[Finding]:
    """Each finding with only those of its remedies that help, the best first."""
    tried = []
    for finding in findings:
        gains = [
            (trials.gain(remedy), remedy)
            for remedy in {repr(one): one for one in finding.remedies}.values()
        ]
        helping = sorted((pair for pair in gains if pair[0]), key=lambda pair: -pair[0])
        remedies = [remedy for _, remedy in helping]
        tried.append(replace(finding, remedies=remedies, gains=[gain for gain, _ in helping]))
    return tried
