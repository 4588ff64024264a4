"""Clusters many .npz files on a Dask cluster. Each holds one event: x, y, layer, weight, sigma_noise and detid.

Usage: dask_files.py OUTPUT_DIRECTORY HITS.npz...
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client, LocalCluster

import hgclue


def cluster_file(clue: hgclue.Clue, source: Path, target: Path) -> int:
    with np.load(source) as hits:
        result = clue.run(
            dim=(hits["x"], hits["y"]),
            weight=hits["weight"],
            layer=hits["layer"],
            sigma_noise=hits["sigma_noise"],
            detid=hits["detid"],
        )
    columns: dict[str, Any] = result.table("labels")
    temporary_path = target.with_suffix(".partial")
    with temporary_path.open("wb") as file:
        np.savez(file, **columns)
    temporary_path.replace(target)
    return result.summary["clusters"]


def cluster_files(client: Client, sources: list[Path], output_directory: Path) -> list[int]:
    targets = [output_directory / f"{source.stem}.clusters.npz" for source in sources]
    if len(set(targets)) < len(targets):
        raise ValueError("two inputs have the same name")
    output_directory.mkdir(parents=True, exist_ok=True)
    # Each process gets one copy, which its threads share and which keeps its scratch memory between files.
    clue = client.scatter(hgclue.Clue(preset="hgcal-silicon"), broadcast=True)
    futures = [client.submit(cluster_file, clue, *paths) for paths in zip(sources, targets, strict=True)]
    return list(client.gather(futures))


if __name__ == "__main__":
    output_directory, *sources = (Path(argument).absolute() for argument in sys.argv[1:])
    # Any other Dask cluster can replace this one. Its machines require hgclue, an OpenCL driver and these paths.
    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, host="127.0.0.1", scheduler_kwargs=no_dashboard) as cluster,
        Client(cluster) as client,
    ):
        for source, count in zip(sources, cluster_files(client, sources, output_directory), strict=True):
            print(f"{source.name}: {count} clusters")
