import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import make_hits, run_brute_force
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import hgclue
from hgclue.sklearn import CLUE

HITS = {name: make_hits(300, layers=1)[name] for name in ("dim", "weight")}
POINTS, LABELS = make_blobs(600, random_state=42)


def get_fitted_parameters(estimator):
    return {name: getattr(estimator, f"{name}_") for name in estimator.get_params()}


@pytest.mark.filterwarnings("ignore:Skipping check check_array_api_input")
def test_estimator_passes_scikit_learn_checks():
    results = check_estimator(CLUE())
    assert len(results) > 40
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {"check_array_api_input"}


def test_fit_given_parameters_match_brute_force_and_clusterer():
    estimator = CLUE(1, 5, 2, 1.5).fit(HITS["dim"].T, sample_weight=HITS["weight"])
    expected = run_brute_force(HITS, 1, 5, 2, 1.5, inclusive=True)
    labels = expected["cluster_index"]
    assert estimator.labels_.tolist() == labels.tolist()
    assert hgclue.clusterer(1, 5, 2, 1.5).fit_predict([*HITS["dim"], HITS["weight"]]).tolist() == labels.tolist()
    assert estimator.density_.tolist() == expected["rho"].tolist()
    assert estimator.delta_.tolist() == np.where(expected["delta"] > 2, np.inf, expected["delta"]).tolist()
    centers = [np.average(HITS["dim"], 1, HITS["weight"] * (labels == label)) for label in range(labels.max() + 1)]
    np.testing.assert_allclose(estimator.cluster_centers_, centers, atol=1e-5)


def test_fit_missing_parameters_are_estimated_or_default_to_radius():
    suggested = hgclue.suggest_parameters(POINTS)
    assert get_fitted_parameters(CLUE().fit(POINTS)) == suggested
    assert get_fitted_parameters(CLUE(min_density=3).fit(POINTS)) == suggested | {"min_density": 3}
    min_density = hgclue.suggest_parameters(POINTS, density_radius=0.5)["min_density"]
    assert get_fitted_parameters(CLUE(0.5).fit(POINTS)) == dict.fromkeys(suggested, 0.5) | {"min_density": min_density}


@pytest.mark.parametrize(
    ("scale", "dtype"), [(1e-200, float), (1e-25, np.float32), (1e-7, float), (1e5, np.float32), (1e200, float)]
)
def test_fit_any_scale_recovers_blobs(scale, dtype):
    points = (POINTS * scale).astype(dtype)
    estimator, expected = CLUE().fit(points), CLUE().fit(POINTS)
    assert adjusted_rand_score(LABELS, estimator.labels_) == 1
    assert estimator.predict(points).tolist() == estimator.labels_.tolist()
    np.testing.assert_allclose(estimator.cluster_centers_ / scale, expected.cluster_centers_, atol=1e-4)
    np.testing.assert_allclose(estimator.delta_ / scale, expected.delta_, atol=1e-4)


@pytest.mark.parametrize("feature_count", [3, 5, 10])
def test_fit_more_features_recovers_blobs(feature_count):
    points, expected = make_blobs(2000, feature_count, centers=6, center_box=(-20, 20), random_state=11)
    assert adjusted_rand_score(expected, CLUE().fit_predict(points)) > 0.99


def test_fit_over_ten_features_requires_low_rank():
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(25, 2)))[0].T
    estimator, expected = CLUE(1, 5).fit(POINTS @ basis + 3), CLUE(1, 5).fit(POINTS)
    assert estimator.labels_.tolist() == expected.labels_.tolist()
    np.testing.assert_allclose(estimator.cluster_centers_, expected.cluster_centers_ @ basis + 3, atol=1e-4)
    with pytest.raises(ValueError, match=r"25 features that span 25 dimensions.*PCA\(10\)"):
        CLUE().fit(make_blobs(100, 25, random_state=0)[0])


def test_fit_zero_weight_leaves_sample_out():
    weight = np.arange(600) % 3
    estimator = CLUE().fit(POINTS, sample_weight=weight)
    expected = CLUE().fit(POINTS[weight > 0], sample_weight=weight[weight > 0])
    assert estimator.labels_.tolist() == expected.predict(POINTS).tolist()
    assert estimator.density_[weight > 0].tolist() == expected.density_.tolist()
    assert np.isnan(estimator.delta_).tolist() == (weight == 0).tolist()


@pytest.mark.parametrize("params", [{"density_radius": 0}, {"min_density": -1}, {"seeding_distance": "auto"}])
def test_fit_invalid_parameter_is_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        CLUE(**params).fit(POINTS)


def test_predict_gives_label_of_nearest_sample_within_range():
    points = np.array([[0, 0], [0.5, 0], [10, 0], [10.5, 0], [20, 0]])
    estimator = CLUE(1, 1.5, outlier_distance=2).fit(points)
    assert estimator.predict(points).tolist() == estimator.labels_.tolist() == [0, 0, 1, 1, -1]
    points[:] = 0
    queries = [[2.5, 0], [2.6, 0], [9, 1], [20.1, 0]]
    assert pickle.loads(pickle.dumps(estimator)).predict(queries).tolist() == [0, -1, 1, -1]


def test_grid_search_over_pipeline_selects_best_radius():
    pipeline = make_pipeline(StandardScaler(), CLUE())
    search = GridSearchCV(pipeline, {"clue__density_radius": [0.01, 0.5, 9]}, scoring="adjusted_rand_score", cv=2)
    assert search.fit(POINTS, LABELS).best_params_ == {"clue__density_radius": 0.5}
    assert adjusted_rand_score(LABELS, clone(search.best_estimator_).fit_predict(POINTS)) == 1


def test_manual_code_blocks_run(tmp_path, monkeypatch, capsys):
    docs = Path(__file__).parents[2] / "docs"
    shutil.copy(docs / "examples/event.csv", tmp_path / "hits.csv")
    monkeypatch.chdir(tmp_path)
    text = (docs / "parameters.md").read_text() + (docs / "sklearn.md").read_text()
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)), {})
    assert (tmp_path / "decision.png").exists()
    assert re.match(r"3 \[ \d -1\]\n0\.8", capsys.readouterr().out)


def test_benchmark_prints_scores_and_enforces_timeout(run_python):
    script = Path(__file__).parents[2] / "tools/bench/compare_sklearn.py"
    lines = run_python(script, "--points", 1000, "--dimensions", 2, "--blobs", 3).splitlines()
    assert re.fullmatch(r"\| 2 \| 1,000 \|( \S+ s \((1\.000|0\.9\d\d)\) \|){4} \d+ \|", lines[2]), lines[2]
    lines = run_python(script, "--points", 1000, 2000, "--dimensions", 2, "--timeout", 0.001).splitlines()
    assert (lines[2].count("over 0.001 s"), lines[3].count("skipped")) == (4, 4)


@pytest.mark.parametrize("scale", [1e-300, 1e-40, 1e36, 1e300])
def test_fit_weights_of_any_scale_give_same_labels(scale):
    expected, estimator = CLUE().fit(POINTS), CLUE().fit(POINTS, sample_weight=np.full(len(POINTS), scale))
    assert adjusted_rand_score(estimator.labels_, expected.labels_) == 1
    assert estimator.density_ / scale == pytest.approx(expected.density_, rel=1e-5)
    assert estimator.min_density_ / scale == pytest.approx(expected.min_density_, rel=1e-5)
    refitted = CLUE(**get_fitted_parameters(estimator)).fit(POINTS, sample_weight=scale)
    assert refitted.labels_.tolist() == estimator.labels_.tolist()
