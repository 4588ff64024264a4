"""Random example data for the clusterer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ._library import ArgumentError

if TYPE_CHECKING:
    import pandas as pd


def test_blobs(
    n_samples: int,
    n_dim: int,
    n_blobs: int = 4,
    mean: float = 0,
    sigma: float = 0.5,
    x_max: float = 30,
    y_max: float = 30,
) -> pd.DataFrame:
    """Returns a new table of `n_samples` points in `n_dim` dimensions, 2 or 3: x0, x1, any x2, and a weight of 1.

    In x0 and x1, the points form `n_blobs` Gaussian blobs of unit standard deviation, with centres between 0 and
    (`x_max`, `y_max`). x2 is Gaussian with `mean` and `sigma`. Uses the generator that numpy.random.seed sets.
    Thread-safe. Raises ArgumentError for another `n_dim`, no blobs, or a negative `n_samples` or `sigma`.
    """
    import pandas as pd

    if n_dim not in (2, 3):
        raise ArgumentError(f"n_dim must be 2 or 3, not {n_dim}")
    for name, value, minimum in (("n_samples", n_samples, 0), ("n_blobs", n_blobs, 1), ("sigma", sigma, 0)):
        if not value >= minimum:
            raise ArgumentError(f"{name} must be at least {minimum}, not {value}")
    centers = np.random.random((n_blobs, 2)) * (x_max, y_max)
    x0, x1 = np.random.normal(centers[np.random.permutation(n_samples) % n_blobs]).T
    columns = {"x0": x0, "x1": x1} | ({"x2": np.random.normal(mean, sigma, n_samples)} if n_dim == 3 else {})
    return pd.DataFrame(columns | {"weight": np.ones(n_samples)})


# Stops pytest from collecting it in modules that import it.
test_blobs.__test__ = False  # type: ignore[attr-defined]
