"""Jagged awkward arrays as one batch of events."""

import pickle
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from samples import PIXEL_DIGIS, STRIP_CALIBRATION, STRIP_DIGIS, assert_same, make_hits

import hgclue

OUTPUTS = ["labels", "clusters"]
EVENTS = [make_hits(count, seed=count) for count in (0, 400, 0, 70, 900)]


def join_events(events):
    """Returns records with a jagged field for each column, as uproot's `arrays` does."""
    sizes = [len(next(iter(event.values()))) for event in events]
    return ak.Array(
        {name: ak.unflatten(np.concatenate([event[name] for event in events]), sizes) for name in events[0]}
    )


TREE = join_events(
    [{"x": hits["dim"][0], "y": hits["dim"][1]} | {n: hits[n] for n in hits if n != "dim"} for hits in EVENTS]
)


def get_columns(tree):
    return {"dim": (tree.x, tree.y)} | {name: tree[name] for name in tree.fields[2:]}


def assert_equals_single_events(result, expected_results):
    assert [len(values) for values in result.values()] == [len(expected_results)] * len(result)
    for event, expected in enumerate(expected_results):
        assert_same({name: values[event].to_numpy() for name, values in result.items()}, expected)


@pytest.fixture(scope="module")
def clue():
    return hgclue.Clue(preset="hgcal-silicon", max_events=1)


@pytest.fixture(scope="module")
def single_results(clue):
    return [clue.run(**hits, outputs=OUTPUTS) for hits in EVENTS]


@pytest.mark.parametrize("selection", [slice(None), slice(3, None), [4, 1, 1], [0, 2], slice(0)], ids=str)
def test_clue_jagged_selection_equals_single_events(clue, single_results, selection):
    result = clue.run(**get_columns(TREE[selection]), outputs=OUTPUTS)
    expected = [single_results[event] for event in np.arange(len(EVENTS))[selection]]
    assert_equals_single_events(result, expected)
    assert result.summary["clusters"] == sum(single.summary["clusters"] for single in expected)
    assert len(ak.zip(result.table("clusters"))) == len(expected)


def test_clue_jagged_records_as_dim_equal_single_events(clue, single_results):
    for dim in (TREE[["x", "y"]], ak.zip({"u": TREE.x, "v": TREE.y})):
        assert_equals_single_events(clue.run(**get_columns(TREE) | {"dim": dim}, outputs=OUTPUTS), single_results)


def test_clue_jagged_submit_equals_single_events(clue, single_results):
    request = clue.submit(**get_columns(TREE), outputs=OUTPUTS)
    assert request.wait() is request.wait()
    assert_equals_single_events(pickle.loads(pickle.dumps(request.wait())), single_results)


def test_clue_jagged_result_survives_later_calls(clue):
    x = ak.unflatten(np.arange(100_000, dtype=np.float32) * 10, [60_000, 40_000])
    first = clue.run(dim=(x, x), weight=x).rho
    clue.run(dim=(x, x), weight=x + 1)
    assert ak.all(first == x)


def test_clue_jagged_64_bit_detids_are_restored(clue, single_results):
    columns = get_columns(TREE) | {"detid": ak.values_astype(TREE.detid, np.uint64) + 2**63}
    expected = [[int(detid) + 2**63 for detid in single.seed_detid] for single in single_results]
    assert clue.run(**columns, outputs="seed_detid").seed_detid.to_list() == expected


def test_tracksters_jagged_layer_clusters_equal_single_events():
    hits = hgclue.read_table(Path(__file__).resolve().parents[2] / "docs/examples/showers.csv")
    events = [{name: hits[name][:size] for name in hits if name != "truth"} for size in (500, 0, 800)]
    clue, tracksters = hgclue.Clue(preset="hgcal", max_events=1), hgclue.Tracksters()

    def run_stages(columns):
        return tracksters.run(**clue.run(**columns, outputs="clusters").table("clusters"))

    tree = join_events(events)
    result = run_stages({name: tree[name] for name in tree.fields})
    assert result.summary["tracksters"] > 2
    assert_equals_single_events(result, [*map(run_stages, events)])


def test_pixels_jagged_digis_equal_single_events():
    events = [PIXEL_DIGIS, {name: values[:7] for name, values in PIXEL_DIGIS.items()}]
    pixels, tree = hgclue.Pixels(), join_events(events)
    result = pixels.run(**{name: tree[name] for name in tree.fields}, outputs=OUTPUTS)
    assert_equals_single_events(result, [pixels.run(**digis, outputs=OUTPUTS) for digis in events])


def test_strips_jagged_digis_have_jagged_clusters_and_flat_amplitudes():
    conditions, tree = hgclue.StripConditions(**STRIP_CALIBRATION), join_events([STRIP_DIGIS] * 2)
    result = hgclue.Strips().run(conditions=conditions, **{name: tree[name] for name in tree.fields})
    single = hgclue.Strips().run(conditions, **STRIP_DIGIS)
    assert result.charge.to_list() == [single.charge.tolist()] * 2
    assert result.amplitude.tolist() == single.amplitude.tolist() * 2


X = ak.Array([[0.0, 1.0], [], [2.0, 3.0]])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"weight": ak.Array([[1], [1], [1, 1]])}, "weight has 1 rows in event 0, and dim1 has 2"),
        ({"weight": X[:2]}, "weight has 2 events, and dim1 has 3"),
        ({"weight": np.ones(4)}, "weight must be a jagged awkward array, as dim1 is"),
        ({"dim": X}, r"dim is jagged, of type 3 \* var \* float64"),
        ({"dim": X, "weight": X}, "each axis of dim must be a jagged awkward array, as weight is"),
        ({"dim": ak.Array([[[0, 1]], [[2, 3]]])}, r"dim has the type 2 \* var \* var \* int64; pass a sequence"),
        ({"weight": ak.zip({"energy": X})}, "weight must have a list of numbers for each event"),
        ({"weight": ak.Array([[1, 1], None, [1, 1]])}, "weight is null in event 1"),
        ({"event_offsets": [0, 4]}, "event_offsets is given, but dim1 is jagged"),
        ({"energy": X}, "there is no column 'energy'"),
    ],
)
def test_clue_inconsistent_jagged_columns_are_rejected(clue, columns, message):
    with pytest.raises(hgclue.ArgumentError, match=message):
        clue.run(**{"dim": (X, X)} | columns)


@pytest.mark.parametrize("value", [None, np.nan])
@pytest.mark.parametrize("method", ["run", "submit"])
def test_clue_invalid_jagged_value_names_event_and_index(clue, method, value):
    with pytest.raises(hgclue.InputError, match=r" 2: weight .* \(event 2, index 0\)$") as caught:
        getattr(clue, method)(dim=(X, X), weight=ak.Array([[1, 1], [], [value, 1]])).wait()
    assert (caught.value.row, caught.value.column) == (2, "weight")
