"""The selection of float32 or float64 coordinates. All workers share two kernel variants."""

import pickle

import numpy as np
import pyopencl.array as cl_array
import pytest
from samples import assert_same, make_hits, run_brute_force

import hgclue

PARAMS = {"dc": 1.25, "kappa": 9}
OUTPUTS = ["labels", "clusters"]
NEAR = make_hits(200) | {"dim": make_hits(200)["dim"] + np.float64(1e-9)}
FAR = make_hits(300) | {"dim": make_hits(300)["dim"] + np.float64(1.7e9)}


def create_clue(**params):
    return hgclue.Clue(**PARAMS, cluster_table=True, max_events=1, **params)


def join_events(events):
    hits = {name: np.concatenate([event[name] for event in events], -1) for name in NEAR}
    return hits | {"event_offsets": np.cumsum([0, *(len(event["weight"]) for event in events)])}


@pytest.mark.parametrize(
    ("precision", "hits", "dtype"),
    [("auto", NEAR, "f4"), ("auto", FAR, "f8"), ("double", make_hits(200), "f8"), ("single", NEAR, "f4")],
)
def test_run_and_submit_select_precision(precision, hits, dtype):
    clue = pickle.loads(pickle.dumps(create_clue(precision=precision)))
    result = clue.run(**hits, outputs=OUTPUTS)
    assert result.position1.dtype == dtype
    assert result.cluster_index.tolist() == run_brute_force(hits, **PARAMS)["cluster_index"].tolist()
    assert_same(clue.submit(**hits, outputs=OUTPUTS).wait(), result)


def test_run_single_precision_rounds_coordinates():
    expected = create_clue().run(**FAR | {"dim": FAR["dim"].astype(np.float32)})
    assert_same(create_clue(precision="single").run(**FAR), expected)
    assert expected.summary != create_clue().run(**FAR).summary


def test_run_large_integer_coordinates_are_exact():
    result = create_clue().run(dim=([1_700_000_000, 1_700_000_030], [0, 0]), weight=[9, 9], outputs="position")
    assert result.position1.tolist() == [1_700_000_000, 1_700_000_030]


@pytest.mark.parametrize("method", ["run", "submit"])
def test_batch_of_both_precisions_matches_single_events(method):
    clue, empty = create_clue(), {name: values[..., :0] for name, values in NEAR.items()}
    events = [empty, NEAR, NEAR, empty, FAR, NEAR, FAR]
    hits = join_events(events)
    batch = clue.run(**hits, outputs=OUTPUTS) if method == "run" else clue.submit(**hits, outputs=OUTPUTS).wait()
    alone = [clue.run(**event, outputs=OUTPUTS) for event in events]
    expected = {name: np.concatenate([result[name] for result in alone]) for name in alone[0]}
    counts = [result.summary["clusters"] for result in alone]
    assert_same(batch, expected | {"cluster_offsets": np.cumsum([0, *counts], dtype=np.uint32)})
    assert batch.summary == {"clusters": sum(counts)}


def test_batch_of_both_precisions_reports_row_in_batch():
    hits = join_events([NEAR, FAR])
    hits["weight"][207] = np.nan
    request = create_clue().submit(**hits)
    with pytest.raises(hgclue.InputError, match="hit 207: weight") as caught:
        request.wait()
    assert caught.value.row == 207
    with pytest.raises(ValueError, match="event_offsets"):
        create_clue().run(**FAR, event_offsets=[0, 100, 900])


def test_run_float64_out_receives_positions_of_either_precision():
    clue, positions = create_clue(), np.zeros((2, 300))
    for hits in NEAR, FAR:
        result = clue.run(**hits, out={"position": positions})
        assert np.shares_memory(result.position2, positions)
        assert result.position2.tolist() == clue.run(**hits, outputs="position").position2.tolist()
    with pytest.raises(hgclue.ArgumentError, match="position1 must be float64"):
        clue.run(**FAR, out={"position": positions.astype(np.float32)})


def test_enqueue_float64_coordinates_match_run(queue):
    columns = {name: cl_array.to_device(queue, values) for name, values in FAR.items()}
    pending = create_clue(device=queue).enqueue(**columns, outputs=OUTPUTS)
    assert_same(pending.wait(), create_clue().run(**FAR, outputs=OUTPUTS))
    with pytest.raises(hgclue.ArgumentError, match="dim1 must be float32"):
        create_clue(device=queue, precision="single").enqueue(**columns)


@pytest.mark.parametrize("precision", ["single", "double"])
def test_clusterer_precision_reaches_clue(record_run, precision):
    params, _ = record_run(lambda: hgclue.clusterer(1, 1, precision=precision).fit({"x": [0], "y": [0]}))
    assert params["precision"] == precision
