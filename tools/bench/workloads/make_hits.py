#!/usr/bin/env python3
"""Write a synthetic HGCal-like silicon event as CSV: x,y,layer,weight,sigma_noise,detid.

Not a physics simulation. It has the traits that decide CLUE's speed and its ties: hits on two
hexagonal lattices, occupancy that falls with radius and depth, showers over noise, and
hits grouped by layer. Needs numpy.
"""

import argparse
import sys

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

LAYERS_PER_SIDE = 47
FINE_PITCH, COARSE_PITCH = 0.806, 1.208  # cm between cell centres
FINE_RADIUS, INNER_RADIUS = 70.0, 30.0
FINE_NOISE, COARSE_NOISE = 0.0083, 0.0047  # GeV
NOISE_CUT = 3.0


def find_nearest_cell(x: Floats, y: Floats, pitch: Floats) -> tuple[Integers, Integers]:
    """Axial coordinates of the hexagon that holds each point."""
    r = y / (pitch * np.sqrt(3) / 2)
    q = x / pitch - r / 2
    cube = np.stack([q, r, -q - r])
    rounded = np.rint(cube)
    worst = np.abs(rounded - cube).argmax(axis=0)
    rounded[worst, np.arange(x.size)] -= rounded.sum(axis=0)
    return rounded[0].astype(np.int64), rounded[1].astype(np.int64)


def make_layer(rng: np.random.Generator, depth: int, occupancy: float) -> Floats:
    outer = 160.0 + 100.0 * depth / LAYERS_PER_SIDE
    showers = rng.poisson(occupancy * 3600 * np.exp(-depth / 16))
    radius = INNER_RADIUS * (outer / INNER_RADIUS) ** rng.random(showers)
    angle = rng.uniform(0, 2 * np.pi, showers)
    deposits = np.minimum(1 + 5 * rng.pareto(1.6, showers), 600).astype(int)
    total = deposits.sum()
    spread = 0.45 * np.repeat(deposits, deposits) ** 0.3 * (1 + 2 * (rng.random(total) < 0.15))
    noise = rng.poisson(occupancy * 400)
    noise_radius = np.sqrt(rng.uniform(INNER_RADIUS**2, outer**2, noise))
    noise_angle = rng.uniform(0, 2 * np.pi, noise)
    x = np.r_[np.repeat(radius * np.cos(angle), deposits) + rng.normal(0, spread), noise_radius * np.cos(noise_angle)]
    y = np.r_[np.repeat(radius * np.sin(angle), deposits) + rng.normal(0, spread), noise_radius * np.sin(noise_angle)]
    energy = np.r_[rng.exponential(0.022, total), 0.014 + rng.exponential(0.004, noise)]

    fine = np.hypot(x, y) < FINE_RADIUS
    q, r = find_nearest_cell(x, y, np.where(fine, FINE_PITCH, COARSE_PITCH))
    cell, owner = np.unique(fine.astype(np.int64) << 20 | (q + 512) << 10 | (r + 512), return_inverse=True)
    fine, q, r = cell >> 20 == 1, (cell >> 10 & 1023) - 512, (cell & 1023) - 512
    pitch, sigma = np.where(fine, FINE_PITCH, COARSE_PITCH), np.where(fine, FINE_NOISE, COARSE_NOISE)
    weight = np.bincount(owner, energy)
    columns = [pitch * (q + r / 2), pitch * r * np.sqrt(3) / 2, weight, sigma, cell]
    hits: Floats = np.stack(columns, axis=1)[weight >= NOISE_CUT * sigma]
    return hits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pileup", type=float, default=200, help="200 gives about 370,000 hits")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shuffle", action="store_true", help="write the hits in random order")
    parser.add_argument("--sides", type=int, default=2, help="more give more hits at the same density")
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    layers = []
    for layer in range(args.sides * LAYERS_PER_SIDE):
        hits = make_layer(rng, layer % LAYERS_PER_SIDE, args.pileup / 200)
        hits[:, 4] += layer << 21
        layers.append(np.insert(rng.permutation(hits), 2, layer, axis=1))
    hits = np.concatenate(layers)
    if args.shuffle:
        hits = rng.permutation(hits)
    header = "x,y,layer,weight,sigma_noise,detid"
    np.savetxt(sys.stdout, hits, fmt="%.4f,%.4f,%d,%.6f,%.4f,%d", header=header, comments="")


if __name__ == "__main__":
    main()
