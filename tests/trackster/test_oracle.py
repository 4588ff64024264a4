"""Compares the labels of hgclue-run, whose path is $HGCLUE_RUN, with those of a brute-force CLUE3D in Python."""

import os
import subprocess

import numpy as np
import pytest
from make_showers import HEADER, make_event
from trackster_oracle import CLUE3D_HIGH, find_tracksters

INTEGER_COLUMNS = ("layer", "size", "class_index", "detid", "truth")
RESULT_NAMES = {
    "rho": "rho",
    "delta": "delta",
    "nearest_higher": "nh",
    "is_seed": "isSeed",
    "trackster_index": "tracksterId",
}
OPTION_NAMES = {"k": "neighbour_weight", "ds": "seed_distance"}


@pytest.mark.parametrize(
    ("seed", "class_params", "params"),
    [
        (1, {}, {}),
        (2, {"rho_c": 4, "layer_range": 7, "seed_layer_gap": 2, "min_cluster_count": 4}, {"min_size": 0}),
        (3, {"dc2": 30, "k": 0.7, "self_fraction": 0.02}, {"density_on_same_layer": True}),
        (4, {"ds": 9, "outlier_factor": 0.6}, {"higher_on_same_layer": True, "min_size": 4}),
    ],
)
def test_labels_of_generated_showers_equal_oracle(tmp_path, seed, class_params, params):
    columns = {
        name: values.astype(np.int32 if name in INTEGER_COLUMNS else np.float32)
        for name, values in zip(HEADER.split(","), make_event(60, seed).T, strict=True)
    }
    np.savez(tmp_path / "in.npz", **columns)
    options = [
        "--" + OPTION_NAMES.get(name, name).replace("_", "-") + ("" if value is True else f"={value}")
        for name, value in (class_params | params).items()
    ]
    subprocess.run(
        [os.environ["HGCLUE_RUN"], "tracksters", "in.npz", "-o", "out.npz", *options], cwd=tmp_path, check=True
    )

    classes = CLUE3D_HIGH.copy()
    for name, value in class_params.items():
        classes[name] = value
    expected = find_tracksters(np.rec.fromarrays(list(columns.values()), names=HEADER), classes, **params)
    assert expected["trackster_index"].max() > 0
    with np.load(tmp_path / "out.npz") as result:
        for name, result_name in RESULT_NAMES.items():
            np.testing.assert_array_equal(result[result_name].astype(expected[name].dtype), expected[name], name)
