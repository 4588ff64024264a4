import pickle

import numpy as np
import pandas as pd
import pytest
from samples import NONE, assert_same, make_hits, run_brute_force

import hgclue

PARAMS = {"dc": 1.25, "kappa": 9}


@pytest.fixture(scope="module")
def clue():
    return hgclue.Clue(**PARAMS)


@pytest.mark.parametrize("count", [1, 700, 40, 1500])
def test_run_labels_match_brute_force(clue, count):
    hits = make_hits(count, seed=count)
    result, expected = clue.run(**hits), run_brute_force(hits, **PARAMS)
    assert_same(result, expected)
    assert result.summary == {"clusters": expected["is_seed"].sum()}


def test_run_absent_optional_columns_use_defaults(clue):
    hits = {name: values for name, values in make_hits(300).items() if name in ("dim", "weight")}
    assert_same(clue.run(**hits, layer=None), run_brute_force(hits, **PARAMS))
    assert_same(clue.run(dim=hits["dim"]), run_brute_force(hits | {"weight": np.ones(300)}, **PARAMS))


def test_clue_no_hits_gives_empty_result():
    clue = hgclue.Clue(**PARAMS)
    result = clue.run(dim=([], []), weight=[], outputs=["labels", "clusters"])
    assert result.summary == {"clusters": 0}
    assert {len(values) for values in result.values()} == {0}


def test_run_outputs_selects_columns(clue):
    hits = make_hits(200)
    result = clue.run(**hits, outputs="cluster_index")
    assert_same(result, {"cluster_index": run_brute_force(hits, **PARAMS)["cluster_index"]})
    with pytest.raises(AttributeError, match="no rho"):
        _ = result.rho
    with pytest.raises(hgclue.ArgumentError, match=r"no output 'label'.*labels"):
        clue.run(**hits, outputs="label")


def test_run_cluster_table_matches_labels():
    clue = hgclue.Clue(**PARAMS)
    hits = make_hits(900)
    result = clue.run(**hits, outputs=["labels", "clusters"])
    table = pd.DataFrame(result.table("clusters"))
    assert len(table) == result.summary["clusters"] > 10
    assert table["seed"].tolist() == np.flatnonzero(result.is_seed).tolist()
    for number, row in enumerate(table.itertuples()):
        members = np.flatnonzero(result.cluster_index == number)
        assert result.cluster_hits[row.first_hit : row.first_hit + row.size].tolist() == members.tolist()
        assert (row.energy, row.seed_detid) == (hits["weight"][members].sum(), hits["detid"][row.seed])
        mean = np.average(hits["dim"][:, members], 1, hits["weight"][members])
        assert (row.position1, row.position2) == pytest.approx(mean, abs=1e-4)
    assert (result.cluster_hits[table["size"].sum() :] == NONE).all()


def test_run_batch_matches_single_events():
    clue = hgclue.Clue(**PARAMS)
    hits, offsets = make_hits(600), [0, 100, 100, 350, 600]
    batch = clue.run(**hits, event_offsets=offsets, outputs=["cluster_index", "clusters"])
    for event in range(4):
        rows = slice(offsets[event], offsets[event + 1])
        alone = clue.run(**{name: values[..., rows] for name, values in hits.items()}, outputs=["labels", "energy"])
        assert batch.cluster_index[rows].tolist() == alone.cluster_index.tolist()
        assert batch.energy[slice(*batch.cluster_offsets[event : event + 2])].tolist() == alone.energy.tolist()


def test_run_without_dimensions_uses_the_axis_count_of_each_call(clue):
    for dimensions in 3, 2, 3:
        hits = make_hits(200, dimensions=dimensions)
        assert_same(clue.run(**hits), run_brute_force(hits, **PARAMS))
    assert_same(pickle.loads(pickle.dumps(clue)).submit(**hits).wait(), run_brute_force(hits, **PARAMS))


@pytest.mark.parametrize("params", [{"dimensions": 2}, {"preset": "hgcal-silicon"}, {"period": [0, 0]}])
def test_run_axis_count_that_contradicts_a_parameter_is_rejected(params):
    with pytest.raises(hgclue.ArgumentError, match="dim has 3 arrays, and dimensions is 2"):
        hgclue.Clue(**PARAMS, **params).run(**make_hits(20, dimensions=3))


@pytest.mark.parametrize(("dtype", "shift"), [(np.uint64, 55), (np.int64, 54)])
def test_run_wide_detids_break_ties_and_are_returned_whole(clue, dtype, shift):
    hits = make_hits(500) | {"weight": np.ones(500), "sigma_noise": np.full(500, 0.25)}
    # The low 32 bits have the opposite order.
    order = np.random.default_rng(1).permutation(500).astype(dtype)
    ids = hits["detid"] = order << shift | (500 - order)
    expected, buffer = run_brute_force(hits, **PARAMS), np.zeros(500, np.uint64)
    assert (expected["is_seed"] != run_brute_force(hits | {"detid": ids & 0xFFFF}, **PARAMS)["is_seed"]).any()
    expected["seed_detid"] = ids[expected["is_seed"] == 1].astype(np.uint64)
    assert_same(clue.run(**hits, outputs=["labels", "seed_detid"]), expected)
    assert_same(clue.submit(**hits, outputs="labels", out={"seed_detid": buffer}).wait(), expected)
    assert np.trim_zeros(buffer, "b").tolist() == expected["seed_detid"].tolist()
    with pytest.raises(hgclue.ArgumentError, match=f"seed_detid must be .*uint64.* {ids.max()}"):
        clue.run(**hits, out={"seed_detid": np.zeros(500, np.uint32)})


def test_clue_each_parameter_type_reaches_library():
    hits, weights = make_hits(400, dimensions=3), np.array([1, 0.5, 2])
    worker = hgclue.Clue(
        metric="weighted_chebyshev",
        metric_weights=weights,
        inclusive=True,
        kernel="expression",
        kernel_expression="2.0f - d",
        classes=[{"dc": 3, "kappa": 1}, {"dc": 1, "kappa": 8}],
    )
    expected = run_brute_force(
        hits, 1, 8, inclusive=True, distance=lambda differences: (differences.T * weights).max(2), term=lambda d: 2 - d
    )
    assert_same(worker.run(**hits, class_index=np.ones(400, int)), expected)


def test_clue_parameter_overrides_preset():
    hits = make_hits(300)
    assert_same(hgclue.Clue(preset="hgcal-silicon", dc=1.25).run(**hits), run_brute_force(hits, **PARAMS))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"radius": 1}, "no parameter 'radius'.*dc"),
        ({"reserved": [1]}, "no parameter 'reserved'"),
        ({"class_count": 3}, "no parameter 'class_count'"),
        ({"dc": -1, "kappa": 1, "device": "no-such-device"}, "dc.* -1"),
        ({"dc": 1}, "kappa"),
        ({"precision": "half"}, "auto, single, double, not 'half'"),
        ({"dc": "1"}, "dc must hold real numbers"),
        ({"dc": [1]}, "dc must be one number"),
        ({"dc": 1e300}, "dc is float64"),
        ({"dimensions": 2.5}, "dimensions is float64 2.5"),
        ({"max_events": -1}, "max_events is int64 -1"),
        ({"inclusive": 2}, "inclusive"),
        ({"metric": "cosine"}, "metric must be one of euclidean, weighted_euclidean"),
        ({"period": [1], "dimensions": 2}, "period has 1 entries, and dimensions is 2"),
        ({"period": [1], "metric_weights": [1, 1, 1]}, "period has 1 entries, and dimensions is 3"),
        ({"period": [1] * 11}, "period has 11 entries"),
        ({"classes": [{"radius": 1}]}, "no parameter 'radius'"),
        ({"kernel_expression": "d\0"}, "kernel_expression must be a string"),
        ({"preset": "ecal"}, "ecal"),
        ({"device": 1.5}, "device must be"),
    ],
)
def test_clue_invalid_parameter_is_named(params, message):
    with pytest.raises(hgclue.ArgumentError, match=message):
        hgclue.Clue(**params)


def test_run_library_error_raises_exception(clue):
    hits = make_hits(50)
    with pytest.raises(hgclue.Error, match="no-such-device"):
        hgclue.Clue(**PARAMS, device="no-such-device").run(**hits)
    with pytest.raises(hgclue.Error, match="undeclared_name"):
        hgclue.Clue(**PARAMS, kernel="expression", kernel_expression="undeclared_name").run(**hits)
    with pytest.raises(hgclue.InputError, match="hit 7") as caught:
        clue.run(**hits | {"weight": np.where(np.arange(50) == 7, np.nan, 1)})
    copied = pickle.loads(pickle.dumps(caught.value))
    assert (copied.row, copied.column) == (7, "weight")
    assert_same(clue.run(**hits), run_brute_force(hits, **PARAMS))


def test_pickle_worker_and_result_round_trip(clue):
    hits = make_hits(100)
    result = pickle.loads(pickle.dumps(clue.run(**hits)))
    assert_same(pickle.loads(pickle.dumps(clue)).run(**hits), result.table("labels"))


def test_devices_listed_number_selects_device():
    hits, device = make_hits(100), hgclue.devices()[0]
    assert device.name and device.compute_units > 0 and device.kind in ("cpu", "gpu", "other")
    assert_same(hgclue.Clue(**PARAMS, device=device.number).run(**hits), run_brute_force(hits, **PARAMS))
