#!/usr/bin/env python3
"""Write a synthetic strip tracker's conditions, or one of its events, as CSV. Needs numpy.

The tracker has 15,148 modules of 512 or 768 strips and is the same for every event. Its inner modules are thin and hit
most often. Tracks spread a Landau-like charge over a few strips, a fifth of all hits are noise on one or two strips,
and zero suppression keeps what is above twice the noise.
"""

import argparse
import sys
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

MODULES, INNER_MODULES, APV, FIRST_DETID = 15148, 6000, 128, 369120277

Integers = npt.NDArray[np.int64]
Floats = npt.NDArray[np.float64]


@dataclass
class Tracker:
    detid: Integers
    start: Integers  # of each module among all strips, and then their number
    raw_noise: Integers
    gain: Floats
    bad: npt.NDArray[np.bool_]


def make_tracker() -> Tracker:
    rng = np.random.default_rng(0)
    strips = rng.choice([512, 768], MODULES, p=[0.6, 0.4])
    apvs = strips.sum() // APV
    level = np.repeat(np.where(np.arange(MODULES) < INNER_MODULES, 42, 54), strips)
    noise = level + np.repeat(rng.normal(0, 4, apvs), APV) + rng.normal(0, 2, apvs * APV)
    return Tracker(
        detid=FIRST_DETID + 4 * np.cumsum(rng.geometric(0.01, MODULES)),
        start=np.r_[0, strips.cumsum()],
        raw_noise=noise.round().astype(np.int64),
        gain=rng.normal(1, 0.08, apvs).round(3),
        bad=(rng.random(apvs * APV) < 0.005) | np.repeat(rng.random(apvs) < 0.005, APV),
    )


def write_conditions(tracker: Tracker) -> None:
    print("detid,strip,raw_noise,gain,bad,thickness")
    for module, detid in enumerate(tracker.detid.tolist()):
        thickness = 0.029 if module < INNER_MODULES else 0.047
        for first in range(tracker.start[module], tracker.start[module + 1], APV):
            row = f"{detid},%d,%d,{tracker.gain[first // APV]},%d,{thickness}\n"
            span = slice(first, first + APV)
            cells = np.c_[np.arange(APV) + first - tracker.start[module], tracker.raw_noise[span], tracker.bad[span]]
            sys.stdout.write(row * APV % tuple(cells.ravel().tolist()))


def deposit(tracker: Tracker, rng: np.random.Generator, hits: int, signal: Floats) -> None:
    rate = np.where(np.arange(MODULES) < INNER_MODULES, 2.5, 1.0)
    module = rng.choice(MODULES, hits, p=rate / rate.sum())
    is_noise = rng.random(hits) < 0.2
    width = np.where(is_noise, rng.integers(1, 3, hits), 1 + rng.geometric(0.35, hits))
    height = np.where(is_noise, rng.uniform(10, 20, hits), 28 + 18 / rng.gamma(2.2, 0.6, hits))
    step = np.arange(width.sum()) - np.repeat(width.cumsum() - width, width)
    strip_index = np.repeat(rng.integers(tracker.start[module], tracker.start[module + 1]), width) + step
    profile = np.sin(np.pi * (step + 0.5) / np.repeat(width, width)) * rng.gamma(12, 1 / 12, len(step))
    inside = strip_index < np.repeat(tracker.start[module + 1], width)
    np.add.at(signal, strip_index[inside], (np.repeat(height, width) * profile)[inside])


def write_event(tracker: Tracker, digis: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    signal = np.zeros(tracker.start[-1])
    strip_index = np.zeros(0, dtype=np.int64)
    while len(strip_index) < digis:
        deposit(tracker, rng, (digis - len(strip_index)) // 3 + digis // 300 + 1, signal)
        strip_index = np.flatnonzero(signal >= tracker.raw_noise // 5)
    strip_index = np.sort(rng.permutation(strip_index)[:digis])
    module = np.searchsorted(tracker.start, strip_index, side="right") - 1
    adc = np.where(signal[strip_index] > 1022, 255, np.minimum(signal[strip_index], 254)).astype(np.int64)
    print("detid,strip,adc")
    cells = np.c_[tracker.detid[module], strip_index - tracker.start[module], adc]
    sys.stdout.write("%d,%d,%d\n" * digis % tuple(cells.ravel().tolist()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conditions", action="store_true", help="write the conditions instead of an event")
    parser.add_argument("--digis", type=int, default=300000, help="up to 6000000")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if not 0 <= args.digis <= 6000000:
        parser.error("--digis must be from 0 to 6000000")
    if args.conditions:
        write_conditions(make_tracker())
    else:
        write_event(make_tracker(), args.digis, args.seed)


if __name__ == "__main__":
    main()
