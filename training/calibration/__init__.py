"""Sets the judge's figures on whole notebooks, where nearly every candidate pair is a negative."""

from pathlib import Path

from memclean.judges.embedded.cascade import Cascade
from memclean.judges.embedded.decide import Calibration
from training.calibration.outdating import fit_outdating
from training.calibration.removing import fit_removing, unfitted
from training.calibration.single_notes import fit_single_notes
from training.calibration.trials import trials


def calibrate(weights: Path, model_dir: Path | None) -> Calibration:
    """The models are run as the judge runs them, so the rounding of their weights counts too."""
    models, notebooks = Cascade(weights, model_dir), trials(model_dir)
    limits = fit_outdating(notebooks, models, unfitted(notebooks, models))
    return fit_single_notes(notebooks, models, fit_removing(notebooks, models, limits))
