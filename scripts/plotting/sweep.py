"""Error against a swept parameter, or the count where nothing was multiplexed."""
from functools import partial
from typing import Any

from .chart import Chart, grid_chart, panels_of
from .data import Row, amount, grouped
from .style import Axes, Style, show_counts, show_shares

LOG_RATIO = 8
MAX_TICKS = 8
SETS = "set"


def value_of(row: Row, name: str) -> str:
    """Event sets of different sizes are a sweep of the number of slots."""
    if name == SETS and name not in row["parameters"]:
        return str(row["places"] or "")
    return str(row["parameters"].get(name, ""))


def lay_out_axis(axes: Axes, style: Style, values: list[str]) -> dict[str, float]:
    """Numbers and times stand where they belong, and other values evenly, as they came."""
    positions = {value: at for value in values if (at := amount(value)) is not None}
    if len(set(positions.values())) < len(values):
        positions = {value: float(index) for index, value in enumerate(values)}
    elif 0 < min(positions.values()) * LOG_RATIO <= max(positions.values()):
        axes.set_xscale("log")
        axes.minorticks_off()
    ticks = sorted(values, key=positions.__getitem__)[::-(-len(values) // MAX_TICKS)]
    axes.set_xticks([positions[value] for value in ticks])
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len("".join(ticks)) > 26 else {}
    axes.set_xticklabels([style.text(value, 16) for value in ticks], **slant)
    return positions


def draw_panel(name: str, errors: bool, axes: Axes, style: Style, rows: list[Row]) -> None:
    positions = lay_out_axis(axes, style, list(grouped(rows, lambda row: value_of(row, name))))
    for (mode, _), line in grouped(rows, lambda row: (row.mode(), row["copy"])).items():
        line.sort(key=lambda row: positions[value_of(row, name)])
        look = style.look(mode)
        across = [positions[value_of(row, name)] for row in line]
        heights = [row["error"]["mean_abs"] if errors else row["mean"] for row in line]
        axes.plot(across, [float(height) for height in heights], linewidth=1, alpha=0.85,
                  clip_on=False, **look)
        for position, height, row in zip(across, heights, line):
            if not errors:
                axes.vlines(position, float(row["min"]), float(row["max"]), color=look["color"])
            elif row["error"]["noise_floor"]:
                axes.plot(position, row["error"]["noise_floor"], "_", color="black", markersize=9)
            if errors and row["disturbed"]:
                axes.annotate(row["disturbed"], (position, height), (0, 5), size=6, ha="center",
                              textcoords="offset points", color=look["color"])
            if row["uncounted"]:
                axes.plot(position, height, "o", color="black", fillstyle="none", markersize=9,
                          markeredgewidth=0.6, clip_on=False)
    if errors:
        axes.set_ylim(bottom=0)
        show_shares(axes.yaxis)
    else:
        show_counts(axes.yaxis, all(abs(row["mean"]) >= 10 for row in rows))
    scale = " (log scale)" if axes.get_xscale() == "log" else ""
    axes.set_xlabel(style.text(axis_name(name, rows), 30) + scale)


def axis_name(name: str, rows: list[Row]) -> str:
    return name if name in rows[0]["parameters"] else "slots in the rotation"


def chart_of(name: str, counted: list[Row]) -> list[Chart]:
    swept = [row for row in counted if value_of(row, name)]
    errors = any(row["error"] for row in swept)
    rows = [row for row in swept if row["error"] or not errors]
    panels = [panel for panel in panels_of(rows, copies=False, without=name)
              if len({value_of(row, name) for row in panel.rows}) > 1]
    if not panels:
        return []
    caption = "Mean absolute error." if errors else "The mean, and the range of the runs."
    if any(row["copy"] for row in rows):
        caption += " Each copy of an event has a line of its own."
    if errors and any(row["error"]["noise_floor"] for row in rows):
        caption += " An error up to the black tick is within the workload's own noise."
    if any(row["disturbed"] for row in rows):
        caption += " A figure above a point is a disturbance, which comes on top of that error."
    if any(row["uncounted"] for row in swept):
        caption += " Runs in which the event got no turn are missing: a ring marks where some are."
    return [grid_chart(f"{'Error' if errors else 'Count'} against {axis_name(name, rows)}",
                       caption, panels, partial(draw_panel, name, errors))]


def charts(rows: list[Row]) -> list[Chart]:
    counted = [row for row in rows if row["status"] == "ok" and row["mean"] is not None]
    names = dict.fromkeys([*(name for row in counted for name in row["parameters"]), SETS])
    return [chart for name in names for chart in chart_of(name, counted)]
