"""Compares the package's type hints and columns with the headers and the compiled library."""

import typing

import numpy as np
import pytest

from hgclue import _clue, _hcal, _layer, _params, _pixel, _strip, _tracksters
from hgclue._library import decode_string, ffi, lib


@pytest.mark.parametrize(
    ("hints", "struct"),
    [
        (_clue.ClueParams, "clue_params"),
        (_clue.ClueClass, "clue_class"),
        (_layer.LayerParams, "layer_params"),
        (_tracksters.TracksterParams, "trackster_params"),
        (_pixel.PixelParams, "pixel_params"),
        (_strip.StripParams, "strip_params"),
        (_hcal.HcalParams, "hcal_params"),
    ],
)
def test_parameter_hints_match_structs(hints, struct):
    hinted = typing.get_type_hints(hints, localns={"ArrayLike": list})
    assert bool(hinted.pop("preset", None)) == (f"hgclue_{struct}_preset" in dir(lib))
    members = _params.list_members(ffi.typeof(f"hgclue_{struct}"))
    assert hinted.keys() == members.keys() | (
        _layer.LayerOnlyParams.__optional_keys__ if struct == "clue_params" else set()
    )
    for name, (ctype, _) in members.items():
        if ctype.kind == "enum":
            choices = [_params._convert_enum(name, choice, ctype) for choice in typing.get_args(hinted[name])]
            assert sorted(set(choices)) == sorted(ctype.elements)
        elif ctype.kind == "primitive":
            expected = {"float": float, "_Bool": bool}.get(ctype.cname, bool if name == "positive_ties" else int)
            assert hinted[name] in (expected, expected | None, _layer.ByClass, _layer.ByClass | None), name


@pytest.mark.parametrize(
    ("hints", "signatures"),
    [
        (_clue.Hits, [_clue._SINGLE, _layer.LAYER]),
        (_tracksters.TracksterInputs, [_tracksters._TRACKSTER, _tracksters._CHAIN]),
        (_pixel.PixelDigis, [_pixel._PIXEL, _pixel._DUPLICATES]),
        (_strip.StripDigis, [_strip._STRIP]),
        (_hcal.Queries, [_hcal._HCAL]),
    ],
)
def test_column_hints_match_signatures(hints, signatures):
    assert hints.__annotations__.keys() == {name for signature in signatures for name in signature.inputs}


@pytest.mark.parametrize("signature", [_clue._SINGLE, _pixel._PIXEL, _pixel._DUPLICATES, _strip._STRIP, _hcal._HCAL])
def test_signature_columns_match_compiled_layouts(signature):
    columns = [*signature.inputs.values(), *signature.outputs.values()]
    for table in {column.table for column in columns} - {None}:
        layout = getattr(lib, f"hgclue_{signature.name.split('_')[0]}_{table}_layout")()
        compiled = [
            (decode_string(f.name), f.element_bytes, f.alignment, f.count)
            for f in layout.fields[0 : layout.field_count]
        ]
        declared = [
            (c.name, c.dtype.itemsize, np.dtype(c.dtype).alignment, c.max_axes or 1)
            for c in columns
            if c.table == table
        ]
        assert declared == compiled
