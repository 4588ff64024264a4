"""Selects float32 or float64 coordinates for each event of a CLUE call."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from ._arguments import Arguments
from ._library import ffi, lib


class EventRange(NamedTuple):
    first: int
    end: int
    is_double: bool


def split_by_precision(params: Any, arguments: Arguments) -> list[EventRange]:
    """Returns the longest ranges of events with one precision. `arguments` has float64 coordinates."""
    inputs = {column.name: arrays for column, arrays in arguments.inputs.items()}
    pointers = {
        name: [ffi.from_buffer(pointer_type, array) for array in inputs.get(name, ())]
        for name, pointer_type in (("dim", "double *"), ("dim_sigma", "float *"))
    }

    def requires_double(start: int, end: int) -> bool:
        coordinates = ffi.new("hgclue_clue_hits_f64_const *", [[pointer + start for pointer in pointers["dim"]]])
        sigmas = [pointer + start for pointer in pointers["dim_sigma"]] or ffi.NULL
        return bool(lib.hgclue_clue_select_precision(params, coordinates, sigmas, end - start))

    offsets = inputs.get("event_offsets", [np.array([0, arguments.row_count])])[0].astype(np.int64)
    is_double = requires_double(0, arguments.row_count)
    # The library reports invalid offsets.
    is_valid = offsets[0] == 0 and offsets[-1] == arguments.row_count and (np.diff(offsets) >= 0).all()
    if not is_double or not is_valid or len(offsets) == 2:
        return [EventRange(0, len(offsets) - 1, is_double)]
    ranges: list[EventRange] = []
    for event, (start, end) in enumerate(itertools.pairwise(offsets.tolist())):
        is_double = requires_double(start, end) if start < end else is_double
        first = ranges.pop().first if ranges and ranges[-1].is_double == is_double else event
        ranges.append(EventRange(first, event + 1, is_double))
    return ranges
