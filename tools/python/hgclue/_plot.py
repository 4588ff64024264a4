"""The clusterer's plots."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ._atomic_write import write_atomically
from ._clusterer_result import Decision
from ._convert import Array
from ._library import ArgumentError
from ._points import Points

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

# Matplotlib's tab20, dark shades first, without its greys, which are the outliers'.
_SHADES = np.array([shade for shade in (*range(0, 20, 2), *range(1, 20, 2)) if shade not in (14, 15)])
_MAX_HISTOGRAM_BINS = 200
# The height of points with an infinite delta, relative to the larger distance.
_INFINITE_DELTA_HEIGHT = 1.15


@dataclass(frozen=True)
class Style:
    title: str
    title_size: float
    labels: tuple[str | None, str | None, str | None]
    label_size: float
    grid: bool = True
    grid_style: str = "--"
    grid_size: float = 0.2
    ticks: tuple[ArrayLike | None, ArrayLike | None, ArrayLike | None] = (None, None, None)


def _select_layer(points: Points, layer: int | None, shows_all_by_default: bool) -> tuple[int | None, Array]:
    """Returns the layer to name in the title, and whether each point is shown."""
    layers = points.columns.get("layer", np.zeros(points.count, np.int32))
    numbers, counts = np.unique(layers, return_counts=True)
    if layer is not None and layer not in numbers:
        raise ArgumentError(f"layer {layer} has no points")
    if layer is None and len(numbers) > 1 and not shows_all_by_default:
        layer = int(numbers[np.argmax(counts)])
    return layer, np.ones(len(layers), bool) if layer is None else layers == layer


class Plot:
    """One plot of the points, on the caller's axes or in a new figure."""

    def __init__(
        self,
        points: Points,
        layer: int | None,
        path: str | os.PathLike[str] | None,
        axes: Axes | None,
        is_decision_plot: bool = False,
    ) -> None:
        self._points = points
        self._path = path
        self._layer, self._is_shown = _select_layer(points, layer, is_decision_plot)
        self._owns_figure = axes is None
        self._axes: Any = axes
        if axes is None:
            # A figure for a file bypasses pyplot, which is neither thread-safe nor free of side effects.
            if path is None:
                from matplotlib.pyplot import figure as make_figure
            else:
                from matplotlib.figure import Figure as make_figure  # type: ignore[assignment]
            axis_count = 2 if is_decision_plot else len(points.coords)
            figure = make_figure(figsize=(7, 6.5 if axis_count > 1 else 4.5), layout="constrained")
            self._axes = figure.add_subplot(projection="3d" if axis_count > 2 else None)
        self._figure = self._axes.get_figure(root=True)
        # The name and the values of each axis of the plot.
        self._columns = list(zip(points.roles.coords, points.coords, strict=True))[: 3 if self._is_3d else 2]

    @property
    def _is_3d(self) -> bool:
        return bool(self._axes.name == "3d")

    def _scatter(self, mask: Array, **style: Any) -> None:
        if self._is_3d:
            style["depthshade"] = False
        self._axes.scatter(*(values[mask & self._is_shown] for _, values in self._columns), **style)

    def _scatter_clusters(self, ids: Array, is_seed: Array | None, point_size: float, outlier_size: float) -> None:
        from matplotlib import colormaps

        numbers, ranks = np.unique(ids[self._is_shown & (ids >= 0)], return_inverse=True)
        self._scatter(ids < 0, s=outlier_size, marker="x", linewidths=0.6, color="0.6", label="outlier")
        colours = colormaps["tab20"](_SHADES[ranks % len(_SHADES)])
        self._scatter(ids >= 0, s=point_size, linewidths=0, c=colours, label="in a cluster")
        if is_seed is not None:
            star_size = point_size * (6 if len(numbers) < 100 else 1.5)
            self._scatter(is_seed, s=star_size, marker="*", linewidths=0, color="black", label="seed")

    def _add_legend(self) -> None:
        if self._owns_figure:
            self._figure.legend(loc="outside lower center", ncols=3, frameon=False, markerscale=1.5)
        else:
            self._axes.legend(fontsize="small")

    def draw_input(self, point_size: float, colour: str) -> None:
        """Draws one dimension as a histogram."""
        if len(self._columns) > 1:
            self._scatter(self._is_shown, s=point_size, color=colour)
            return
        values, weight = self._columns[0][1][self._is_shown], self._points.columns["weight"]
        bin_count = min(_MAX_HISTOGRAM_BINS, 20 + 2 * int(len(values) ** 0.5))
        self._axes.hist(values, bin_count, weights=weight[self._is_shown], color=colour, histtype="stepfilled")
        self._columns.append(("weight in each bin", weight))

    def draw_clusters(self, ids: Array, decision: Decision | None, point_size: float, outlier_size: float) -> None:
        """Draws one dimension against the density, or without it against the label."""
        if len(self._columns) == 1:
            self._columns.append(("density rho", decision.rho) if decision else ("cluster", ids))
        self._scatter_clusters(ids, decision.is_seed if decision else None, point_size, outlier_size)
        self._add_legend()

    def draw_decision(self, ids: Array, decision: Decision, point_size: float) -> None:
        axes, params, noise = self._axes, decision.params, self._points.columns.get("sigma_noise")
        top = _INFINITE_DELTA_HEIGHT * max(params["seed_distance"], params["outlier_distance"])
        with np.errstate(divide="ignore", invalid="ignore"):
            rho = decision.rho if noise is None else decision.rho / noise
        self._columns = [
            ("density rho" if noise is None else "density rho / sigma_noise", rho),
            ("distance delta", np.minimum(decision.delta, top)),
        ]
        self._scatter_clusters(ids, decision.is_seed, point_size, 2 * point_size)
        shown = rho[self._is_shown & np.isfinite(rho)]
        if len(shown) and 0 < 100 * shown.min() < shown.max():
            axes.set_xscale("log")
        guides: Sequence[tuple[Any, str, float, str]] = [
            (axes.axvline, "min_density", params["kappa"], "-."),
            (axes.axhline, "seeding_distance", params["seed_distance"], "--"),
            (axes.axhline, "outlier_distance", params["outlier_distance"], ":"),
        ]
        for draw_line, name, value, line_style in guides:
            draw_line(value, color="0.2", linewidth=1, linestyle=line_style, label=f"{name} {value:.3g}")
        axes.set_ylim(0, 1.05 * top)
        ticks = [tick for tick in axes.get_yticks() if tick < 0.93 * top]
        axes.set_yticks([*ticks, top], [*(f"{tick:g}" for tick in ticks), "farther"])
        self._add_legend()

    def finish(self, style: Style) -> Axes:
        """Applies `style`, and saves or shows the figure. The caller's figure is not shown."""
        axes = self._axes
        title = ", ".join(filter(None, [style.title, None if self._layer is None else f"layer {self._layer}"]))
        if title:
            axes.set_title(title, fontsize=style.title_size, parse_math=False, usetex=False)
        for letter, (name, _), label, ticks in zip("xyz", self._columns, style.labels, style.ticks, strict=False):
            axis = getattr(axes, f"{letter}axis")
            axis.set_label_text(name if label is None else label, size=style.label_size, parse_math=False, usetex=False)
            if ticks is not None:
                axis.set_ticks(ticks)
        if self._is_3d:
            axes.set_box_aspect(None, zoom=0.88)
            axes.xaxis.labelpad = axes.yaxis.labelpad = 12
            axes.computed_zorder = False  # draws seeds last
        if style.grid:
            axes.grid(linestyle=style.grid_style, linewidth=style.grid_size)
        else:
            axes.grid(False)
        if self._path is not None:
            with write_atomically(self._path) as temporary_path:
                self._figure.savefig(temporary_path, dpi=150)
        elif self._owns_figure:
            from matplotlib.pyplot import show

            show()
        return axes  # type: ignore[no-any-return]
