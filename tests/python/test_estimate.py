import math

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, homogeneity_score

import hgclue

CENTERS = [[0, 0], [9, 1], [3, 10]]
POINTS, LABELS = make_blobs(3000, centers=CENTERS, random_state=7)
DISTANCES = ("density_radius", "outlier_distance", "seeding_distance")


def cluster_points(points, weight=None):
    c = hgclue.clusterer(**hgclue.suggest_parameters(points, weight))
    return c.fit_predict([*points.T, np.ones(len(points)) if weight is None else weight])


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        make_blobs(45, centers=CENTERS, random_state=7),
        make_blobs(30_000, centers=CENTERS, random_state=7),
        make_blobs([3000, 400, 80], centers=CENTERS, random_state=7),
        make_blobs(1500, centers=CENTERS, cluster_std=[0.2, 1, 1.8], random_state=7),
        make_blobs(12_000, centers=np.indices((25, 24)).reshape(2, -1).T * 10, random_state=7),
        (POINTS @ [[0.8, -0.3], [-0.3, 0.6]], LABELS),
        (POINTS.round(), LABELS),
        (np.repeat(POINTS[:150], 40, 0), np.repeat(LABELS[:150], 40)),
        (np.vstack([POINTS, [[1e12, 0]]]), [*LABELS, -1]),
    ],
    ids=["small", "large", "sizes", "spreads", "many", "elongated", "rounded", "repeated", "far_outlier"],
)
def test_suggest_parameters_blobs_are_recovered(points, expected):
    assert adjusted_rand_score(expected, cluster_points(points)) > 0.96


def test_suggest_parameters_background_becomes_outliers():
    labels = cluster_points(np.vstack([POINTS, np.random.default_rng(7).uniform(-20, 30, (1000, 2))]))
    assert labels.max() == 2
    assert adjusted_rand_score(LABELS, labels[:3000]) > 0.99
    assert np.mean(labels[3000:] == -1) > 0.7


def test_suggest_parameters_isolated_point_beside_small_clusters_is_outlier():
    labels = cluster_points(np.vstack([POINTS[np.argsort(LABELS)[::125]], [[40, 40]]]))
    assert adjusted_rand_score(np.arange(24) // 8, labels[:-1]) == 1
    assert labels[-1] == -1


def test_suggest_parameters_moons_are_not_joined():
    points, expected = make_moons(2000, noise=0.05, random_state=7)
    assert homogeneity_score(expected, cluster_points(points)) > 0.95


def test_suggest_parameters_weights_on_grid_form_clusters():
    points = np.indices((60, 60)).reshape(2, -1).T / 3 - 5
    distances = np.linalg.norm(points[:, None] - CENTERS, axis=2)
    labels = cluster_points(points, np.exp(-(distances**2) / 2).sum(1))
    is_near = distances.min(1) < 3
    assert labels.max() == 2
    assert adjusted_rand_score(distances.argmin(1)[is_near], labels[is_near]) == 1


@pytest.mark.parametrize("points", [[[4, 5]], [[4, 5]] * 9, [[0, 0], [1, 0]], [[0, 0], [1, 0], [0, 1]]])
def test_suggest_parameters_tiny_input_is_one_cluster(points):
    assert cluster_points(np.array(points, float)).tolist() == [0] * len(points)


@pytest.mark.parametrize("scale", [1e-200, 0.003, 7, 1.3e307])
def test_suggest_parameters_distances_follow_scale(scale):
    expected = {
        name: value * (scale if name in DISTANCES else 1) for name, value in hgclue.suggest_parameters(POINTS).items()
    }
    assert hgclue.suggest_parameters(POINTS * scale) == pytest.approx(expected, rel=1e-6, abs=0)


def test_suggest_parameters_row_order_has_no_effect():
    assert hgclue.suggest_parameters(POINTS[np.argsort(POINTS[:, 0])]) == hgclue.suggest_parameters(POINTS)


def test_suggest_parameters_constant_column_and_offset_have_little_effect():
    expected = pytest.approx(hgclue.suggest_parameters(POINTS[:500]), rel=0.02)
    assert hgclue.suggest_parameters(np.insert(POINTS[:500] + 1.7e9, 1, 5, axis=1)) == expected


def test_suggest_parameters_min_density_follows_weight_and_radius():
    default = hgclue.suggest_parameters(POINTS)
    assert hgclue.suggest_parameters(POINTS, [4] * 3000) == default | {"min_density": 4 * default["min_density"]}
    wide = hgclue.suggest_parameters(POINTS, density_radius=100)
    assert wide == dict.fromkeys(DISTANCES, 100) | {"min_density": 3000 / 8}


def test_suggest_parameters_table_uses_largest_layer_of_largest_event(tmp_path):
    frame = pd.DataFrame({"event": 2, "x": POINTS[:, 0], "y": POINTS[:, 1], "layer": 5, "sigma_noise": 0.5})
    other = frame[:2000].assign(x=POINTS[:2000, 0] * 50)
    frame = pd.concat([other.assign(event=1), other.assign(layer=9), frame, other.assign(layer=1)])
    frame.to_csv(tmp_path / "hits.csv", index=False)
    expected = hgclue.suggest_parameters(POINTS)
    expected["min_density"] /= 0.5
    assert hgclue.suggest_parameters(frame) == hgclue.suggest_parameters(tmp_path / "hits.csv") == expected


def test_suggest_parameters_frame_of_features_requires_weight_argument():
    frame = pd.DataFrame(POINTS, columns=["length", "width"])
    with pytest.raises(hgclue.ArgumentError, match="column width of X could be a coordinate or the weight"):
        hgclue.suggest_parameters(frame)
    expected = hgclue.suggest_parameters(POINTS)
    assert hgclue.suggest_parameters(frame, weight=False) == expected
    assert hgclue.suggest_parameters(frame.assign(energy=1)) == expected


def test_suggest_parameters_phi_is_periodic():
    eta, phi = POINTS[:600].T / 10
    expected = pytest.approx(hgclue.suggest_parameters({"eta": eta, "phi": phi}), rel=1e-5)
    assert hgclue.suggest_parameters({"eta": eta, "phi": phi % math.tau - math.pi}) == expected


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([np.empty((0, 2))], {}, "no points"),
        ([[[0, 0], [1, np.nan]]], {}, "row 1: coordinate 2 is nan"),
        ([np.ones((3, 11))], {}, r"1 to 10 columns.*\(3, 11\)"),
        ([[1, 2], [0, -1]], {}, "all 2 weights are zero or negative"),
        ([[1, 2], [1, np.inf]], {}, "row 1: weight is inf"),
        ([[1, 2], [1]], {}, "sample_weight has 1 rows, and X has 2"),
        ([[1, 2]], {"density_radius": 0}, "density_radius .* not 0"),
        ([[1, 2]], {"weight": -1}, "use sample_weight"),
    ],
)
def test_suggest_parameters_invalid_argument_is_named(arguments, options, message):
    with pytest.raises(hgclue.ArgumentError, match=message):
        hgclue.suggest_parameters(*arguments, **options)
