"""Passes jagged awkward arrays to a host call as one batch, and splits its result into the same events."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._adapters import is_awkward, list_named_columns
from ._convert import Array
from ._library import ArgumentError, InputError
from ._result import Request, Result
from ._signature import OFFSETS_BY_COUNT

Parameters = ParamSpec("Parameters")
ReturnT = TypeVar("ReturnT")

_COLUMNS_BY_AXIS = ("dim", "dim_sigma")
_OPTIONS = ("conditions", "outputs", "out")


def _is_jagged(values: Any) -> bool:
    return is_awkward(values) and values.ndim > 1


def _list_arrays(name: str, values: Any) -> dict[str, Any]:
    """Returns the arrays of the column `name` by label. An array with a row for each axis has none that is jagged."""
    if name not in _COLUMNS_BY_AXIS:
        return {name: values}
    if is_awkward(values) and (fields := list_named_columns(values)):
        values = [field for _, field in fields]
    if isinstance(values, list | tuple):
        return {f"{name}{axis}": array for axis, array in enumerate(values, 1)}
    if is_awkward(values) and values.ndim > 2:
        raise ArgumentError(f"{name} has the type {values.type}; pass a sequence with a jagged array for each axis")
    return {f"each axis of {name}": None}


class _Batch:
    """The events of jagged columns. The first column sets their sizes."""

    def __init__(self, label: str, values: Any) -> None:
        self._awkward = sys.modules["awkward"]
        self._first_label = label
        self._sizes = self._count_rows(label, values)
        # The library requires at least one event.
        self.offsets = np.append(0, np.cumsum(self._sizes) if len(values) else 0)

    def _count_rows(self, label: str, values: Any) -> Array:
        if not _is_jagged(values):
            raise ArgumentError(f"{label} must be a jagged awkward array, as {self._first_label} is")
        if values.ndim > 2 or values.fields:
            raise ArgumentError(f"{label} must have a list of numbers for each event, and has the type {values.type}")
        sizes = self._awkward.num(values, axis=1).to_numpy()
        if np.ma.is_masked(sizes):
            raise ArgumentError(f"{label} is null in event {np.argmax(sizes.mask)}")
        return np.asarray(sizes)

    def flatten_column(self, label: str, values: Any) -> Any:
        sizes, first = self._count_rows(label, values), self._first_label
        if len(sizes) != len(self._sizes):
            raise ArgumentError(f"{label} has {len(sizes)} events, and {first} has {len(self._sizes)}")
        if (is_different := sizes != self._sizes).any():
            event = np.argmax(is_different)
            raise ArgumentError(
                f"{label} has {sizes[event]} rows in event {event}, and {first} has {self._sizes[event]}"
            )
        return self._awkward.flatten(values, axis=1).to_numpy()

    def split_result(self, result: Result[Any]) -> None:
        """Makes each column of a table jagged, and removes the offsets that this makes redundant."""
        sizes: dict[str | None, Array] = {None: self._sizes}
        for count_key, name in OFFSETS_BY_COUNT.items():
            if any(table.count_key == count_key for table in result._tables.values()):
                sizes[count_key] = np.diff(result.pop(name).astype(np.int64))[: len(self._sizes)]
                del result._tables[name]
        for label, table in result._tables.items():
            if table.name and table.count_key in sizes:
                result[label] = self._awkward.unflatten(result[label], sizes[table.count_key])

    @contextlib.contextmanager
    def locate_errors(self) -> Iterator[None]:
        """Adds the event of an invalid value to the message."""
        try:
            yield
        except InputError as error:
            if error.column.startswith("clusters."):  # The row is not an input's.
                raise
            event = np.searchsorted(self.offsets, error.row, "right") - 1
            location = f"event {event}, index {error.row - self.offsets[event]}"
            raise InputError(f"{error} ({location})", error.row, error.column) from None


class _JaggedRequest(Request):
    def __init__(self, request: Request, batch: _Batch) -> None:
        request._finishers.append(batch.split_result)
        self._request, self._batch = request, batch

    def wait(self) -> Result[Array]:
        with self._batch.locate_errors():
            return self._request.wait()


def _flatten_columns(keywords: Mapping[str, Any]) -> tuple[_Batch, dict[str, Any]] | None:
    """Returns the batch and the flat keywords of a call, or None if no column is jagged."""
    names = [name for name, values in keywords.items() if values is not None and name not in _OPTIONS]
    columns = {name: _list_arrays(name, keywords[name]) for name in names}
    first = next((item for arrays in columns.values() for item in arrays.items() if _is_jagged(item[1])), None)
    if first is None:
        return None
    if "event_offsets" in columns:
        raise ArgumentError(f"event_offsets is given, but {first[0]} is jagged and defines the events")
    batch, flat = _Batch(*first), dict(keywords)
    for name, arrays in columns.items():
        axes = [batch.flatten_column(label, values) for label, values in arrays.items()]
        flat[name] = axes if name in _COLUMNS_BY_AXIS else axes[0]
    return batch, flat | {"event_offsets": batch.offsets}


def accept_jagged(method: Callable[Parameters, ReturnT]) -> Callable[Parameters, ReturnT]:
    """Decorates a `run` or `submit` whose keywords are _OPTIONS, `event_offsets` and columns."""

    @functools.wraps(method)
    def call_method(*arguments: Any, **keywords: Any) -> Any:
        if "awkward" not in sys.modules or (flattened := _flatten_columns(keywords)) is None:
            return method(*arguments, **keywords)
        batch, columns = flattened
        with batch.locate_errors():
            outcome: Any = method(*arguments, **columns)
        if isinstance(outcome, Request):
            return _JaggedRequest(outcome, batch)
        batch.split_result(outcome)
        return outcome

    return call_method
