"""The input and output columns of a library call, read from its `_arrays` and `_views` structs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ._convert import get_dtype
from ._library import ArgumentError, ffi

OFFSETS_BY_COUNT = {"clusters": "cluster_offsets", "tracksters": "trackster_offsets"}
"""The output that splits the rows of each count of the summary into events."""

# Each has a row for each input row of its stage, but is requested with the table that indexes it.
_MEMBER_LISTS = {"cluster_hits": "clusters", "members": "tracksters"}


class TableSpec(NamedTuple):
    name: str | None
    count_key: str | None = None
    """The summary's count of the rows, if the table has the capacity of the worst case."""
    prefix: str = ""
    """Precedes the names of its columns."""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """`field`, after `prefix`."""
    field: str
    prefix: str
    member: str | None
    """The member of the call's struct that holds the column. None is the struct itself."""
    table: str | None
    count_key: str | None
    pointer_type: Any
    dtype: np.dtype[Any]
    max_axes: int
    """The max number of arrays if the column has one for each axis, else 0."""
    labels: list[str]
    """A name for each array."""
    is_output: bool


def _list_columns(arrays: Any, views: Any, tables: Mapping[str, TableSpec], member: str = "") -> Iterator[Column]:
    table = member.removesuffix("_f64") or None
    spec = tables.get(member, TableSpec(table, table if table in ("clusters", "amplitudes", "tracksters") else None))
    # The views of pixels and strips lack the fields of a batch, of which this is the only output.
    view_types = {"cluster_offsets": ffi.typeof("hgclue_column")} | {name: field.type for name, field in views.fields}
    for name, field in arrays.fields:
        host, device, max_axes = field.type, view_types.get(name, field.type), 0
        if host.kind == "array":
            host, device, max_axes = host.item, device.item, host.length
        if host.kind == "struct":
            yield from _list_columns(host, device, tables, name)
        elif host.kind == "pointer":
            prefix = "" if name.startswith("cluster_") else spec.prefix
            labels = [f"{prefix}{name}{axis + 1}" for axis in range(max_axes)] or [prefix + name]
            is_output = device is ffi.typeof("hgclue_column")
            layout = host, get_dtype(host.item), max_axes
            yield Column(
                prefix + name, name, prefix, member or None, spec.name, spec.count_key, *layout, labels, is_output
            )


class Signature:
    """If `is_double`, the columns of the members named *_f64 replace those of the same name.

    `tables` renames members of the call's struct, where the names of their columns would collide.
    """

    def __init__(
        self,
        name: str,
        default_outputs: tuple[str, ...],
        is_double: bool = False,
        tables: Mapping[str, TableSpec] | None = None,
    ) -> None:
        self.name = name
        self.is_double = is_double
        self.arrays_type = ffi.typeof(f"hgclue_{name}_arrays *")
        self.views_type = ffi.typeof(f"hgclue_{name.removesuffix('_batch')}_views *")
        self.row_count_field = self.arrays_type.item.fields[0][0]
        self.default_outputs = default_outputs
        columns = [
            column
            for column in _list_columns(self.arrays_type.item, self.views_type.item, tables or {})
            if is_double or not (column.member or "").endswith("_f64")
        ]
        self.inputs = {column.name: column for column in columns if not column.is_output}
        self.outputs = {column.name: column for column in columns if column.is_output}
        self._groups: dict[str, list[Column]] = {}
        for column in self.outputs.values():
            group = _MEMBER_LISTS.get(column.name) or column.table or column.name
            self._groups.setdefault(group, []).append(column)
        self._groups |= {name: [column] for name, column in self.outputs.items()}

    def select_outputs(self, names: Iterable[str]) -> dict[str, Column]:
        """Returns the output columns for `names` of tables and columns."""
        try:
            return {column.name: column for name in names for column in self._groups[name]}
        except KeyError as missing:
            raise ArgumentError(f"there is no output {missing}; the outputs are {', '.join(self._groups)}") from None
