"""What a run found, in sentences: the same for the terminal, the report, a notebook and JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from marki.analysis.outcome import Outcome
from marki.common.wording import counted, duration, listed

_MOST_NAMED, _LONGEST_NAME = 3, 40
_STANDARD_ERRORS = 2


def conclusion(outcome: Outcome) -> list[str]:
    """The chief finding first. Format 1 does not store it."""
    if stored := outcome.folder.summary.get("conclusion"):
        return str(stored).splitlines()
    return [*_accuracy(outcome), *_faults(outcome), *_classes(outcome), *_training(outcome)]


def _accuracy(outcome: Outcome) -> Iterator[str]:
    right, slides = np.count_nonzero(outcome.right), len(outcome.slides)
    of = counted(slides, "test slide" if outcome.scored == "test" else "training slide")
    guess = f"Always giving one answer would get {outcome.class_slides.max() / slides:.1%} at best."
    if outcome.untaught:
        other_way = ", with their names the other way round" if 2 * right < slides else ""
        right = max(right, slides - right)
        yield f"Untaught, the machine parts the classes on {right / slides:.1%} of {of}{other_way}."
        yield guess
        return
    if right == slides > 1:
        yield f"The machine gets all {of} right."
    else:
        yield f"The machine gets {right:,} of {of} right: {right / slides:.1%}."
    if outcome.scored == "test":
        trained = outcome.folder.summary["train_accuracy"]
        yield f"On its own training slides it gets {trained:.1%}. {guess}"
    else:
        yield f"There is no test set, so this says nothing of new slides. {guess}"


def _faults(outcome: Outcome) -> Iterator[str]:
    if not (faults := outcome.faults):
        return
    which = f"The {'faults' if faults[1:] else 'fault'} ({_listed([one.words for one in faults])})"
    them = "them" if faults[1:] else "it"
    if not (cost := outcome.fault_cost):
        how = f"For the cost, run it again without {them}." if outcome.repeatable else ""
        yield f"{which} came before the scoring. {how}".rstrip()
        return
    epochs = outcome.folder.summary["epochs"]
    without = f"without {them} the same machine gets {cost.accuracy_without:.1%}"
    if cost.epochs_without != epochs:
        without += f", in {counted(cost.epochs_without, 'epoch')} and not {epochs:,}"
    if cost.loss > _STANDARD_ERRORS * cost.standard_error:
        yield f"{which} cost {100 * cost.loss:.1f} points: {without}."
    elif cost.loss > 0:
        yield f"{which} cost {100 * cost.loss:.1f} points, which may be chance: {without}."
    else:
        yield f"{which} cost no accuracy: {without}."


def _classes(outcome: Outcome) -> Iterator[str]:
    shares, classes = outcome.class_accuracy, outcome.folder.recipe.classes

    def those_at(share: np.floating[Any]) -> str:
        names = [classes[label] for label in np.flatnonzero(shares == share)]
        return f"{share:.1%} for {'classes' if names[1:] else 'class'} {_listed(names)}"

    lowest, highest = np.nanmin(shares), np.nanmax(shares)
    if lowest < highest and not outcome.untaught:
        yield f"Its accuracy ranges from {those_at(lowest)} to {those_at(highest)}."


def _training(outcome: Outcome) -> Iterator[str]:
    trainer, training = outcome.trainer, outcome.folder.scenario.training
    run = len(trainer.epochs) - trainer.first_epoch
    latest = {entry.kind: entry for entry in outcome.journal}
    if "dial-in" in latest:
        yield "Its weights were first dialled in by the motors."
    if not run:
        if not trainer.simulation.presentations:
            yield "No slide was shown in training."
    elif outcome.stopped == "clean epoch":
        last = "the last" if training.clean_epochs == 1 else f"the last {training.clean_epochs:,}"
        yield f"Training stopped after {counted(run, 'epoch')}, as {last} needed no correction."
    elif outcome.stopped == "epoch limit":
        shown, corrected = trainer.epochs[-1][:2]
        still = f", with {corrected:,} of {shown:,} slides still corrected in the last"
        by_need = training.procedure == "error-correction" and corrected
        yield f"Training stopped at its limit of {counted(run, 'epoch')}{still if by_need else ''}."
    else:
        yield f"Training was stopped by hand in epoch {run:,} of at most {training.epochs:,}."
    if trainer.first_epoch:
        yield f"It had begun again after {counted(trainer.first_epoch, 'earlier epoch')}."
    if "ageing" in latest:
        yield f"The weights then aged for {duration(latest['ageing'].value)} before the scoring."
    if own := outcome.outside_epochs:
        yield f"A hand, or an operator of your own, gave {counted(own, 'presentation')}."


def _listed(names: Sequence[str]) -> str:
    cut = [name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…" for name in names]
    return listed(cut, most=_MOST_NAMED)
