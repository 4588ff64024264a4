"""Converts the forms of data that the clusterer reads to a Table, and its results to the columns of a file."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ._adapters import adapt_array, list_named_columns
from ._convert import Array, convert_column
from ._library import ArgumentError, InputError, lib
from ._points import EVENT_KEYS, Points
from ._roles import RoleOptions, Roles, find_roles
from ._table import Table
from ._table_file import copy_with_nulls, read_columns

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "pd.DataFrame | Mapping[str, Any] | Array | list[Any] | str | os.PathLike[str]"

# Three coordinates and the weight. An array with more rows than this, and than columns, has a row for each point.
_MAX_AMBIGUOUS_ROWS = 4
_PANDAS_INDEX_NAMES = ("", "Unnamed: 0", "index")


def _split_array(data: Any, options: RoleOptions) -> Table:
    if len(data) and not np.ndim(data[0]):
        data = [data]
    elif len(data) == 1 and not options.is_explicit:
        raise ArgumentError(
            f"an array of shape (1, {len(data[0])}) has no row for the weight: give weight=False, or coords for a point"
        )
    row_count, column_count = len(data), len(data[0]) if len(data) else 0
    has_weight = row_count > 1
    if row_count > max(column_count, _MAX_AMBIGUOUS_ROWS if options.coords is None else 0) and column_count:
        if column_count > 2 and not options.is_explicit:
            raise ArgumentError(
                f"an array of shape ({row_count}, {column_count}) has a row for each point, and its last column could "
                "be a coordinate or the weight: give weight=False or weight=-1"
            )
        data, has_weight = np.ma.asanyarray(data).T, False
    names = [f"x{index}" for index in range(len(data))]
    if options.weight is None and options.coords is None and has_weight:
        names[-1] = "weight"
    elif options.weight is not None and options.weight is not False and options.coords is None:
        weight = find_roles(names, [False] * len(names), dataclasses.replace(options, coords=[0])).columns["weight"]
        options = dataclasses.replace(options, coords=[name for name in names if name != weight])
    return Table(dict(zip(names, data, strict=True)), options)


def _has_key_role(name: Any, data: Any) -> bool:
    """Whether the index level `name` of a DataFrame has a role, such as event, and is not also a column."""
    if not isinstance(name, str) or name in data:
        return False
    return bool(find_roles([name, "x"], [False] * 2, RoleOptions(coords=[1], weight=False)).columns)


def _is_numeric_series(data: Any) -> bool:
    """A pandas Series of objects is a mapping from names to columns instead."""
    return hasattr(data, "iloc") and data.ndim == 1 and data.dtype.kind != "O"


def convert_to_table(data: Any, options: RoleOptions) -> Table:
    if isinstance(data, str | os.PathLike):
        return Table(*read_columns(data, options, keeps_spelling=True)[:2])
    if isinstance(data, Table):
        options = dataclasses.replace(options, is_headerless=data._options.is_headerless, title=data._options.title)
        return Table(data, options if options.is_explicit else data._options)
    if _is_numeric_series(data):
        data = data.to_frame("x0")
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if levels := [name for name in getattr(getattr(data, "index", None), "names", ()) if _has_key_role(name, data)]:
        data = data.reset_index(levels)
    if (columns := list(data.items()) if hasattr(data, "items") else list_named_columns(data)) is not None:
        names = [str(name) for name, _ in columns]
        if len(set(names)) < len(names):
            raise ArgumentError(f"input_data has two columns named {max(names, key=names.count)}")
        return Table({str(name): values for name, values in columns}, options)
    data = adapt_array("input_data", data)
    if not isinstance(data, np.ndarray | list | tuple):
        raise ArgumentError(f"input_data must be a DataFrame, a dict, an array or a path, not {type(data).__name__}")
    return _split_array(data, options)


def get_index(data: Any) -> pd.Index | None:
    """Returns the index of a DataFrame or a numeric Series. Its values are immutable."""
    is_frame = hasattr(data, "iloc") and hasattr(data, "columns")
    return data.index.copy() if is_frame or _is_numeric_series(data) else None


def copy_passthrough_columns(table: Table, points: Points) -> dict[str, Array]:
    """Returns the columns without a role, and the coordinates if x0, x1... would lose a rule of their names."""
    roles = points.roles
    keeps_coords = any(roles.periods) or roles.conditional_axis >= 0
    skipped = {*_PANDAS_INDEX_NAMES, *roles.columns.values(), *(() if keeps_coords else roles.coords)}
    columns = {name: copy_with_nulls(values) for name, values in table.items() if name not in skipped}
    return {name: values for name, values in columns.items() if values.shape == (points.count,)}


def read_cluster_ids(table: Table, path: os.PathLike[str]) -> Array:
    """Returns the labels of a result file. In a text file they are a passthrough column, and so still text."""
    if "cluster_ids" not in table:
        raise ArgumentError(f"{path} has no column cluster_ids; its columns are {', '.join(table)}")
    try:
        numbers = table["cluster_ids"].astype(np.float64)
    except ValueError as cause:
        raise ArgumentError(f"{path}: column cluster_ids: {cause}") from None
    ids = convert_column("cluster_ids", numbers, np.dtype(np.int32))
    if (is_invalid := (ids < -1) | (ids >= lib.HGCLUE_MAX_ROWS)).any():
        row = int(np.argmax(is_invalid))
        message = f"{path}: row {row}: cluster_ids is {ids[row]}, and must be from -1 to {lib.HGCLUE_MAX_ROWS - 1}"
        raise InputError(message, row, "cluster_ids")
    return ids


def list_result_columns(points: Points, labels: Array, passthrough: Mapping[str, Array]) -> dict[str, Array]:
    """A passthrough column gets the prefix input_ if its name is in use, or would get a role when it is read back."""

    def find_result_roles(names: list[str]) -> Roles | None:
        try:
            return find_roles(names, [False] * len(names), RoleOptions())
        except ArgumentError:
            return None

    columns = {f"x{axis}": values for axis, values in enumerate(points.coords)}
    columns |= {role: values for role, values in points.columns.items() if role not in EVENT_KEYS}
    columns |= {"cluster_ids": labels} | {role: points.columns[role] for role in EVENT_KEYS if role in points.columns}
    named = {name: passthrough[name] for name in points.roles.coords if name in passthrough}
    if (roles := find_result_roles(list(columns | named))) and set(roles.coords) == set(named):
        columns |= named
    expected = find_result_roles(list(columns))

    def append_columns(names: list[str]) -> None:
        """Bisects `names`, so that a wide table requires few calls of find_roles."""
        is_safe = columns.keys().isdisjoint(names) and find_result_roles([*columns, *names]) == expected
        if is_safe:
            columns.update({name: passthrough[name] for name in names})
        elif len(names) > 1:
            append_columns(names[: len(names) // 2])
            append_columns(names[len(names) // 2 :])
        else:
            name = f"input_{names[0]}"
            while name in columns:
                name = f"input_{name}"
            columns[name] = passthrough[names[0]]

    append_columns([name for name in passthrough if name not in points.roles.coords])
    return columns
