import re
import shutil
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
import uproot
from samples import assert_same, make_hits

import hgclue

DOCS = Path(__file__).resolve().parents[2] / "docs"
EXAMPLES = DOCS / "examples"
EVENTS = [make_hits(count, seed=count) for count in (400, 0, 3000, 70, 900)]


def make_table(hits):
    return {"x": hits["dim"][0], "y": hits["dim"][1]} | {name: hits[name] for name in hits if name != "dim"}


@pytest.fixture(scope="module")
def single_event_results():
    clue = hgclue.Clue(preset="hgcal-silicon", max_events=1)
    return [clue.run(**hits, outputs=["labels", "energy", "layer", "position"]) for hits in EVENTS]


def test_five_lines_example_prints_counts_of_command(run_python, tmp_path):
    shutil.copy(EXAMPLES / "event.csv", tmp_path / "hits.csv")
    source = (EXAMPLES / "five_lines.py").read_text()
    assert len(re.findall(".+", source)) == 5 and source in (DOCS / "python.md").read_text()
    assert run_python(EXAMPLES / "five_lines.py") == "33 clusters, 82 outliers\n"


def test_device_arrays_example_prints_result(run_python):
    assert run_python(EXAMPLES / "device_arrays.py") == "2 clusters hold a weight of 11.0\n"


def test_root_file_example_matches_single_events(run_python, tmp_path, single_event_results):
    tables, counts = [*map(make_table, EVENTS)], [len(hits["weight"]) for hits in EVENTS]
    names = {"weight": "energy", "sigma_noise": "noise"}
    branches = {names.get(n, n): ak.unflatten(np.concatenate([t[n] for t in tables]), counts) for n in tables[0]}
    with uproot.recreate(tmp_path / "hits.root") as file:
        file.mktree("events", {name: values.type.content for name, values in branches.items()}).extend(branches)
    run_python(EXAMPLES / "root_file.py", "hits.root", "clusters.root")
    with uproot.open(tmp_path / "clusters.root") as file:
        names = ["cluster_index", "energy", "layer", "position1", "position2"]
        for entry, expected in zip(file["clusters"].arrays(names), single_event_results, strict=True):
            assert_same({name: ak.to_numpy(entry[name]) for name in names}, {name: expected[name] for name in names})


def test_dask_example_matches_one_process(run_python, tmp_path, single_event_results):
    names = [f"event{number}" for number in range(len(EVENTS))]
    for name, hits in zip(names, EVENTS, strict=True):
        np.savez(tmp_path / name, **make_table(hits))
    printed = run_python(EXAMPLES / "dask_files.py", "results", *(f"{name}.npz" for name in names))
    for name, expected in zip(names, single_event_results, strict=True):
        assert f"{name}.npz: {expected.summary['clusters']} clusters" in printed
        with np.load(tmp_path / f"results/{name}.clusters.npz") as result:
            assert_same(result, expected.table("labels"))


def test_manual_code_blocks_run(run_python, tmp_path):
    shutil.copy(EXAMPLES / "event.csv", tmp_path / "hits.csv")
    shutil.copy(EXAMPLES / "showers.csv", tmp_path)
    blocks = re.findall(r"^```python\n(.*?)^```", (DOCS / "python.md").read_text(), re.DOTALL | re.MULTILINE)
    assert len(blocks) > 3
    run_python("-c", "\n".join(blocks))
