"""CLUE under the names and defaults of CLUEstering. docs/cluestering.md lists the differences."""

from __future__ import annotations

import functools
import math
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._backends import check_backend, find_device, list_backend_devices
from ._clue import Precision
from ._clusterer_data import (
    Data,
    convert_to_table,
    copy_passthrough_columns,
    get_index,
    list_result_columns,
    read_cluster_ids,
)
from ._clusterer_params import convert_delta, convert_parameters, create_worker
from ._clusterer_result import ClusteringData, ClusterProperties, Decision
from ._convert import Array, convert_column
from ._library import ArgumentError, Error, InputError
from ._plot import Plot, Style
from ._points import Points
from ._roles import ColumnChoice, RoleOptions
from ._table_file import write_csv

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

_KERNELS = {
    "flat": ("flat", ("neighbour_weight",)),
    "exp": ("exponential", ("kernel_decay", "kernel_amplitude")),
    "gaus": ("gaussian", ("kernel_sigma", "kernel_amplitude")),
}
# The library's metric, and the parameter that has an entry for each axis.
_METRICS = {
    "euclidean": ("euclidean", None),
    "manhattan": ("manhattan", None),
    "chebyshev": ("chebyshev", None),
    "weighted_euclidean": ("weighted_euclidean", "metric_weights"),
    "weighted_chebyshev": ("weighted_chebyshev", "metric_weights"),
    "periodic_euclidean": ("euclidean", "period"),
}
# Cached, because scripts often create a clusterer for each event.
_get_worker = functools.lru_cache(maxsize=8)(create_worker)


class _StateError(Error, RuntimeError):
    """A call is out of order. CLUEstering raises RuntimeError for that."""


def _get_result_path(directory: str | os.PathLike[str], file_name: str) -> Path:
    return Path(directory, f"{file_name.removesuffix('.csv')}.csv")


def _compute_event_offsets(sizes: ArrayLike, point_count: int) -> Array:
    offsets = np.append(0, np.cumsum(convert_column("batch_sample_sizes", sizes, np.dtype(np.uint32)), dtype=np.int64))
    if offsets[-1] != point_count:
        raise ArgumentError(f"batch_sample_sizes adds up to {offsets[-1]}, and there are {point_count} points")
    return offsets


class clusterer:
    """Reads points, clusters them and plots the result, with CLUEstering's interface. For one thread at a time.

    The arguments are those of `set_params`, and `precision` is as for Clue. The clusterer owns the arrays that its
    properties return. A property raises Error before `read_data` or, for a result, before `run_clue`.
    """

    def __init__(
        self,
        density_radius: float,
        min_density: float,
        outlier_distance: float | None = None,
        seeding_distance: float | None = None,
        *,
        precision: Precision = "auto",
    ) -> None:
        self._precision = precision
        self.set_params(density_radius, min_density, outlier_distance, seeding_distance)
        self.wrapped: list[bool] | None = None
        self._kernel: dict[str, Any] = {}
        self._metric: dict[str, Any] = {}
        self._input: Points | None = None
        self._result: ClusterProperties | None = None
        self._last_decision: Decision | None = None

    def set_params(
        self,
        density_radius: float,
        min_density: float,
        outlier_distance: float | None = None,
        seeding_distance: float | None = None,
    ) -> None:
        """Sets CLUE's dc, kappa, outlier distance and seed distance. Both distances default to `density_radius`.

        Raises ArgumentError for an invalid value. A `density_radius` of 0 is a placeholder, which `run_clue` rejects.
        """
        params = convert_parameters(density_radius, min_density, outlier_distance, seeding_distance)
        params["precision"] = self._precision
        if density_radius != 0:
            _get_worker(**params)
        self._params = params

    def read_data(
        self,
        input_data: Data,
        wrapped_coords: Sequence[int] | Array | None = None,
        *,
        coords: Sequence[str | int] | None = None,
        weight: ColumnChoice | None = None,
        roles: Mapping[str, ColumnChoice] | None = None,
    ) -> None:
        """Copies the points of `input_data`, and discards any result.

        `input_data` is a path, a table, or an array with a row for each coordinate and then one for the weight.
        `wrapped_coords` is as for `set_wrapped`. `coords`, `weight`, `roles` and the errors are as for `read_table`.
        """
        table = convert_to_table(input_data, RoleOptions(coords, weight, roles, is_positional=True))
        points = Points(table, table._find_roles())
        self._event_offsets, self._passthrough = points.find_event_offsets(), copy_passthrough_columns(table, points)
        self._input, self._index, self._result = points, get_index(input_data), None
        if wrapped_coords is not None:
            self.set_wrapped(wrapped_coords)

    def import_clusterer(self, input_folder: str | os.PathLike[str], file_name: str) -> None:
        """Reads the points and labels that `to_csv` wrote to `file_name` in `input_folder`.

        The file has no `rho`, `delta` or `is_seed`. Raises the errors of `read_data`, and ValueError if the column
        cluster_ids is absent or invalid.
        """
        path = _get_result_path(input_folder, file_name)
        table = convert_to_table(path, RoleOptions(is_positional=True))
        ids = read_cluster_ids(table, path)
        self.read_data(table)
        for name in ("cluster_ids", *(f"x{axis}" for axis in range(self.n_dim))):
            self._passthrough.pop(name, None)
        periods = dict(enumerate(self._select_axis_params(range(self.n_dim))["period"]))
        self._last_decision = None
        self._result = ClusterProperties(ids, int(ids.max(initial=-1)) + 1, self.coords, periods, None)

    def set_wrapped(self, wrapped_coords: Sequence[int] | Array) -> None:
        """Makes each axis periodic whose entry in `wrapped_coords` is 1. Raises ArgumentError unless all are 0 or 1.

        The period is that of the metric, or else 360 for phi in degrees, or else 2 pi.
        """
        if not all(flag in (0, 1) for flag in wrapped_coords):
            raise ArgumentError(f"wrapped_coords must hold 0 or 1, not {wrapped_coords}; pass periods to choose_metric")
        self.wrapped = [bool(flag) for flag in wrapped_coords]

    def choose_kernel(self, choice: str, parameters: Sequence[float] | None = None) -> None:
        """Sets the density kernel `choice` and its `parameters`. Raises ArgumentError for other names or lengths.

        "flat" has [weight], "exp" has [decay, amplitude], and "gaus" has [sigma, amplitude].
        """
        if choice not in _KERNELS:
            raise ArgumentError(f"the kernel must be one of {', '.join(_KERNELS)}, not {choice!r}")
        kernel, names = _KERNELS[choice]
        if parameters is None or len(parameters) != len(names):
            raise ArgumentError(f"the {choice} kernel requires parameters [{', '.join(names)}], not {parameters}")
        self._kernel = {"kernel": kernel} | dict(zip(names, map(float, parameters), strict=True))

    def choose_metric(self, choice: str, parameters: Sequence[float] | None = None) -> None:
        """Sets the metric `choice`. Raises ArgumentError for an unknown one, or for missing or unexpected `parameters`.

        `parameters` has an entry for each axis: a weight, or for "periodic_euclidean" a period or 0.
        """
        if choice not in _METRICS:
            raise ArgumentError(f"the metric must be one of {', '.join(_METRICS)}, not {choice!r}")
        metric, name = _METRICS[choice]
        values = () if parameters is None else tuple(map(float, parameters))
        if bool(name) != bool(values):
            expected = "a parameter for each axis" if name else "no parameters"
            raise ArgumentError(f"the {choice} metric requires {expected}, not {parameters}")
        self._metric = {"metric": metric} | ({name: values} if name else {})

    def list_devices(self, backend: str = "all") -> None:
        """Prints the devices of `backend`, or all. Raises ArgumentError for an unknown one, Error without OpenCL."""
        devices = list_backend_devices(None if backend == "all" else backend)
        lines = [f"{device.kind}: {device.name} ({device.platform})" for device in devices]
        print("\n".join(lines) or f"{backend}: OpenCL device not found")

    def _select_axis_params(self, axes: Sequence[int]) -> dict[str, Any]:
        """Returns the metric and the periods for a run on `axes`. A list is for those axes, or else for all."""

        def select_entries(name: str, values: Sequence[float]) -> tuple[float, ...]:
            if len(values) not in (self.n_dim, len(axes)):
                raise ArgumentError(f"{name} has {len(values)} entries, and there are {len(axes)} coordinates")
            return tuple(values) if len(values) == len(axes) else tuple(values[axis] for axis in axes)

        params: dict[str, Any] = {
            name: value if name == "metric" else select_entries(name, value) for name, value in self._metric.items()
        }
        defaults = [self._points.roles.periods[axis] for axis in axes]
        periods = params.get("period", [0.0] * len(axes) if self.wrapped else defaults)
        flags = select_entries("wrapped_coords", self.wrapped or [False] * len(axes))
        entries = zip(periods, flags, defaults, strict=True)
        return params | {"period": tuple(period or flag * (default or math.tau) for period, flag, default in entries)}

    def run_clue(
        self,
        backend: str | None = None,
        batch_sample_sizes: ArrayLike | None = None,
        device_id: int = 0,
        verbose: bool = False,
        dimensions: Sequence[int] | None = None,
    ) -> None:
        """Clusters the points on device number `device_id` of `backend`, such as "cpu" or "gpu".

        `batch_sample_sizes` splits the points into events. `dimensions` holds the indices of the coordinates to use.
        `verbose` prints the time. Raises the errors of Clue.run.
        """
        check_backend(backend)
        points, offsets, self._result = self._points, self._event_offsets, None
        if dimensions is not None and not all(-self.n_dim <= axis < self.n_dim for axis in dimensions):
            raise ArgumentError(f"dimensions is {list(dimensions)}, and there are {self.n_dim} coordinates")
        if batch_sample_sizes is not None:
            sizes_offsets = _compute_event_offsets(batch_sample_sizes, points.count)
            offsets = sizes_offsets if offsets is None else np.union1d(offsets, sizes_offsets)
        axes, inputs = points.select_inputs(float(np.float32(self._params["dc"])), offsets, dimensions)
        params = self._params | self._kernel | self._select_axis_params(axes)
        worker = _get_worker(device=find_device(backend, device_id), dimensions=len(axes), **params)
        outputs = ["cluster_index", "is_seed", "rho", "delta", *(() if offsets is None else ["cluster_offsets"])]
        start = time.perf_counter()
        try:
            result = worker.run(outputs=outputs, **inputs)
        except InputError as error:
            raise points.rename_column(error, axes) from None
        elapsed = time.perf_counter() - start
        ids = result.cluster_index
        if offsets is not None:
            first_ids = np.repeat(result.cluster_offsets[:-1].astype(np.int32), np.diff(offsets))
            np.add(ids, first_ids, out=ids, where=ids >= 0)
        periods = {axis % self.n_dim: period for axis, period in zip(axes, params["period"], strict=True)}
        self._last_decision = Decision(result.rho, convert_delta(result.delta), result.is_seed.view(bool), params)
        self._result = ClusterProperties(ids, result.summary["clusters"], self.coords, periods, self._index)
        if verbose:
            print(f"{self.n_clusters} clusters in {elapsed * 1e3:.3f} ms")

    def fit(
        self,
        data: Data,
        backend: str | None = None,
        batch_sample_sizes: ArrayLike | None = None,
        device_id: int = 0,
        verbose: bool = False,
        dimensions: Sequence[int] | None = None,
    ) -> clusterer:
        """Calls `read_data` on `data`, then `run_clue` with the other arguments, and returns this clusterer."""
        check_backend(backend)
        self.read_data(data)
        self.run_clue(backend, batch_sample_sizes, device_id, verbose, dimensions)
        return self

    def fit_predict(
        self,
        data: Data,
        backend: str | None = None,
        batch_sample_sizes: ArrayLike | None = None,
        device_id: int = 0,
        verbose: bool = False,
        dimensions: Sequence[int] | None = None,
    ) -> Array:
        """Calls `fit`, and returns `labels`."""
        return self.fit(data, backend, batch_sample_sizes, device_id, verbose, dimensions).labels

    @property
    def _points(self) -> Points:
        if self._input is None:
            raise _StateError("No data to cluster: call read_data first")
        return self._input

    @property
    def _clusters(self) -> ClusterProperties:
        if self._result is None:
            raise _StateError("results are not available for this data: call run_clue first")
        return self._result

    @property
    def _decision(self) -> Decision:
        if self._result is None or self._last_decision is None:
            raise _StateError("rho, delta and is_seed are not available for this data: call run_clue first")
        return self._last_decision

    @property
    def clust_data(self) -> ClusteringData | None:
        """A snapshot of `coords` with the weight as its last row, `results`, `n_dim` and `n_points`, or None."""
        if self._input is None:
            return None
        results = np.zeros(self.n_points, np.int32) if self._result is None else self.labels
        return ClusteringData(self._input.coords_and_weight, results, self.n_dim, self.n_points)

    @property
    def clust_prop(self) -> ClusterProperties | None:
        """`n_clusters`, `cluster_ids`, `cluster_points`, `points_per_cluster` and `output_df`; None if no result."""
        return self._result

    @property
    def coords(self) -> Array:
        """The coordinates, with a row for each axis: float32 if they were read as such, otherwise float64."""
        return self._points.coords

    @property
    def weight(self) -> Array:
        """The weight of each point, as float32."""
        return self._points.columns["weight"]

    @property
    def n_dim(self) -> int:
        """The number of coordinates."""
        return len(self.coords)

    @property
    def n_points(self) -> int:
        """The number of points."""
        return self._points.count

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return self._clusters.n_clusters

    @property
    def labels(self) -> Array:
        """Each point's cluster, or -1."""
        return self._clusters.cluster_ids

    @property
    def cluster_ids(self) -> Array:
        """The same as `labels`."""
        return self._clusters.cluster_ids

    @property
    def is_seed(self) -> Array:
        """Whether each point is the seed of a cluster."""
        return self._decision.is_seed

    @property
    def rho(self) -> Array:
        """Each point's density."""
        return self._decision.rho

    @property
    def delta(self) -> Array:
        """Each point's distance to the nearest one of higher density; infinite if that exceeds both distances."""
        return self._decision.delta

    @property
    def cluster_points(self) -> Array:
        """For each cluster, a list of its points' indices."""
        return self._clusters.cluster_points

    @property
    def points_per_cluster(self) -> Array:
        """The number of points in each cluster."""
        return self._clusters.points_per_cluster

    @property
    def output_df(self) -> pd.DataFrame:
        """The labels, as the column `cluster_ids`, with the index of the input if that is a DataFrame."""
        return self._clusters.output_df

    def cluster_centroids(self) -> Array:
        """Returns a new array with a row for each cluster: the unweighted mean of its points."""
        return self._clusters.centroids.copy()

    def cluster_centroid(self, cluster_index: int) -> Array:
        """Returns row `cluster_index` of `cluster_centroids`. Raises ArgumentError if there is no such cluster."""
        if not 0 <= cluster_index < self.n_clusters:
            raise ArgumentError(f"cluster_index is {cluster_index}, and there are {self.n_clusters} clusters")
        return np.array(self._clusters.centroids[cluster_index])

    def to_csv(self, output_folder: str | os.PathLike[str], file_name: str) -> None:
        """Writes x0, x1 and so on, weight, cluster_ids and the other input columns to `file_name` in `output_folder`.

        Adds ".csv" to a name that lacks it. Raises OSError if the write fails, which leaves an existing file unchanged.
        """
        labels = self.labels
        columns = list_result_columns(self._points, labels, self._passthrough)
        write_csv(_get_result_path(output_folder, file_name), columns, self.n_points)

    def input_plotter(
        self,
        filepath: str | os.PathLike[str] | None = None,
        plot_title: str = "",
        title_size: float = 16,
        x_label: str | None = None,
        y_label: str | None = None,
        z_label: str | None = None,
        label_size: float = 16,
        pt_size: float = 1,
        pt_colour: str = "b",
        grid: bool = True,
        grid_style: str = "--",
        grid_size: float = 0.2,
        x_ticks: ArrayLike | None = None,
        y_ticks: ArrayLike | None = None,
        z_ticks: ArrayLike | None = None,
        *,
        layer: int | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Plots up to three coordinates, or a histogram of one, for `layer` or the layer with most points.

        Draws on `ax`, or else in a new figure, and returns the axes. Saves the figure to `filepath`; without one, shows
        a new figure. The other arguments are matplotlib's texts, sizes, colour, line style and ticks. Raises
        ArgumentError for an empty `layer`, and OSError if the write fails, which leaves an existing file unchanged.
        """
        labels, ticks = (x_label, y_label, z_label), (x_ticks, y_ticks, z_ticks)
        plot = Plot(self._points, layer, filepath, ax)
        plot.draw_input(pt_size, pt_colour)
        return plot.finish(Style(plot_title, title_size, labels, label_size, grid, grid_style, grid_size, ticks))

    def cluster_plotter(
        self,
        filepath: str | os.PathLike[str] | None = None,
        plot_title: str = "",
        title_size: float = 16,
        x_label: str | None = None,
        y_label: str | None = None,
        z_label: str | None = None,
        label_size: float = 16,
        outl_size: float = 10,
        pt_size: float = 10,
        grid: bool = True,
        grid_style: str = "--",
        grid_size: float = 0.2,
        x_ticks: ArrayLike | None = None,
        y_ticks: ArrayLike | None = None,
        z_ticks: ArrayLike | None = None,
        *,
        layer: int | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Like `input_plotter`, with clusters in colour, seeds as stars, and outliers in grey at size `outl_size`.

        One coordinate is drawn against the density.
        """
        labels, ticks, clusters = (x_label, y_label, z_label), (x_ticks, y_ticks, z_ticks), self._clusters
        plot = Plot(self._points, layer, filepath, ax)
        plot.draw_clusters(clusters.cluster_ids, self._last_decision, pt_size, outl_size)
        return plot.finish(Style(plot_title, title_size, labels, label_size, grid, grid_style, grid_size, ticks))

    def decision_plotter(
        self,
        filepath: str | os.PathLike[str] | None = None,
        plot_title: str = "",
        title_size: float = 16,
        label_size: float = 16,
        pt_size: float = 10,
        *,
        layer: int | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Plots `delta` against `rho`, with the run's thresholds, for `layer` or else all layers.

        The other arguments, the result and the errors are as for `input_plotter`.
        """
        decision = self._decision
        plot = Plot(self._points, layer, filepath, ax, is_decision_plot=True)
        plot.draw_decision(self.labels, decision, pt_size)
        return plot.finish(Style(plot_title, title_size, (None, None, None), label_size))
