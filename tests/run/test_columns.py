"""Column roles, passthrough columns, and the column names in error messages."""

import numpy as np
import pytest
from command import assert_rejected, get_result, make_hits, parse_csv, read_csv, run_command, to_ints, write_csv

CLUE = "clue - --dc 1 --kappa 1"


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("X,Y,Weight,LAYER,sigma_noise", ""),
        ("dim1,dim2,energy,layer,sigmaNoise", ""),
        ("x [cm],y[cm],Energy (GeV),layer\xa0,Sigma Noise", ""),
        ("% x_0,x_1,weight,\ufefflayer,sigma_noise [GeV]", ""),
        ("x0,x1,weight,layer,sigma_noise", ""),
        ("u,v,et,z,noise", "--coords u,v --column weight=et --column layer=z --column sigma_noise=noise"),
        ("y,x,weight,z,sigma_noise", "--column x=y --column y=x --column layer=z"),
        ("", "--coords 1,2 --column weight=3 --column layer=4 --column sigma_noise=5"),
    ],
)
def test_roles_in_any_spelling_are_found(header, options):
    rows = "0,0,1,0,1\n0.5,0,2,0,1\n0,0,4,1,1\n9,9,4,1,5\n"
    table = get_result(f"{CLUE} {options}", f"{header}\n{rows}".lstrip())
    assert to_ints(table["clusterId"]) == [0, 0, 1, -1]
    assert table["weight"] == ["1", "2", "4", "4"]


def test_roles_of_four_headerless_columns_are_positional():
    assert to_ints(get_result(CLUE, "0,0,0,1\n0,0,1,2\n0.5,0,1,3\n")["clusterId"]) == [0, 1, 1]
    assert_rejected(CLUE, 1, "no header", "--coords", stdin="0,0,1\n")


@pytest.mark.parametrize("title", ["# columns: x y weight layer", "# eta, phi, E and z in cm"])
def test_title_with_coordinate_names_is_rejected(title):
    assert_rejected(CLUE, 1, "seems to name the columns", stdin=f"{title}\n0.5 0 3 0\n")


def test_title_without_coordinate_names_is_skipped():
    assert get_result(CLUE, "# Energy scan, box by the next bay\n0.5 0 3 7\n")["weight"] == ["7"]


def test_summary_unrecognised_event_column_is_named():
    assert "--column event=event_key" in run_command(CLUE, stdin="event_key,x,y,weight\n1,0,0,1\n2,0,0,1\n").stderr


def test_summary_comment_lines_below_the_header_are_counted():
    assert "comment lines: 2\n" in run_command(CLUE, stdin="# title\nx,y\n0,0\n#1,1\n2,2\n# end\n").stderr


def test_weight_absent_or_excluded_is_one():
    assert get_result(CLUE, "x,y\n0,0\n0.5,0\n")["rho"] == ["1.5", "1.5"]
    table = get_result(f"{CLUE} --column weight=", "x,y,weight\n0,0,7\n")
    assert (table["weight"], table["rho"], table["input_weight"]) == (["1"], ["1"], ["7"])


def test_z_with_a_layer_is_a_coordinate_only_in_events_where_it_spans_dc():
    flat, deep = "0,0,320.10,1,1\n0.9,0,321,1,2\n", "0,0,-320,1,1\n0,0,320,1,2\n"
    rows = [f"{event},{row}" for event, text in enumerate([flat, deep, flat]) for row in text.splitlines()]
    process = run_command(f"{CLUE} --clusters c.csv", stdin="\n".join(["event,x,y,z,layer,weight", *rows]))
    table = parse_csv(process.stdout)
    assert ",".join(table) == "event,index,x,y,layer,weight,rho,delta,nh,isSeed,clusterId,z"
    assert to_ints(table["clusterId"]) == [0, 0, 0, 1, 0, 0]
    assert table["z"][:2] == ["320.10", "321"]
    assert read_csv("c.csv")["z"] == ["321", "-320", "320", "321"]
    assert "z is a coordinate in 1 of 3 events" in process.stderr


def test_z_as_coordinate_without_a_metric_weight_is_rejected():
    line = f"{CLUE} --metric weighted-euclidean --metric-weights 1,2"
    assert_rejected(line, 1, "--metric-weights", "--coords", stdin="x,y,z,layer\n0,0,0,1\n0,0,5,1\n")


def test_coordinate_named_layer_has_no_second_role():
    table = get_result(f"{CLUE} --coords x,layer", "x,layer,weight\n0,0,1\n0,0.5,2\n")
    assert (table["input_layer"], to_ints(table["clusterId"])) == (["0", "0.5"], [0, 0])


@pytest.mark.parametrize("ids", [(2**32 - 1, 2**32 - 2), (2**32, 5), (2**64 - 1, 2**64 - 2), (2**63, 2**63 - 1)])
def test_detid_is_exact_and_breaks_ties(ids):
    table = get_result(CLUE, "x,y,weight,detid\n0,0,1,{}\n0.5,0,1,{}\n".format(*ids))
    assert (table["isSeed"], to_ints(table["detid"])) == (["1", "0"], list(ids))


def test_detid_equal_wide_ids_leave_ties_to_the_index():
    table = get_result(CLUE, "x,y,detid\n" + "".join(f"{x},0,{2**40}\n" for x in (0, 0.1, 0.2)))
    assert table["isSeed"] == ["0", "0", "1"]


@pytest.mark.parametrize(("max_id", "dtype"), [(2**32 - 1, np.uint32), (2**64 - 1, np.uint64)])
def test_detid_in_binary_result_has_the_narrowest_type(max_id, dtype):
    np.savez("in.npz", x=[0, 0.5], y=[0, 0], detid=np.array([max_id, 3], np.uint64))
    run_command("clue in.npz --dc 1 --kappa 1 -o out.npz")
    ids = np.load("out.npz")["detid"]
    assert (ids.dtype, ids.tolist()) == (dtype, [max_id, 3])


def test_passthrough_columns_keep_values_and_get_unique_names():
    table = get_result(CLUE, 'note,x,y,weight,rho,input_rho,id\n"a, b",0,0,1,7,8,12345678901234567\n')
    assert list(table)[10:] == ["note", "input2_rho", "input_rho", "id"]
    assert [column[0] for column in table.values()][10:] == ["a, b", "7", "8", "12345678901234567"]


def test_result_as_input_gives_the_same_clusters():
    write_csv("in.csv", **make_hits())
    run_command("clue in.csv --dc 1 --kappa 9 -o once.csv")
    table = get_result("clue once.csv --dc 1 --kappa 9")
    assert table["clusterId"] == table["input_clusterId"]


@pytest.mark.parametrize(
    ("header", "options", "parts"),
    [
        ("x,y,foo", "", ["no column weight", "--column weight=foo"]),
        ("x,y,weight,energy", "", ["both weight and energy"]),
        ("x,y,Weight,WEIGHT", "", ["differ only in letter case"]),
        ("x [cm],x [mm],y,weight", "", ["columns for x", "unit"]),
        ("x0,x1,x3,weight", "", ["no column x2"]),
        (",".join(f"x{i}" for i in range(11)) + ",weight", "", ["x10", "limit"]),
        ("x,y,weight", "--column layer=x --preset hgcal-silicon", ["column x", "another role"]),
        ("x,y,weight", "--column layer=lyr", ["no column named lyr"]),
        ("x,y,weight", "--column weight=et", ["no column named et"]),
        ("x,y,weight,layer", "--preset hgcal-silicon", ["no column sigma_noise", "preset"]),
        ("x,y,weight,layer,sigma_noise", "--preset hgcal-scintillator", ["eta"]),
        ("eta,phi,weight,layer,sigma_noise", "--preset hgcal-silicon", ["no column x"]),
        ("x,y,weight", "--seed-distance 1,5", ["no column class", "commas"]),
    ],
)
def test_columns_missing_or_ambiguous_are_rejected(header, options, parts):
    row = ",".join("1" for _ in header.split(","))
    assert_rejected(f"{CLUE} -o out.csv {options}", 1, *parts, stdin=f"{header}\n{row}\n")


@pytest.mark.parametrize(
    ("row", "column", "value"),
    [
        ("nan,0,0,1,1", "Across", "nan"),
        ("0,inf,0,1,1", "up", "inf"),
        ("0,0,-1,1,1", "Layer", "-1"),
        ("0,0,0.5,1,1", "Layer", "0.5"),
        ("0,0,0,nan,1", "Energy", "nan"),
        ("0,0,0,abc,1", "Energy", "abc"),
        ("0,0,0,1,-1", "sigmaNoise", "-1"),
    ],
)
def test_invalid_value_in_text_is_reported_with_line_and_column(row, column, value):
    text = f"Across,up,Layer,Energy,sigmaNoise\n0,0,0,1,1\n\n1,1,0,1,1\n{row}\n"
    assert_rejected(
        f"{CLUE} --coords across,up -o out.csv", 1, f"standard input: line 5: column {column}", value, stdin=text
    )


def test_invalid_value_in_binary_file_is_reported_with_row():
    np.savez("in.npz", x=[0, 1, 2], y=[0, 0, 0], energy=[1, 1, np.nan])
    assert_rejected("clue in.npz --dc 1 --kappa 1", 1, "in.npz: row 2: column energy is not finite")
