"""Clue's HGCal presets and Tracksters. Every worker reserves for batches and tables, to share kernel variants."""

import os
import pickle
import subprocess
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from samples import assert_same

import hgclue

SHOWERS = Path(__file__).resolve().parents[2] / "docs/examples/showers.csv"
ALL_TABLES = ["hits", "clusters", "labels", "tracksters"]


@pytest.fixture(scope="module")
def hits():
    return {name: values for name, values in hgclue.read_table(SHOWERS).items() if name != "truth"}


@pytest.fixture(scope="module")
def chain():
    return hgclue.Tracksters(from_hits=True, max_events=1)


@pytest.fixture(scope="module")
def expected(chain, hits):
    return chain.run(**hits, outputs=ALL_TABLES)


def select_rows(columns, rows):
    return {name: values[rows] for name, values in columns.items()}


def test_chain_matches_clue_then_tracksters(hits, expected):
    first = hgclue.Clue(preset="hgcal", max_events=1).run(**hits, outputs=["labels", "clusters"])
    assert_same(first.table("labels"), expected.table("hits"))
    assert_same(first.table("clusters"), expected.table("clusters"))
    second = hgclue.Tracksters(max_events=1).run(**first.table("clusters"))
    assert_same(second, expected.table("labels") | expected.table("tracksters"))
    assert second.summary == expected.summary == {"clusters": len(first.x), "tracksters": len(second.raw_energy)}
    assert len(second.raw_energy) >= 5 and set(first.class_index) == {0, 1, 2}


def test_table_methods_match_the_command(tmp_path, hits):
    events = np.arange(len(hits["x"])) // 300
    np.savez(tmp_path / "hits.npz", event=events, **{name.upper(): values for name, values in hits.items()})
    options = "hits.npz --from-hits --ecut 4 --dc 1.5 --rho-c 1,1,2 -o c.npz --tracksters t.npz --hits h.npz"
    subprocess.run([os.environ["HGCLUE_RUN"], "tracksters", *options.split()], cwd=tmp_path, check=True)
    table, layer_params = hgclue.read_table(tmp_path / "hits.npz"), {"ecut": 4, "dc": 1.5}
    assert table.run_clue(preset="hgcal", **layer_params).rho.tolist() == np.load(tmp_path / "h.npz")["rho"].tolist()
    for result in (
        table.run_tracksters(from_hits=True, layer_params=layer_params, rho_c=[1, 1, 2]),
        hgclue.read_table(tmp_path / "c.npz").run_tracksters(rho_c=[1, 1, 2]),
    ):
        assert result.trackster_index.tolist() == np.load(tmp_path / "c.npz")["tracksterId"].tolist()
        with np.load(tmp_path / "t.npz") as tracksters:
            for name, column in {"barycenter3": "barycenter_z", "axes4": "axis2_x", "time": "time"}.items():
                assert result[name].tolist() == tracksters[column].tolist()


def test_chain_jagged_batch_matches_single_events(chain, hits):
    sizes = [300, 0, len(hits["x"]) - 300]
    batch = chain.run(**{name: ak.unflatten(values, sizes) for name, values in hits.items()}, outputs=ALL_TABLES)
    for event, rows in enumerate([slice(300), slice(0), slice(300, None)]):
        alone = chain.run(**select_rows(hits, rows), outputs=ALL_TABLES)
        assert_same({name: values[event].to_numpy() for name, values in batch.items()}, alone)


def test_chain_submit_after_pickling_returns_whole_detids(chain, hits, expected):
    wide = hits | {"detid": hits["detid"].astype(np.uint64) << 36}
    result = pickle.loads(pickle.dumps(chain)).submit(**wide, outputs=ALL_TABLES).wait()
    assert_same(result, expected | {"cluster_detid": expected.cluster_detid.astype(np.uint64) << 36})


def test_enqueue_of_both_workers_matches_run(queue, hits, expected):
    from pyopencl.array import to_device

    types = {name: column.dtype for name, column in hgclue._layer.LAYER.inputs.items()}
    on_device = {name: to_device(queue, values.astype(types[name])) for name, values in hits.items()}
    chain = hgclue.Tracksters(device=queue, from_hits=True, max_events=1)
    assert_same(chain.enqueue(**on_device, outputs=ALL_TABLES).wait(), expected)
    first = hgclue.Clue(device=queue, preset="hgcal", max_events=1).enqueue(**on_device, outputs="clusters").wait()
    second = hgclue.Tracksters(device=queue, max_events=1).enqueue(**first.table("clusters")).wait()
    assert_same(second.table("tracksters"), expected.table("tracksters"))


def test_clue_scintillator_preset_takes_dim_and_omits_absent_positions(hits, expected):
    is_tile = hits["class_index"] == 2
    tiles = select_rows({name: hits[name] for name in ("weight", "layer", "sigma_noise", "ieta", "iphi")}, is_tile)
    clue = hgclue.Clue(preset="hgcal-scintillator", max_events=1)
    result = clue.run(dim=(hits["eta"][is_tile], hits["phi"][is_tile]), **tiles, outputs=["labels", "clusters"])
    assert result.rho.tolist() == expected.hit_rho[is_tile].tolist()
    assert "energy" in result and not {"x", "y", "z", "radius"} & result.keys()


def test_chain_nan_in_the_angles_of_silicon_hits_is_ignored(chain, hits, expected):
    angles = {name: np.where(hits["class_index"] == 2, hits[name], np.nan) for name in ("eta", "phi", "ieta", "iphi")}
    assert_same(chain.run(**hits | angles, outputs=ALL_TABLES), expected)


def test_chain_invalid_value_names_row_and_column(chain, hits):
    with pytest.raises(hgclue.InputError, match="94") as caught:
        chain.run(**hits | {"layer": np.where(np.arange(len(hits["x"])) == 7, 94, hits["layer"])})
    assert (caught.value.row, caught.value.column) == (7, "layer")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: hgclue.Tracksters(rho_c=[1, 2]), r"rho_c must be one number or one for each of the 3 classes"),
        (lambda: hgclue.Tracksters(dc2=-1), "dc2.* -1"),
        (lambda: hgclue.Tracksters(layer_range=1.5), "layer_range is float64 1.5"),
        (lambda: hgclue.Tracksters(ecut=2), "no parameter 'ecut'"),
        (lambda: hgclue.Tracksters(layer_params={"ecut": 2}), "requires from_hits=True"),
        (lambda: hgclue.Tracksters(from_hits=True, layer_params={"dc": -1}), "dc.* -1"),
        (lambda: hgclue.Tracksters(from_hits=True, layer_params={"layer_count": 4}), "cannot set layer_count"),
        (lambda: hgclue.Tracksters().run(x=[1], sigma_noise=[1]), "from_hits=True"),
        (lambda: hgclue.Clue(dc=1, kappa=1, ecut=3), 'ecut requires preset="hgcal"'),
        (lambda: hgclue.Clue(preset="hgcal-silicon").run(dim=[[0], [0]], time=[1]), 'time requires preset="hgcal"'),
        (lambda: hgclue.Clue(preset="hgcal").run(dim=[[0], [0]], x=[1]), "x is given twice"),
    ],
)
def test_hgcal_invalid_argument_is_named(action, message):
    with pytest.raises(hgclue.ArgumentError, match=message):
        action()
