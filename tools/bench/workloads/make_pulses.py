#!/usr/bin/env python3
"""Write a synthetic HCAL's channels or shapes, or queries for it, as CSV. Needs numpy.

There are 23,328 channels and four scintillator-like shapes. Queries name any channel, with times from -5 to 15 ns as in
a pulse fit.
"""

import argparse
import sys

import numpy as np

CHANNELS, BINS, SHAPE_IDS = 23328, 256, (105, 125, 206, 207)


def write_channels() -> None:
    rng = np.random.default_rng(0)
    param1 = rng.choice(SHAPE_IDS, CHANNELS) << 18 | rng.integers(0, 1 << 18, CHANNELS)
    table = np.c_[param1, rng.integers(0, 1 << 31, CHANNELS)]
    np.savetxt(sys.stdout, table, fmt="%d,%d", header="param1,param2", comments="")


def write_shapes() -> None:
    print("id,bin,value")
    for number, shape_id in enumerate(SHAPE_IDS):
        ns = np.arange(174) / (1 + number / 10)
        decay = 2 * np.exp(-ns / 8) + 0.7 * np.exp(-ns / 19) + 0.32 * np.exp(-ns / 29.3)
        response = ns[:36] * np.exp(-(ns[:36] ** 2) / 81)
        shape = np.convolve(np.convolve(1 + np.arange(4) / 4, response), decay)
        for index, value in enumerate(np.pad(shape / shape.sum(), (0, BINS - len(shape))).astype(np.float32)):
            print(f"{shape_id},{index},{value:.9g}")


def write_queries(count: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    table = np.c_[rng.integers(0, CHANNELS, count), rng.uniform(-5, 15, count).astype(np.float32)]
    print("channel,time")
    sys.stdout.write("%d,%.9g\n" * count % tuple(table.ravel().tolist()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    table = parser.add_mutually_exclusive_group()
    table.add_argument("--channels", action="store_true", help="write the channel table instead of queries")
    table.add_argument("--shapes", action="store_true", help="write the shapes instead of queries")
    table.add_argument("--queries", type=int, default=1000000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.channels:
        write_channels()
    elif args.shapes:
        write_shapes()
    else:
        write_queries(args.queries, args.seed)


if __name__ == "__main__":
    main()
