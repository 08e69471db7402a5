"""The end of a run: its scores, learning curve, conclusion and diagnosis, put in its folder."""

import math
from itertools import zip_longest
from typing import Any

from marki.analysis.conclusion import conclusion
from marki.analysis.diagnosis import Evidence, diagnose
from marki.analysis.epochs import EPOCH_COLUMNS, learning_curve
from marki.analysis.outcome import Outcome
from marki.common.files import replacing
from marki.common.sheets import write_sheet
from marki.training.scoring import score
from marki.training.trainer import Trainer


def conclude(trainer: Trainer, *, diagnosed: bool = True) -> dict[str, Any]:
    """Write all of a finished run but the summary, which is returned, and marks it finished."""
    assert trainer.recorder
    folder, (summary, scores) = trainer.recorder.folder, score(trainer)
    trainer.recorder.close(trainer.progress)
    folder.write_arrays("scores.npz", scores)
    with replacing(folder.path / "epochs.csv") as draft:
        tested = [None if math.isnan(share) else share for share in trainer.test_accuracy]
        rows = zip_longest(learning_curve(trainer.epochs), tested)
        write_sheet(draft, (*EPOCH_COLUMNS, "test_accuracy"), ((*row, test) for row, test in rows))
    findings = diagnose(Evidence(trainer, summary)) if diagnosed else []
    return summary | {
        "conclusion": "\n".join(conclusion(Outcome.in_hand(trainer, folder, summary))),
        "diagnosis": [vars(one) for one in findings],
    }
