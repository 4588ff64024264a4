"""The clusterer's `clust_data` and `clust_prop`."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ._convert import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class ClusteringData:
    """`coords` has a row for each axis and then one for the weight. `results` holds the labels, or 0 before a run."""

    coords: Array
    results: Array
    n_dim: int
    n_points: int


@dataclass(frozen=True)
class Decision:
    """The values from which a run made each point a seed, an outlier or a follower."""

    rho: Array
    delta: Array
    is_seed: Array
    params: Mapping[str, Any]


class ClusterProperties:
    """One run's labels, and the values derived from them on first access.

    As in CLUEstering, two are equal if they have the same number of clusters.
    """

    def __init__(
        self, cluster_ids: Array, n_clusters: int, coords: Array, periods: Mapping[int, float], index: pd.Index | None
    ) -> None:
        self.cluster_ids = cluster_ids
        self.n_clusters = n_clusters
        self._coords = coords
        self._periods = periods
        self._index = index

    def __eq__(self, other: object) -> bool:
        return self.n_clusters == other.n_clusters if isinstance(other, ClusterProperties) else NotImplemented

    @functools.cached_property
    def points_per_cluster(self) -> Array:
        return np.bincount(self.cluster_ids[self.cluster_ids >= 0], minlength=self.n_clusters)

    @functools.cached_property
    def cluster_points(self) -> Array:
        sizes = self.points_per_cluster
        order = np.argsort(self.cluster_ids, kind="stable")[len(self.cluster_ids) - sizes.sum() :].tolist()
        ends = np.cumsum(sizes)
        return np.fromiter((order[a:b] for a, b in zip(ends - sizes, ends, strict=True)), object, self.n_clusters)

    @functools.cached_property
    def output_df(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({"cluster_ids": self.cluster_ids}, self._index)

    @functools.cached_property
    def centroids(self) -> Array:
        """NaN for a cluster without points, which an imported file can have."""
        with np.errstate(invalid="ignore"):
            means = [self._compute_means(row, self._periods.get(axis, 0)) for axis, row in enumerate(self._coords)]
        return np.stack(means, 1)

    def _compute_means(self, values: Array, period: float) -> Array:
        is_member = self.cluster_ids >= 0
        ids, members = self.cluster_ids[is_member], values[is_member].astype(np.float64)

        def sum_members(terms: Array) -> Array:
            return np.bincount(ids, terms, self.n_clusters)

        if not period:
            return np.asarray(sum_members(members) / self.points_per_cluster)
        # The offsets from the circular mean do not cross the period's boundary.
        angles = members * (2 * np.pi / period)
        origins = np.arctan2(sum_members(np.sin(angles)), sum_members(np.cos(angles))) * (period / (2 * np.pi))
        offsets = (members - origins[ids] + period / 2) % period - period / 2
        start = -period / 2 if (values < 0).any() else 0
        return np.asarray((origins + sum_members(offsets) / self.points_per_cluster - start) % period + start)
