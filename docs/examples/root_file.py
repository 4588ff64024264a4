"""Clusters the hits in a ROOT file, and writes labels and clusters to another.

Usage: root_file.py HITS.root CLUSTERS.root

The tree "events" has an entry for each event, with variable-length branches x, y, layer, energy, noise and detid.
"""

import sys
from pathlib import Path

import uproot

import hgclue


def cluster_tree(source: str, target: str) -> None:
    clue = hgclue.Clue(preset="hgcal-silicon")
    with uproot.open(Path(source)) as infile, uproot.create(Path(target)) as outfile:
        dtypes = {"cluster_index": "int32", "energy": "float32", "layer": "int32"}
        dtypes |= {"position1": "float32", "position2": "float32"}
        tree = outfile.mktree("clusters", {name: f"var * {dtype}" for name, dtype in dtypes.items()})
        for events in infile["events"].iterate(["x", "y", "layer", "energy", "noise", "detid"], step_size="50 MB"):
            # The events of one iteration form one batch, and the result's columns are jagged too.
            result = clue.run(
                dim=events[["x", "y"]],
                weight=events["energy"],
                layer=events["layer"],
                sigma_noise=events["noise"],
                detid=events["detid"],
                outputs=["cluster_index", "energy", "layer", "position"],
            )
            tree.extend(result)


if __name__ == "__main__":
    cluster_tree(*sys.argv[1:])
