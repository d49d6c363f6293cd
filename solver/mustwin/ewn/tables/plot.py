"""A figure of one table's values."""

from typing import Any

import numpy as np

from mustwin.core.errors import MustwinError
from mustwin.ewn.tables.contents import BINS, Summary
from mustwin.ewn.tables.spec import Spec

_RED, _BLUE, _GREY = "#b93a2b", "#235fa4", "#8a919b"


def new_figure(is_for_a_file: bool) -> Any:
    """A figure for a file needs no window, and so no display."""
    options: dict[str, Any] = {"figsize": (12, 4), "layout": "constrained"}
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise MustwinError("A plot needs Matplotlib. Run: pip install matplotlib") from error
    if is_for_a_file:
        return Figure(**options)
    from matplotlib import pyplot

    figure = pyplot.figure(**options)
    if "inline" in pyplot.get_backend():  # Or a notebook would show it twice.
        pyplot.close(figure)
    return figure


def draw(figure: Any, spec: Spec, summary: Summary) -> None:
    histogram, *maps = figure.subplots(1, 3, width_ratios=(3, 2, 2))
    figure.suptitle(
        f"{spec.material} on {spec.board}x{spec.board}, red to move: "
        f"{spec.positions:,} positions, with a mean value of {summary.mean:.1%}"
    )
    _draw_histogram(histogram, summary)
    for axes, means, colour in zip(maps, summary.mean_by_cell, ("red", "blue"), strict=True):
        image = axes.imshow(100 * means, "RdBu_r", vmin=0, vmax=100)
        axes.set_title(f"With a {colour} stone on the cell", fontsize="medium")
        axes.set_xticks(range(spec.board), "ABCDE"[: spec.board])
        axes.set_yticks(range(spec.board), range(spec.board, 0, -1))
        for row, column in np.argwhere(np.isfinite(means)):
            mean = means[row, column]
            ink = "white" if abs(mean - 0.5) > 0.3 else "black"
            axes.text(column, row, f"{100 * mean:.1f}", color=ink, ha="center", va="center")
    figure.colorbar(image, ax=maps, shrink=0.8, label="Red's mean chance, %")


def _draw_histogram(axes: Any, summary: Summary) -> None:
    width, shares = 100 / BINS, 100 * summary.shares
    axes.bar(width * np.arange(BINS), shares, width, align="edge", color=_GREY)
    for index, share, colour, result in (
        (0, summary.certain_loss, _BLUE, "loss"),
        (BINS - 1, summary.certain_win, _RED, "win"),
    ):
        style = {"align": "edge", "color": colour, "label": f"A certain {result}: {share:.1%}"}
        axes.bar(width * index, 100 * share, width, shares[index], **style)
    axes.set(xlabel="Red's chance, %", ylabel="Share of the positions, %", xlim=(0, 100))
    axes.legend(loc="upper center", frameon=False)
