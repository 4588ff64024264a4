"""Estimates CLUE's parameters from the data, through tools/io/hits. docs/parameters.md states the rule."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from ._adapters import list_named_columns
from ._clusterer_data import Data, convert_to_table
from ._convert import FLOAT32, FLOAT64, Array, convert_array, convert_column
from ._io_library import call_io, ffi, load_io
from ._library import ArgumentError, lib
from ._points import Points
from ._roles import ColumnChoice, RoleOptions, find_roles

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Parameters(TypedDict):
    density_radius: float
    min_density: float
    outlier_distance: float
    seeding_distance: float


def estimate_parameters(
    coords: Array, columns: Mapping[str, Array | None], density_radius: float | None, periods: Sequence[float] = ()
) -> Parameters:
    """`coords` has a contiguous row for each axis. `columns` has members of hits_columns, in their types."""
    if density_radius is not None and not 0 < density_radius < math.inf:
        raise ArgumentError(f"density_radius must be positive and finite, not {density_radius}")
    hits, estimate = ffi.new("hits_columns *"), ffi.new("hits_estimate *")
    hits.axis_count, hits.hit_count = coords.shape
    hits.axes, hits.is_double, hits.periods = [*map(ffi.from_buffer, coords)], coords.dtype == FLOAT64, list(periods)
    for name in ("weight", "sigma_noise", "layer", "event_offsets"):
        if (values := columns.get(name)) is not None:
            setattr(hits, name, ffi.from_buffer(ffi.typeof(getattr(hits, name)), values))
            if name == "event_offsets":
                hits.event_count = len(values) - 1
    call_io(load_io().hits_estimate_params, hits, density_radius or 0, estimate)
    return Parameters(
        density_radius=estimate.dc,
        min_density=estimate.kappa,
        outlier_distance=estimate.outlier_distance,
        seeding_distance=estimate.seed_distance,
    )


def _is_table(data: Any) -> bool:
    has_fields = getattr(getattr(data, "dtype", None), "names", None)
    return bool(has_fields) or isinstance(data, str | os.PathLike | Mapping) or list_named_columns(data) is not None


def _check_weight_name(name: str | None) -> None:
    """Rejects a weight that only its position selects, since the estimator reads that column as a coordinate."""
    if name is not None and not find_roles([name, "x"], [False] * 2, RoleOptions(coords=[1])).columns:
        raise ArgumentError(
            f"column {name} of X could be a coordinate or the weight: give weight=False or weight={name!r}"
        )


def _convert_rows(data: Any) -> Array:
    """Returns an array with a row for each point as one with a row for each axis."""
    rows = convert_array("X", data, FLOAT32 if getattr(data, "dtype", None) is FLOAT32 else FLOAT64)
    if rows.ndim != 1 and not (rows.ndim == 2 and 1 <= rows.shape[1] <= lib.HGCLUE_MAX_DIMENSIONS):
        raise ArgumentError(
            f"X must have a row for each point and 1 to {lib.HGCLUE_MAX_DIMENSIONS} columns, and has shape {rows.shape}"
        )
    return np.ascontiguousarray(np.atleast_2d(rows.T))


def suggest_parameters(
    X: Data,
    sample_weight: ArrayLike | None = None,
    *,
    density_radius: float | None = None,
    coords: Sequence[str | int] | None = None,
    weight: ColumnChoice | None = None,
    roles: Mapping[str, ColumnChoice] | None = None,
) -> Parameters:
    """Returns a new dict of estimates for `density_radius`, `min_density`, `outlier_distance` and `seeding_distance`.

    `X` is an array with a row for each point and a column for each coordinate. Or it is a table or a path, which is
    read with `coords`, `weight` and `roles` as `clusterer.read_data` reads it. `sample_weight` sets each point's
    weight. With `density_radius`, the other three are estimated for that radius. Requires no device. Thread-safe.
    Raises the errors of `read_table`, and ArgumentError for a value that is not finite, if no weight is positive, or if
    the last column of a data frame could be a coordinate or the weight.
    """
    options = RoleOptions(coords, weight, roles, is_positional=True)
    columns: dict[str, Array | None] = {}
    if _is_table(X):
        table = convert_to_table(X, options)
        points = Points(table, table._find_roles())
        if not options.is_explicit and list_named_columns(X) is not None:
            _check_weight_name(points.roles.columns.get("weight"))
        axes, periods, offsets = points.coords, points.roles.periods, points.find_event_offsets()
        columns = {**points.columns, "event_offsets": None if offsets is None else offsets.astype(np.uint32)}
    elif options.is_explicit:
        raise ArgumentError("coords, weight and roles select columns of a table, and X is an array; use sample_weight")
    else:
        axes, periods = _convert_rows(X), []
    if sample_weight is not None:
        columns["weight"] = weights = convert_column("sample_weight", sample_weight, FLOAT32)
        if len(weights) != axes.shape[1]:
            raise ArgumentError(f"sample_weight has {len(weights)} rows, and X has {axes.shape[1]}")
    return estimate_parameters(axes, columns, density_radius, periods)
