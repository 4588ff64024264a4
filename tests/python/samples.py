"""Seeded events, and CLUE by brute force for them."""

import numpy as np

NONE = 0xFFFFFFFF


def make_hits(count, seed=0, dimensions=2, layers=3):
    """On a grid of eighths, where every sum and squared distance is exact in any order."""
    random = np.random.default_rng(seed)
    side = max(8, int(8 * (count / layers) ** (1 / dimensions)))
    return {
        "dim": (random.integers(-side // 2, side // 2, (dimensions, count)) / 8).astype(np.float32),
        "weight": (random.integers(1, 32, count) / 8).astype(np.float32),
        "layer": random.integers(0, layers, count, np.int32),
        "sigma_noise": (random.integers(2, 6, count) / 8).astype(np.float32),
        "detid": (random.permutation(count) + 0x8F000001).astype(np.uint32),
    }


def run_brute_force(
    hits, dc, kappa, outlier_distance=None, seed_distance=None, inclusive=False, distance=None, term=None
):
    dim, weight = np.asarray(hits["dim"], np.float64), np.asarray(hits["weight"], np.float64)
    count = len(weight)
    layer, detid = hits.get("layer", np.zeros(count)), hits.get("detid", np.arange(count))
    outlier_distance, seed_distance = outlier_distance or 2 * dc, seed_distance or dc
    differences = np.abs(dim[:, :, None] - dim[:, None, :])
    d = distance(differences) if distance else np.sqrt((differences**2).sum(0))
    d[(layer[:, None] != layer) | np.eye(count, dtype=bool)] = np.inf
    rho = weight + np.where(d <= dc if inclusive else d < dc, term(d) if term else 0.5, 0) @ weight
    rank = np.argsort(np.lexsort((detid, rho)))
    d[(rank <= rank[:, None]) | (d > max(outlier_distance, seed_distance))] = np.inf
    delta = d.min(1)
    nearest = np.argmax(np.where(d == delta[:, None], rank, -1), 1)
    dense = rho >= kappa * hits.get("sigma_noise", 1)
    is_seed = dense & (delta > seed_distance)
    labels = np.where(is_seed, np.cumsum(is_seed) - 1, -1)
    for hit in np.argsort(-rank):
        if not is_seed[hit] and (dense[hit] or delta[hit] <= outlier_distance):
            labels[hit] = labels[nearest[hit]]
    return {
        "rho": rho.astype(np.float32),
        "delta": np.minimum(delta, np.finfo(np.float32).max).astype(np.float32),
        "nearest_higher": np.where(np.isinf(delta), NONE, nearest).astype(np.uint32),
        "cluster_index": labels.astype(np.int32),
        "is_seed": is_seed.astype(np.uint8),
    }


def assert_same(result, expected):
    """The same columns, types and bits."""
    assert sorted(result) == sorted(expected)
    for name, values in expected.items():
        actual = result[name] if isinstance(result[name], np.ndarray) else result[name].get()
        assert actual.dtype == values.dtype, name
        np.testing.assert_array_equal(actual, values, name)


HOLE = 65534
PIXEL_DIGIS = {
    "module_ind": np.array([HOLE, 100, 100, HOLE, 100, 100, 100, 100, 100, 3, 3, 3, 3], np.uint16),
    "xx": np.array([0, 5, 10, 0, 11, 30, 31, 31, 32, 17, 18, 159, 159], np.uint16),
    "yy": np.array([0, 5, 20, 0, 21, 7, 7, 7, 7, 2, 2, 415, 415], np.uint16),
    "adc": np.array([0, 3000, 2500, 0, 1500, 5000, 900, 800, 4500, 1200, 800, 9000, 100], np.uint16),
}

STRIP_CALIBRATION = {
    "detid": [0x16000001],
    "strip_count": [256],
    "raw_noise": np.full(256, 43),
    "bad_strip": np.arange(256) == 21,
    "gain": [0.9, 1.2],
}
STRIP_DIGIS = {
    "detid": np.full(14, 0x16000001, np.uint32),
    "strip": np.array([9, 10, 11, 12, 13, 20, 22, 40, 50, 51, 127, 128, 129, 200], np.uint16),
    "adc": np.array([7, 8, 40, 11, 30, 50, 35, 12, 11, 11, 240, 255, 60, 30], np.uint8),
}

_BINS = np.arange(256)
_SHAPE = np.select([_BINS < 10, _BINS < 90], [8 * (_BINS + 1), 90 - _BINS], 1).astype(np.float32) / np.float32(3846)
HCAL_CALIBRATION = {"param1": [105 << 18, 0, 207 << 18], "param2": [0, 0, 0], "shapes": {207: [1.0], 105: _SHAPE}}
HCAL_QUERIES = {"channel": np.zeros(3, np.uint32), "time": np.array([0, 3.3, 7], np.float32)}
