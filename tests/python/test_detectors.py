"""Pixels, strips and pulses, on the worked examples of their rules."""

import numpy as np
import pytest
from samples import HCAL_CALIBRATION, HCAL_QUERIES, PIXEL_DIGIS, STRIP_CALIBRATION, STRIP_DIGIS

import hgclue


def test_pixels_worked_example_matches():
    result = hgclue.Pixels().run(**PIXEL_DIGIS, outputs=["labels", "modules", "clusters"])
    assert result.clus.tolist() == [-1, -3, 0, -1, 0, 1, -2, -2, 2, 0, 0, -2, -2]
    assert result.summary == {"clusters": 4, "modules": 2}
    assert result.module.tolist() == [3, 100, 100, 100]
    assert result.charge.tolist() == [2000, 4000, 5000, 4500]
    assert result.clus_module_start.tolist() == [0] * 4 + [1] * 97 + [4] * 1756


@pytest.mark.parametrize(
    ("worker", "params", "message"),
    [
        (hgclue.Pixels, {"rows": 0}, "rows.* 0"),
        (hgclue.Strips, {"seed_threshold": np.nan}, "seed_threshold.* nan"),
        (hgclue.Pulses, {"shift": 2**31 - 1}, "shift.* 2147483647"),
    ],
)
def test_worker_invalid_parameter_raises_in_constructor(worker, params, message):
    with pytest.raises(hgclue.ArgumentError, match=message):
        worker(**params, device="no-such-device")


def _repeat_event(digis, event_count):
    columns = {name: np.tile(values, event_count) for name, values in digis.items()}
    return columns | {"event_offsets": np.arange(event_count + 1) * len(digis["adc"])}


def test_pixels_batch_repeats_result_of_single_event():
    pixels, outputs = hgclue.Pixels(), ["labels", "clusters"]
    batch = pixels.run(**_repeat_event(PIXEL_DIGIS, 3), outputs=outputs)
    assert batch.cluster_offsets.tolist() == [0, 4, 8, 12]
    for name, expected in pixels.run(**PIXEL_DIGIS, outputs=outputs).items():
        assert batch[name].tolist() == expected.tolist() * 3, name
    with pytest.raises(hgclue.InputError, match="event_offsets is 5"):
        pixels.run(**PIXEL_DIGIS, event_offsets=[0, 5])


def test_strips_batch_repeats_result_of_single_event():
    strips, conditions = hgclue.Strips(), hgclue.StripConditions(**STRIP_CALIBRATION)
    batch = strips.run(conditions, **_repeat_event(STRIP_DIGIS, 2))
    assert batch.cluster_offsets.tolist() == [0, 4, 8]
    assert batch.first_amplitude.tolist() == [0, 4, 7, 10, 11, 15, 18, 21]
    for name, expected in strips.run(conditions, **STRIP_DIGIS).items():
        assert name == "first_amplitude" or batch[name].tolist() == expected.tolist() * 2, name


def test_pixels_list_parameters_reach_library():
    digis = {"module_ind": [0, 0, 1, 1], "xx": [10] * 4, "yy": [10, 13] * 2, "adc": [60] * 4}
    params = {"module_count": 2, "thresholds": [61, 60], "morphing": True}
    assert hgclue.Pixels(**params).run(**digis).clus.tolist() == [0, 0, 0, 0]
    assert hgclue.Pixels(**params, morph_modules=[0]).run(**digis).clus.tolist() == [0, 0, 0, 1]
    assert hgclue.Pixels(**params, morph_modules=[]).run(**digis).clus.tolist() == [-3, -3, 0, 1]


def test_run_duplicates_worked_example_matches():
    result = hgclue.Pixels().run_duplicates(**PIXEL_DIGIS, bitmap_module=100)
    assert result.clus.tolist() == [-1, 0, 0, -1, 0, 0, -2, -2, 0, 0, 0, -2, -2]
    assert len(result.bitmap) == 4160 and result.bitmap[71] >> 30 == 3
    with pytest.raises(hgclue.ArgumentError, match="bitmap_module"):
        hgclue.Pixels().run_duplicates(**PIXEL_DIGIS, outputs="bitmap")


def test_run_duplicates_partial_word_is_in_bitmap():
    result = hgclue.Pixels(rows=17, columns=3).run_duplicates(module_ind=[0], xx=[16], yy=[2], bitmap_module=0)
    assert result.bitmap.tolist() == [0, 0, 0, 0, 0, 1]


def test_pixels_invalid_digi_is_named():
    with pytest.raises(hgclue.InputError, match="digi 11"):
        hgclue.Pixels(rows=150).run(**PIXEL_DIGIS)
    with pytest.raises(hgclue.InputError, match="row 0: adc is int64 65536"):
        hgclue.Pixels().run(module_ind=[0], xx=[0], yy=[0], adc=[65536])


def test_strips_worked_example_matches():
    conditions = hgclue.StripConditions(**STRIP_CALIBRATION)
    result = hgclue.Strips().run(conditions, **STRIP_DIGIS)
    assert result.first_strip.tolist() == [10, 20, 127, 200]
    assert result.barycenter.view(np.uint32).tolist() == [0x414343EB, 0x41AA9184, 0x43002294, 0x43488000]
    assert result.amplitude.tolist() == [9, 44, 12, 33, 56, 0, 39, 254, 255, 50, 25]
    assert hgclue.Strips(min_good_charge=1620).run(conditions, **STRIP_DIGIS).charge.tolist() == [98, 95, 559]


def test_strips_no_digi_with_conditions_is_rejected():
    conditions = hgclue.StripConditions(**STRIP_CALIBRATION)
    with pytest.raises(hgclue.InputError, match="none of the 1 digis"):
        hgclue.Strips().run(conditions, detid=[7], strip=[0], adc=[50])
    result = hgclue.Strips().run(conditions, detid=[7, 0x16000001], strip=[0, 0], adc=[50, 50])
    assert result.summary["unknown_digis"] == 1


def test_strips_holes_add_amplitudes():
    conditions = hgclue.StripConditions(**STRIP_CALIBRATION | {"gain": [1, 1]})
    result = hgclue.Strips(max_sequential_holes=5).run(conditions, detid=[0x16000001] * 2, strip=[0, 6], adc=[50, 60])
    assert result.amplitude.tolist() == [50, 0, 0, 0, 0, 0, 60]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"raw_noise": np.ones(255)}, "raw_noise has 255 entries, and requires 256"),
        ({"bad_strip": []}, "bad_strip has 0 entries"),
        ({"gain": [1]}, "gain has 1 entries, and requires 2"),
        ({"strip_count": [256, 256]}, "strip_count has 2 entries"),
        ({"thickness": [1, 1]}, "thickness has 2 entries"),
        ({"bad_module": []}, "bad_module has 0 entries"),
        ({"strip_count": [257], "raw_noise": np.ones(257), "bad_strip": None}, "gain has 2 entries, and requires 3"),
        ({"gain": [1, -1]}, "gain"),
    ],
)
def test_strip_conditions_invalid_array_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        hgclue.StripConditions(**STRIP_CALIBRATION | change)


def test_pulses_worked_example_matches():
    conditions = hgclue.HcalConditions(**HCAL_CALIBRATION)
    pulse = hgclue.Pulses().run(conditions, **HCAL_QUERIES).pulse
    assert pulse.shape == (3, 10)
    assert pulse.view(np.uint32)[:, 2:6].tolist() == [
        [0, 0x3D6E8F82, 0x3EE84DC0, 0x3E991819],
        [0, 0x3C9B107B, 0x3EE25026, 0x3EA413B4],
        [0, 0, 0x3ECC58EE, 0x3EB0641D],
    ]
    assert hgclue.Pulses(shift=-1).run(conditions, **HCAL_QUERIES).pulse[:, 1:].tolist() == pulse[:, :9].tolist()
    assert hgclue.Pulses().run(conditions, channel=[2], time=[0]).pulse.tolist() == [[0, 0, 0, 1, 0, 0, 0, 0, 0, 0]]


def test_pulses_recycled_and_out_memory_match():
    conditions, pulses = hgclue.HcalConditions(**HCAL_CALIBRATION), hgclue.Pulses()
    queries = {name: np.tile(values, 1000) for name, values in HCAL_QUERIES.items()}
    expected, buffer = (
        np.tile(pulses.run(conditions, **HCAL_QUERIES).pulse, (1000, 1)),
        np.empty((3000, 10), np.float32),
    )
    np.testing.assert_array_equal(pulses.run(conditions, **queries).pulse, expected)
    pulses.run(conditions, **queries, out={"pulse": buffer})
    np.testing.assert_array_equal(buffer, expected)
    with pytest.raises(hgclue.ArgumentError, match=r"\(rows, 10\)"):
        pulses.run(conditions, **queries, out={"pulse": buffer[:, :9].copy()})


def test_pulses_invalid_input_is_named():
    with pytest.raises(hgclue.InputError, match="query 1"):
        hgclue.Pulses().run(hgclue.HcalConditions(**HCAL_CALIBRATION), channel=[0, 1], time=[0, 0])
    with pytest.raises(hgclue.ArgumentError, match="param2 has 2 entries"):
        hgclue.HcalConditions(**HCAL_CALIBRATION | {"param2": [0, 0]})
    with pytest.raises(hgclue.ArgumentError, match="shape 105 has 257 bins"):
        hgclue.HcalConditions(**HCAL_CALIBRATION | {"shapes": {105: np.ones(257)}})
    with pytest.raises(hgclue.ArgumentError, match="must be HcalConditions"):
        hgclue.Pulses().run(hgclue.StripConditions(**STRIP_CALIBRATION), **HCAL_QUERIES)
