"""CLUE3D: joins HGCal's layer clusters into tracksters, alone or as the end of the chain from hits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict, Unpack

from ._arguments import Arguments
from ._context import DeviceChoice
from ._convert import Array
from ._detids import NarrowedDetids
from ._jagged import accept_jagged
from ._layer import ByClass, ColumnT, HgcalHits, LayerParams, clear_silicon_tiles, create_layer_params
from ._library import ArgumentError, call_library, lib
from ._params import Params
from ._result import Pending, Request, Result
from ._signature import Signature, TableSpec
from ._worker import Events, Out, Outputs, Worker

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pyopencl.array import Array as DeviceArray


class TracksterParams(TypedDict, total=False):
    preset: Literal["clue3d-high"]
    rho_c: ByClass
    self_fraction: ByClass
    dc2: ByClass
    neighbour_weight: ByClass
    seed_distance: ByClass
    outlier_factor: ByClass
    layer_range: ByClass
    seed_layer_gap: ByClass
    min_cluster_count: ByClass
    min_size: int
    max_size: int
    layers_per_endcap: int
    em_layer_count: int
    density_on_same_layer: bool
    higher_on_same_layer: bool
    pca_cleaning: bool
    local_time: bool
    pca_layer_range: int
    trackster_table: bool
    max_events: int


class TracksterInputs(HgcalHits[ColumnT], Generic[ColumnT], total=False):
    """The columns of hits, and those that only layer clusters have."""

    energy: ColumnT
    radius: ColumnT | None
    size: ColumnT | None


_TRACKSTER = Signature("trackster", ("labels", "tracksters"))
_CHAIN = Signature(
    "chain",
    ("labels", "tracksters"),
    tables={
        "labels": TableSpec("hits", None, "hit_"),
        "clusters": TableSpec("clusters", "clusters", "cluster_"),
        "cluster_labels": TableSpec("labels", "clusters"),
    },
)


class Tracksters(Worker):
    """Joins HGCal's layer clusters into showers. Immutable and thread-safe; can be pickled unless `device` is a queue.

    `device` is as for Clue. `params` are the fields of hgclue_trackster_params, by default CMS's production values. A
    field of its classes is one number, or one for each of the three. With `from_hits`, the inputs are hits, whose layer
    clusters are made on the device with `layer_params`, the parameters of `Clue(preset="hgcal")`. All are copied.
    Raises ArgumentError for an invalid parameter.
    """

    def __init__(
        self,
        *,
        device: DeviceChoice = None,
        from_hits: bool = False,
        layer_params: LayerParams | None = None,
        **params: Unpack[TracksterParams],
    ) -> None:
        modes = {"from_hits": from_hits, "layer_params": layer_params}
        super().__init__(device, {name: value for name, value in modes.items() if value} | dict(params))

    @accept_jagged
    def run(
        self, *, outputs: Outputs = None, out: Out = None, **columns: Unpack[TracksterInputs[ArrayLike]]
    ) -> Result[Array]:
        """Finds the tracksters of the host arrays `columns`, which are not modified or kept.

        Jagged awkward arrays are one batch of events, and the result's columns are then jagged too.

        Layer clusters require `x`, `y`, `z`, `energy` and `layer`. Hits require `x`, `y`, `z`, `weight`, `layer` and
        `sigma_noise`. `outputs` names the tables or columns to compute: by default "labels", with a row per layer
        cluster, and "tracksters"; from hits also "clusters" and "hits". `out` maps column names to arrays that receive
        them. The caller owns the result. Thread-safe. Raises ArgumentError for an invalid array, InputError for an
        invalid value, and Error if the device fails.
        """
        detids = self._convert_host_columns(columns, out)
        result = self._run(self._signature, detids.columns, outputs, detids.out)
        detids.restore_ids(result)
        return result

    @accept_jagged
    def submit(
        self, *, outputs: Outputs = None, out: Out = None, **columns: Unpack[TracksterInputs[ArrayLike]]
    ) -> Request:
        """Starts `run`, and returns a request that keeps the arrays alive. Do not modify them until its `wait` returns.

        Thread-safe. Raises the errors of `run`, but `wait` raises InputError for a value that the kernels reject.
        """
        detids = self._convert_host_columns(columns, out)
        request = self._submit(self._signature, detids.columns, outputs, detids.out)
        request._finishers.append(detids.restore_ids)
        return request

    def enqueue(
        self,
        *,
        outputs: Outputs = None,
        out: Out = None,
        wait_for: Events = None,
        **columns: Unpack[TracksterInputs[DeviceArray]],
    ) -> Pending:
        """Enqueues `run` on pyopencl arrays of the exact dtypes, after their events and those of `wait_for`.

        The result keeps the arrays alive. Thread-safe. Raises ArgumentError for an invalid array, or if `device` is not
        a queue.
        """
        return self._enqueue(self._signature, self._select_columns(columns), outputs, out, wait_for)

    @property
    def _signature(self) -> Signature:
        return _CHAIN if self._module == "chain" else _TRACKSTER

    def _create_params(self, keywords: Mapping[str, Any]) -> Params:
        values = dict(keywords)
        from_hits, layer_params = values.pop("from_hits", False), values.pop("layer_params", {})
        if not isinstance(layer_params, Mapping) or (layer_params and not from_hits):
            raise ArgumentError(f"layer_params must be a dict, and requires from_hits=True; it is {layer_params!r}")
        if layer_params.get("layer_count") is not None:
            raise ArgumentError("layer_params cannot set layer_count, which is 2 * layers_per_endcap")
        trackster = Params("trackster", values | {"preset": values.get("preset") or "clue3d-high"})
        if not from_hits:
            return trackster
        layer, chain = create_layer_params(layer_params), Params("chain", {})
        layer.struct.max_events = max(layer.struct.max_events, trackster.struct.max_events)
        chain.struct.layer, chain.struct.trackster = layer.struct[0], trackster.struct[0]
        call_library(lib.hgclue_chain_params_check, chain.struct)
        return chain

    def _select_columns(self, columns: Mapping[str, Any]) -> Mapping[str, Any]:
        if self._signature is _CHAIN:
            return columns
        if "sigma_noise" in columns:
            raise ArgumentError("sigma_noise is a column of hits, which require Tracksters(from_hits=True)")
        # The rest of a table of layer clusters is valid input.
        return {name: values for name, values in columns.items() if name not in ("seed", "first_hit")}

    def _convert_host_columns(self, columns: Mapping[str, Any], out: Out) -> NarrowedDetids:
        return NarrowedDetids(clear_silicon_tiles(self._select_columns(columns)), out, "cluster_detid")

    def _complete_arguments(self, arguments: Arguments) -> None:
        is_chain = arguments.signature is _CHAIN
        if arguments.is_requested("tracksters") or "members" in arguments.requested:
            arguments.min_params["trackster.trackster_table" if is_chain else "trackster_table"] = True
        if event_count := arguments.bind_event_offsets():
            arguments.min_params["layer.max_events" if is_chain else "max_events"] = event_count
