"""read_table, and the files of tests/cases through it and through the clusterer."""

import gzip
import io
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

import hgclue

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests/cases"
COLUMNS = {"x": np.array([0, 0.5, 9]), "y": np.array([0.0, 0, 9]), "weight": np.array([3.0, 2, 4])}


def cluster_with_both(path, dc=1, **options):
    """Returns the clusterer, after checking that read_table gives the same roles and seeds."""
    table, c = hgclue.read_table(path, **options), hgclue.clusterer(dc, 1, 2 * dc)
    c.read_data(path, **options)
    c.run_clue()
    assert c.coords.tolist() == [table[name].tolist() for name in table.coords]
    assert table.run_clue(dc=dc, kappa=1).is_seed.tolist() == c.is_seed.tolist()
    return c


@pytest.mark.parametrize(
    ("name", "labels", "weight"),
    [
        ("two_endcaps.csv", [0, 1], [20, 15]),
        ("dim0.csv", [0, 1], [5, 5]),
        ("run_event.csv", [0, 1], [5, 5]),
        ("id_suffix.csv", [0, 1, 2], [5, 5, 5]),
        ("phi_seam.csv", [0, 0], [20, 15]),
        ("phi_rounded.csv", [0, 0], [20, 2]),
        ("degrees.csv", [0, 1, 0], [5, 5, 4]),
        ("hit_id.csv", [0, 0], [3, 2]),
        ("label.csv", [0, 0, 1], [1, 1, 1]),
        ("lon_lat.csv", [0, 0, 0], [1, 1, 1]),
        ("r_table.txt", [0, 0], [3, 2]),
        ("root_header.txt", [0, 0], [3, 2]),
        ("points.arff", [0, 0], [1, 1]),
    ],
)
def test_case_file_gives_expected_clusters(name, labels, weight):
    c = cluster_with_both(CASES / name)
    assert (c.labels.tolist(), c.weight.tolist()) == (labels, weight)


def test_unix_time_is_clustered_and_written_exactly(tmp_path):
    cluster_with_both(CASES / "unix_time.csv", dc=3).to_csv(tmp_path, "a")
    rows = ["1700000000,0,5,0", "1700000001,0,6,0", "1700000030,0,5,1", "1700000031,0,6,1"]
    assert (tmp_path / "a.csv").read_text().split() == ["x0,x1,weight,cluster_ids", *rows]


def test_mixed_units_require_coords():
    for read in hgclue.read_table, hgclue.clusterer(1, 1).read_data:
        with pytest.raises(hgclue.ArgumentError, match=r"mixed_units.csv: .*mm and cm.*coords="):
            read(CASES / "mixed_units.csv")
    assert cluster_with_both(CASES / "mixed_units.csv", coords=["x", "y"]).n_clusters == 2


@pytest.mark.parametrize(
    ("name", "column", "values", "written"),
    [
        ("quoted_text.csv", "version", ["1.10", "1.1"], ["1.10", "1.1"]),
        ("formula.csv", "note", ["=1+1", "-z"], ["'=1+1", "-z"]),
    ],
)
def test_passthrough_text_stays_text(tmp_path, name, column, values, written):
    assert hgclue.read_table(CASES / name)[column].tolist() == values
    for data in CASES / name, pd.read_csv(CASES / name, dtype={column: str}):
        hgclue.clusterer(1, 1).fit(data).to_csv(tmp_path, "a")
        assert pd.read_csv(tmp_path / "a.csv", dtype=str)[column].tolist() == written


@pytest.mark.filterwarnings("ignore:serializing objects with pickle")
def test_hdf5_files_give_expected_clusters(tmp_path):
    pd.DataFrame(COLUMNS).to_hdf(tmp_path / "fixed.h5", key="hits")
    pd.DataFrame(COLUMNS).to_hdf(tmp_path / "columns.h5", key="hits", format="table", data_columns=True)
    pd.DataFrame(COLUMNS).to_hdf(tmp_path / "table.h5", key="hits", format="table")
    with h5py.File(tmp_path / "lzf.h5", "w") as file:
        for name, values in COLUMNS.items():
            file.create_dataset(name, data=np.repeat(values, 500), compression="lzf")
    assert [cluster_with_both(tmp_path / name).n_clusters for name in ("fixed.h5", "columns.h5", "lzf.h5")] == [2] * 3
    with pytest.raises(ValueError, match="data_columns=True"):
        hgclue.read_table(tmp_path / "table.h5")


def test_npz_with_metadata_gives_expected_clusters(tmp_path):
    np.savez(
        tmp_path / "a.npz", **COLUMNS, objects=[{}, {}, {}], metadata={"run": 7}, recorded=np.zeros(3, "datetime64[s]")
    )
    with pytest.warns(UserWarning, match="skipped objects"):
        assert cluster_with_both(tmp_path / "a.npz").labels.tolist() == [0, 0, 1]


@pytest.mark.parametrize("read", [hgclue.read_table, hgclue.clusterer(1, 1).read_data])
def test_read_invalid_file_names_cause(tmp_path, read):
    np.savez(tmp_path / "a.npz", **COLUMNS, event=np.array([2**24, 2**24 + 1, 2**24 + 1], "f4"))
    with pytest.raises(hgclue.InputError, match=r"event.*rounded"):
        read(tmp_path / "a.npz")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"x,y\n0,0\n") + b"20,20\n")
    with pytest.raises(ValueError, match=r"after .*gzip"):
        read(tmp_path / "a.csv.gz")
    with pytest.raises(FileNotFoundError, match=r"missing\.csv"):
        read(tmp_path / "missing.csv")


def test_read_table_text_columns_keep_values(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,x,y,energy,code,gap\n18446744073709551615,5400000.51,0,0.1,007,\n1,2,3,4,é,2.5\n"
    )
    table = hgclue.read_table(tmp_path / "a.csv")
    assert (table.coords, table.roles, table.periods) == (["x", "y"], {"weight": "energy"}, [0, 0])
    np.testing.assert_array_equal(table.pop("gap"), [np.nan, 2.5])
    expected = {"id": [2**64 - 1, 1], "x": [5400000.51, 2], "y": [0, 3], "energy": [0.1, 4], "code": ["007", "é"]}
    assert pd.DataFrame(table).to_dict("list") == expected


def test_read_table_binary_columns_keep_dtypes(tmp_path):
    columns = {dtype: np.arange(3).astype(dtype) for dtype in ("bool", "int8", "uint16", "uint64", "float32")}
    np.savez(tmp_path / "a.npz", **COLUMNS, **columns)
    pd.testing.assert_frame_equal(pd.DataFrame(hgclue.read_table(tmp_path / "a.npz")), pd.DataFrame(COLUMNS | columns))


def test_read_table_without_coordinates_reads_columns():
    table = hgclue.read_table(CASES / "geometry_id.csv")
    assert table["geometry_id"].tolist() == [1152921504606846977]
    with pytest.raises(hgclue.ArgumentError, match="coords="):
        table.run_clue(dc=1, kappa=1)


def test_read_table_ambiguous_weight_fails_only_when_clustered(tmp_path):
    (tmp_path / "a.csv").write_text("x,y,other\n0,0,7\n")
    table = hgclue.read_table(tmp_path / "a.csv")
    assert table["other"].tolist() == [7]
    with pytest.raises(hgclue.ArgumentError, match='weight="other"'):
        table.run_clue(dc=1, kappa=1)


def test_read_data_event_index_separates_events():
    frame = pd.DataFrame({"event": [1, 2], "time": [0, 9], "x": [0, 0.5], "y": [0, 0]}).set_index(["event", "time"])
    assert hgclue.clusterer(1, 1).fit_predict(frame).tolist() == [0, 1]


def test_read_data_small_array_with_coords_has_row_for_each_point():
    c = hgclue.clusterer(1, 1)
    c.read_data(np.zeros((4, 2)), coords=[0, 1], weight=False)
    assert c.n_points == 4


def test_pixel_order_case_numbers_clusters_by_position():
    table = hgclue.read_table(CASES / "pixel_order.csv")
    result = hgclue.Pixels().run(module_ind=table["module"], xx=table["xx"], yy=table["yy"], adc=table["adc"])
    assert result.clus.tolist() == [1, 0]


def test_run_clue_z_is_decided_for_each_event(tmp_path, record_run):
    rows = ["1,0,0,300,1", "1,0,0,300.5,1", "1,0,0,310,2", "2,0,0,-300,1", "2,0,0,300,1"]
    for row_count, z, weights in (3, [], [4, 5]), (5, [[0, 0, 0, -300, 300]], [4, 5, 6]):
        (tmp_path / "a.csv").write_text("\n".join(["event,x,y,z,layer", *rows[:row_count]]))
        table = hgclue.read_table(tmp_path / "a.csv")
        params, columns = record_run(
            lambda table=table: table.run_clue(dc=1, kappa=1, metric="weighted_euclidean", metric_weights=[4, 5, 6])
        )
        assert [values.tolist() for values in columns["dim"][2:]] == z
        assert list(params["metric_weights"]) == weights


@pytest.mark.parametrize(
    ("options", "params"),
    [("--dc 1.3 --kappa 9", {"dc": 1.3, "kappa": 9}), ("--preset hgcal-silicon", {"preset": "hgcal-silicon"})],
)
def test_run_clue_matches_command(options, params):
    path = ROOT / "docs/examples/event.csv"
    output = subprocess.run([os.environ["HGCLUE_RUN"], "clue", path, *options.split()], capture_output=True, check=True)
    expected = pd.read_csv(io.BytesIO(output.stdout), dtype={"rho": "f4", "delta": "f4"})
    result = hgclue.read_table(path).run_clue(**params)
    for name, column in {"rho": "rho", "delta": "delta", "is_seed": "isSeed", "cluster_index": "clusterId"}.items():
        assert result[name].tolist() == expected[column].tolist()
