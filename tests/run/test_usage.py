"""Usage errors exit with status 2, and the help, the man page and the completion agree."""

import re
import subprocess

import pytest
from command import PROGRAM, ROOT, assert_rejected, run_command

CLUE = "clue - --dc 1 --kappa 1"
COMMANDS = ["clue", "tracksters", "pixels", "strips", "pulses", "devices", "selftest"]


@pytest.mark.parametrize(
    ("line", "part"),
    [
        ("", "Commands:"),
        ("cluster", '"cluster" is not a command'),
        ("devices extra", "extra"),
        ("clue --dc 1 --kappa 1", "no file"),
        ("clue - --dc 1", "--kappa"),
        ("clue - --kappa 1", "--dc"),
        ("clue - --dc -3 --kappa 1", "dc is -3"),
        ("clue - --dc 1cm --kappa 1", '"1cm"'),
        ("clue - --dc nan --kappa 1", '"nan"'),
        ("clue - --dc 1,2 --kappa 1,2,3", "--kappa has 3 values"),
        ("clue - --preset silicon", "hgcal-silicon, hgcal-scintillator or hgcal"),
        ("clue - - --dc 1 --kappa 1", "only once"),
        (f"{CLUE} --colour red", "--colour"),
        (f"{CLUE} --rhoc 2", "--kappa is given twice"),
        (f"{CLUE} -o --inclusive", "--output requires a value"),
        (f"{CLUE} -o out.xlsx", "xlsx"),
        (f"{CLUE} --plot out.pdf", ".png or .svg"),
        (f"{CLUE} --plot p.png --plot-window 1:0,0:1", "--plot-window"),
        (f"{CLUE} --report -", "another output goes to standard output"),
        (f"{CLUE} --repeat 0", "--repeat"),
        (f"{CLUE} --events 5", "FIRST:COUNT"),
        (f"{CLUE} --events 5:0", "FIRST:COUNT"),
        (f"{CLUE} --schedule tpu", "cpu or gpu"),
        (f"{CLUE} --column weight", "ROLE=NAME"),
        (f"{CLUE} --column mass=", "no role named mass"),
        (f"{CLUE} --coords x,,y", '"x,,y"'),
        (f"{CLUE} --coords x,x", "twice"),
        (f"{CLUE} --period z=1", "z is not one of the coordinates"),
        (f"{CLUE} --period x=-1", "period"),
        (f"{CLUE} --clusters c.csv --period-start x=0", "x has no --period"),
        (f"{CLUE} --metric weighted-euclidean --metric-weights 1", "each of the 2 coordinates"),
        (f"{CLUE} --kernel gaussian", "--kernel-sigma"),
        (f"{CLUE} --kernel flat --kernel-expression d", "not both"),
        (f"{CLUE} --ecut 3", "--ecut requires a --preset"),
        ("clue - --preset hgcal --dc 1,2", "--dc has 2 values"),
        ("tracksters - --hits h.csv", "--hits requires --from-hits"),
        ("tracksters - --layer-range 1.5", "--layer-range must be an integer from 0 to 16777215, not 1.5"),
        ("tracksters - --plot p.png --plot-endcap both", "negative or positive"),
        ("pixels - --morph-modules 1856", "below 1856"),
        ("pixels - --charge-scale -2", "positive, not -2"),
        ("pulses - --channels c.csv --shapes s.csv --shift 999999", "999999"),
        ("strips - --conditions c.csv --seed-threshold -1", "-1"),
        ("pixels - --rows 0", "--rows"),
        ("strips -", "--conditions"),
        ("strips - --conditions c.csv --clusters c.npz", "--clusters"),
        ("pulses - --channels c.csv", "--shapes"),
    ],
)
def test_options_invalid_exit_with_status_2(line, part):
    assert_rejected(line, 2, part, stdin="x,y,weight\n0,0,1\n")


@pytest.mark.parametrize(
    "options",
    [
        "--outlier-factor 3 --outlier-distance 2",
        "--neighbour-weight 1 --kernel gaussian --kernel-sigma 1",
        "--kernel-sigma 1",
        "--kernel-decay 1",
        "--kernel-amplitude 2",
        "--metric-weights 1,2",
        "--position log",
        "--w0 3 --clusters c.csv",
        "--plot-layer 1",
        "--plot-event 1",
        "--renumber-events",
    ],
)
def test_options_without_effect_are_rejected(options):
    assert_rejected(f"{CLUE} {options}", 2, f"{options.split()[0]} would have no effect", stdin="x,y,weight\n0,0,1\n")


def find_options(text):
    return set(re.findall(r"--[a-z][a-z0-9-]*", text))


def test_man_page_options_match_the_help():
    in_help = set().union(*(find_options(run_command(f"{command} --help").stdout) for command in COMMANDS))
    assert find_options((ROOT / "tools/run/hgclue-run.1.scd").read_text()) == in_help
    assert find_options((ROOT / "docs/command.md").read_text()) <= in_help


def test_version_option_prints_the_version():
    assert re.fullmatch(r"hgclue-run \d+\.\d+\.\d+\n", run_command("--version").stdout)


def get_completions(*words):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
    script += '_hgclue_run "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'
    arguments = ["bash", "-c", script, "bash", ROOT / "tools/run/hgclue-run.bash", PROGRAM, *words]
    return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.split()


def test_completion_lists_commands_and_options():
    assert get_completions("") == ["--help", "--version", *COMMANDS]
    assert get_completions("clue", "--out") == ["--outlier-distance", "--outlier-factor", "--output"]
    assert get_completions("clue", "--preset", "=", "hgcal-si") == ["hgcal-silicon"]
    assert get_completions("clue", "hits") == []


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("clue", "--preset"),
        ("clue", "--metric"),
        ("clue", "--kernel"),
        ("clue", "--precision"),
        ("pixels", "--preset"),
        ("pixels", "--schedule"),
    ],
)
def test_completion_of_a_value_lists_its_choices(command, option):
    line = CLUE if command == "clue" else f"{command} -"
    choices = re.search(r"must be (.*), not", run_command(f"{line} {option} x", 2, "x,y\n0,0\n").stderr)[1]
    assert get_completions(command, option, "") == re.split(", | or ", choices)
