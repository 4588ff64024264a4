"""The tracksters subcommand. Every input has an event column, so that the tests share kernel variants."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from command import (
    EXAMPLES,
    PROGRAM,
    ROOT,
    assert_rejected,
    drop_columns,
    get_result,
    read_csv,
    run_command,
    select_event,
    to_floats,
    to_ints,
    write_csv,
)

TRACKSTERS = "tracksters in.csv --tracksters t.csv"
HITS = read_csv(EXAMPLES / "showers.csv")
HIT_COUNT = len(HITS["x"])

# One shower along a ray from the origin, and a lone cluster.
Z = np.array([320, 324, 328, 332, 320])
CLUSTERS = {
    "event": [3] * 5,
    "x": Z / 4 * [1, 1, 1, 1, -1],
    "y": 0 * Z,
    "z": Z,
    "energy": [1, 4, 2, 1, 5],
    "layer": [47, 48, 49, 50, 47],
    "size": [1, 5, 5, 5, 5],
}


def write_hits(is_selected=None, **changes):
    rows = range(HIT_COUNT) if is_selected is None else np.flatnonzero(is_selected)
    columns = HITS | {"event": [0] * HIT_COUNT} | changes
    write_csv("in.csv", **{name: [values[row] for row in rows] for name, values in columns.items()})


def test_tracksters_of_one_shower_have_the_expected_labels_and_properties():
    write_csv("in.csv", **CLUSTERS, note=list("abcde"))
    table = get_result(f"{TRACKSTERS} --min-size 0 --report r.json")
    assert ",".join(table) == "event,x,y,z,energy,layer,size,rho,delta,nh,isSeed,tracksterId,note"
    assert to_floats(table["rho"]) == pytest.approx([2.4, 4.8, 3.2, 2.4, 5])
    assert (to_ints(table["isSeed"]), to_ints(table["tracksterId"])) == ([0, 1, 0, 0, 1], [0, 0, 0, 0, -1])
    z, sigma_z = 325.5, np.sqrt(np.cov(Z[:4], aweights=CLUSTERS["energy"][:4]))
    sine, cosine = np.array([1, 4]) / np.sqrt(17)
    expected = {"event": 3, "tracksterId": 0, "size": 4, "seed": 1, "raw_energy": 8, "raw_pt": 8 * sine}
    expected |= {"barycenter_x": z / 4, "barycenter_y": 0, "barycenter_z": z, "sigma_x": sigma_z / 4}
    expected |= {"sigma_z": sigma_z, "eigenvalue1": (sigma_z / cosine) ** 2, "sigma_pca1": sigma_z / cosine}
    expected |= {"axis1_x": sine, "axis1_y": 0, "axis1_z": cosine, "raw_em_energy": 8, "time": -99, "time_error": -1}
    assert {name: float(*read_csv("t.csv")[name]) for name in expected} == pytest.approx(expected, rel=1e-4)
    report = json.loads(Path("r.json").read_text())
    assert {"clusters": 5, "tracksters": 1, "unassigned_clusters": 1}.items() <= report["counts"].items()
    assert (report["command"], report["parameters"]["rho-c"]) == ("tracksters", [0.6] * 3)


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("", [-1, 0, 0, 0, -1]),
        ("--min-cluster-count 1", [-1, 0, 0, 0, 1]),
        ("--rho-c 5,0,0 --min-cluster-count 1", [-1, -1, -1, -1, 0]),
        ("--max-size 4 --min-size 0 --min-cluster-count 1", [0, -1, -1, -1, -1]),
        ("--self-fraction 0.9 --min-cluster-count 1", [-1, -1, -1, -1, 0]),
        ("--seed-layer-gap 0 --min-cluster-count 1", [-1, 0, 1, 2, 3]),
    ],
)
def test_tracksters_options_change_the_labels(options, ids):
    write_csv("in.csv", **CLUSTERS)
    assert to_ints(get_result(f"{TRACKSTERS} {options}")["tracksterId"]) == ids


@pytest.mark.parametrize(
    ("extension", "clue_options", "chain_options"),
    [
        ("csv", "--preset hgcal", ""),
        ("npz", "--preset hgcal --ecut 5 --seed-distance 1", "--ecut 5 --hit-seed-distance 1"),
        ("csv", "--preset hgcal-scintillator", "--preset hgcal-scintillator"),
    ],
)
def test_from_hits_matches_the_two_commands(extension, clue_options, chain_options):
    """The weights are rounded, so that the 64-bit detids break ties."""
    is_scintillator = "scintillator" in clue_options
    write_hits(
        np.array(HITS["class_index"]) == "2" if is_scintillator else None,
        event=[4] * 200 + [2] * (HIT_COUNT - 200),
        weight=to_floats(HITS["weight"]).round(1),
        detid=[2**64 - (int(detid) << 32) for detid in HITS["detid"]],
    )
    hits = get_result(f"clue in.csv {clue_options} --clusters c.{extension}")
    expected = get_result(f"tracksters c.{extension} --tracksters expected.csv")
    assert len(set(expected["tracksterId"]) - {"-1"}) > (0 if is_scintillator else 2)
    table = get_result(f"{TRACKSTERS} --from-hits {chain_options} --hits h.csv --device 0 --compare 0")
    assert list(table.items()) == list(drop_columns(expected, "eta", "phi").items())
    assert read_csv("t.csv") == read_csv("expected.csv")
    assert drop_columns(read_csv("h.csv"), "tracksterId") == hits
    last_hits, last_ids = select_event(read_csv("h.csv"), 2), [*select_event(table, 2)["tracksterId"], "-1"]
    assert last_hits["tracksterId"] == [last_ids[cluster] for cluster in to_ints(last_hits["clusterId"])]


def test_from_hits_gives_each_shower_its_own_trackster():
    write_hits()
    run_command(f"{TRACKSTERS} --from-hits --hits h.csv")
    hits = read_csv("h.csv")
    truth, ids, energies = np.array(to_ints(hits["truth"])), np.array(to_ints(hits["tracksterId"])), np.zeros((7, 7))
    np.add.at(energies, (ids, truth), to_floats(hits["weight"]))
    assert sorted(energies[:6].argmax(1)) == list(range(6))
    assert (energies[:6].max(1) > 0.8 * to_floats(read_csv("t.csv")["raw_energy"])).all()


def test_efficiency_script_merges_near_showers_and_separates_far_ones():
    script = ROOT / "tools/bench/trackster_efficiency.py"
    options = [
        "--program",
        PROGRAM,
        "--events",
        "10",
        "--particles",
        "photon",
        "--energies",
        "10",
        "--separations",
        "0.5",
        "10",
    ]
    text = subprocess.check_output([sys.executable, script, *options], text=True)
    assert [line.split(" | ")[2:4] for line in text.splitlines()[2:]] == [["0.000", "1.000"], ["1.000", "0.000"]]


@pytest.mark.parametrize("mode", ["", "--from-hits"])
def test_tracksters_of_an_empty_table_write_headers(mode):
    header = "event,x,y,z,energy,layer" + ",sigma_noise" * bool(mode)
    assert get_result(f"tracksters - {mode} --tracksters t.csv", header + "\n")["tracksterId"] == []
    assert read_csv("t.csv")["raw_energy"] == []


@pytest.mark.parametrize(
    ("changes", "parts"),
    [
        ({"z": [320, 0, 328, 332, 320]}, ["line 3: column z", "0"]),
        ({"layer": [47, 48, 94, 50, 47]}, ["line 4: column layer", "94"]),
        ({"energy": [1, 4, 2, "nan", 5]}, ["line 5: column energy", "nan"]),
        ({"z": None}, ["no column z", "--column z=NAME"]),
        ({"z": None, "z [mm]": Z}, ["column z [mm] must be in cm, not mm"]),
        ({"class_index": [0] * 5}, ["requires a column radius"]),
        ({"size": None, "sigma_noise": [1] * 5}, ["--from-hits"]),
    ],
)
def test_tracksters_invalid_clusters_are_rejected(changes, parts):
    write_csv("in.csv", **{name: values for name, values in (CLUSTERS | changes).items() if values is not None})
    assert_rejected(TRACKSTERS, 1, "in.csv", *parts)


def test_from_hits_invalid_hit_is_rejected_with_its_line():
    write_hits(layer=[*HITS["layer"][:9], 94, *HITS["layer"][10:]])
    assert_rejected(f"{TRACKSTERS} --from-hits", 1, "in.csv: line 11: column layer", "94")


def test_from_hits_invalid_cluster_is_rejected_with_the_line_of_its_seed():
    hits = {name: CLUSTERS[name] for name in ("x", "y", "z", "layer")}
    write_csv("in.csv", **hits, event=[1, 1, 2, 3, 3], weight=[1, 0, 0, 1, 1e30], sigma_noise=[0.01] * 5)
    assert_rejected(f"{TRACKSTERS} --from-hits", 1, "in.csv: line 6: ", "clusters.energy must", "(value: 1e+30)")


@pytest.mark.parametrize("options", ["--ecut 3", "--em-layers 20", "--plot-endcap negative"])
def test_tracksters_options_without_effect_are_rejected(options):
    write_csv("in.csv", **CLUSTERS)
    assert_rejected(f"tracksters in.csv {options}", 2, f"{options.split()[0]} would have no effect")
