"""Sets the bars for junk and for passing plans a step above the last that loses a true note."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from memclean.core.verdicts import Says
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.models import Models
from memclean.judges.embedded.single_notes import junk, passing
from memclean.language.dates import last_day
from training.calibration.trials import Trial
from training.corpus import FACTS

log = logging.getLogger(__name__)

# Notebooks by other writers hold true notes that look more like junk than any here.
_LEAST_JUNK, _LEAST_AFTERWARDS = 1.25, 0.0
_STEP = 0.25  # of a logit


def fit_single_notes(trials: Sequence[Trial], models: Models, limits: Calibration) -> Calibration:
    notebooks = [trial.notebook for trial in trials]
    true = [(n, book.now) for book in notebooks for n in book.notes if book.marks[n.id] in FACTS]
    over = [note.text for note, now in true if (last_day(note.text, note.day) or now) < now]
    for name, least, ask, texts in (
        ("junk", _LEAST_JUNK, junk, [note.text for note, _ in true]),
        ("afterwards", _LEAST_AFTERWARDS, passing, over),
    ):
        for bar in count(least, _STEP):
            said = zip(texts, ask(texts, models, replace(limits, **{name: bar})), strict=True)
            if not (texts := [text for text, verdict in said if verdict.says is Says.YES]):
                break
            log.info("%s at %.2f would lose: %s", name, bar, texts)
        limits = replace(limits, **{name: bar + _STEP})
    return limits
