import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pyopencl.tools
import pytest
from samples import HCAL_CALIBRATION, HCAL_QUERIES, PIXEL_DIGIS, STRIP_CALIBRATION, STRIP_DIGIS, assert_same, make_hits

import hgclue


def upload(queue, columns, **options):
    return {name: cl_array.to_device(queue, values, **options) for name, values in columns.items()}


@pytest.fixture(scope="module")
def clue(queue):
    return hgclue.Clue(dc=1.25, kappa=9, device=queue)


@pytest.mark.parametrize("count", [300, 5000, 20])
@pytest.mark.parametrize("outputs", ["labels", "clusters"])
def test_enqueue_clue_matches_run(queue, clue, count, outputs):
    hits = make_hits(count)
    result, expected = clue.enqueue(**upload(queue, hits), outputs=outputs).wait(), clue.run(**hits, outputs=outputs)
    assert_same(result, expected)
    assert result.summary == expected.summary


def test_enqueue_no_hits_gives_empty_result(queue, clue):
    empty = cl_array.empty(queue, 0, np.float32)
    result = clue.enqueue(dim=(empty, empty), weight=empty, outputs=["labels", "clusters"]).wait()
    assert result.summary == {"clusters": 0} and len(result.rho) == len(result.energy) == 0


def test_enqueue_batch_in_pooled_memory_matches_run(queue, clue):
    hits = make_hits(500) | {"event_offsets": np.array([0, 200, 200, 500], np.uint32)}
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    pending = clue.enqueue(**upload(queue, hits, allocator=pool), outputs="clusters")
    assert_same(pending.wait(), clue.run(**hits, outputs="clusters"))


def test_enqueue_other_modules_match_run(queue):
    pixels, everything = hgclue.Pixels(device=queue), ["labels", "modules", "clusters"]
    pending = pixels.enqueue(**upload(queue, PIXEL_DIGIS), outputs=everything)
    assert_same(pending.wait(), hgclue.Pixels().run(**PIXEL_DIGIS, outputs=everything))
    pending = pixels.enqueue_duplicates(**upload(queue, PIXEL_DIGIS), bitmap_module=3)
    assert_same(pending.wait(), hgclue.Pixels().run_duplicates(**PIXEL_DIGIS, bitmap_module=3))
    for worker, conditions, calibration, columns in [
        (hgclue.Strips, hgclue.StripConditions, STRIP_CALIBRATION, STRIP_DIGIS),
        (hgclue.Pulses, hgclue.HcalConditions, HCAL_CALIBRATION, HCAL_QUERIES),
    ]:
        pending = worker(device=queue).enqueue(conditions(**calibration, device=queue), **upload(queue, columns))
        assert_same(pending.wait(), worker().run(conditions(**calibration), **columns))
        with pytest.raises(hgclue.ArgumentError, match="context"):
            worker(device=queue).enqueue(conditions(**calibration), **upload(queue, columns))


def test_enqueue_slices_of_one_buffer_match_run(queue, clue):
    hits = make_hits(100)
    packed = cl_array.to_device(queue, np.concatenate([[-7], *hits["dim"], hits["weight"], [-7] * 101], dtype="f4"))
    columns = {"dim": (packed[1:101], packed[101:201]), "weight": packed[201:301]}
    clue.enqueue(**columns, out={"rho": packed[301:]}).wait()
    assert packed.get()[301:].tolist() == [*clue.run(dim=hits["dim"], weight=hits["weight"]).rho, -7]
    with pytest.raises(hgclue.ArgumentError, match="rho overlaps weight"):
        clue.enqueue(**columns, out={"rho": packed[300:]})


@pytest.mark.parametrize("source", ["wait_for", "array"])
def test_enqueue_incomplete_dependency_does_not_block(queue, source):
    hits, other_queue, user_event = make_hits(300), cl.CommandQueue(queue.context), cl.UserEvent(queue.context)
    clue = hgclue.Clue(dc=1.25, kappa=9, device=queue)
    clue.reserve(300)
    columns, weight = upload(queue, hits | {"weight": hits["weight"] * 0}), cl_array.to_device(queue, hits["weight"])
    filled = cl.enqueue_copy(other_queue, columns["weight"].data, weight.data, wait_for=[user_event])
    other_queue.flush()
    try:
        if source == "array":
            columns["weight"].add_event(filled)
        pending = clue.enqueue(**columns, wait_for=[filled] if source == "wait_for" else None)
        assert pending.event.command_execution_status != cl.command_execution_status.COMPLETE
        assert pending.rho.events == [pending.event]
    finally:
        user_event.set_status(cl.command_execution_status.COMPLETE)
    assert_same(pending.wait(), clue.run(**hits))


def test_enqueue_invalid_value_raises_in_wait(queue, clue):
    hits = make_hits(100)
    hits["layer"][42] = -1
    pending = clue.enqueue(**upload(queue, hits))
    with pytest.raises(hgclue.InputError, match="hit 42: layer"):
        pending.wait()


def test_enqueue_invalid_array_is_named(queue, clue):
    hits = make_hits(100)
    columns, foreign = upload(queue, hits), cl.CommandQueue(cl.Context([queue.device]))
    for weight, message in [
        (hits["weight"], "weight must be a pyopencl array"),
        (columns["layer"], "weight must be float32"),
        (cl_array.empty(queue, 200, np.float32)[::2], "weight must be contiguous"),
        (columns["weight"][:99], "weight has 99 rows"),
        (cl_array.empty(foreign, 100, np.float32), "weight belongs to another OpenCL context"),
    ]:
        with pytest.raises(hgclue.ArgumentError, match=message):
            clue.enqueue(**columns | {"weight": weight})
    with pytest.raises(hgclue.ArgumentError, match="pass those to enqueue"):
        clue.run(**columns)
    with pytest.raises(hgclue.ArgumentError, match="CommandQueue"):
        hgclue.Clue(dc=1, kappa=1).enqueue(**columns)
