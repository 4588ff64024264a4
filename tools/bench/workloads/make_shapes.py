#!/usr/bin/env python3
"""Write points of a simple shape as CSV, for CLUE. Needs numpy."""

import argparse
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Table = dict[str, Array]

HALF_SIDE = 250.0  # cm, which keeps blobs inside the baseline's grid
NEIGHBOURS = 10
DENSE_SIDE = 100.0


def make_blob_points(
    rng: np.random.Generator, count: int, size: int, spread: float, half_side: float, axes: int
) -> Array:
    centres = rng.uniform(-half_side, half_side, (-(-count // size), axes))
    return rng.normal(np.repeat(centres, size, axis=0)[:count], spread)


def make_hit_table(points: Array, weight: Array, layer: Array | int = 0) -> Table:
    """The six columns that the baseline reads."""
    rows = np.arange(len(points))
    x, y = points.T
    return {"x": x, "y": y, "layer": 0 * rows + layer, "weight": weight, "sigma_noise": 0 * rows + 1, "detid": rows}


def make_weighted_table(rng: np.random.Generator, points: Array) -> Table:
    return {f"x{axis}": values for axis, values in enumerate(points.T)} | {"weight": rng.exponential(1, len(points))}


def make_blobs(rng: np.random.Generator, count: int) -> Table:
    """Blobs of 100 hits on one layer, in random order."""
    return make_hit_table(
        rng.permutation(make_blob_points(rng, count, 100, 2.0, HALF_SIDE, 2)), rng.exponential(1, count)
    )


def make_blobs_with_far_hit(rng: np.random.Generator, count: int) -> Table:
    """The same, with one hit 10 km away."""
    table = make_blobs(rng, count)
    table["x"][count // 2] = table["y"][count // 2] = 1e6
    return table


def make_toy_detector(rng: np.random.Generator, count: int) -> Table:
    """Layers of 10,000 hits of weight 1: 950 blobs of 10, and 500 of noise."""
    layers = [
        np.r_[
            make_blob_points(rng, 9500, 10, 3.0, HALF_SIDE, 2),
            rng.uniform(-HALF_SIDE, HALF_SIDE, (500, 2)),
        ]
        for _ in range(-(-count // 10_000))
    ]
    return make_hit_table(np.concatenate(layers)[:count], np.ones(count), np.arange(count) // 10_000)


def make_batch(rng: np.random.Generator, count: int) -> Table:
    """Events of 100 hits, each in 10 blobs."""
    points = make_blob_points(rng, count, 10, 1.0, 50.0, 2)
    return {"event": np.arange(count) // 100} | make_hit_table(points, rng.exponential(1, count))


def make_coincident_hits(rng: np.random.Generator, count: int) -> Table:
    """Hits at one point."""
    return make_hit_table(np.ones((count, 2)), rng.exponential(1, count))


def make_chain(_: np.random.Generator, count: int) -> Table:
    """Hits 1 apart on a line, each heavier than the last."""
    rows = np.arange(count)
    return make_hit_table(np.c_[rows, 0 * rows], 1 + rows)


def compute_cube_side(count: int, axes: int) -> float:
    """The side of the cube in which each point has NEIGHBOURS others within a distance of 1."""
    ball = math.pow(math.pi, axes / 2) / math.gamma(axes / 2 + 1)
    return math.pow(count * ball / NEIGHBOURS, 1 / axes)


def make_uniform_generator(axes: int) -> Callable[[np.random.Generator, int], Table]:
    return lambda rng, count: make_weighted_table(rng, rng.uniform(0, compute_cube_side(count, axes), (count, axes)))


def make_dense_generator(axes: int) -> Callable[[np.random.Generator, int], Table]:
    """Uniform points in a cube of fixed size, whatever their count."""
    return lambda rng, count: make_weighted_table(rng, rng.uniform(0, DENSE_SIDE, (count, axes)))


def make_classed_points(rng: np.random.Generator, count: int) -> Table:
    """Uniform points of class 0, but for one of class 1."""
    return make_uniform_generator(2)(rng, count) | {"class": (np.arange(count) == count // 2).astype(int)}


def make_uncertain_generator(outlier_sigma: float) -> Callable[[np.random.Generator, int], Table]:
    """Uniform points with uncertainties of 0.7, but for one."""

    def make_uncertain_points(rng: np.random.Generator, count: int) -> Table:
        sigma = np.where(np.arange(count) == count // 2, outlier_sigma, 0.7)
        return make_uniform_generator(2)(rng, count) | {"sigma0": sigma, "sigma1": sigma}

    return make_uncertain_points


def make_blobs_10d(rng: np.random.Generator, count: int) -> Table:
    """Blobs of 100 points, in random order."""
    return make_weighted_table(rng, rng.permutation(make_blob_points(rng, count, 100, 1.0, 50.0, 10)))


SHAPES: dict[str, Callable[[np.random.Generator, int], Table]] = {
    "blobs": make_blobs,
    "blobs-far": make_blobs_with_far_hit,
    "toy": make_toy_detector,
    "batch": make_batch,
    "crowd": make_coincident_hits,
    "chain": make_chain,
    "uniform-2d": make_uniform_generator(2),
    "uniform-3d": make_uniform_generator(3),
    "dense-2d": make_dense_generator(2),
    "dense-3d": make_dense_generator(3),
    "classes": make_classed_points,
    "sigmas": make_uncertain_generator(0.7),
    "sigmas-outlier": make_uncertain_generator(1000),
    "blobs-10d": make_blobs_10d,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    table = SHAPES[args.shape](np.random.default_rng(args.seed), args.count)
    formats = ["%d" if values.dtype.kind == "i" else "%.4f" for values in table.values()]
    np.savetxt(sys.stdout, np.column_stack(list(table.values())), formats, ",", header=",".join(table), comments="")


if __name__ == "__main__":
    main()
