import gzip
import math
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from samples import make_hits, run_brute_force

import hgclue

HITS = make_hits(300, layers=1)
FRAME = pd.DataFrame({"x0": HITS["dim"][0], "x1": HITS["dim"][1], "weight": HITS["weight"]})
LAYERED = FRAME.assign(layer=np.arange(300) % 3 // 2)[["x0", "x1", "layer", "weight"]]


def compute_labels(frame=FRAME, outlier_distance=1, **options):
    hits = {name: frame[name].to_numpy() for name in frame} | {"dim": frame.filter(like="x").to_numpy().T}
    return run_brute_force(hits, 1, 5, outlier_distance, inclusive=True, **options)["cluster_index"].tolist()


@pytest.fixture
def c():
    return hgclue.clusterer(1, 5)


@pytest.mark.parametrize(
    "data",
    [
        FRAME,
        FRAME.to_dict("list"),
        FRAME.to_numpy().T,
        FRAME.to_numpy().T.tolist(),
        FRAME.to_records(index=False),
        FRAME.reset_index(),
        FRAME.set_axis(["a", "b", "c"], axis=1).set_axis(range(900, 600, -1)),
    ],
)
def test_read_data_any_container_gives_same_labels(c, data):
    assert c.fit_predict(data).tolist() == compute_labels()
    assert (c.n_dim, c.n_points) == (2, 300)


@pytest.mark.parametrize("frame", [FRAME, LAYERED])
@pytest.mark.parametrize(
    "write",
    [
        lambda frame: frame.to_csv(index=False),
        lambda frame: frame.to_csv(),
        lambda frame: frame.to_csv(index=False, header=False),
        lambda frame: "# " + frame.to_csv(index=False).replace(",", ", "),
        lambda frame: "\ufeff" + frame.to_csv(index=False, lineterminator="\r\n").upper(),
        lambda frame: "\ufeff\n\n" + frame.rename(columns={"x0": "2theta"}).to_csv(sep="\t"),
        lambda frame: frame.to_csv(sep=";", index=False),
        lambda frame: "Hits of run 12,,\n\n# simulated\n" + frame.to_csv(index=False),
        lambda frame: "Hits, run 12\n" + frame.to_csv(sep="\t", index=False, header=False),
        lambda frame: frame.to_csv(sep=";", decimal=",", index=False, header=False),
        lambda frame: "# " + frame.to_string(index=False, float_format=lambda value: f"{value:.9g}"),
        lambda frame: frame.to_csv(index=False, lineterminator=",\n") + "\n,,\n",
        lambda frame: frame.rename(columns={"layer": "Layer (id)", "x0": "x_0 [cm]"}).to_csv(index=False),
    ],
)
def test_read_data_any_csv_form_gives_same_labels(c, tmp_path, frame, write):
    (tmp_path / "hits.csv").write_bytes(write(frame).encode())
    (tmp_path / "hits.csv.gz").write_bytes(gzip.compress(write(frame).encode()))
    assert c.fit_predict(str(tmp_path / "hits.csv")).tolist() == compute_labels(frame)
    assert c.fit_predict(tmp_path / "hits.csv.gz").tolist() == compute_labels(frame)


def test_read_data_noise_and_detid_have_roles(c, tmp_path):
    frame = LAYERED.assign(sigma_noise=HITS["sigma_noise"], detid=HITS["detid"])
    frame.to_csv(tmp_path / "hits.csv", index=False)
    assert c.fit_predict(tmp_path / "hits.csv").tolist() == compute_labels(frame) != compute_labels(LAYERED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x;y;weight\n1.234;2;3\n", "1.234"),
        ("0,1,2\n1,2,3\n", "names"),
        ("1,2\n3,4\n", "no header.*coords="),
        ("x,y,weight\n0,2,3,4\n", "line 2"),
        ("x,y,weight\n\n1,two,3\n", 'line 3: column y: "two"'),
        ("x,y,weight\n1,2,3\n1,nan,3\n", "hit 1: y"),
        ("x,y,t,weight\n1,2,NA,3\n1,2,3,4\n", "t must hold real numbers.*NA"),
        ("x,y,layer,weight\n1,2,0,3\n1,2,0.5,3\n", 'line 3: column layer: "0.5"'),
        ("x,y,weight\n1,2,3\n1,2,\n", "line 3"),
        ("evt,x,y\n1,0,0\n2,0,0\n1,0,0\n", "row 2: evt 1 recurs"),
    ],
)
def test_read_data_invalid_file_is_rejected(c, tmp_path, text, message):
    (tmp_path / "hits.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        c.fit(tmp_path / "hits.csv")


def test_clusterer_invalid_argument_is_named(c):
    with pytest.raises(hgclue.Error, match="read_data"):
        c.run_clue()
    c.fit(FRAME).read_data(FRAME[:10])
    with pytest.raises(hgclue.Error, match="run_clue"):
        _ = c.labels
    for call, message in [
        (lambda: c.read_data(FRAME.to_numpy()), r"\(300, 3\).*weight=False"),
        (lambda: c.read_data({"x": [1, 2], "weight": [1]}), "weight has 1 rows, and x has 2"),
        (lambda: c.read_data(np.array([[1, 4, 5]])), r"\(1, 3\) has no row for the weight"),
        (lambda: hgclue.clusterer(-1, 1), "density_radius.* -1"),
        (lambda: c.read_data(FRAME, weight=7), "weight must .* not 7"),
        (lambda: c.choose_kernel("box", [1]), "flat, exp, gaus"),
        (lambda: c.choose_kernel("gaus", [0, 1, 1]), "kernel_sigma, kernel_amplitude"),
        (lambda: c.choose_metric("weighted_euclidean"), "for each axis"),
        (lambda: c.set_wrapped([0, 6.28]), "0 or 1"),
        (lambda: c.run_clue("fpga"), "backend"),
        (lambda: c.run_clue("cpu serial", device_id=99), "device_id 99"),
        (lambda: c.run_clue(dimensions=[2]), "dimensions"),
        (lambda: c.run_clue(batch_sample_sizes=[4, 5]), "adds up to 9"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_clusterer_result_properties_match_labels(c):
    assert c.fit(FRAME) is c
    labels = np.array(compute_labels())
    members = [np.flatnonzero(labels == number).tolist() for number in range(labels.max() + 1)]
    assert c.n_clusters == len(members) > 5 and -1 in labels
    assert c.cluster_ids.tolist() == c.output_df["cluster_ids"].tolist() == labels.tolist()
    assert list(c.cluster_points) == members
    assert c.points_per_cluster.tolist() == [*map(len, members)]
    np.testing.assert_allclose(c.cluster_centroids(), [HITS["dim"][:, rows].mean(1) for rows in members], atol=1e-6)
    assert c.cluster_centroid(3).tolist() == c.cluster_centroids()[3].tolist()


def test_clusterer_rho_and_delta_match_brute_force(c):
    expected = run_brute_force({"dim": HITS["dim"], "weight": HITS["weight"]}, 1, 5, 1, inclusive=True)
    assert c.fit(FRAME).rho.tolist() == expected["rho"].tolist()
    assert c.delta.tolist() == np.where(expected["delta"] > 1, np.inf, expected["delta"]).tolist()


@pytest.mark.parametrize(
    "index", [pd.RangeIndex(900, 600, -1), pd.MultiIndex.from_product([[7], range(300)], names=["event", "hit"])]
)
def test_output_df_keeps_input_index(c, index):
    frame = FRAME.set_axis(index)
    assert frame.join(c.fit(frame).output_df)["cluster_ids"].tolist() == compute_labels()
    assert c.fit(FRAME.to_dict("list")).output_df.index.tolist() == list(range(300))


def test_cluster_centroid_returns_copy_of_cached_row(c, monkeypatch):
    expected = c.fit(FRAME).cluster_centroids().tolist()
    monkeypatch.delattr("numpy.bincount")
    c.cluster_centroid(2)[:] = c.cluster_centroids()[:] = 0
    assert c.cluster_centroid(2).tolist() == expected[2]


@pytest.mark.parametrize("frame", [FRAME, FRAME[:0]])
def test_clusterer_no_clusters_gives_empty_properties(frame, tmp_path):
    c = hgclue.clusterer(1, 1000).fit(frame)
    assert c.n_clusters == len(c.cluster_points) == len(c.points_per_cluster) == 0
    assert c.cluster_centroids().shape == (0, 2)
    c.cluster_plotter(tmp_path / "none.png")
    c.decision_plotter(tmp_path / "none.png")


def test_clusterer_both_distances_reach_library():
    assert hgclue.clusterer(1, 5, 2, 1.5).fit_predict(FRAME).tolist() == compute_labels(FRAME, 2, seed_distance=1.5)


@pytest.mark.parametrize(
    ("method", "arguments", "expected"),
    [
        ("choose_metric", ["manhattan"], {"metric": "manhattan"}),
        ("choose_metric", ["chebyshev"], {"metric": "chebyshev"}),
        ("choose_metric", ["weighted_euclidean", [4, 1]], {"metric": "weighted_euclidean", "metric_weights": (4, 1)}),
        ("choose_metric", ["weighted_chebyshev", [2, 3]], {"metric": "weighted_chebyshev", "metric_weights": (2, 3)}),
        ("choose_metric", ["periodic_euclidean", [0, 17]], {"metric": "euclidean", "period": (0, 17)}),
        ("choose_kernel", ["flat", [0.25]], {"kernel": "flat", "neighbour_weight": 0.25}),
        ("choose_kernel", ["exp", [7, 2]], {"kernel": "exponential", "kernel_decay": 7, "kernel_amplitude": 2}),
        ("choose_kernel", ["gaus", [4, 3]], {"kernel": "gaussian", "kernel_sigma": 4, "kernel_amplitude": 3}),
    ],
)
def test_choose_metric_and_kernel_set_clue_parameters(c, record_run, method, arguments, expected):
    getattr(c, method)(*arguments)
    params, _ = record_run(lambda: c.fit(FRAME))
    assert {name: params[name] for name in expected} == expected


def test_clusterer_zero_density_tie_has_no_higher_point():
    data = {"x": [0, 1.5, 3], "y": [0, 0, 0], "weight": [0, 0, 10]}
    assert hgclue.clusterer(1, 5, 2).fit_predict(data).tolist() == [-1, 0, 0]


def test_set_wrapped_zeros_remove_period_of_phi(c):
    data = {"eta": [0, 0], "phi": [3.1, -3.1], "weight": [9, 9]}
    assert c.fit(data).n_clusters == 1
    c.set_wrapped([0, 0])
    assert c.fit(data).n_clusters == 2


def test_set_wrapped_joins_cluster_across_seam(c):
    data = {"x": [0, 0, 0], "y": [3.0, -3.1, -3.0], "weight": [9, 9, 9]}
    assert c.fit(data).n_clusters == 2
    c.set_wrapped([0, 1])
    assert c.fit(data).n_clusters == 1
    assert c.cluster_centroid(0) == pytest.approx([0, (3.0 - math.tau - 3.1 - 3.0) / 3])


def test_run_clue_dimensions_selects_axes(c):
    assert c.fit_predict(FRAME.assign(x2=range(300)), dimensions=[0, 1]).tolist() == compute_labels()
    assert c.n_dim == 3


POINTS = np.arange(60).reshape(20, 3)


@pytest.mark.parametrize(
    ("data", "options", "coords", "weight"),
    [
        (POINTS[:8, :2], {}, POINTS[:8, :2].T, 1),
        (POINTS[:8, :2].tolist(), {}, POINTS[:8, :2].T, 1),
        (POINTS[:, 0], {}, POINTS.T[:1], 1),
        (POINTS, {"weight": False}, POINTS.T, 1),
        (POINTS, {"weight": -1}, POINTS.T[:2], POINTS[:, 2]),
        (POINTS, {"weight": 1}, POINTS.T[::2], POINTS[:, 1]),
        (POINTS, {"coords": [2, 0]}, POINTS.T[::-2], 1),
        (POINTS.T, {"weight": False}, POINTS.T, 1),
        (POINTS[:2].T, {}, POINTS[:2].T[:2], POINTS[:2, 2]),
        (pd.DataFrame(POINTS), {}, POINTS.T[:2], POINTS[:, 2]),
        (pd.DataFrame(POINTS, columns=[*"abc"]), {"coords": ["c", "b"], "weight": "a"}, POINTS.T[:0:-1], POINTS[:, 0]),
    ],
)
def test_read_data_shape_and_options_select_coordinates(c, data, options, coords, weight):
    c.read_data(data, **options)
    assert c.coords.tolist() == coords.tolist()
    assert (c.weight == weight).all()


def test_run_clue_batch_numbers_clusters_consecutively(c):
    first, second = np.array(compute_labels(FRAME[:200])), np.array(compute_labels(FRAME[200:]))
    second[second >= 0] += first.max() + 1
    assert c.fit_predict(FRAME, batch_sample_sizes=[200, 0, 100]).tolist() == [*first, *second]


def test_to_csv_float32_values_round_trip(c, tmp_path):
    frame = FRAME / np.float32(1.1)
    c.fit(frame).to_csv(str(tmp_path), "result")
    assert [path.name for path in tmp_path.iterdir()] == ["result.csv"]
    written = pd.read_csv(tmp_path / "result.csv", dtype=dict.fromkeys(frame, np.float32) | {"cluster_ids": np.int32})
    pd.testing.assert_frame_equal(written, frame.assign(cluster_ids=c.labels), check_exact=True)


@pytest.mark.parametrize(
    ("data", "options", "header"),
    [
        ({"eta": [0, 0], "phi": [3.1, -3.1]}, {}, "x0,x1,weight,cluster_ids,eta,phi"),
        ({"x": [0, 0], "y": [0, 0], "z": [0, 0.5], "layer": [1, 1]}, {}, "x0,x1,x2,weight,layer,cluster_ids,x,y,z"),
        (
            {"evt": [1, 2], "x": [0, 0], "y": [0, 0], "=a": [1, 2]},
            {"weight": False},
            "x0,x1,weight,cluster_ids,event,'=a",
        ),
        (
            {"u": [0, 0], "v": [0, 0], "x": [0, 9], "y": [0, 9], "x0": [1, 2], "energy": [0, 0]},
            {"coords": ["u", "v"], "weight": False},
            "x0,x1,weight,cluster_ids,x,input_y,input_x0,input_energy",
        ),
    ],
)
def test_to_csv_result_reads_back_with_same_labels(tmp_path, data, options, header):
    c = hgclue.clusterer(1, 1)
    c.read_data(data, **options)
    c.run_clue()
    c.to_csv(tmp_path, "result")
    assert (tmp_path / "result.csv").read_text().splitlines()[0] == header
    assert hgclue.clusterer(1, 1).fit_predict(tmp_path / "result.csv").tolist() == c.labels.tolist()


def test_to_csv_replaced_file_keeps_permissions(c, tmp_path):
    (tmp_path / "a.csv").touch(0o600)
    c.fit(FRAME).to_csv(tmp_path, "a.csv")
    assert (tmp_path / "a.csv").stat().st_mode & 0o777 == 0o600


def test_plotter_failure_keeps_existing_file(c, tmp_path, monkeypatch):
    def fail(figure, path, **options):
        path.write_text("half")
        raise OSError("full")

    (tmp_path / "a.png").write_text("old")
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", fail)
    with pytest.raises(OSError, match="full"):
        c.fit(FRAME).cluster_plotter(tmp_path / "a.png")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def count_colours(path):
    pixels = matplotlib.image.imread(path)[..., :3].reshape(-1, 3)
    _, counts = np.unique(pixels[np.ptp(pixels, axis=1) > 0.3], axis=0, return_counts=True)
    return sum(counts > 50)


@pytest.mark.parametrize("names", ["a", "ab", "abc"])
def test_plotter_colours_only_clusters(c, tmp_path, names):
    # The axes [0, 0] avoid a kernel variant for one dimension.
    data = dict(zip(names, [FRAME["x0"], FRAME["x1"], FRAME["weight"]], strict=False)) | {"weight": FRAME["weight"]}
    c.fit(data, dimensions=[0, min(1, len(names) - 1)])
    c.input_plotter(tmp_path / "input.png", pt_size=100, pt_colour="0.5")
    c.cluster_plotter(str(tmp_path / "clusters.png"), pt_size=40, grid=False, x_ticks=[0, 5])
    assert count_colours(tmp_path / "input.png") == 0
    assert count_colours(tmp_path / "clusters.png") > 3


def test_plotter_markup_is_plain_text(c, tmp_path):
    c.fit(LAYERED.rename(columns={"x0": "$\\nonsense$ <&>"}))
    for layer, title in [(None, "$5 to $6, layer 0"), (1, "$5 to $6, layer 1")]:
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            c.cluster_plotter(tmp_path / "a.svg", "$5 to $6", layer=layer)
        assert {title, "$\\nonsense$ <&>", "x1", "seed"} <= set(
            ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
        )
    with pytest.raises(ValueError, match="layer 7"):
        c.cluster_plotter(tmp_path / "a.svg", layer=7)


def test_plotter_without_path_shows_figure(c, monkeypatch):
    matplotlib.use("agg")
    from matplotlib import pyplot

    shown = []
    monkeypatch.setattr(pyplot, "show", lambda: shown.extend(pyplot.gca().collections))
    c.fit(FRAME).cluster_plotter()
    pyplot.close("all")
    assert [len(marks.get_offsets()) for marks in shown] == [sum(c.labels < 0), sum(c.labels >= 0), c.n_clusters]


@pytest.mark.parametrize("plotter", ["input_plotter", "cluster_plotter", "decision_plotter"])
def test_plotter_given_axes_are_used_and_returned(c, tmp_path, monkeypatch, plotter):
    monkeypatch.delattr("matplotlib.pyplot.show")
    unused, axes = Figure().subplots(1, 2)
    c.fit(FRAME.assign(x2=0), dimensions=[0, 1])
    assert getattr(c, plotter)(ax=axes) is axes
    assert sum(len(marks.get_offsets()) for marks in axes.collections if marks.get_label() != "seed") == 300
    assert not unused.collections and not axes.figure.legends
    getattr(c, plotter)(tmp_path / "a.png", ax=unused)
    assert matplotlib.image.imread(tmp_path / "a.png").shape[:2] == (720, 960)


def test_plotter_one_dimension_has_vertical_axis(c):
    c.fit(FRAME[["x0", "weight"]], dimensions=[0, 0])
    axes = c.cluster_plotter(ax=Figure().add_subplot())
    assert axes.collections[-1].get_offsets().tolist() == np.stack([c.coords[0], c.rho], 1)[c.is_seed].tolist()
    axes = c.input_plotter(ax=Figure().add_subplot())
    assert (axes.get_ylabel(), len(axes.patches)) == ("weight in each bin", 1)


def test_decision_plotter_separates_seeds_by_thresholds(tmp_path):
    c = hgclue.clusterer(1, 5, 2, 1.5).fit(LAYERED.assign(sigma_noise=0.5))
    axes = c.decision_plotter(tmp_path / "a.png")
    assert [line.get_label() for line in axes.lines] == ["min_density 5", "seeding_distance 1.5", "outlier_distance 2"]
    rho, delta = axes.collections[-1].get_offsets().T
    assert rho.tolist() == (c.rho[c.is_seed] / 0.5).tolist()
    assert 1.5 < delta.min() < 2 < delta.max() < axes.get_ylim()[1]
    assert axes.get_yticklabels()[-1].get_text() == "farther"
