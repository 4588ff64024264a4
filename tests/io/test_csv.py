import csv
import gzip
import io
import subprocess

import numpy as np
import pandas as pd
import pytest

TYPES = "x=float32 y=float32 layer=int32"
PLAIN = "x,y,layer,extra\n1.5,-2.25,3,0.125\n10,0.5,4,7\n"
BODY = PLAIN.split("\n", 1)[1]
SEMICOLONS = PLAIN.replace(",", ";").replace(".", ",")

SPELLINGS = {
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "no final line end": PLAIN[:-1],
    "byte-order mark": "\ufeff" + PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "semicolons": PLAIN.replace(",", ";"),
    "decimal commas": SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "decimal commas and spaces": SEMICOLONS.replace(";", " "),
    "quoted decimal commas": 'x,y,layer,extra\n"1,5","-2,25",3,"0,125"\n10,"0,5",4,7\n',
    "aligned": "    x      y  layer extra\n  1.5  -2.25 \t    3 0.125  \n   10    0.5      4     7\n",
    "padded": PLAIN.replace(",", " , "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in PLAIN.splitlines()),
    "title": "Hits of run 12\n\n" + PLAIN,
    "padded title": "Hits,,,\n,,,\n" + PLAIN,
    "title above spaces": "Hits from the test beam of last May\n" + PLAIN.replace(",", " "),
    "title with a comma": "Hits, cleaned\n" + SEMICOLONS,
    "export details": "Exported by,DAQ\nRun,12\n\n" + PLAIN,
    "empty rows": "\n\n" + PLAIN.replace("\n", "\n\n  \n,,,\n"),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "comments": '# made, by "us\n' + PLAIN.replace("\n10", '\n# a, "b\n#1,2,3,4\n#note\n10') + "#",
    "numpy header": "# " + PLAIN,
    "numpy header below a comment": "# run 12\n# " + PLAIN.replace(",", " "),
    "numpy header with another separator": "# x y layer extra\n" + BODY,
    "numpy header and no space": "#" + PLAIN.replace(",", "\t"),
    "pandas index": ",x,y,layer,extra\n0,1.5,-2.25,3,0.125\n1,10,0.5,4,7\n",
    "pandas index and tabs": "\tx\ty\tlayer\textra\n0\t1.5\t-2.25\t3\t0.125\n1\t10\t0.5\t4\t7\n",
    "stated separator": "sep=;\r\n" + SEMICOLONS,
    "R with row names": '"x" "y" "layer" "extra"\n"a" 1.5 -2.25 3 0.125\n"b" 10 0.5 4 7\n',
    "R without quotes": "x\ty\tlayer\textra\n1\t1.5\t-2.25\t3\t0.125\n2\t10\t0.5\t4\t7\n",
    "R's write.csv": '"","x","y","layer","extra"\n"1",1.5,-2.25,3,0.125\n"2",10,0.5,4,7\n',
    "ROOT": "x/F:y/F:layer/I:extra/D\n" + BODY.replace(",", " "),
    "ROOT with commas and one type": "x/F:y:layer:extra\n" + BODY,
    "ARFF": "% it's\n\n@RELATION r\n@attribute x real\n@attribute 'y' real\n% c\n@Attribute layer {'3', '4'}\n"
    "@attribute\textra numeric\n\n@data\n1.5, -2.25, '3', 0.125\n%1,2,3,4\n10,0.5,4,7\n%\n",
    "typeset minus": PLAIN.replace("-", "\u2212"),
    "exponents": "x,y,layer,extra\n15e-1,-.225E+1,3.00,0.125\n+10.,5e-1,4e+00,7\n",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_read_any_dialect_gives_same_table(copy, name):
    assert copy(SPELLINGS[name].encode(), types=TYPES) == PLAIN


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_read_utf16_is_transcoded(copy, encoding):
    text = "x,name\n" + "1,µ😀\n" * 150_000
    assert copy(("\ufeff" + text).encode(encoding), types="x=uint8") == text


@pytest.mark.parametrize("above", ["", "# a remark\n", "Title\n", "\ufeff"])
@pytest.mark.parametrize("separator", ",;\t ")
def test_read_no_header_numbers_columns(copy, above, separator):
    assert copy((above + BODY.replace(",", separator)).encode(), types="1=float32") == "1,2,3,4\n" + BODY


@pytest.mark.parametrize("header", ["x,y,layer\n", "x y layer", "# x,y,layer\n", "Title\nx;y;layer\n"])
def test_read_header_only_gives_no_rows(copy, header):
    assert copy(header.encode(), types=TYPES) == "x,y,layer\n"


def test_read_title_with_number_above_tabs_is_skipped(copy):
    assert copy(("Hits, run 12\n" + BODY.replace(",", "\t")).encode()) == "1,2,3,4\n" + BODY


def test_read_trailing_separator_does_not_imply_row_names(copy):
    assert copy(b"# x\ty\n1\t5\t\n2\t6\t\n") == "x,y\n1,5\n2,6\n"


def test_read_boolean_words_are_parsed(copy):
    assert copy(b"n,bad\n1,True\n2,FALSE\n3,1\n", types="bad=bool") == "n,bad\n1,1\n2,0\n3,1\n"
    assert '"True" is not a number' in copy.get_error(b"n,adc\n1,True\n", types="adc=uint8")


HEAD = "x,y,layer\n1.5,2,3\n"
INVALID_FILES = [
    ("", "the file is empty"),
    (HEAD + "1,abc,3\n", 'line 3: column y: "abc" is not a number'),
    ("x,y,layer\nn/a,2,3\n1,2,3\n", 'line 2: column x: "n/a" is not a number'),
    (HEAD + "#N/A,2,3\n", 'line 3: column x: "#N/A" is not a number'),
    (HEAD + "\n\r\n1,,3\n", "line 5: column y: the value is missing"),
    (HEAD + "1,2,0.5\n", 'line 3: column layer: "0.5" is not an integer'),
    (HEAD + "1,2,3e9\n", 'line 3: column layer: "3e9" is outside the range -2147483648 to 2147483647'),
    (HEAD + "1e39,2,3\n", 'line 3: column x: "1e39" is too large for float32'),
    (HEAD + "1,\x1b[2J,3\n", '"?[2J" is not a number'),
    (HEAD + "1,2\n", "line 3 has 2 fields, but the header on line 1 has 3: column layer is missing"),
    (HEAD + "1,5,2,5,3\n", "line 3 has 5 fields, but the header on line 1 has 3"),
    ("x,y,layer\n1,5,2,5,3\n", "line 2 has 5 fields, but the header on line 1 has 3"),
    ("x y layer\n1 2 3 4\n", "line 2 has 4 fields, but the header on line 1 has 3"),
    ("# x,y,layer\n1,2,3,4\n", "line 2 has 4 fields, but the header on line 1 has 3"),
    ('"","x","y","layer"\n"1",1,2,3,4\n5\n', "line 2 has 5 fields, but the header on line 1 has 4"),
    (HEAD + HEAD, 'line 3: column x: "x" is not a number'),
    (HEAD + '1,"2,3\n1,2,3\n', "line 3 has a quote that is never closed"),
    (HEAD + '1,"2"5,3\n', "line 3 has text after a closing quote"),
    ("x,y,layer\ncm,cm,\n1,2,3\n", "lines 1 and 2 could each be the header"),
    ("0,1,2\n1.5,2,3\n", "line 1 could be a row, or the header that pandas gives"),
    ("\n,0,1,2\n0,1.5,2,3\n", "line 2 could be a row, or the header that pandas gives"),
    ("x,y,x\n1,2,3\n", "two columns are named x"),
    ("x;y;layer\n1,5;2;3\n1.234;2;3\n", 'line 3: column x: "1.234" has a point, but line 2 has a decimal comma'),
    ("x;y;layer\n1,5;2;3.000\n", 'column layer: "3.000" has a point'),
    (HEAD + '"1,234",2,3\n', 'line 3: column x: "1,234" has a comma, but line 2 has a decimal point'),
    ("x\ty\tlayer\n1,234\t2\t3\n", 'line 2: column x: the comma in "1,234" could be a decimal mark or group thousands'),
    ("x;y;layer\n1.234;2;3\n", 'line 2: column x: the point in "1.234" could be a decimal mark or group thousands'),
    ("id,x,y,layer\n1,1,2,3\n#2,1,2,3\n", "line 3 could be a comment or a row"),
    ("\x01\x00\x00\x00abcd", "neither text nor a known binary format"),
    ("7" * (3 << 20), "line 1 is longer than the limit of 1048576 bytes"),
    (HEAD + " " * (1 << 20) + "1,2,3\n", "line 3 is longer than the limit"),
    (HEAD + '"' + "1,2,3\n" * (1 << 19), "line 3 is longer than the limit of 1048576 bytes, or has a quote"),
    ("1," * 5000, "more than the limit of 4096 columns"),
    ("x" * 1025 + ",y\n1,2\n", "name is longer than the limit of 1024 bytes"),
    ("@relation r\n@attribute x real\n", "has no @data line"),
    ("words\n" * 2000 + HEAD, "at most 1000 other lines"),
]


@pytest.mark.parametrize(("text", "cause"), INVALID_FILES, ids=[cause for _, cause in INVALID_FILES])
def test_read_invalid_file_names_cause(copy, text, cause):
    message = copy.get_error(text.encode(), types=TYPES)
    assert message.startswith("input: ") and cause in message


def test_read_ambiguous_comma_is_resolved_by_later_value(copy):
    assert copy(b"x\ty\n1,234\t2\n0,5\t3\n", types="x=float32", chunk=1) == "x,y\n1.234,2\n0.5,3\n"


def test_read_invalid_first_row_is_not_a_title(copy):
    assert "line 2 has 4 fields, but line 1 has 1" in copy.get_error(b"1.5;2;3;4\n" + BODY.encode() * 2)


def test_copy_max_column_count_round_trips(copy):
    text = ",".join(f"c{c}" for c in range(4096)) + "\n" + ",".join(map(str, range(4096))) + "\n"
    copy(text.encode(), "wide.npz", "c4095=int32")
    assert copy("wide.npz") == text


@pytest.mark.parametrize("chunk", [777, 1 << 40])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_copy_long_file_keeps_text_and_line_numbers(copy, chunk, ending):
    labels = ["a", "", "007", "b c", " padded ", 'say "hi"', "a,b;c", "two\nlines", "#1", "-z", "π", "x" * 300]
    random = np.random.default_rng(2)
    text, expected, line = ["label,x" + ending], [["label", "x", "line"]], 2
    for row, pick in enumerate(random.integers(0, len(labels), 80_000)):
        label = labels[pick]
        quoted = label if label.isalnum() else '"' + label.replace('"', '""') + '"'
        gap = row % 1000 == 0
        text.append(f"{quoted},{row}{ending}" + ending * gap)
        expected.append([label, str(row), str(line)])
        line += 1 + label.count("\n") + gap
    result = copy("".join(text).encode(), types="x=int32 @location=line", chunk=chunk)
    assert list(csv.reader(io.StringIO(result, newline=""))) == expected
    assert copy(result.encode(), types="x=int32") == result


def test_copy_pandas_and_numpy_text_round_trips(copy):
    frame = pd.DataFrame({"x": np.random.default_rng(3).normal(size=50), "layer": np.arange(50)})
    frame.to_csv("index.csv")
    frame.to_csv("german.csv.gz", sep=";", decimal=",")
    np.savetxt("numpy.txt", frame, header="x layer")
    for name in ("index.csv", "german.csv.gz", "numpy.txt"):
        for result, separator in (("out.csv", ","), ("out.TSV", "\t"), ("out.csv.gz", ",")):
            copy(name, result, "x=float64 layer=int64")
            assert pd.read_csv(result, sep=separator, float_precision="round_trip").equals(frame)


def test_read_gzip_is_complete_or_rejected(copy):
    packed = gzip.compress(PLAIN.encode())
    assert copy("-", input=packed + gzip.compress(BODY.encode())) == PLAIN + BODY
    assert "truncated" in copy.get_error(packed[:-3])
    assert copy(packed + bytes(100_000)) == PLAIN
    for tail in (b"20,20,5,1\n", b"\0x", b"X" + packed[1:]):
        assert "after the gzip stream" in copy.get_error(packed + tail)
    assert "damaged" in copy.get_error(packed + b"\x1f\0" + packed[2:])
    assert "truncated" in copy.get_error(packed + packed[:1])
    assert "damaged" in copy.get_error(packed[:-8] + bytes(4) + packed[-4:])


def test_open_unreadable_path_names_cause(copy):
    assert copy.get_error("absent.csv") == "absent.csv: cannot open: No such file or directory"
    assert copy.get_error(".") == ".: cannot read: Is a directory"
    (copy.directory / "hits.root").write_bytes(b"root\0")
    assert "uproot" in copy.get_error("hits.root")


def test_write_lists_uses_spaces(copy):
    assert copy(b"n,adcs\n1,AB\n2,\n", types="adcs=lists") == "n,adcs\n1,65 66\n2,\n"


def test_write_formulas_are_escaped(copy):
    formulas = ["=1+1", "@SUM(A1)", "+cmd|x", "-a!b", '=f("a,b")', "-(1)"]
    plain = ["-z", "+1", "-1e-05", "a=1", "'=1"]
    np.savez("in.npz", **{"=name": formulas + plain})
    rows = list(csv.reader(io.StringIO(copy("in.npz"))))
    assert [cell for (cell,) in rows] == ["'=name", *("'" + cell for cell in formulas), *plain]


@pytest.mark.parametrize("chunk", [1, 9])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('x,v\n1,"1.10"\n2,"1.1"\n', ["1.10", "1.1"]),
        ('x,v\n1,7\n2,"8"\n', ["7", "8"]),
        ('x;v\n1,5;"1,5"\n2;"3"\n', ["1,5", "3"]),
        ('"x","v"\n"1","1.10"\n"2","1.1"\n', ["1.10", "1.1"]),
        ('"x","v"\n"1","1.5"\n"2","3.0"\n', [1.5, 3]),
        ('x,v\n"1,5","0,25"\n2,"0,5"\n', [0.25, 0.5]),
    ],
)
def test_read_quoted_cell_is_text_unless_quotes_are_uninformative(copy, text, expected, chunk):
    copy(text.encode(), "out.npz", "x=float32", chunk)
    assert np.load("out.npz")["v"].tolist() == expected
    copy(copy(text.encode(), "-", "x=float32", chunk).encode(), "out.npz", "x=float32")
    assert np.load("out.npz")["v"].tolist() == expected


def test_read_text_column_keeps_its_commas(copy):
    text = b"x;v;n\n1,5;1,2;1,2\n2;abc;\n"
    assert copy(text, types="x=float32") == 'x,v,n\n1.5,"1,2",1.2\n2,abc,\n'


def test_reader_links_no_cpp_runtime(copy):
    needed = subprocess.run(["readelf", "-d", copy.program], capture_output=True, text=True, check=True).stdout
    assert "libzip" in needed and "libstdc++" not in needed
