"""clue with CMS's rules for HGCal. Every input has an event column, so that all share one kernel variant."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from command import assert_rejected, get_result, parse_csv, read_csv, run_command, to_floats, to_ints, write_csv

HGCAL = "clue in.csv --preset hgcal --clusters c.csv"
SCINTILLATOR = "clue in.csv --preset hgcal-scintillator --clusters c.csv"
TILE = 2 * math.pi / 288

SILICON = {
    "event": [0] * 4,
    "x": [50, 51, 50, 49],
    "y": [0, 0, 1, 0],
    "z": [-322] * 4,
    "layer": [0] * 4,
    "weight": [4, 2, 2, 0.25],
    "sigma_noise": [0.125] * 4,
}
# A row of three tiles across phi = pi.
TILES = {
    "event": [0] * 3,
    "eta": [1.7] * 3,
    "phi": [math.pi - 1.5 * TILE, math.pi - 0.5 * TILE, 0.5 * TILE - math.pi],
    "ieta": [5] * 3,
    "iphi": [287, 288, 1],
    "layer": [40] * 3,
    "weight": [1, 8, 3],
    "sigma_noise": [0.125] * 3,
}
TILE_POSITIONS = {"x": 170 * np.cos(TILES["phi"]), "y": 170 * np.sin(TILES["phi"]), "z": [-450] * 3}


@pytest.mark.parametrize(
    ("options", "columns", "is_selected"),
    [
        ("--preset hgcal", {}, [1, 1, 1, 0]),
        ("--preset hgcal-silicon --ecut 2", {}, [1, 1, 1, 1]),
        ("--preset hgcal", {"threshold": [0, 3, 2, 0]}, [1, 0, 1, 1]),
    ],
)
def test_layer_clusters_exclude_hits_below_the_cut(options, columns, is_selected):
    write_csv("in.csv", **SILICON, **columns)
    table = get_result(f"clue in.csv {options} --report r.json")
    assert to_ints(table["clusterId"]) == [selected - 1 for selected in is_selected]
    assert float(table["rho"][0]) == 2 + np.dot(SILICON["weight"], is_selected) / 2
    assert json.loads(Path("r.json").read_text())["counts"]["excluded_hits"] == is_selected.count(0)


def test_silicon_preset_without_ecut_keeps_every_hit_and_names_the_other_preset():
    write_csv("in.csv", **SILICON, threshold=[9] * 4)
    process = run_command("clue in.csv --preset hgcal-silicon")
    assert parse_csv(process.stdout)["clusterId"] == ["0"] * 4
    assert "--preset hgcal adds CMS's hit selection" in process.stderr


def test_layer_clusters_have_z_radius_time_and_the_whole_detid():
    ids = [2**64 - 1, 2**40, 7, 8]
    write_csv("in.csv", **SILICON, detid=ids, time=[11, 11.125, 11.0625, 0], time_error=[0.125] * 4)
    run_command(HGCAL)
    table = read_csv("c.csv")
    assert ",".join(table) == "event,clusterId,layer,size,energy,seed,x,y,z,radius,class_index,detid,time,time_error"
    assert [table[name] for name in ("size", "z", "detid", "time")] == [["3"], ["-322"], [str(ids[0])], ["11.0625"]]
    assert to_floats(table["radius"] + table["time_error"]) == pytest.approx([2 * np.std([0, 1, 0]), 0.125 / 3**0.5])


@pytest.mark.parametrize(("options", "rho"), [("", 9.5), ("--no-2x2", 10)])
def test_scintillator_density_is_that_of_the_best_quadrant(options, rho):
    write_csv("in.csv", **TILES)
    table = get_result(f"{SCINTILLATOR} {options}")
    assert list(table)[1:4] == ["index", "eta", "phi"]
    assert (float(table["rho"][1]), table["clusterId"]) == (rho, ["0"] * 3)


@pytest.mark.parametrize("positions", [{}, TILE_POSITIONS])
def test_scintillator_angles_are_those_of_the_cartesian_mean(positions):
    write_csv("in.csv", **TILES, **positions)
    run_command(SCINTILLATOR)
    table = read_csv("c.csv")
    x, y = (np.average(TILE_POSITIONS[axis], weights=TILES["weight"]) for axis in "xy")
    expected = [math.asinh(math.sinh(1.7) * 170 / math.hypot(x, y)), math.atan2(y, x)]
    assert to_floats(table["eta"] + table["phi"]) == pytest.approx(expected, abs=1e-6)
    assert to_floats(table.get("x", [])) == pytest.approx([x] if positions else [])


@pytest.mark.parametrize(("given", "absent"), ["xy", "yx"])
def test_scintillator_with_one_of_x_and_y_is_rejected(given, absent):
    write_csv("in.csv", **TILES, **{given: TILE_POSITIONS[given]})
    assert_rejected(SCINTILLATOR, 1, f"column {given} requires a column {absent}")


def write_mixed_hits(**changes):
    """Interleaves both kinds of hit. The cells that a kind lacks are empty."""
    tiles = TILES | TILE_POSITIONS
    names, order = SILICON.keys() | tiles.keys(), [4, 0, 1, 5, 2, 3, 6]
    columns = {name: [*SILICON.get(name, [""] * 4), *tiles[name]] for name in sorted(names)}
    columns |= {"class_index": [0] * 4 + [2] * 3} | changes
    write_csv("in.csv", **{name: [values[row] for row in order] for name, values in columns.items() if values})


@pytest.mark.parametrize(("options", "rho"), [("", [9.5, 6]), ("--dc 0.5", [9.5, 4]), ("--dc 1.3,1.3,0.01", [8, 6])])
def test_mixed_hits_give_one_table_with_the_parameters_of_each_class(options, rho):
    write_mixed_hits()
    table = get_result(f"{HGCAL} {options}")
    assert to_floats(table["rho"])[[3, 1]].tolist() == rho
    clusters = read_csv("c.csv")
    assert set(zip(clusters["class_index"], clusters["z"], strict=True)) == {("0", "-322"), ("2", "-450")}


@pytest.mark.parametrize(
    ("changes", "parts"),
    [
        ({"class_index": None}, ["column ieta requires a column class_index"]),
        ({"iphi": None}, ["line 2: a scintillator hit requires the column iphi", "--no-2x2"]),
        ({"ieta": [""] * 4 + [5, "", 5]}, ["line 5: column ieta", "nan"]),
        ({"eta": [""] * 4 + [1.7, "", 1.7]}, ["line 5: column eta", "nan"]),
        ({"class_index": [0, 3, 0, 0, 2, 2, 2]}, ["line 4: column class_index", "3"]),
        ({"time": [1] * 7}, ["column time requires a column time_error", "--column time="]),
        ({"time [ps]": [1] * 7, "time_error": [1] * 7}, ["column time [ps] must be in ns, not ps"]),
        ({"weight": None}, ["no column weight", "--column weight=NAME"]),
    ],
)
def test_mixed_hits_invalid_are_rejected(changes, parts):
    write_mixed_hits(**changes)
    assert_rejected(HGCAL, 1, "in.csv", *parts)
