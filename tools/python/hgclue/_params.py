"""Converts keyword arguments to a module's parameter struct, with the header's names, types and defaults."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._convert import Array, convert_array, get_dtype
from ._library import ArgumentError, InputError, call_library, ffi, lib

AXIS_PARAMS = ("metric_weights", "period", "period_start")


def _convert_numbers(name: str, value: Any, ctype: Any, ndim: int) -> Array:
    try:
        array = convert_array(name, value, get_dtype(ctype))
    except InputError as cause:
        raise ArgumentError(str(cause)) from None
    if array.ndim != ndim:
        expected = "a sequence of numbers" if ndim else "one number"
        raise ArgumentError(f"{name} must be {expected}, not {reprlib.repr(value)}")
    return array


def convert_uint32(name: str, value: Any) -> int:
    return int(_convert_numbers(name, value, ffi.typeof("uint32_t"), 0))


def _convert_enum(name: str, value: Any, ctype: Any) -> Any:
    """HGCLUE_METRIC_WEIGHTED_EUCLIDEAN is "weighted_euclidean". Clue resolves the precision "auto" for each call."""
    codes = {"auto": lib.HGCLUE_PRECISION_SINGLE} if name == "precision" else {}
    codes |= {member.split("_", 2)[2].lower(): code for code, member in sorted(ctype.elements.items())}
    if not isinstance(value, str) or value not in codes:
        raise ArgumentError(f"{name} must be one of {', '.join(codes)}, not {value!r}")
    return codes[value]


def _convert_string(name: str, value: Any) -> Any:
    if not isinstance(value, str) or "\0" in value:
        raise ArgumentError(f"{name} must be a string without NUL, not {reprlib.repr(value)}")
    return ffi.new("char[]", value.encode())


def list_members(ctype: Any) -> dict[str, tuple[Any, str | None]]:
    """Maps each member that a caller sets to its type and, for a list, to the next member, which holds its length.

    An array of structs, one for each class, is replaced by their members.
    """
    members: dict[str, tuple[Any, str | None]] = {}
    fields = iter(ctype.fields)
    for name, field in fields:
        is_list = field.type.kind == "pointer" and field.type.item.cname != "char"
        if field.type.kind == "array" and field.type.item.kind == "struct":
            members |= list_members(field.type.item)
        elif name != "reserved":
            members[name] = (field.type, next(fields)[0] if is_list else None)
    return members


class Params:
    """Owns a valid parameter struct and everything that it points to."""

    def __init__(self, module: str, values: Mapping[str, Any]) -> None:
        self.module = module
        self.struct = ffi.new(f"hgclue_{module}_params *")
        self._referenced: list[Any] = []
        values = dict(values)
        preset = getattr(lib, f"hgclue_{module}_params_preset", None)
        preset_name = values.pop("preset", None) if preset else None
        if preset_name is not None:
            call_library(preset, self.struct, _convert_string("preset", preset_name))
        else:
            getattr(lib, f"hgclue_{module}_params_init")(self.struct)
        self._set_members(self.struct[0], values)
        lengths = {name: len(values[name]) for name in AXIS_PARAMS if values.get(name) is not None}
        if lengths and preset_name is None and values.get("dimensions") is None:
            self.struct.dimensions = max(lengths.values())
        for name, length in lengths.items():
            if length != self.struct.dimensions:
                raise ArgumentError(f"{name} has {length} entries, and dimensions is {self.struct.dimensions}")
        call_library(getattr(lib, f"hgclue_{module}_params_check"), self.struct)

    def _set_members(self, struct: Any, values: Mapping[str, Any]) -> None:
        members = list_members(ffi.typeof(struct))
        for name, value in values.items():
            if name not in members:
                raise ArgumentError(f"there is no parameter {name!r}; the parameters are {', '.join(members)}")
            if value is None:
                continue
            ctype, length_member = members[name]
            if not hasattr(struct, name):
                self._set_by_class(struct.classes, name, value)
            elif length_member:
                setattr(struct, name, self._convert_list(name, value, ctype))
                setattr(struct, length_member, len(value))
            else:
                setattr(struct, name, self._convert_value(name, value, ctype))

    def _set_by_class(self, classes: Any, name: str, value: Any) -> None:
        values = list(value) if np.iterable(value) and not isinstance(value, str) else [value] * len(classes)
        if len(values) != len(classes):
            raise ArgumentError(
                f"{name} must be one number or one for each of the {len(classes)} classes, not {reprlib.repr(value)}"
            )
        for row, class_value in zip(classes, values, strict=True):
            self._set_members(row, {name: class_value})

    def _convert_value(self, name: str, value: Any, ctype: Any) -> Any:
        if ctype.kind == "enum":
            return _convert_enum(name, value, ctype)
        if ctype.kind == "pointer":
            self._referenced.append(_convert_string(name, value))
            return self._referenced[-1]
        if ctype.kind != "array":
            return _convert_numbers(name, value, ctype, 0).item()
        items = _convert_numbers(name, value, ctype.item, 1).tolist()
        if len(items) > ctype.length:
            raise ArgumentError(f"{name} has {len(items)} entries, and the max is {ctype.length}")
        return items

    def _convert_list(self, name: str, value: Any, ctype: Any) -> Any:
        if ctype.item.kind != "struct":
            self._referenced.append(_convert_numbers(name, value, ctype.item, 1).copy())
            return ffi.from_buffer(ctype, self._referenced[-1])
        if not isinstance(value, Sequence) or not all(isinstance(row, Mapping) for row in value):
            raise ArgumentError(f"{name} must be a sequence of dicts, not {reprlib.repr(value)}")
        rows = ffi.new(ffi.getctype(ctype.item, "[]"), len(value))
        self._referenced.append(rows)
        defaults = dict.fromkeys(list_members(ctype.item), np.nan)
        for row, row_values in zip(rows, value, strict=True):
            self._set_members(row, defaults)
            self._set_members(row, row_values)
        return rows
