"""CLUE: clusters the hits of each layer by energy density."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict, Unpack

import numpy as np

from ._arguments import Arguments, split_axes
from ._buffers import HostBuffers
from ._context import DeviceChoice
from ._convert import FLOAT32, FLOAT64, Array
from ._detids import UINT64, NarrowedDetids
from ._jagged import accept_jagged
from ._layer import (
    LAYER,
    ByClass,
    ColumnT,
    HgcalHits,
    LayerOnlyParams,
    Preset,
    clear_silicon_tiles,
    create_layer_params,
    drop_unavailable_outputs,
    expand_dim,
    selects_layer_module,
)
from ._library import ArgumentError, InputError, lib
from ._params import AXIS_PARAMS, Params
from ._precision import EventRange, split_by_precision
from ._result import Pending, Request, Result
from ._signature import Signature
from ._worker import Events, Out, Outputs, Worker

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pyopencl.array import Array as DeviceArray

Metric = Literal["euclidean", "weighted_euclidean", "manhattan", "chebyshev", "weighted_chebyshev", "uncertainty"]
Precision = Literal["auto", "single", "double"]


class ClueClass(TypedDict, total=False):
    dc: float
    seed_distance: float
    outlier_distance: float
    kappa: float
    w0: float


class ClueParams(LayerOnlyParams, total=False):
    preset: Preset
    dc: ByClass
    kappa: ByClass
    seed_distance: ByClass | None
    outlier_distance: ByClass | None
    outlier_factor: float
    neighbour_weight: float
    inclusive: bool
    cluster_table: bool
    max_events: int
    dimensions: int
    metric: Metric
    metric_weights: ArrayLike
    period: ArrayLike
    period_start: ArrayLike
    kernel: Literal["flat", "gaussian", "exponential", "expression"]
    kernel_amplitude: float
    kernel_sigma: float
    kernel_decay: float
    kernel_expression: str
    classes: Sequence[ClueClass]
    position: Literal["linear", "log"]
    w0: ByClass
    position_radius2: float
    precision: Precision
    positive_ties: bool


class Hits(HgcalHits[ColumnT], Generic[ColumnT], total=False):
    dim: Sequence[ColumnT] | ColumnT
    dim_sigma: Sequence[ColumnT] | ColumnT | None


_SINGLE = Signature("clue", ("labels",))
_DOUBLE = Signature("clue", ("labels",), is_double=True)
_LAYER_ONLY_COLUMNS = LAYER.inputs.keys() - _SINGLE.inputs.keys()
HIT_TYPES = {name: column.dtype for name, column in _SINGLE.inputs.items()} | {"detid": UINT64}


class Clue(Worker):
    """Clusters hits by density. Immutable and thread-safe; can be pickled unless `device` is a queue.

    `device` is "gpu", "cpu", part of a name, a number from `devices` or a pyopencl.CommandQueue; it is opened by the
    first call. `params` are `dc` and `kappa`, or a `preset`, and any other fields of hgclue_clue_params; they are
    copied. `precision` is "auto" by default, "single" or "double". Without a preset, `dimensions` is by default the
    length of a parameter by axis, or else that of each call's `dim`. Raises ArgumentError for an invalid parameter.

    The presets "hgcal" and "hgcal-scintillator", and "hgcal-silicon" with `ecut`, make CMS's layer clusters. `params`
    are then the fields of hgclue_layer_params, and the columns those of hgclue_layer_hits.
    """

    _module = "clue"

    def __init__(self, *, device: DeviceChoice = None, **params: Unpack[ClueParams]) -> None:
        super().__init__(device, params)

    @accept_jagged
    def run(self, *, outputs: Outputs = None, out: Out = None, **hits: Unpack[Hits[ArrayLike]]) -> Result[Array]:
        """Clusters the host arrays `hits`, which are not modified or kept. Only `dim` is required.

        Jagged awkward arrays are one batch of events, and the result's columns are then jagged too.

        `outputs` names the tables or columns to compute: "labels" by default, and "clusters". `out` maps column names
        to arrays that receive them. Positions are float64 if any event has double precision, and `seed_detid` is uint64
        if any `detid` requires it. The caller owns the result. Thread-safe. Raises ArgumentError for an invalid array,
        InputError for an invalid value, and Error if the device fails.
        """
        clue, detids, columns, ranges = self._plan_host_call(hits, out)
        if isinstance(ranges, Signature):
            result = clue._run(ranges, columns, outputs, detids.out)
        else:
            result = clue._run_ranges(ranges, columns, outputs, detids.out)
        detids.restore_ids(result)
        return result

    @accept_jagged
    def submit(self, *, outputs: Outputs = None, out: Out = None, **hits: Unpack[Hits[ArrayLike]]) -> Request:
        """Starts `run`, and returns a request that keeps the arrays alive. Do not modify them until its `wait` returns.

        Waits only for a batch whose events differ in precision. Thread-safe. Raises the errors of `run`, except that
        `wait` raises InputError for a value that the kernels reject.
        """
        clue, detids, columns, ranges = self._plan_host_call(hits, out)
        if isinstance(ranges, Signature):
            request = clue._submit(ranges, columns, outputs, detids.out)
        else:
            try:
                request = Request(clue._run_ranges(ranges, columns, outputs, detids.out))
            except InputError as error:
                return Request(error)
        request._finishers.append(detids.restore_ids)
        return request

    def enqueue(
        self, *, outputs: Outputs = None, out: Out = None, wait_for: Events = None, **hits: Unpack[Hits[DeviceArray]]
    ) -> Pending:
        """Enqueues `run` on pyopencl arrays of the columns' exact dtypes, after their events and those of `wait_for`.

        Under `precision="auto"`, the dtype of `dim` selects the precision. The result keeps the arrays alive.
        Thread-safe. Raises ArgumentError for an invalid array, or if `device` is not a queue.
        """
        if self._module == "layer":
            return self._enqueue(LAYER, self._expand_dim(hits), outputs, out, wait_for)
        precision, axes = self._keywords.get("precision") or "auto", split_axes(_SINGLE.inputs["dim"], hits.get("dim"))
        is_double = precision == "double" or (precision == "auto" and getattr(axes[0], "dtype", None) == np.float64)
        return self._select_dimensions(hits)._enqueue(_DOUBLE if is_double else _SINGLE, hits, outputs, out, wait_for)

    def _create_params(self, keywords: Mapping[str, Any]) -> Params:
        if selects_layer_module(keywords):
            return create_layer_params(keywords)
        if names := keywords.keys() & LayerOnlyParams.__optional_keys__:
            raise ArgumentError(f'{min(names)} requires preset="hgcal"')
        return Params("clue", keywords)

    def _expand_dim(self, hits: Mapping[str, Any]) -> Mapping[str, Any]:
        return expand_dim(self._params.struct, _SINGLE.inputs["dim"], hits)

    def _plan_host_call(
        self, hits: Mapping[str, Any], out: Out
    ) -> tuple[Clue, NarrowedDetids, Mapping[str, Any], Signature | list[EventRange]]:
        """Returns the worker, the detids, and what _select_precision returns."""
        if self._module == "layer":
            detids = NarrowedDetids(clear_silicon_tiles(self._expand_dim(hits)), out, "detid")
            return self, detids, detids.columns, LAYER
        clue, detids = self._select_dimensions(hits), NarrowedDetids(hits, out, "seed_detid")
        return clue, detids, *clue._select_precision(detids.columns, out)

    @functools.cached_property
    def _workers_by_dimensions(self) -> dict[int, Clue]:
        return {}

    def _select_dimensions(self, hits: Mapping[str, Any]) -> Clue:
        """Returns the worker for the axis count of `dim`, unless a parameter sets `dimensions`."""
        if names := hits.keys() & _LAYER_ONLY_COLUMNS:
            raise ArgumentError(f'the column {min(names)} requires preset="hgcal"; give other coordinates as dim')
        count = len(split_axes(_SINGLE.inputs["dim"], hits.get("dim")))
        if count == self._params.struct.dimensions or any(
            self._keywords.get(name) is not None for name in ("dimensions", "preset", *AXIS_PARAMS)
        ):
            return self
        if count not in self._workers_by_dimensions:
            params: Any = self._keywords | {"dimensions": count}
            self._workers_by_dimensions[count] = Clue(device=self._device, **params)
        return self._workers_by_dimensions[count]

    def _select_precision(
        self, hits: Mapping[str, Any], out: Out
    ) -> tuple[Mapping[str, Any], Signature | list[EventRange]]:
        """Returns the columns to pass on, and the signature of one call or else the events of several."""
        precision = self._keywords.get("precision") or "auto"
        if precision == "double":
            return hits, _DOUBLE
        axes = split_axes(_SINGLE.inputs["dim"], hits.get("dim"))
        positions = split_axes(_SINGLE.outputs["position"], out["position"]) if out and "position" in out else [None]
        widens_positions = getattr(positions[0], "dtype", None) is FLOAT64
        if not widens_positions and all(getattr(values, "dtype", None) is FLOAT32 for values in axes):
            return {**hits, "dim": axes}, _SINGLE
        arguments = Arguments(_DOUBLE, HostBuffers(None), {**hits, "dim": axes}, None, None)
        self._complete_arguments(arguments)
        columns = {column.name: arrays if column.max_axes else arrays[0] for column, arrays in arguments.inputs.items()}
        ranges = [EventRange(0, arguments.scalars.get("event_count", 1), False)]
        if precision == "auto":
            ranges = split_by_precision(self._params.struct, arguments)
        if len(ranges) > 1 or (widens_positions and not ranges[0].is_double):
            return columns, ranges
        return columns, _DOUBLE if ranges[0].is_double else _SINGLE

    def _run_ranges(
        self, ranges: list[EventRange], columns: Mapping[str, Any], outputs: Outputs, out: Out
    ) -> Result[Array]:
        """Makes a call for each range of events, and joins the results with float64 positions."""
        whole = Arguments(_DOUBLE, HostBuffers(None), columns, outputs, out)
        self._complete_arguments(whole)
        whole.allocate_outputs()
        offsets, cluster_count = columns.get("event_offsets", np.array([0, whole.row_count])), 0
        for first, end, is_double in ranges:
            rows = slice(int(offsets[first]), int(offsets[end])) if len(ranges) > 1 else slice(0, None)
            part_columns = {
                column.name: [array[rows] for array in arrays] if column.max_axes else arrays[0][rows]
                for column, arrays in whole.inputs.items()
            } | {"event_offsets": offsets[first : end + 1] - rows.start}
            try:
                part = self._run(_DOUBLE if is_double else _SINGLE, part_columns, whole.requested, None)
            except InputError as error:
                row = error.row + rows.start
                raise InputError(str(error).replace(f" {error.row}:", f" {row}:", 1), row, error.column) from None
            for column, arrays in whole.outputs.items():
                start = {"clusters": cluster_count, "labels": rows.start, None: first}[column.table]
                for label, array in zip(column.labels, arrays, strict=False):
                    values = part[label] if column.table else part[label] + cluster_count
                    array[start : start + len(values)] = values
            cluster_count += part.summary["clusters"]
        return Result(whole, {"clusters": cluster_count})

    def _complete_arguments(self, arguments: Arguments) -> None:
        if event_count := arguments.bind_event_offsets():
            arguments.min_params["max_events"] = event_count
        if (signature := arguments.signature) is LAYER:
            drop_unavailable_outputs(arguments)
            return
        arguments.axis_count = self._params.struct.dimensions
        for column, arrays in arguments.inputs.items():
            if column.max_axes and len(arrays) != arguments.axis_count:
                raise ArgumentError(f"{column.name} has {len(arrays)} arrays, and dimensions is {arguments.axis_count}")
        if signature.is_double:
            arguments.min_params["precision"] = lib.HGCLUE_PRECISION_DOUBLE
        if arguments.is_requested("clusters") or "cluster_hits" in arguments.requested:
            arguments.min_params["cluster_table"] = True
