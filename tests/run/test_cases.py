"""The files of tests/cases, which the Python package's tests also read."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from command import CASES, assert_rejected, get_result, read_csv, run_command

needs_hdf5 = pytest.mark.skipif(not os.environ.get("HGCLUE_RUN_HDF5"), reason="built without HDF5")


def make_command_line(path, options=""):
    return f"clue '{path}' --dc 1 --kappa 1 {options}"


@pytest.fixture(scope="module")
def binary_cases(tmp_path_factory):
    directory = tmp_path_factory.mktemp("cases")
    subprocess.run([sys.executable, CASES / "make_binary_cases.py", directory], check=True)
    return directory


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("two_endcaps.csv", "", {"clusterId": "0 1", "z": "-320 320"}),
        ("dim0.csv", "", {"clusterId": "0 1"}),
        ("run_event.csv", "--clusters c.csv", {"run": "1 2", "event": "7 7", "index": "0 0", "rho": "5 5"}),
        ("id_suffix.csv", "--clusters c.csv", {"event": "1 1 2", "layer": "0 1 0", "clusterId": "0 1 0"}),
        ("phi_seam.csv", "--clusters c.csv", {"clusterId": "0 0"}),
        ("phi_rounded.csv", "--clusters c.csv", {"clusterId": "0 0"}),
        ("degrees.csv", "--clusters c.csv", {"clusterId": "0 1 0", "phi [deg]": "0 6.2 359.9"}),
        ("mixed_units.csv", "--coords x,y", {"clusterId": "0 1"}),
        ("hit_id.csv", "", {"clusterId": "0 0", "hit_id": "10 20"}),
        ("label.csv", "", {"weight": "1 1 1", "label": "0 0 2"}),
        ("lon_lat.csv", "", {"weight": "1 1 1", "clusterId": "0 0 0", "lat": "-46.2 -46.21 -46.2"}),
        ("r_table.txt", "", {"clusterId": "0 0", "weight": "3 2"}),
        ("root_header.txt", "", {"clusterId": "0 0", "weight": "3 2"}),
        ("points.arff", "", {"clusterId": "0 0", "class": "a a"}),
        ("formula.csv", "", {"note": "'=1+1 -z"}),
    ],
)
def test_clue_text_case_gives_the_expected_columns(name, options, expected):
    table = get_result(make_command_line(CASES / name, options))
    assert {column: " ".join(table[column]) for column in expected} == expected


def test_clue_unix_time_gives_two_clusters_and_unchanged_coordinates():
    table = get_result(f"clue '{CASES}/unix_time.csv' --dc 3 --kappa 1 --clusters c.csv --position log")
    assert (table["clusterId"], table["x"]) == (["0", "0", "1", "1"], read_csv(CASES / "unix_time.csv")["x"])


def test_clue_two_endcaps_result_as_input_gives_two_clusters():
    run_command(make_command_line(CASES / "two_endcaps.csv", "-o out.csv"))
    assert get_result(make_command_line("out.csv"))["clusterId"] == ["0", "1"]


def test_clue_mixed_units_are_rejected():
    assert_rejected(make_command_line(CASES / "mixed_units.csv"), 1, "mm", "cm", "--coords")


def test_clue_quoted_text_stays_text_in_npz():
    run_command(make_command_line(CASES / "quoted_text.csv", "-o out.npz"))
    assert np.load("out.npz")["version"].tolist() == ["1.10", "1.1"]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("pixel_order.csv", "", {"clus": "1 0"}),
        ("geometry_id.csv", "", {"clus": "0", "geometry_id": "1152921504606846977"}),
        ("float_charge.csv", "--charge-scale 10000 --threshold 7500 --rows 11", {"clus": "0 0", "value": "0.25 0.5"}),
    ],
)
def test_pixels_case_gives_the_expected_columns(name, options, expected):
    table = get_result(f"pixels '{CASES / name}' {options}")
    assert {column: " ".join(table[column]) for column in expected} == expected


@pytest.mark.parametrize(
    "name",
    [pytest.param("pandas_fixed.h5", marks=needs_hdf5), pytest.param("lzf.h5", marks=needs_hdf5), "metadata.npz"],
)
def test_clue_binary_case_gives_two_clusters(binary_cases, name):
    assert set(get_result(make_command_line(binary_cases / name))["clusterId"]) == {"0", "1"}


def test_summary_unreadable_column_is_named(tmp_path):
    np.savez(tmp_path / "objects.npz", x=[0], y=[0], notes=np.array([{}]))
    assert "skipped column notes: it holds pickled" in run_command(make_command_line(tmp_path / "objects.npz")).stderr


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        pytest.param("pandas_table.h5", ["data_columns=True"], marks=needs_hdf5),
        ("float_event.npz", ["column event", "16777216", "rounded"]),
        ("trailing_rows.csv.gz", ["after", "gzip"]),
    ],
)
def test_clue_binary_case_is_rejected_with_its_cause(binary_cases, name, parts):
    assert_rejected(make_command_line(binary_cases / name, "-o out.csv"), 1, *parts)


@needs_hdf5
def test_clue_pandas_table_with_data_columns_gives_two_clusters(binary_cases):
    pd.read_hdf(binary_cases / "pandas_table.h5").to_hdf("in.h5", key="hits", format="table", data_columns=True)
    assert get_result(make_command_line("in.h5"))["clusterId"] == ["0", "0", "1"]
