"""Output formats, and the files that an output must not replace."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import PROGRAM, assert_rejected, get_result, make_hits, run_command, to_floats, write_csv

CLUE = "clue in.csv --dc 1 --kappa 9"


@pytest.fixture(autouse=True)
def write_hits(enter_empty_directory):
    write_csv("in.csv", **make_hits())


@pytest.mark.parametrize("extension", ["csv", "tsv", "csv.gz", "npz", "npy", "h5"])
def test_result_in_each_format_reads_back(extension):
    if extension == "h5" and not os.environ.get("HGCLUE_RUN_HDF5"):
        pytest.skip("built without HDF5")
    assert run_command(f"{CLUE} -o out.{extension}").stdout == ""
    first, again = get_result(CLUE), get_result(f"clue out.{extension} --dc 1 --kappa 9")
    for name in "rho", "delta", "nh", "clusterId":
        assert first[name] == again[name] == again[f"input_{name}"]


def test_binary_results_keep_their_types():
    run_command(f"{CLUE} -o out.npz")
    table = np.load("out.npz")
    assert (table["rho"].dtype, table["nh"].dtype, table["nh"].min()) == (np.float32, np.int32, -1)
    assert np.array_equal(table["delta"], to_floats(get_result(CLUE)["delta"]))


def test_input_without_rows_gives_only_headers():
    process = run_command("clue - --dc 1 --kappa 1 --clusters c.csv --position log", stdin="x,y,weight\n")
    assert process.stdout == "index,x,y,layer,weight,rho,delta,nh,isSeed,clusterId\n"
    assert Path("c.csv").read_text() == "clusterId,layer,size,energy,seed,x,y\n"


@pytest.mark.parametrize("output", ["-o in.csv", "-o ./soft.csv", "--clusters hard.csv", "--report in.csv"])
def test_output_that_is_an_input_is_rejected(output):
    os.symlink("in.csv", "soft.csv")
    os.link("in.csv", "hard.csv")
    before = Path("in.csv").read_text()
    assert_rejected(f"{CLUE} {output}", 2, "would overwrite the input in.csv")
    assert Path("in.csv").read_text() == before


def test_output_that_is_a_side_table_is_rejected():
    assert_rejected("strips - --conditions in.csv -o in.csv", 2, "would overwrite")


@pytest.mark.parametrize("line", ["clue - --dc 1 --kappa 9 -o in.csv < in.csv", f"{CLUE} >> in.csv"])
def test_output_that_is_a_redirected_input_is_rejected(line):
    before = Path("in.csv").read_text()
    assert subprocess.run(f"'{PROGRAM}' {line}", shell=True).returncode == 2
    assert Path("in.csv").read_text() == before


def test_outputs_after_any_failure_are_all_discarded():
    Path("out.csv").write_text("old")
    assert_rejected(f"{CLUE} -o out.csv --position log --clusters /dev/full --report r.json", 1, "No space left")
    assert_rejected(f"{CLUE} -o out.csv --clusters out.csv", 1, "same file")
    assert_rejected(f"{CLUE} -o out.csv --report nowhere/r.json", 1, "nowhere/r.json")
    assert Path("out.csv").read_text() == "old"


def test_input_missing_is_reported():
    assert_rejected("clue nowhere.csv --dc 1 --kappa 1 -o out.csv", 1, "nowhere.csv", "No such file")
