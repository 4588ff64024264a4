"""The options of clue, against a brute-force implementation of the rules."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from command import (
    EXAMPLES,
    ROOT,
    assert_rejected,
    get_result,
    make_hits,
    parse_csv,
    read_csv,
    run_command,
    to_floats,
    to_ints,
    write_csv,
)


def cluster_by_brute_force(weight, d, dc, kappa, seed=None, outlier=None, kernel=lambda d: 0.5, inclusive=False):
    n = len(weight)
    dc, kappa = np.broadcast_to(dc, n), np.broadcast_to(kappa, n)
    seed = dc if seed is None else np.broadcast_to(seed, n)
    outlier = 2 * dc if outlier is None else np.broadcast_to(outlier, n)
    near = (d <= dc[:, None] if inclusive else d < dc[:, None]) & ~np.eye(n, dtype=bool)
    rho = weight + np.where(near, kernel(d) * weight, 0).sum(axis=1)
    nh, is_seed, follows = [-1] * n, [0] * n, [False] * n
    for i in range(n):
        higher = [j for j in range(n) if (rho[j], j) > (rho[i], i) and d[i, j] <= max(seed[i], outlier[i])]
        nh[i] = max(higher, key=lambda j, i=i: (-d[i, j], rho[j], j), default=-1)
        delta = d[i, nh[i]] if higher else math.inf
        is_seed[i] = int(rho[i] >= kappa[i] and delta > seed[i])
        follows[i] = not is_seed[i] and (rho[i] >= kappa[i] or delta <= outlier[i])

    def get_cluster(i):
        return get_cluster(nh[i]) if follows[i] else sum(is_seed[:i]) if is_seed[i] else -1

    return rho, nh, is_seed, [get_cluster(i) for i in range(n)]


def compute_differences(hits, axes="xy"):
    return np.array([abs(hits[axis][:, None] - hits[axis]) for axis in axes])


def compute_norm(diff):
    return np.sqrt((diff**2).sum(axis=0))


def assert_matches(table, expected, tolerance=0):
    rho, nh, is_seed, cluster = expected
    assert sum(is_seed) > 1
    assert to_floats(table["rho"]) == pytest.approx(rho, rel=tolerance, abs=0)
    assert (to_ints(table["nh"]), to_ints(table["isSeed"]), to_ints(table["clusterId"])) == (nh, is_seed, cluster)


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("--kappa 9", {}),
        ("--rhoc 9 --inclusive", {"inclusive": True}),
        ("--kappa 9 --seed-distance 2.5 --outlier-distance 0.6", {"seed": 2.5, "outlier": 0.6}),
        ("--kappa 9 --outlier-factor 1.25", {"outlier": 1.25}),
        ("--kappa 9 --neighbour-weight 1", {"kernel": lambda d: 1}),
    ],
)
def test_clue_parameters_match_brute_force(options, rules):
    hits = make_hits()
    write_csv("in.csv", **hits)
    expected = cluster_by_brute_force(hits["weight"], compute_norm(compute_differences(hits)), 1.0, 9, **rules)
    assert_matches(get_result(f"clue in.csv --dc 1 {options}"), expected)


def test_clue_expression_manhattan_and_one_axis_match_brute_force():
    hits = make_hits()
    write_csv("in.csv", **hits)
    distances = compute_differences(hits, "y")[0]
    expected = cluster_by_brute_force(hits["weight"], distances, 1.2, 9, kernel=lambda d: np.where(d < 0.6, 2, 0.25))
    options = "--coords y --metric manhattan --kernel-expression 'd < 0.6f ? 2 : 0.25f'"
    assert_matches(get_result(f"clue in.csv --dc 1.2 --kappa 9 {options}"), expected)


def test_clue_classes_period_metric_weights_and_gaussian_match_brute_force():
    """This is the variant of the selftest's general case."""
    hits = make_hits(axes="xyz")
    hits["weight"] = np.random.default_rng(1).uniform(1, 9, 150).astype(np.float32)
    classes = np.arange(150) % 2
    write_csv("in.csv", event=[0] * 150, **hits, **{"class": classes})
    dx, dy, dz = compute_differences(hits, "xyz")
    distances = np.sqrt(2 * dx**2 + np.minimum(dy, 12 - dy) ** 2 + 0.25 * dz**2)
    dc, kappa = np.array([1.1, 1.6])[classes], np.array([9, 14])[classes]
    expected = cluster_by_brute_force(
        hits["weight"], distances, dc, kappa, 1.3, kernel=lambda d: 3 * np.exp(-(d**2) / 8)
    )
    line = (
        "clue in.csv --dc 1.1,1.6 --kappa 9,14 --seed-distance 1.3 --period y=12 --clusters c.csv --metric "
        "weighted-euclidean --metric-weights 2,1,0.25 --kernel gaussian --kernel-sigma 2 --kernel-amplitude 3"
    )
    assert_matches(get_result(line), expected, tolerance=1e-5)
    classes[7] = 2
    write_csv("in.csv", event=[0] * 150, **hits, **{"class": classes})
    assert_rejected(line, 1, "line 9: column class is not below class_count (value: 2)")


def test_clue_ten_axes_with_uncertainties_and_exponential_kernel_use_every_column():
    columns = {f"x{axis}": [0, 0] for axis in range(9)} | {"x9": [0, 6]}
    columns |= {f"sigma_x{axis}": [3, 4] for axis in range(10)}
    write_csv("in.csv", **columns, weight=[1, 2])
    line = "clue in.csv --dc 2 --kappa 1 --metric uncertainty --kernel exponential --kernel-decay 0.7"
    table = get_result(line)
    factor = math.exp(-0.7 * 6 / 5)
    assert list(table)[1:11] == list(columns)[:10]
    assert to_floats(table["rho"]) == pytest.approx([1 + 2 * factor, 2 + factor], rel=1e-5)
    write_csv("in.csv", **columns | {"sigma_x8": [3, 0]})
    assert_rejected(line, 1, "line 3: column sigma_x8", "(value: 0)")


def test_clue_invalid_expression_prints_the_compiler_log():
    assert_rejected("clue - --dc 2 --kappa 1 --kernel-expression 'd * typo'", 1, "typo", stdin="x,y,weight\n0,0,1\n")


def test_clue_cluster_table_has_linear_or_log_positions():
    hits = {"x": [0, 1, 9, 20], "y": [2, 2, 0, 0], "layer": [3, 3, 4, 3], "weight": [1, 3, 5, 0.1]}
    line = "clue in.csv --dc 1.3 --kappa 1 --clusters c.csv"
    write_csv("in.csv", **hits, event=[7] * 4)
    run_command(line)
    expected = "event,clusterId,layer,size,energy,seed,x,y\n7,0,3,2,4,1,0.75,2\n7,1,4,1,5,2,9,0\n"
    assert Path("c.csv").read_text() == expected
    write_csv("in.csv", **hits)
    run_command(f"{line} --position log --w0 2")
    first, second = 2 + math.log(0.25), 2 + math.log(0.75)
    assert to_floats(read_csv("c.csv")["x"])[0] == pytest.approx(second / (first + second), rel=1e-5)
    run_command(f"{line} --position log --position-radius2 0.5")
    assert to_floats(read_csv("c.csv")["x"])[0] == 1


def test_clue_period_options_set_the_range_of_phi():
    write_csv("in.csv", eta=[2, 2], phi=[3.135, -3.135], layer=[0, 0], weight=[1, 3], sigma_noise=[0.1] * 2, x=[0, 99])
    line = "clue in.csv --coords eta,phi --dc 0.0315 --kappa 9"
    assert to_ints(get_result(f"{line} --clusters c.csv")["clusterId"]) == [0, 0]
    assert to_floats(read_csv("c.csv")["phi"]) == pytest.approx([-3.1383], abs=1e-3)
    run_command(f"{line} --clusters c.csv --period-start phi=0")
    assert to_floats(read_csv("c.csv")["phi"]) == pytest.approx([3.1449], abs=1e-3)
    assert to_ints(get_result(f"{line} --period phi=0")["clusterId"]) == [0, 1]


@pytest.mark.parametrize("options", ["--column x=eta --column y=phi", "--coords eta,phi"])
def test_clue_phi_without_a_preset_is_periodic(options):
    line = f"clue - --dc 0.1 --kappa 1 --clusters c.csv {options}"
    process = run_command(line, stdin="eta,phi,weight\n2,3.135,1\n2,-3.135,2\n")
    assert to_ints(parse_csv(process.stdout)["clusterId"]) == [0, 0]
    assert "period of 6.28319" in process.stderr


def test_clue_silicon_preset_matches_its_parameters_and_report():
    event = EXAMPLES / "event.csv"
    table = get_result(f"clue '{event}' --preset hgcal-silicon --repeat 3 --report r.json")
    assert table == get_result(f"clue '{event}' --dc 1.3 --kappa 9")
    assert ",".join(table) == "index,x,y,layer,weight,rho,delta,nh,isSeed,clusterId,sigma_noise,detid"
    report = json.loads(Path("r.json").read_text())
    assert report["counts"]["hits"] == len(table["x"])
    assert report["counts"]["clusters"] == table["isSeed"].count("1") > 10
    assert report["counts"]["outliers"] == table["clusterId"].count("-1") > 10
    assert {"dc": 1.3, "kappa": 9, "outlier-distance": 2.6, "repeat": 3}.items() <= report["parameters"].items()
    assert report["device"]["name"] in run_command("devices").stdout
    assert set(report["seconds"]) == {"start", "read", "call", "write", "total"}


def test_clue_option_overrides_preset():
    event = EXAMPLES / "event.csv"
    assert get_result(f"clue '{event}' --preset hgcal-silicon --dc 2") == get_result(f"clue '{event}' --dc 2 --kappa 9")


@pytest.mark.parametrize("has_depth", [False, True])
def test_clue_without_dc_suggests_options_that_find_the_blobs(has_depth):
    """The blobs differ in x, or only in a z that is a coordinate although there is a layer."""
    truth = np.arange(600) % 3
    x, y, z = np.random.default_rng(0).normal(0, 100, (3, 600))
    write_csv("in.csv", x=x + 2000 * truth * (not has_depth), y=y, z=(z + 2000 * truth) * has_depth, layer=0 * truth)
    process = run_command("clue in.csv -o out.csv", 2)
    assert not Path("out.csv").exists()
    table = get_result("clue in.csv " + re.search("Suggested for this input: (.*)", process.stderr)[1])
    pairs = [pair for pair in zip(truth, to_ints(table["clusterId"]), strict=True) if pair[1] >= 0]
    assert len(pairs) > 540
    assert len(set(pairs)) == len({cluster for _, cluster in pairs}) == 3


def test_clue_without_dc_on_invalid_input_names_both_causes():
    assert_rejected("clue -", 2, "give --dc", "None can be suggested", 'line 3: column y: "a"', stdin="x,y\n0,0\n1,a\n")


def test_summary_without_dense_hits_names_kappa():
    assert (
        "no hit reached the seed threshold"
        in run_command("clue - --dc 1 --kappa 3", stdin="x,y,weight\n0,0,2\n").stderr
    )
    assert "no hit reached" not in run_command("clue - --dc 1 --kappa 2", stdin="x,y,weight\n0,0,2\n").stderr


PUBLISHED = ROOT.parent / "shared" / "published"


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="the CLUE paper's files are absent")
@pytest.mark.parametrize(
    ("name", "dc", "outlier", "seed", "kappa"),
    [
        ("circles_1000", 20, 20, 90, 12),
        ("moons_1000", 20, 20, 150, 15),
        ("sissa_4000", 20, 20, 80, 80),
        ("toyDetector_1000", 5, 10, 5, 8),
        ("toyDetector_10000", 5, 10, 5, 8),
    ],
)
def test_clue_published_inputs_give_published_results(name, dc, outlier, seed, kappa):
    table = get_result(
        f"clue '{PUBLISHED / name}.csv' --dc {dc} --outlier-distance {outlier} --seed-distance {seed} --kappa {kappa} "
        "--neighbour-weight 1 --inclusive"
    )
    expected = read_csv(PUBLISHED / f"{name}.expected.csv")
    assert list(table) == list(expected)
    for column in "index", "rho", "nh", "isSeed", "clusterId":
        assert table[column] == expected[column]
