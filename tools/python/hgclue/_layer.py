"""CMS's layer clusters of HGCal, for Clue's presets and for the chain of Tracksters."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, Literal, TypedDict, TypeVar

import numpy as np

from ._arguments import Arguments, split_axes
from ._convert import FLOAT64, convert_column
from ._library import ArgumentError, lib
from ._params import Params
from ._signature import Column, Signature

ColumnT = TypeVar("ColumnT")
ByClass = float | Sequence[float | None]
"""One value or, for HGCal, one for each of the three classes. None keeps the default."""
Preset = Literal["hgcal", "hgcal-silicon", "hgcal-scintillator"]


class LayerOnlyParams(TypedDict, total=False):
    default_class: int
    ecut: float
    silicon_cell_size: float
    iphi_period: int
    layer_count: int
    use_2x2: bool


class LayerParams(LayerOnlyParams, total=False):
    preset: Preset
    dc: ByClass
    seed_distance: ByClass
    outlier_distance: ByClass
    kappa: ByClass
    w0: ByClass
    outlier_factor: float
    neighbour_weight: float
    position_radius2: float
    inclusive: bool
    max_events: int


class HgcalHits(TypedDict, Generic[ColumnT], total=False):
    x: ColumnT
    y: ColumnT
    z: ColumnT | None
    weight: ColumnT | None
    layer: ColumnT | None
    sigma_noise: ColumnT | None
    detid: ColumnT | None
    class_index: ColumnT | None
    threshold: ColumnT | None
    eta: ColumnT | None
    phi: ColumnT | None
    ieta: ColumnT | None
    iphi: ColumnT | None
    time: ColumnT | None
    time_error: ColumnT | None
    cell_size: ColumnT | None
    event_offsets: ColumnT | None


LAYER = Signature("layer", ("labels",))
_INPUTS_BY_OUTPUT = {"x": {"x", "y"}, "y": {"x", "y"}, "radius": {"x", "y"}, "z": {"z"}}


def selects_layer_module(params: Mapping[str, Any]) -> bool:
    """Returns whether the parameters of Clue request CMS's rules, and not only its values."""
    preset = params.get("preset")
    return preset in ("hgcal", "hgcal-scintillator") or (preset == "hgcal-silicon" and params.get("ecut") is not None)


def create_layer_params(params: Mapping[str, Any]) -> Params:
    """A single distance sets only the classes that have the coordinates of the default class."""
    values = dict(params)
    # The layer clusters always have a table.
    values.pop("cluster_table", None)
    if values.get("preset") == "hgcal-silicon":
        values["preset"] = "hgcal"
    is_scintillator = Params("layer", values).struct.default_class == lib.HGCLUE_CLASS_SCINTILLATOR
    for name in ("dc", "seed_distance", "outlier_distance"):
        if (distance := values.get(name)) is not None and not np.iterable(distance):
            values[name] = [None, None, distance] if is_scintillator else [distance, distance, None]
    return Params("layer", values)


def expand_dim(params: Any, dim: Column, hits: Mapping[str, Any]) -> dict[str, Any]:
    """Returns `hits` with the arrays of `dim` under the names of the default class's coordinates."""
    columns = dict(hits)
    if (values := columns.pop("dim", None)) is None:
        return columns
    names = ("eta", "phi") if params.default_class == lib.HGCLUE_CLASS_SCINTILLATOR else ("x", "y")
    if len(axes := split_axes(dim, values)) != 2:
        raise ArgumentError(f"dim has {len(axes)} arrays, and this preset has the coordinates {' and '.join(names)}")
    if repeated := [name for name in names if columns.get(name) is not None]:
        raise ArgumentError(f"{repeated[0]} is given twice: as a column, and in dim")
    return columns | dict(zip(names, axes, strict=True))


def clear_silicon_tiles(hits: Mapping[str, Any]) -> Mapping[str, Any]:
    """Silicon hits ignore `ieta` and `iphi`, so they may hold NaN, as after concatenating DataFrames."""
    names = [name for name in ("ieta", "iphi") if np.asarray(hits.get(name)).dtype.kind == "f"]
    if not names or hits.get("class_index") is None:
        return hits
    classes = convert_column("class_index", hits["class_index"], LAYER.inputs["class_index"].dtype)
    tiles = {name: convert_column(name, hits[name], FLOAT64) for name in names}
    is_scintillator = classes == lib.HGCLUE_CLASS_SCINTILLATOR
    # Arguments reports a column of another length.
    return {**hits} | {
        name: np.where(is_scintillator, values, 0) for name, values in tiles.items() if len(values) == len(classes)
    }


def drop_unavailable_outputs(arguments: Arguments) -> None:
    """The table "clusters" omits the positions that the hits lack."""
    inputs = {column.name for column in arguments.inputs}
    for name, required in _INPUTS_BY_OUTPUT.items():
        if not required <= inputs and name not in arguments.output_names:
            arguments.requested.pop(name, None)
