"""Pinned arrays and submitted requests. test.sh also runs these with HGCLUE_ASSUME=discrete."""

import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import HCAL_CALIBRATION, HCAL_QUERIES, PIXEL_DIGIS, STRIP_CALIBRATION, STRIP_DIGIS, assert_same, make_hits

import hgclue
from hgclue import _pinned
from hgclue._context import get_context

HITS = make_hits(40_000)
OUTPUTS = ["labels", "clusters"]


def copy_to_pinned(columns, device=None):
    copies = {name: hgclue.empty_pinned(array.shape, array.dtype, device=device) for name, array in columns.items()}
    for name, array in columns.items():
        copies[name][...] = array
    return copies


def is_pinned(array):
    return _pinned.is_pinned(array, get_context(None))


@pytest.fixture(scope="module")
def clue():
    return hgclue.Clue(dc=1.25, kappa=9)


@pytest.mark.parametrize("shape", [0, 7, np.int64(7), (), (2, 100_000), [3, 0]])
def test_empty_pinned_matches_numpy_empty(shape):
    array, expected = hgclue.empty_pinned(shape, np.uint16), np.empty(shape, np.uint16)
    assert (array.shape, array.dtype, array.flags.carray) == (expected.shape, expected.dtype, True)


@pytest.mark.parametrize(
    ("shape", "dtype", "message"),
    [((-1, -1), "f4", "negative"), (3, object, "dtype must be"), (1 << 50, "f4", "bytes"), (1 << 70, "f4", "large")],
)
def test_empty_pinned_invalid_argument_is_rejected(shape, dtype, message):
    with pytest.raises(hgclue.ArgumentError, match=message):
        hgclue.empty_pinned(shape, dtype)


def test_run_pins_results_only_for_pinned_inputs(clue):
    result, expected = clue.run(**copy_to_pinned(HITS), outputs=OUTPUTS), clue.run(**HITS, outputs=OUTPUTS)
    assert_same(result, expected)
    assert is_pinned(result.rho) and is_pinned(result.energy)
    assert not any(map(is_pinned, expected.values()))


def test_run_pinned_pulses_keep_their_shape():
    queries = {name: np.tile(array, 1000) for name, array in HCAL_QUERIES.items()}
    conditions, pulses = hgclue.HcalConditions(**HCAL_CALIBRATION), hgclue.Pulses()
    result = pulses.run(conditions, **copy_to_pinned(queries))
    assert is_pinned(result.pulse)
    assert_same(result, pulses.run(conditions, **queries))


def test_result_view_outlives_worker_and_context(clue, queue):
    view = hgclue.Clue(dc=1.25, kappa=9, device=queue).run(**copy_to_pinned(HITS, queue)).rho[5:]
    gc.collect()
    hgclue.Clue(dc=2, kappa=9, device=queue).run(**copy_to_pinned(HITS, queue))
    np.testing.assert_array_equal(view, clue.run(**HITS).rho[5:])


def test_results_beyond_the_limit_are_pageable(clue, monkeypatch):
    gc.collect()
    monkeypatch.setattr(_pinned, "MAX_RESULT_BYTES", 2 * HITS["weight"].nbytes)
    hits = copy_to_pinned(HITS)
    results = [clue.run(**hits, outputs="rho") for _ in range(3)]
    assert [is_pinned(result.rho) for result in results] == [True, True, False]
    assert_same(results[2], results[0])
    del results[0]
    assert is_pinned(clue.run(**hits, outputs="rho").rho)


def test_results_are_pageable_if_pinning_fails(clue, monkeypatch):
    def fail_to_pin(*_):
        raise hgclue.Error("out of memory")

    hits = copy_to_pinned(HITS)
    monkeypatch.setattr(_pinned, "call_library", fail_to_pin)
    assert_same(clue.run(**hits), clue.run(**HITS))


def test_pickled_result_is_pageable(clue):
    result = clue.run(**copy_to_pinned(HITS))
    restored = pickle.loads(pickle.dumps(result))
    assert_same(restored, result)
    assert not is_pinned(restored.rho)


def test_forked_child_releases_inherited_objects_and_cannot_wait(run_python):
    script = """
import os, signal, sys
import hgclue
clue = hgclue.Clue(dc=1, kappa=1)
ones = hgclue.empty_pinned(3)
ones[:] = 1
first, second = (clue.submit(dim=(ones, ones), weight=ones) for _ in range(2))
if os.fork() == 0:
    signal.alarm(120)
    try:
        first.wait()
    except hgclue.ForkError:
        del ones, first, second, clue
        sys.exit(0)
    sys.exit(1)
print(os.wait()[1], first.wait().summary["clusters"])
"""
    assert run_python("-c", script) == "0 1\n"


def test_submit_many_requests_match_run_in_any_order(clue):
    events = [make_hits(count, seed=count) for count in (10, 9000, 0, 300, 20_000, 9100, 40_000)]
    worker = hgclue.Clue(dc=1.25, kappa=9)
    requests = [worker.submit(**copy_to_pinned(hits), outputs=OUTPUTS) for hits in events]
    del worker
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(hgclue.Request.wait, requests[::-1] * 2))
    for result, hits in zip(results, events[::-1] * 2, strict=True):
        assert_same(result, clue.run(**hits, outputs=OUTPUTS))


def test_submit_other_modules_match_run():
    for worker, conditions, columns in [
        (hgclue.Pixels(), [], PIXEL_DIGIS),
        (hgclue.Strips(), [hgclue.StripConditions(**STRIP_CALIBRATION)], STRIP_DIGIS),
        (hgclue.Pulses(), [hgclue.HcalConditions(**HCAL_CALIBRATION)], HCAL_QUERIES),
    ]:
        assert_same(worker.submit(*conditions, **columns).wait(), worker.run(*conditions, **columns))


def test_submit_invalid_value_raises_in_every_wait(clue):
    request = clue.submit(dim=([0, 0], [0, np.nan]), weight=[1, 1])
    for _ in range(2):
        with pytest.raises(hgclue.InputError, match="hit 1"):
            request.wait()


def test_submit_discarded_request_completes_first(clue):
    rho = np.zeros(40_000, np.float32)
    clue.submit(**HITS, out={"rho": rho})
    np.testing.assert_array_equal(rho.copy(), clue.run(**HITS).rho)
