"""What differs between the modules: how their CSV tables map to the library's columns, and what to compare."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
Tables = Mapping[str, Columns]

APV_STRIPS = 128
SHAPE_BINS = 256
SAMPLES = 10


@dataclass(frozen=True)
class Module:
    name: str
    command: str
    outputs: tuple[str, ...]
    conditions: tuple[str, ...]
    """The tables other than "input", each named as the command's option."""
    library_columns: Callable[[Tables], Columns]
    summary: Callable[[Columns], dict[str, int]]
    """Computes from the command's output the numbers that the baseline and the timer also print."""
    tolerance: float = 0.0
    """The relative tolerance of the cluster count."""


def _convert_columns(table: Columns, **sources: tuple[str, type]) -> Columns:
    return {name: table[source].astype(dtype) for name, (source, dtype) in sources.items() if source in table}


def _find_group_starts(values: NDArray[Any]) -> NDArray[Any]:
    return np.flatnonzero(np.r_[True, values[1:] != values[:-1]])


def _make_event_offsets(table: Columns) -> Columns:
    if "event" not in table:
        return {}
    return {"event_offsets": np.r_[_find_group_starts(table["event"]), len(table["event"])].astype(np.uint32)}


def _make_clue_columns(tables: Tables) -> Columns:
    hits = tables["input"]
    axes = enumerate((name for name in hits if name[0] in "xy"), start=1)
    columns = _convert_columns(
        hits,
        **{f"dim{axis}": (name, np.float32) for axis, name in axes},
        weight=("weight", np.float32),
        layer=("layer", np.int32),
        sigma_noise=("sigma_noise", np.float32),
        detid=("detid", np.uint32),
        class_index=("class", np.uint8),
        dim_sigma1=("sigma0", np.float32),
        dim_sigma2=("sigma1", np.float32),
    )
    return columns | _make_event_offsets(hits)


def _make_layer_columns(tables: Tables) -> Columns:
    types = {
        "layer": np.int32,
        "ieta": np.int32,
        "iphi": np.int32,
        "detid": np.uint32,
        "class_index": np.uint8,
        "size": np.uint32,
    }
    return {
        name: values.astype(types.get(name, np.float32)) for name, values in tables["input"].items() if name != "truth"
    }


def _make_pixel_columns(tables: Tables) -> Columns:
    sources = {"xx": "x", "yy": "y", "adc": "adc", "module_ind": "module"}
    digis = tables["input"]
    return {name: digis[source].astype(np.uint16) for name, source in sources.items()} | _make_event_offsets(digis)


def _summarize_pixels(result: Columns) -> dict[str, int]:
    labels = result.get("event", 0) << 40 | result["module"].astype(np.int64) << 24 | result["clus"]
    return {"clusters": len(np.unique(labels[result["clus"] >= 0]))}


def _make_strip_columns(tables: Tables) -> Columns:
    """The conditions must list every strip, module by module."""
    strips = tables["conditions"]
    starts = _find_group_starts(strips["detid"])
    return _convert_columns(
        tables["input"], detid=("detid", np.uint32), strip=("strip", np.uint16), adc=("adc", np.uint8)
    ) | {
        **_make_event_offsets(tables["input"]),
        "conditions.detid": strips["detid"][starts].astype(np.uint32),
        "conditions.strip_count": np.diff(starts, append=len(strips["detid"])).astype(np.uint16),
        "conditions.thickness": strips["thickness"][starts].astype(np.float32),
        "conditions.raw_noise": strips["raw_noise"].astype(np.uint16),
        "conditions.bad_strip": strips["bad"].astype(np.uint8),
        "conditions.gain": strips["gain"][strips["strip"] % APV_STRIPS == 0].astype(np.float32),
    }


def _make_hcal_columns(tables: Tables) -> Columns:
    shapes = tables["shapes"]
    ids, rows = np.unique(shapes["id"], return_inverse=True)
    bins = np.zeros((len(ids), SHAPE_BINS), np.float32)
    bins[rows, shapes["bin"]] = shapes["value"]
    return _convert_columns(tables["input"], channel=("channel", np.uint32), time=("time", np.float32)) | {
        "conditions.param1": tables["channels"]["param1"].astype(np.uint32),
        "conditions.param2": tables["channels"]["param2"].astype(np.uint32),
        "conditions.shape_id": ids.astype(np.uint32),
        "conditions.shape_bins": bins.ravel(),
    }


def _summarize_pulses(result: Columns) -> dict[str, int]:
    samples = np.array([result[f"s{sample}"] for sample in range(SAMPLES)], np.float32)
    return {"checksum": int(samples.view(np.uint32).sum(dtype=np.uint32))}


# The CLUE baseline rounds each partial sum, which can change the result for a hit whose density is in a tie.
CLUE = Module(
    "clue",
    "clue",
    ("rho", "delta", "nearest_higher", "cluster_index", "is_seed"),
    (),
    _make_clue_columns,
    lambda result: {"clusters": int(result["isSeed"].sum())},
    tolerance=1e-4,
)
_CLUSTER_COLUMNS = ("x", "y", "z", "energy", "radius", "layer", "size", "class_index", "detid", "time", "time_error")
LAYER = replace(
    CLUE, name="layer", outputs=("cluster_index", *_CLUSTER_COLUMNS), library_columns=_make_layer_columns, tolerance=0
)
TRACKSTER = Module(
    "trackster",
    "tracksters",
    ("rho", "delta", "nearest_higher", "trackster_index", "is_seed"),
    (),
    _make_layer_columns,
    lambda result: {"clusters": int(result["tracksterId"].max()) + 1},
)
CHAIN = replace(TRACKSTER, name="chain", outputs=("cluster_index", "trackster_index"))
PIXEL = Module("pixel", "pixels", ("clus",), (), _make_pixel_columns, _summarize_pixels)
STRIP = Module(
    "strip",
    "strips",
    ("detid", "first_strip", "size", "charge", "barycenter", "first_amplitude", "amplitude"),
    ("conditions",),
    _make_strip_columns,
    lambda result: {"clusters": len(result["detid"])},
)
HCAL = Module("hcal", "pulses", ("pulse",), ("channels", "shapes"), _make_hcal_columns, _summarize_pulses)
