"""Writes the sample files beside this script. They are synthetic, and model no real detector.

showers.csv is the output of `tools/bench/workloads/make_shower_hits.py --showers 6 --seed 319`.
"""

import math
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

rng = random.Random(1)


def write_table(name: str, header: str, rows: Iterable[str]) -> None:
    Path(__file__).with_name(name).write_text("\n".join([header, *rows, ""]))


def generate_hits() -> Iterator[str]:
    """Showers and noise on hexagonal cells 1.1 cm apart, in three layers."""
    showers = [(rng.uniform(-22, 22), rng.uniform(-22, 22), rng.uniform(0.5, 4)) for _ in range(12)]
    for layer in range(3):
        width = 0.9 + 0.25 * layer
        for row in range(-30, 31):
            for column in range(-26, 27):
                x, y = 1.1 * (column + row % 2 / 2), 0.9526 * row
                energy = sum(peak * math.exp(-math.hypot(x - x0, y - y0) / width * 1.6) for x0, y0, peak in showers)
                energy = energy * rng.uniform(0.8, 1.2) + rng.gauss(0, 0.01)
                if energy > 0.023:
                    yield f"{x:.2f},{y:.2f},{layer},{energy:.3f},0.01,{10000 * layer + 100 * (row + 30) + column + 26}"


def generate_pixel_digis() -> Iterator[str]:
    """Short tracks in a corner of two modules, isolated pixels of low charge, and one duplicate."""
    for module in 7, 120:
        charges = {(rng.randrange(40), rng.randrange(70)): rng.randrange(500, 1900) for _ in range(8)}
        for _ in range(9):
            x, y, slope = rng.randrange(5, 35), rng.randrange(60), rng.uniform(-0.6, 0.6)
            charges |= {(round(x + slope * i), y + i): rng.randrange(2500, 9000) for i in range(rng.randrange(2, 9))}
        yield from (f"{module},{x},{y},{adc}" for (x, y), adc in charges.items())
    yield from ("7,2,3,5000", "7,2,3,5200")


def generate_strip_digis() -> Iterator[str]:
    for start in range(8, 250, 27):
        for strip in range(start, start + rng.randrange(1, 6)):
            yield f"369120277,{strip},{rng.randrange(6, 14 if start % 4 == 1 else 120)}"


def generate_shape(shape_id: int, decay: float) -> Iterator[str]:
    values = [(1 - math.exp(-(t + 1) / 6)) ** 2 * math.exp(-t / decay) for t in range(120)]
    return (f"{shape_id},{t},{value / sum(values):.4g}" for t, value in enumerate(values))


write_table("event.csv", "x,y,layer,weight,sigma_noise,detid", generate_hits())
write_table("pixel_digis.csv", "module,x,y,adc", generate_pixel_digis())
write_table("strip_digis.csv", "detid,strip,adc", generate_strip_digis())
write_table(
    "strip_conditions.csv",
    "detid,strip,raw_noise,gain,bad",
    (f"369120277,{s},{rng.randrange(35, 50)},{0.9 if s < 128 else 1.1},{int(s == 63)}" for s in range(256)),
)
write_table("pulse_queries.csv", "channel,time", ["0,0", "0,12.5", "1,0", "2,-5", "2,30"])
write_table("pulse_channels.csv", "param1,param2", (f"{shape_id << 18},0" for shape_id in (105, 207, 105)))
write_table("pulse_shapes.csv", "id,bin,value", [*generate_shape(105, 11), *generate_shape(207, 22)])
