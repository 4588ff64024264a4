#!/usr/bin/env python3
"""Write the digis of another generator as many small events, in CSV with an `event` column. Needs numpy.

The digis of each stretch of 32 strips or pixel columns of a module go to a random event, and keep their order.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np

STRETCH = 32


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("event_size", type=int, help="the mean number of digis in an event")
    parser.add_argument("generator", choices=["make_pixels.py", "make_strips.py"])
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for the generator")
    args = parser.parse_args()
    command = [sys.executable, str(Path(__file__).with_name(args.generator)), *args.arguments]
    header, *lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    digis = np.loadtxt(lines, np.int64, delimiter=",", ndmin=2)
    module, position = digis[:, 0], digis[:, -2]
    stretches, stretch_index = np.unique(module << 16 | position // STRETCH, return_inverse=True)
    event = np.random.default_rng(1).integers(len(digis) // args.event_size + 1, size=len(stretches))[stretch_index]
    rows = np.c_[event, digis][np.argsort(event, kind="stable")]
    np.savetxt(sys.stdout, rows, fmt="%d", delimiter=",", header=f"event,{header}", comments="")


if __name__ == "__main__":
    main()
