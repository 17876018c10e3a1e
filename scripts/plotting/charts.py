"""The list of figures. A new one is a module with `charts`, a row here and a name in plot.c."""
from . import error, grid, intervals, runs, sweep
from .chart import Chart, panels_of
from .data import Document, warn

FEW_PANELS = 9
FIGURES = {"grid": grid.charts, "runs": runs.charts, "error": error.charts, "sweep": sweep.charts,
           "intervals": intervals.charts}


def usual_figures(document: Document, kind: str) -> list[str]:
    """Where panels would fill more than a screen, an image is the grid alone. HTML has all."""
    if len(panels_of(document.rows)) <= FEW_PANELS:
        return [name for name in FIGURES if name != "grid"]
    return list(FIGURES) if kind == "html" else ["grid"]


def choose(document: Document, kind: str) -> list[Chart]:
    names = document.figures or usual_figures(document, kind)
    found = {name: FIGURES[name](document.rows) for name in names}
    for name in document.figures:
        if not found[name]:
            warn(f"the files have no data for the figure '{name}'")
    return [chart for charts in found.values() for chart in charts]
