"""Logistic regression, with its weights in the inputs' own units."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

Rows = NDArray[np.float32]


def fit_linear(
    rows: Rows, wanted: Sequence[bool], freedom: float, shares: Sequence[float] | None = None
) -> tuple[Rows, float]:
    """Return the weights and the bias. The less `freedom`, the nearer the weights stay to zero."""
    centre, spread = rows.mean(0), rows.std(0) + 1e-6
    model = LogisticRegression(C=freedom, max_iter=300).fit(
        (rows - centre) / spread, wanted, shares
    )
    weights = model.coef_[0] / spread
    return weights.astype(np.float32), float(model.intercept_[0] - weights @ centre)
