"""CLUE as a scikit-learn estimator. Requires the extra `hgclue[sklearn]`."""

from __future__ import annotations

import functools
import math
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClusterMixin
except ModuleNotFoundError as cause:
    raise ModuleNotFoundError(f"{cause}. hgclue.sklearn requires scikit-learn", name=cause.name) from cause
from sklearn.neighbors import KDTree
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from ._adapters import adapt_array
from ._clusterer_params import convert_delta, convert_parameters, create_worker
from ._convert import Array
from ._estimate import estimate_parameters
from ._library import ArgumentError, lib

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["CLUE"]

_DTYPES = [np.float64, np.float32]
_DISTANCES = ("density_radius", "outlier_distance", "seeding_distance")
# A density_radius or weight between 2^-10 and 2^10 needs no change of unit to be far from the library's limits.
_MAX_EXPONENT = 10
# Only the last worker is cached, because each keeps the scratch memory of its largest call.
_get_worker = functools.lru_cache(maxsize=1)(create_worker)


def _adapt_tensor(name: str, values: Any) -> Any:
    """scikit-learn converts every other input, and keeps the feature names of tables."""
    return values if hasattr(values, "__array__") or not hasattr(values, "__dlpack__") else adapt_array(name, values)


def _select_unit(magnitude: float) -> Any:
    """Returns 1, or a power of two near an extreme `magnitude`, which changes the unit without rounding."""
    exponent = math.frexp(magnitude)[1]
    return np.ldexp(1.0, exponent - 1 if abs(exponent) > _MAX_EXPONENT else 0)


def _find_subspace(X: Array) -> tuple[Array, Array]:
    """Returns an origin and HGCLUE_MAX_DIMENSIONS rows of a basis that preserves the distances between rows of `X`."""
    origin = X.mean(0, dtype=np.float64)
    _, singular_values, directions = np.linalg.svd(X - origin, full_matrices=False)
    rounding_error = np.finfo(X.dtype).eps * np.abs(X).max() * math.sqrt(X.size)
    rank = np.count_nonzero(singular_values > rounding_error + singular_values[0] * 1e-12)
    if rank > lib.HGCLUE_MAX_DIMENSIONS:
        raise ArgumentError(
            f"X has {X.shape[1]} features that span {rank} dimensions, and the max is {lib.HGCLUE_MAX_DIMENSIONS}: "
            f"reduce them first, as in make_pipeline(PCA({lib.HGCLUE_MAX_DIMENSIONS}), CLUE())"
        )
    return origin, np.pad(directions[:rank], [(0, lib.HGCLUE_MAX_DIMENSIONS - rank), (0, 0)])


class _NearestLabel:
    """Copies the training samples, and builds their tree on first use, so that `fit` does not."""

    def __init__(self, X: Array, labels: Array, max_distance: float) -> None:
        self._samples, self._labels, self._max_distance = X.copy("K"), labels.copy(), max_distance

    @functools.cached_property
    def _tree(self) -> Any:
        return KDTree(self._samples.astype(np.float64) / self._max_distance)

    def find_labels(self, X: Array) -> Array:
        distances, rows = self._tree.query(X.astype(np.float64) / self._max_distance)
        return np.where(distances[:, 0] <= 1, self._labels[rows[:, 0]], -1)


class CLUE(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Clusters samples around peaks of density. Distinct estimators may be used on distinct threads.

    The parameters are those of `hgclue.clusterer`. If `density_radius` is None, every parameter that is None is
    estimated as by `hgclue.suggest_parameters`. Otherwise only `min_density` is, and the distances default to
    `density_radius`. `fit` raises ValueError for an invalid one.

    Attributes:
        labels_: Each sample's cluster, or -1 for an outlier.
        cluster_centers_: A row for each cluster: the weighted mean of its samples.
        density_: Each sample's density.
        delta_: Each sample's distance to the nearest one of higher density; infinite if that exceeds both distances.
        density_radius_: The value that `fit` used; likewise `min_density_`, `outlier_distance_`, `seeding_distance_`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **{name: [Interval(Real, 0, None, closed="neither"), None] for name in _DISTANCES},
        "min_density": [Interval(Real, 0, None, closed="left"), None],
    }

    def __init__(
        self,
        density_radius: float | None = None,
        min_density: float | None = None,
        outlier_distance: float | None = None,
        seeding_distance: float | None = None,
    ) -> None:
        self.density_radius = density_radius
        self.min_density = min_density
        self.outlier_distance = outlier_distance
        self.seeding_distance = seeding_distance

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Clusters the rows of `X`, which it copies, and returns this estimator. `y` is ignored.

        `sample_weight` is each sample's weight in the densities, by default 1. A sample of weight 0 is left out: it has
        the label that `predict` gives, and NaN in `density_` and `delta_`. Raises ValueError for invalid data or for
        features that span more than 10 dimensions, and hgclue.Error if the device fails.
        """
        self._validate_params()
        samples = validate_data(self, _adapt_tensor("X", X), dtype=_DTYPES)
        weight = _adapt_tensor("sample_weight", sample_weight)
        weight = None if weight is None else _check_sample_weight(weight, samples, dtype=np.float64)
        if weight is None or weight.all():
            self._cluster_samples(samples, weight)
        else:
            is_used = weight != 0
            self._cluster_samples(samples[is_used], weight[is_used])
            self._add_unused_samples(samples, is_used)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Returns a new array with the label of the nearest training sample for each row of `X`.

        The label is -1 if that sample is farther than both `density_radius_` and `outlier_distance_`. The training
        samples get `labels_`. Thread-safe. Raises NotFittedError before `fit`, and ValueError for invalid data.
        """
        check_is_fitted(self, "labels_")
        return self._nearest.find_labels(validate_data(self, _adapt_tensor("X", X), dtype=_DTYPES, reset=False))

    def _resolve_parameters(self, coords: Array, weight: Array | None, weight_unit: float) -> dict[str, float]:
        defaults: dict[str, Any] = dict.fromkeys(_DISTANCES, self.density_radius)
        if self.density_radius is None or self.min_density is None:
            estimate = estimate_parameters(coords, {"weight": weight}, self.density_radius)
            estimate["min_density"] *= weight_unit
            defaults = {**estimate} if self.density_radius is None else {**estimate, **defaults}
        return {name: float(defaults[name] if value is None else value) for name, value in self.get_params().items()}

    def _cluster_samples(self, X: Array, weight: Array | None) -> None:
        is_wide = X.shape[1] > lib.HGCLUE_MAX_DIMENSIONS
        if is_wide:
            origin, basis = _find_subspace(X)
        coords = basis @ (X - origin).T if is_wide else np.ascontiguousarray(X.T)
        weight_unit = _select_unit(1 if weight is None else np.abs(weight).max())
        weight = None if weight is None else (weight / weight_unit).astype(np.float32)
        params = self._resolve_parameters(coords, weight, weight_unit)

        unit = _select_unit(params["density_radius"])
        scaled = {name: value / (unit if name in _DISTANCES else weight_unit) for name, value in params.items()}
        result = _get_worker(**convert_parameters(**scaled)).run(
            dim=coords if unit == 1 else coords / unit,
            weight=weight,
            outputs=["cluster_index", "rho", "delta", "position"],
        )

        centers = np.stack(list(result.table("clusters").values()), 1) * unit
        self.cluster_centers_: Array = (centers @ basis + origin if is_wide else centers).astype(X.dtype)
        self.labels_: Array = result.cluster_index
        self.density_: Array = result.rho * weight_unit
        self.delta_: Array = convert_delta(result.delta) * unit
        self.density_radius_, self.min_density_ = params["density_radius"], params["min_density"]
        self.outlier_distance_, self.seeding_distance_ = params["outlier_distance"], params["seeding_distance"]
        self._nearest = _NearestLabel(X, self.labels_, max(self.density_radius_, self.outlier_distance_))

    def _add_unused_samples(self, X: Array, is_used: Array) -> None:
        def merge_rows(used: Array, unused: Array | float) -> Array:
            merged = np.empty(len(X), used.dtype)
            merged[is_used], merged[~is_used] = used, unused
            return merged

        self.labels_ = merge_rows(self.labels_, self._nearest.find_labels(X[~is_used]))
        self.density_, self.delta_ = merge_rows(self.density_, np.nan), merge_rows(self.delta_, np.nan)
