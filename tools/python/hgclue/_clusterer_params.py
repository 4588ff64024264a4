"""Converts the four parameters of the clusterer and the estimator to a Clue, and its outputs to their conventions."""

from typing import Any

import numpy as np

from ._clue import Clue
from ._convert import Array
from ._library import ArgumentError

_PARAMETER_NAMES = {"dc": "density_radius", "kappa": "min_density", "seed_distance": "seeding_distance"}


def convert_parameters(
    density_radius: float, min_density: float, outlier_distance: float | None, seeding_distance: float | None
) -> dict[str, Any]:
    """Returns the parameters of Clue that give CLUEstering's rules."""
    return {
        "dc": float(density_radius),
        "kappa": float(min_density),
        "outlier_distance": float(density_radius if outlier_distance is None else outlier_distance),
        "seed_distance": float(density_radius if seeding_distance is None else seeding_distance),
        "inclusive": True,
        "positive_ties": True,
    }


def create_worker(**params: Any) -> Clue:
    try:
        return Clue(**params)
    except ArgumentError as error:
        name, _, cause = str(error).partition(" ")
        raise ArgumentError(f"{_PARAMETER_NAMES.get(name, name)} {cause}") from None


def convert_delta(delta: Array) -> Array:
    """Returns a copy with infinity for the library's FLT_MAX, which means that no higher point was found."""
    return np.where(delta == np.finfo(np.float32).max, np.inf, delta)
