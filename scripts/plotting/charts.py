"""The list of figures. A new one is a module with `charts`, a row here and a name in plot.c."""
from . import error, intervals, runs, sweep
from .chart import Chart
from .data import Document, warn

FIGURES = {"runs": runs.charts, "error": error.charts, "sweep": sweep.charts,
           "intervals": intervals.charts}


def choose(document: Document) -> list[Chart]:
    found = {name: FIGURES[name](document.rows) for name in document.figures or FIGURES}
    for name in document.figures:
        if not found[name]:
            warn(f"the files have no data for the figure '{name}'")
    return [chart for charts in found.values() for chart in charts]
