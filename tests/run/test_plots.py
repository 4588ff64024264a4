"""Parses the plots: in an SVG, each dot is a filled path with a colour and a position."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from command import EXAMPLES, assert_rejected, run_command, write_csv

CLUE = "clue in.csv --dc 1.5 --kappa 2 -o out.csv --clusters c.csv"
FRAME_TOP = 75


def find_dots(name, frame_bottom=855):
    """Returns (x, y, is grey) for each coloured shape inside the frame, from left to right."""
    found = []
    for path in ElementTree.parse(name).iter("{http://www.w3.org/2000/svg}path"):
        # Cairo 1.18 writes as attributes what earlier versions put in a style.
        fill = re.search(r"fill:rgb\((.*?)\)", f"{path.get('style')};fill:{path.get('fill')}")
        if fill:
            x, y = map(float, path.get("d").split()[1:3])
            if FRAME_TOP < y < frame_bottom:
                found.append((x, y, len(set(fill[1].replace(" ", "").split(","))) == 1))
    return sorted(found)


@pytest.fixture(autouse=True)
def write_hits(enter_empty_directory):
    write_csv(
        "in.csv",
        event=[4, 4, 4, 4, 4, 8],
        x=[0, 1, 10, 20, 5, 0],
        y=[0, 0, 10, 20, 5, 0],
        layer=[2, 2, 2, 2, 6, 0],
        weight=[1, 3, 1, 5, 9, 9],
    )


def test_plot_by_default_shows_the_largest_layer_of_the_first_event():
    run_command(f"{CLUE} --plot p.svg")
    x, y, grey = np.array(find_dots("p.svg")).T
    assert grey.tolist() == [False, False, True, False]
    assert (x - x[0]) / (x[3] - x[0]) == pytest.approx([0, 0.05, 0.5, 1], abs=1e-3)
    assert (y[0] - y) / (x[3] - x[0]) == pytest.approx([0, 0, 0.5, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("options", "count"),
    [("--plot-layer all", 5), ("--plot-layer 6", 1), ("--plot-event 8", 1), ("--plot-window -1:12,-1:12", 3)],
)
def test_plot_options_select_the_hits(options, count):
    run_command(f"{CLUE} --plot p.svg {options}")
    assert len(find_dots("p.svg")) == count


def test_plot_axes_option_swaps_the_axes():
    run_command(f"{CLUE} --plot p.svg --plot-axes y,x")
    first, second, *_ = find_dots("p.svg")
    assert first[0] == second[0]


def test_decision_plot_separates_hits_without_a_nearest_higher():
    run_command(f"{CLUE} --decision-plot d.svg")
    dots = find_dots("d.svg", frame_bottom=515)
    assert [(y < FRAME_TOP + 30, grey) for _, y, grey in dots] == [(True, True), (False, False)] + [(True, False)] * 3


def test_plot_at_a_large_offset_resolves_the_hits():
    write_csv("in.csv", event=[0] * 4, x=1.7e9 + np.array([0, 1, 10, 20]), y=[0, 0, 10, 20], weight=[1, 3, 1, 5])
    run_command(f"{CLUE} --plot p.svg --plot-window 1699999999:1700000011,-1:21")
    x = np.array(find_dots("p.svg"))[:, 0]
    assert (x - x[0]) / (x[2] - x[0]) == pytest.approx([0, 0.1, 1], abs=1e-3)


def test_plot_of_an_absent_layer_or_event_is_rejected():
    assert_rejected(f"{CLUE} --plot p.png --plot-layer 3", 1, "event 4 has no row with layer 3")
    assert_rejected(f"{CLUE} --plot p.png --plot-event 5", 1, "no event 5")


def test_plot_labels_with_markup_are_escaped():
    name = b"<b>&%s\xff.csv".decode(errors="surrogateescape")
    write_csv("text.csv", **{"</svg>%n": [0, 2.0**127], "η": [-(2.0**127), 1], "weight": [1, 2]})
    shutil.move("text.csv", name)
    run_command(f"clue '{name}' --coords '</svg>%n,η' --dc 1 --kappa 1 --plot p.svg --report r.json")
    assert len(find_dots("p.svg")) == 2
    assert "<b>&%s?.csv" in Path("r.json").read_text()


def test_svg_with_many_points_embeds_an_image():
    x, y = np.random.default_rng(0).random((2, 30_000)) * 200
    np.savez("in.npz", x=x, y=y, weight=np.ones(30_000))
    run_command("clue in.npz --dc 1 --kappa 2 -o out.npz --plot p.svg")
    assert "<image" in Path("p.svg").read_text()
    assert find_dots("p.svg") == []


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("pixels pixel_digis.csv --plot-module 120", (EXAMPLES / "pixel_digis.csv").read_text().count("\n120,")),
        ("strips strip_digis.csv --conditions strip_conditions.csv", 29),
        ("pulses pulse_queries.csv --channels pulse_channels.csv --shapes pulse_shapes.csv", 50),
    ],
)
def test_plots_of_other_subcommands_show_every_point(line, count):
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    run_command(f"{line} --plot p.svg")
    assert len(find_dots("p.svg", frame_bottom=515)) == count
    run_command(f"{line} --plot p.PNG")
    assert Path("p.PNG").read_bytes().startswith(b"\x89PNG")


def test_manual_examples_succeed():
    shutil.copytree(EXAMPLES, "docs/examples")
    block = (EXAMPLES.parent / "command.md").read_text().split("```")[1].replace("\\\n", "")
    lines = re.findall(r"^hgclue-run (.*)", block, re.M)
    assert len(lines) == 6
    for line in lines:
        run_command(line)


@pytest.mark.parametrize(
    ("options", "depths"),
    [("", [320, 330, 360]), ("--plot-endcap positive", [320, 350]), ("--plot-window 0:100,-5:5", [320, 330])],
)
def test_event_display_shows_x_and_y_of_one_endcap_against_depth(options, depths):
    z = np.array([-320, -330, -360, 320, 350])
    columns = {"x": abs(z) / 4 * [1, 1, -1, 1, 1], "y": [0, 1, 2, 0, 1], "z": z, "energy": [1, 1, 1, 1, 1]}
    write_csv("in.csv", event=[0] * 5, **columns, layer=[0, 1, 9, 47, 48])
    run_command(f"tracksters in.csv --plot p.svg {options}")
    dots = find_dots("p.svg", 990)
    upper, lower = ([dot for dot in dots if (dot[1] < 530) == is_upper] for is_upper in (True, False))
    for panel in upper, lower:
        x, _, is_grey = np.array(panel).T
        assert (x - x[0]) / np.ptp(x) == pytest.approx((np.array(depths) - 320) / np.ptp(depths), abs=1e-3)
        assert is_grey.tolist() == [depth == 360 for depth in depths]
    assert np.argmin([y for _, y, _ in upper]) == 1
    assert np.argmin([y for _, y, _ in lower]) == len(depths) - 1


def test_plots_of_layer_clusters_show_the_selected_layer():
    write_csv(
        "h.csv", event=[0] * 3, x=[0, 1, 9], y=[0] * 3, layer=[1, 1, 2], weight=[1, 0.1, 1], sigma_noise=[0.1] * 3
    )
    run_command("clue h.csv --preset hgcal --plot p.svg --decision-plot d.svg --plot-layer 1")
    assert [is_grey for _, _, is_grey in find_dots("p.svg")] == [False, True]
    assert [is_grey for _, _, is_grey in find_dots("d.svg", 515)] == [True, False]
