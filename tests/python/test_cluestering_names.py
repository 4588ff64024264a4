"""The names that CLUEstering has besides those of the clusterer's main steps."""

import numpy as np
import pandas as pd
import pytest

import hgclue

FRAME = pd.DataFrame({"x0": [0, 0.5, 9, 9.5, 20], "x1": 0.0, "weight": [2, 1, 1, 2, 1]})


@pytest.fixture
def c():
    return hgclue.clusterer(1, 2)


def test_backends_match_devices_and_all_run(c):
    kinds = {device.kind for device in hgclue.devices()}
    assert {name.split()[0] for name in hgclue.backends} == kinds - {"other"}
    assert hgclue.is_tbb_available() == hgclue.is_openmp_available() == ("cpu" in kinds)
    assert hgclue.is_cuda_available() == hgclue.is_hip_available() == ("gpu" in kinds)
    for backend in hgclue.backends:
        assert c.fit_predict(FRAME, backend).tolist() == [0, 0, 1, 1, -1]


def test_backends_without_driver_is_empty(run_python, tmp_path):
    script = "import hgclue; print(hgclue.backends, hgclue.is_tbb_available())"
    assert run_python("-c", script, OCL_ICD_VENDORS=str(tmp_path)) == "[] False\n"


def test_unknown_backend_is_rejected_before_data(c):
    for call in (c.list_devices, c.run_clue, lambda backend: c.fit(None, backend)):
        with pytest.raises(ValueError, match=r"'cpu fast'.*cpu serial"):
            call("cpu fast")


def test_clusterer_zero_radius_is_rejected_at_run():
    c = hgclue.clusterer(0, 0)
    with pytest.raises(ValueError, match="density_radius"):
        c.fit(FRAME)
    c.set_params(1, 2)
    assert c.fit(FRAME).n_clusters == 2


def test_clust_data_and_clust_prop_follow_state(c):
    assert c.clust_data is c.clust_prop is None
    c.read_data(FRAME)
    assert c.clust_prop is None
    assert c.clust_data.coords.tolist() == FRAME.T.to_numpy().tolist()
    assert (c.clust_data.n_dim, c.clust_data.n_points) == (2, 5)
    with pytest.raises(RuntimeError, match="run_clue"):
        _ = c.labels
    c.run_clue()
    assert c.clust_data.results.tolist() == c.clust_prop.cluster_ids.tolist() == [0, 0, 1, 1, -1]
    assert c.clust_prop == hgclue.clusterer(2, 2).fit(FRAME).clust_prop != hgclue.clusterer(1, 1).fit(FRAME).clust_prop


def test_import_clusterer_restores_points_and_labels(c, tmp_path):
    c.fit({"eta": [0, 0, 5], "phi": [3.0, -3.1, 0], "weight": [2, 1, 1], "note": ["007", "b", "c"]})
    c.to_csv(tmp_path, "a")
    imported = hgclue.clusterer(9, 9).fit(FRAME)
    imported.import_clusterer(str(tmp_path), "a.csv")
    assert imported.labels.tolist() == [0, 0, -1]
    assert imported.weight.tolist() == [2, 1, 1]
    assert imported.cluster_centroids().tolist() == c.cluster_centroids().tolist()
    imported.to_csv(tmp_path, "b")
    assert (tmp_path / "b.csv").read_text() == (tmp_path / "a.csv").read_text()
    assert len(imported.cluster_plotter(tmp_path / "b.png").collections) == 2
    with pytest.raises(hgclue.Error, match=r"rho.*run_clue"):
        _ = imported.rho


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("label", 0, "no column cluster_ids"),
        *(("cluster_ids", v, f"cluster_ids.*{v}") for v in (-2, 0.5, "one", 10**9)),
    ],
)
def test_import_clusterer_invalid_labels_are_rejected(c, tmp_path, column, value, message):
    (tmp_path / "a.csv").write_text(f"x0,x1,weight,{column}\n0,0,1,{value}\n")
    with pytest.raises(ValueError, match=message):
        c.import_clusterer(tmp_path, "a.csv")


def test_test_blobs_columns_follow_arguments():
    np.random.seed(0)
    frame = hgclue.test_blobs(4000, 3, n_blobs=1, mean=7, sigma=2, x_max=1000, y_max=0)
    assert (list(frame), len(frame)) == (["x0", "x1", "x2", "weight"], 4000)
    assert frame.mean().tolist() == pytest.approx([548.8, 0, 7, 1], abs=0.1)
    assert frame.std().tolist() == pytest.approx([1, 1, 2, 0], abs=0.1)
    assert (
        hgclue.clusterer(10, 5).fit(hgclue.test_blobs(500, 2, 5, x_max=9000)).points_per_cluster.tolist() == [100] * 5
    )


@pytest.mark.parametrize("options", [{"n_dim": 4}, {"n_blobs": 0}, {"sigma": -1}, {"n_samples": -1}])
def test_test_blobs_invalid_argument_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        hgclue.test_blobs(**({"n_samples": 10, "n_dim": 2} | options))
