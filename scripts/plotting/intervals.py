"""Counts over time within a run."""
from .chart import Chart, grid_chart, panels_of
from .data import Row
from .style import Axes, Style, show_counts

MAX_RUNS = 3


def draw_panel(axes: Axes, style: Style, rows: list[Row]) -> None:
    whole = True
    for row in rows:
        for number, run in enumerate(row["intervals"][:MAX_RUNS]):
            values = [float("nan" if step["value"] is None else step["value"]) for step in run]
            whole &= not any(isinstance(step["value"], float) for step in run)
            axes.stairs(values, [0, *(step["time"] for step in run)], baseline=None, linewidth=1,
                        color=style.look(row.mode())["color"], alpha=0.3 if number else 1)
    bottom, top = axes.get_ylim()
    axes.set_ylim(min(bottom, -0.03 * top), top)
    show_counts(axes.yaxis, whole)
    axes.locator_params(axis="x", nbins=5)
    axes.set_xlabel("seconds")
    axes.set_ylabel(style.text(rows[0]["unit"] or "", 20))


def charts(rows: list[Row]) -> list[Chart]:
    panels = panels_of([row for row in rows if row["intervals"]])
    if not panels:
        return []
    caption = "The count in each interval; the last is usually shorter. A gap: no turn."
    if any(len(row["intervals"] or []) > 1 for row in rows):
        caption += f" The first run is solid, and up to {MAX_RUNS - 1} more are faint."
    return [grid_chart("Counts over time", caption, panels, draw_panel)]
