"""The workloads, and their targets on a CPU and on a GPU."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from workloads.make_shapes import compute_cube_side

from .modules import CHAIN, CLUE, HCAL, LAYER, PIXEL, STRIP, TRACKSTER, Module

GeneratorCommand = tuple[str, ...]
"""A script in workloads/, then its arguments."""

TOY_FILE = "toyDetector_10000.csv"
OUTLIER_FACTOR = 2
POINT_COUNT = 250_000
_TRACKSTER_VECTORS = {"barycenter": 3, "sigmas": 3, "eigenvalues": 3, "sigmas_pca": 3, "axes": 9}
TRACKSTER_TABLE = (
    *("members", "seed", "size", "first_member", "raw_energy", "raw_em_energy", "raw_pt"),
    *(f"{name}{index + 1}" for name, count in _TRACKSTER_VECTORS.items() for index in range(count)),
    *("time", "time_error"),
)

GPU_TARGETS_MS = {
    "pu200": {"enqueue": 0.11, "call": 0.90, "pinned": 0.50, "asynchronous": 0.25},
    "toy-1M": {"enqueue": 0.24, "pinned": 1.1},
    "toy-1M-like": {"enqueue": 0.24, "pinned": 1.1},
    "chain": {"enqueue": 0.4},
    "pu1": {"enqueue": 0.04},
    "pixels": {"enqueue": 0.04},
    "strips-300k": {"enqueue": 0.05},
    "pulses": {"pinned": 1.2},
}
"""The maximum time per event on an H100, by workload and probe."""

TARGET_BUS_BYTES_PER_MS = 50e6
"""The transfer rate, each way, that the targets other than "enqueue" assume."""


@dataclass(frozen=True)
class Workload:
    name: str
    module: Module
    generators: Mapping[str, GeneratorCommand]
    """For "input", and for each of the module's conditions."""
    params: Mapping[str, Any] = field(default_factory=dict)
    extra_outputs: tuple[str, ...] = ()
    against: "Workload | None" = None
    """If None, `target` is the minimum speed-up over the baseline. Else it is the maximum cost relative to this."""
    target: float | None = None
    per_row: bool = False
    is_digi_batch: bool = False
    """Many pixel or strip events, which only the blocking call takes at once."""


def _make_clue(name: str, generator: str, dc: float, kappa: float, target: float | None = None) -> Workload:
    return Workload(name, CLUE, {"input": tuple(generator.split())}, {"dc": dc, "kappa": kappa}, target=target)


def _compare(workload: Workload, against: Workload, max_cost: float | None, **params: Any) -> Workload:
    return replace(workload, against=against, target=max_cost, params={**workload.params, **params})


def _compare_per_row(workload: Workload, against: Workload, max_cost: float | None = None, **params: Any) -> Workload:
    return replace(_compare(workload, against, max_cost, **params), per_row=True)


def _make_toy(published: Path | None) -> Workload:
    synthetic = _make_clue("toy-1M-like", "make_shapes.py toy 1000000", 5, 4.5, 12)
    if published is None:
        return synthetic
    return replace(
        synthetic, name="toy-1M", generators={"input": ("stack_layers.py", str(published.resolve() / TOY_FILE))}
    )


def _list_baseline_workloads(published: Path | None) -> list[Workload]:
    return [
        _make_clue("pu20", "make_hits.py --pileup 20", 1.3, 9, 7),
        _make_clue("pu1", "make_hits.py --pileup 1", 1.3, 9, 5),
        _make_clue("pu200-shuffled", "make_hits.py --shuffle", 1.3, 9, 7),
        _make_toy(published),
        _make_clue("blobs", f"make_shapes.py blobs {POINT_COUNT}", 1.3, 3, 10),
        _make_clue("blobs-far", f"make_shapes.py blobs-far {POINT_COUNT}", 1.3, 3, 7),
    ]


def _list_pu200_variants(pu200: Workload) -> list[Workload]:
    table = ("cluster_hits", "energy", "size", "layer", "seed", "seed_detid", "first_hit", "position1", "position2")
    with_table = replace(pu200, name="pu200-table", extra_outputs=table)
    return [
        _compare(_make_clue("pu200-x10", "make_hits.py --sides 20", 1.3, 9), pu200, 12),
        _compare(with_table, pu200, 1.25, cluster_table=True, position="log"),
        _compare(replace(pu200, name="pu200-f64"), pu200, 1.5, precision="double"),
        _compare_per_row(_make_clue("batch", "make_shapes.py batch 1000000", 1.3, 3), pu200, 2),
        _compare(replace(pu200, name="pu200-far-seeds"), pu200, 3, seed_distance=1000),
        _compare_per_row(_make_clue("chain-100k", "make_shapes.py chain 100000", 1.3, 1), pu200),
        _compare_per_row(_make_clue("chain-1M", "make_shapes.py chain 1000000", 1.3, 1), pu200),
    ]


def _make_shape(name: str, shape: str, count: int, dc: float = 1, kappa: float = 5) -> Workload:
    return _make_clue(name, f"make_shapes.py {shape} {count}", dc, kappa)


def _list_radius_outliers(flat: Workload) -> list[Workload]:
    """One large radius costs at most 3 times the plain event, and grows as N log N."""
    sigmas = _compare(_make_shape("sigmas", "sigmas", POINT_COUNT), flat, None, metric="uncertainty")
    far_seeds = _compare(_make_shape("far-seeds", "uniform-2d", POINT_COUNT), flat, 3, seed_distance=1e4)
    return [
        _compare(_make_shape("class-outlier", "classes", POINT_COUNT), flat, 3, classes=[{"dc": 1}, {"dc": 50}]),
        sigmas,
        _compare(_make_shape("sigma-outlier", "sigmas-outlier", POINT_COUNT), sigmas, 3, metric="uncertainty"),
        far_seeds,
        _compare(_make_shape("far-seeds-x10", "uniform-2d", 10 * POINT_COUNT), far_seeds, 13, seed_distance=1e4),
    ]


def _list_dense_workloads(pu200: Workload) -> list[Workload]:
    """Pairs with ten times the points in the same volume. The radii enclose 1% of it."""
    workloads = []
    for shape, dimensions, dc, max_cost in (
        ("dense-2d", 2, 5.64, 40),
        ("dense-3d", 3, 13.4, 40),
        ("crowd", 2, 1.3, 13),
    ):
        small = _compare_per_row(_make_shape(f"{shape}-100k", shape, 100_000, dc), pu200, dimensions=dimensions)
        large = _compare(_make_shape(f"{shape}-1M", shape, 1_000_000, dc), small, max_cost, dimensions=dimensions)
        workloads += [small, large]
    return workloads


def _list_geometry_variants(pu200: Workload) -> list[Workload]:
    flat = _compare_per_row(_make_clue("uniform-2d", f"make_shapes.py uniform-2d {POINT_COUNT}", 1, 5), pu200)
    small = _compare_per_row(_make_clue("blobs-10d-25k", "make_shapes.py blobs-10d 25000", 3, 3), pu200, dimensions=10)
    same_points = replace(flat, per_row=False)
    # Slightly more than the side, because the file's coordinates are rounded.
    period = compute_cube_side(POINT_COUNT, 2) + 1e-3
    return [
        flat,
        _compare(_make_clue("uniform-3d", f"make_shapes.py uniform-3d {POINT_COUNT}", 1, 5), flat, 3, dimensions=3),
        _compare(replace(same_points, name="periodic"), flat, 1.3, period=[period, period]),
        _compare(replace(same_points, name="gaussian"), flat, 3, kernel="gaussian", kernel_sigma=0.6),
        *_list_radius_outliers(flat),
        small,
        _compare_per_row(
            _make_clue("blobs-10d-250k", f"make_shapes.py blobs-10d {POINT_COUNT}", 3, 3), small, 1.5, dimensions=10
        ),
    ]


def _list_hgcal_workloads(pu200: Workload) -> list[Workload]:
    """Plain CLUE on the x and y of the same hits is the reference."""
    clue = _compare_per_row(_make_clue("shower-hits", "make_shower_hits.py", 1.3, 9), pu200)
    layer_clusters = Workload("layer-clusters", LAYER, clue.generators)
    chain = Workload("chain", CHAIN, clue.generators, extra_outputs=TRACKSTER_TABLE)
    return [clue, _compare(layer_clusters, clue, None), _compare(chain, clue, 1.8)]


def _list_trackster_workloads() -> list[Workload]:
    showers = Workload("showers", TRACKSTER, {"input": ("make_showers.py", "1300")}, target=12)
    with_table = replace(showers, name="showers-table", extra_outputs=TRACKSTER_TABLE)
    return [showers, _compare(with_table, showers, None, trackster_table=True)]


def _make_strips(name: str, digi_count: int, target: float | None) -> Workload:
    generators = {
        "input": ("make_strips.py", "--digis", str(digi_count)),
        "conditions": ("make_strips.py", "--conditions"),
    }
    return Workload(name, STRIP, generators, target=target)


def _split_into_events(name: str, whole: Workload) -> Workload:
    generators = {**whole.generators, "input": ("split_events.py", "100", *whole.generators["input"])}
    return _compare(Workload(name, whole.module, generators, is_digi_batch=True), whole, 3)


def _list_detector_workloads() -> list[Workload]:
    pulses: dict[str, GeneratorCommand] = {table: ("make_pulses.py", f"--{table}") for table in HCAL.conditions}
    pixels = Workload("pixels", PIXEL, {"input": ("make_pixels.py",)}, target=3)
    strips = _make_strips("strips-300k", 300_000, 3)
    return [
        pixels,
        Workload("pixels-dense", PIXEL, {"input": ("make_pixels.py", "--clusters", "150000")}, target=4),
        _split_into_events("pixels-batch", pixels),
        _make_strips("strips-30k", 30_000, None),
        strips,
        _make_strips("strips-3M", 3_000_000, 3),
        _split_into_events("strips-batch", strips),
        Workload("pulses", HCAL, {"input": ("make_pulses.py",), **pulses}, target=3),
    ]


def make_catalogue(published: Path | None) -> dict[str, Workload]:
    pu200 = _make_clue("pu200", "make_hits.py", 1.3, 9, 9)
    workloads = [
        pu200,
        *_list_baseline_workloads(published),
        *_list_pu200_variants(pu200),
        *_list_geometry_variants(pu200),
        *_list_dense_workloads(pu200),
        *_list_hgcal_workloads(pu200),
        *_list_trackster_workloads(),
        *_list_detector_workloads(),
    ]
    return {workload.name: workload for workload in workloads}
