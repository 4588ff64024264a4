"""The columns of a table as the inputs of Clue."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._clue import HIT_TYPES
from ._convert import FLOAT32, FLOAT64, Array, convert_column
from ._io_library import call_io, ffi, load_io
from ._library import ArgumentError, InputError
from ._roles import Roles

EVENT_KEYS = ("run", "lumi", "event")


def convert_event_key(name: str, values: Any) -> Array:
    return convert_column(name, values, np.dtype(np.uint64 if np.asarray(values).dtype == np.uint64 else np.int64))


def _convert_floats(name: str, values: Any) -> Array:
    return convert_column(name, values, FLOAT32 if getattr(values, "dtype", None) == FLOAT32 else FLOAT64)


class Points:
    """Holds copies, so that later changes to the table do not affect results."""

    def __init__(self, table: Mapping[str, Any], roles: Roles) -> None:
        self.roles = roles
        coords = [_convert_floats(name, table[name]) for name in roles.coords]
        self.sigmas = [convert_column(name, table[name], FLOAT32).copy() for name in roles.sigmas]
        self.columns: dict[str, Array] = {}
        """The other roles. The weight is always present."""
        for role, name in roles.columns.items():
            if role in EVENT_KEYS:
                self.columns[role] = convert_event_key(name, table[name]).copy()
            else:
                values = _convert_floats(name, table[name]) if role == "weight" else table[name]
                self.columns[role] = convert_column(name, values, HIT_TYPES[_get_input_name(role)]).copy()
        self.count = len(coords[0])
        for name in [*roles.coords, *roles.sigmas, *roles.columns.values()]:
            if len(table[name]) != self.count:
                raise ArgumentError(f"{name} has {len(table[name])} rows, and {roles.coords[0]} has {self.count}")
        self.coords = np.stack(coords)
        self.columns = {"weight": np.ones(self.count, np.float32)} | self.columns

    @functools.cached_property
    def coords_and_weight(self) -> Array:
        return np.vstack([self.coords, self.columns["weight"]])

    def find_event_offsets(self) -> Array | None:
        """Returns None without event keys. Raises InputError for an event whose rows are not consecutive."""
        keys = {role: self.columns[role] for role in EVENT_KEYS if role in self.columns}
        if not keys or not self.count:
            return None
        starts = np.append(0, 1 + np.flatnonzero(np.any([key[1:] != key[:-1] for key in keys.values()], 0)))
        seen = set()
        for row, *key in zip(starts.tolist(), *(key[starts].tolist() for key in keys.values()), strict=True):
            if tuple(key) in seen:
                names = [self.roles.columns[role] for role in keys]
                event = ", ".join(f"{name} {value}" for name, value in zip(names, key, strict=True))
                raise InputError(f"row {row}: {event} recurs after another event; sort the rows by it", row, names[-1])
            seen.add(tuple(key))
        return np.append(starts, self.count)

    def _find_flat_events(self, dc: float, offsets: Array) -> Array:
        """Returns whether z spans less than `dc` within every layer, for each event."""
        z, layer = self.coords[self.roles.conditional_axis], self.columns["layer"]
        is_coordinate = ffi.new("bool[]", len(offsets) - 1)
        for event in range(len(offsets) - 1):
            rows = slice(offsets[event], offsets[event + 1])
            arrays = ffi.from_buffer(z[rows]), z.dtype == FLOAT64, ffi.from_buffer("int32_t *", layer[rows])
            call_io(load_io().hits_test_z_span, *arrays, len(z[rows]), dc, is_coordinate + event)
        return ~np.array(list(is_coordinate))

    def select_inputs(
        self, dc: float, offsets: Array | None, axes: Sequence[int] | None = None
    ) -> tuple[list[int], dict[str, Any]]:
        """Returns the axes, by default all but a flat z, and the column arguments of Clue.run for them."""
        coords, z_axis = list(self.coords), self.roles.conditional_axis if axes is None else -1
        axes = list(range(len(coords)) if axes is None else axes)
        if z_axis >= 0:
            bounds = np.array([0, self.count]) if offsets is None else offsets
            if (is_flat := self._find_flat_events(dc, bounds)).all():
                axes.remove(z_axis)
            elif is_flat.any():
                coords[z_axis] = np.where(np.repeat(is_flat, np.diff(bounds)), 0, coords[z_axis])
        inputs: dict[str, Any] = {"dim": [coords[axis] for axis in axes], "event_offsets": offsets}
        inputs |= {_get_input_name(role): values for role, values in self.columns.items() if role not in EVENT_KEYS}
        return axes, inputs | ({"dim_sigma": [self.sigmas[axis] for axis in axes]} if self.sigmas else {})

    def rename_column(self, error: InputError, axes: Sequence[int]) -> InputError:
        """Returns the library's `error` with the table's name for its column."""
        names = {_get_input_name(role): name for role, name in self.roles.columns.items()}
        for prefix, axis_names in (("dim", self.roles.coords), ("dim_sigma", self.roles.sigmas)):
            names |= {f"{prefix}{number}": axis_names[axis] for number, axis in enumerate(axes, 1) if axis_names}
        name = names.get(error.column, error.column)
        return InputError(str(error).replace(f": {error.column}", f": {name}", 1), error.row, name)


def _get_input_name(role: str) -> str:
    return "class_index" if role == "class" else role
