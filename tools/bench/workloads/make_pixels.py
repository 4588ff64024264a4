#!/usr/bin/env python3
"""Write a synthetic Phase-1 pixel event as CSV: module,x,y,adc. Needs numpy.

Straight tracks cross 160 x 416 modules, the 96 innermost ones most often and at shallow
angles. Digis are grouped by module; a few are repeated, as real read-out repeats them.
"""

import argparse
import sys

import numpy as np

MODULES, INNER_MODULES, ROWS, COLUMNS = 1856, 96, 160, 416


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clusters", type=int, default=20000, help="20000 is like pile-up 50; 200000 like heavy ions")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)

    rate = np.where(np.arange(MODULES) < INNER_MODULES, 8.0, 1.0)
    module = rng.choice(MODULES, args.clusters, p=rate / rate.sum())
    length = 1 + rng.geometric(np.where(module < INNER_MODULES, 0.18, 0.4))
    step = np.arange(length.sum()) - np.repeat(length.cumsum() - length, length)
    x = np.repeat(rng.uniform(0, ROWS, args.clusters), length) + step * np.repeat(
        rng.normal(0, 0.4, args.clusters), length
    )
    y = np.repeat(rng.integers(0, COLUMNS, args.clusters), length) + step
    digis = np.stack([np.repeat(module, length), np.floor(x), y], axis=1).astype(np.int64)
    digis = np.unique(digis[(x >= 0) & (x < ROWS) & (y < COLUMNS)], axis=0)
    digis = rng.permutation(np.r_[digis, digis[rng.random(len(digis)) < 0.001]])
    digis = digis[np.lexsort((digis[:, 2] // 2, digis[:, 0]))]
    adc = np.minimum(100 + rng.gamma(2, 3000, len(digis)), 65535)
    np.savetxt(sys.stdout, np.c_[digis, adc], fmt="%d,%d,%d,%d", header="module,x,y,adc", comments="")


if __name__ == "__main__":
    main()
