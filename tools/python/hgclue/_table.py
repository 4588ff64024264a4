"""A table of named columns, with the roles that the command finds in it."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from ._adapters import adapt_array
from ._clue import Clue, ClueParams
from ._context import DeviceChoice
from ._convert import Array, is_number
from ._layer import LayerParams, selects_layer_module
from ._library import InputError
from ._params import AXIS_PARAMS, Params
from ._points import EVENT_KEYS, Points, convert_event_key
from ._result import Result
from ._roles import ColumnChoice, RoleOptions, Roles, find_hgcal_roles, find_roles
from ._table_file import read_columns
from ._tracksters import TracksterParams, Tracksters
from ._worker import Outputs

_TEXT_SAMPLE_ROWS = 1000


def _is_text(values: Any) -> bool:
    """A column with some numbers is not text, so that its other values are errors and it is not skipped."""
    if getattr(getattr(values, "dtype", None), "kind", "O") not in "OSTU" or not hasattr(values, "__len__"):
        return False
    if np.ma.isMaskedArray(values):
        values = values.compressed()
    return len(values) > 0 and not any(map(is_number, itertools.islice(values, _TEXT_SAMPLE_ROWS)))


class Table(dict[str, Array]):
    """The columns of a file as a dict of numpy arrays, which the caller owns. Returned by `read_table`.

    The roles follow changes to the columns. Several threads may use a table that none modifies.
    """

    def __init__(self, columns: Mapping[str, Any], options: RoleOptions) -> None:
        super().__init__({name: adapt_array(name, values) for name, values in columns.items()})
        self._options = options

    def _find_roles(self, params: Mapping[str, Any] | None = None) -> Roles:
        return find_roles(list(self), [*map(_is_text, self.values())], self._options, params)

    @property
    def coords(self) -> list[str]:
        """The names of the coordinate columns. Like `roles` and `periods`, raises ArgumentError if there are none."""
        return self._find_roles().coords

    @property
    def roles(self) -> dict[str, str]:
        """The column's name for each of run, lumi, event, layer, sigma_noise, detid and weight that the table has."""
        return self._find_roles().columns

    @property
    def periods(self) -> list[float]:
        """The default period of each coordinate: 2 pi for phi, or 360 in degrees, and otherwise 0."""
        return self._find_roles().periods

    def run_clue(
        self, *, device: DeviceChoice = None, outputs: Outputs = None, **params: Unpack[ClueParams]
    ) -> Result[Array]:
        """Clusters the table as `hgclue-run clue` does, and returns a result with a label row for each of its rows.

        `device` and `params` are as for Clue, and `outputs` as for Clue.run. `dimensions` and the default `period`
        come from the table, and a parameter by axis has an entry for each of `coords`. Thread-safe. Raises the errors
        of Clue and Clue.run, and InputError for an event whose rows are not consecutive.
        """
        if selects_layer_module(params):
            return self._run_hgcal(Clue(device=device, **params), params["preset"], outputs)
        points = Points(self, self._find_roles(params))
        all_params: Any = {"dimensions": len(points.coords), "period": points.roles.periods} | params
        struct = (resolved := Params("clue", all_params)).struct
        radii = [resolved.struct.classes[index].dc for index in range(struct.class_count)] or [struct.dc]
        dc = min(struct.dc if math.isnan(radius) else radius for radius in radii)
        axes, inputs = points.select_inputs(dc, points.find_event_offsets())
        if len(axes) < len(points.coords):
            present = [name for name in AXIS_PARAMS if all_params.get(name) is not None]
            all_params |= {name: np.take(all_params[name], axes) for name in present} | {"dimensions": len(axes)}
        try:
            return Clue(device=device, **all_params).run(outputs=outputs, **inputs)
        except InputError as error:
            raise points.rename_column(error, axes) from None

    def run_tracksters(
        self,
        *,
        device: DeviceChoice = None,
        outputs: Outputs = None,
        from_hits: bool = False,
        layer_params: LayerParams | None = None,
        **params: Unpack[TracksterParams],
    ) -> Result[Array]:
        """Finds the tracksters of layer clusters or, if `from_hits`, of hits, as `hgclue-run tracksters` does.

        `outputs` is as for Tracksters.run, and the other parameters as for Tracksters. Thread-safe. Raises the errors
        of both, and InputError for an event whose rows are not consecutive.
        """
        worker = Tracksters(device=device, from_hits=from_hits, layer_params=layer_params, **params)
        return self._run_hgcal(worker, (layer_params or {}).get("preset", "hgcal") if from_hits else None, outputs)

    def _run_hgcal(self, worker: Clue | Tracksters, preset: str | None, outputs: Outputs) -> Result[Array]:
        """The table has the hits of `preset`, or else layer clusters."""
        is_text = [*map(_is_text, self.values())]
        names = find_hgcal_roles(list(self), is_text, self._options, preset, isinstance(worker, Tracksters))
        keys = {role: names.pop(role) for role in EVENT_KEYS if role in names}
        offsets = Points(self, Roles([names["layer"]], columns=keys)).find_event_offsets()
        columns: Any = {role: self[name] for role, name in names.items()}
        try:
            return worker.run(outputs=outputs, event_offsets=offsets, **columns)
        except InputError as error:
            name = names.get(error.column, error.column)
            raise InputError(str(error).replace(f": {error.column}", f": {name}", 1), error.row, name) from None


def read_table(
    path: str | os.PathLike[str],
    *,
    coords: Sequence[str | int] | None = None,
    weight: ColumnChoice | None = None,
    roles: Mapping[str, ColumnChoice] | None = None,
) -> Table:
    """Reads every column of the file `path`, in any format that `hgclue-run` reads, into a new Table.

    `coords` selects the coordinate columns, `weight` the weight, and `roles` the columns of other roles, as in
    {"layer": "plane"}. Each accepts a name or an index from 0, and False leaves a role without a column. Thread-safe.
    Raises OSError if the file cannot be accessed, ArgumentError for an invalid file or invalid roles, and InputError
    for an inexact event id. Warns of a column that is skipped because it cannot be read.
    """
    columns, options, found = read_columns(path, RoleOptions(coords, weight, roles))
    for name in (found.columns[role] for role in EVENT_KEYS if role in found.columns):
        convert_event_key(name, columns[name])
    return Table(columns, options)
