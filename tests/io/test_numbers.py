from decimal import Decimal, localcontext

import numpy as np
import pytest


def make_hard_floats(name):
    random = np.random.default_rng(4)
    limits = np.finfo(name)
    twos = np.ldexp(1.0, np.arange(limits.minexp - limits.nmant, limits.maxexp)).astype(name)
    tens = np.array([float(f"1e{e}") for e in range(-323, 309) if float(f"1e{e}") < float(limits.max)]).astype(name)
    edges = np.concatenate([twos, tens])
    any_bits = np.frombuffer(random.bytes(20_000 * limits.bits // 8), name)
    usual = np.concatenate([np.round(random.normal(size=2000) * 10.0**e, 4 - e) for e in range(-6, 18)]).astype(name)
    values = np.concatenate([edges, np.nextafter(edges, 0), np.nextafter(edges, limits.max), any_bits, usual])
    return np.concatenate([values[np.isfinite(values)], np.array([-0.0, limits.max], name)])


@pytest.mark.parametrize("name", ["float32", "float64"])
def test_print_floats_is_shortest_and_round_trips(copy, name):
    values = make_hard_floats(name)
    np.savez("in.npz", v=values)
    text = copy("in.npz")
    assert [Decimal(word) for word in text.split()[1:]] == [Decimal(np.format_float_scientific(v)) for v in values]
    copy(text.encode(), "out.npz", f"v={name}")
    assert np.load("out.npz")["v"].tobytes() == values.tobytes()


def test_print_floats_uses_python_notation(copy):
    words = [
        "0",
        "-0",
        "7",
        "1200",
        "0.0001",
        "1e-05",
        "1.5e-07",
        "123456.79",
        "1000000000000000",
        "1e+16",
        "3.4028235e+38",
        "1e-45",
        "nan",
        "-inf",
    ]
    np.savez("in.npz", v=np.array(words, "f4"))
    assert copy("in.npz").split()[1:] == words


def test_parse_floats_near_midpoints_rounds_once(copy):
    low = np.abs(make_hard_floats("float32"))[::5]
    low = low[low < np.finfo("f4").max]
    high = np.nextafter(low, np.float32(np.inf))
    words, expected = [], []
    with localcontext() as context:
        context.prec = 200
        for below, above in zip(low, high, strict=True):
            middle = (Decimal(float(below)) + Decimal(float(above))) / 2
            even = above if below.view("u4") & 1 else below
            for word in (f"{middle:.{digits}e}" for digits in (8, 15, 16, 18, 25, 120)):
                words.append(word)
                expected.append(even if Decimal(word) == middle else below if Decimal(word) < middle else above)
    copy("\n".join(["v", *words]).encode(), "out.npz", "v=float32")
    assert np.load("out.npz")["v"].tobytes() == np.array(expected).tobytes()


@pytest.mark.parametrize("name", ["uint8", "uint16", "int32", "uint32", "int64", "uint64"])
def test_parse_integers_is_exact_and_range_checked(copy, name):
    limits = np.iinfo(name)
    for value in (limits.min, limits.max):
        spellings = f"v\n{value}\n{value}.{'0' * 30}\n{Decimal(value):e}\n{value}000e-3\n"
        assert copy(spellings.encode(), types=f"v={name}") == "v\n" + f"{value}\n" * 4
    for word in (limits.min - 1, limits.max + 1, 2**64 + 5, "1e99999999999", "inf"):
        assert "is outside the range" in copy.get_error(f"v\n{word}\n".encode(), types=f"v={name}")
    for word in ("0.5", "7." + "0" * 30 + "1", "1e-400", "nan"):
        assert "is not an integer" in copy.get_error(f"v\n{word}\n".encode(), types=f"v={name}")


@pytest.mark.parametrize(
    "word", ["-", ".", "1e", "e5", "1.2.3", "--1", "0x10", "1 000", "1_0", "5-", "(5)", "1f", "+-1", "nan(1)"]
)
def test_parse_invalid_number_is_rejected(copy, word):
    assert f'"{word}" is not a number' in copy.get_error(f"v,w\n1.5,2\n{word},2\n".encode(), types="v=float32")


def test_convert_binary_values_is_exact(copy):
    np.savez("in.npz", integral=[7.0, 4294967295.0], large=[2**53 + 2**29 + 1, -1], real=[0.1, 1e300], text=["1", "2"])
    copy("in.npz", "out.npz", "integral=uint32 large=float32")
    assert np.load("out.npz")["integral"].tolist() == [7, 2**32 - 1]
    assert np.load("out.npz")["large"].tolist() == [2**53 + 2**30, -1]
    for types, message in {
        "integral=int32": 'row 1: column integral: "4294967295" is outside the range -2147483648 to 2147483647',
        "large=uint64": 'row 1: column large: "-1" is outside the range 0 to 18446744073709551615',
        "real=int64": 'row 0: column real: "0.1" is not an integer',
        "real=float32": 'row 1: column real: "1e+300" is too large for float32',
        "text=int32": "column text holds text, not numbers",
    }.items():
        assert copy.get_error("in.npz", types=types, chunk=1) == "in.npz: " + message


@pytest.mark.parametrize(("dtype", "limit"), [("f4", 2**24), ("f8", 2**53)])
def test_convert_float_id_that_may_be_rounded_is_rejected(copy, dtype, limit):
    np.savez("in.npz", v=np.array([limit - 1], dtype))
    assert copy("in.npz", types="v=int64") == f"v\n{limit - 1}\n"
    np.savez("in.npz", v=np.array([1, -limit], dtype))
    assert "row 1: column v:" in (message := copy.get_error("in.npz", types="v=int64")) and "rounded" in message


def test_convert_integer_inexact_in_float64_is_rejected(copy):
    assert copy(b"v\n-9007199254740992\n1.7e18\n-0\n", types="v=float64") == "v\n-9007199254740992\n1.7e+18\n-0\n"
    np.savez("in.npz", v=[1700000000000000001])
    for source in ("in.npz", b"v\n1700000000000000001\n"):
        assert '"1700000000000000001" is an integer that float64' in copy.get_error(source, types="v=float64")
