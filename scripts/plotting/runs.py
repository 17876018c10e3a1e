"""Counts run by run: a flat line is a deterministic event."""
from matplotlib import ticker

from .chart import Chart, grid_chart, panels_of
from .data import Row
from .style import Axes, Style, show_counts

MAX_VECTOR_POINTS = 2000


def draw_panel(axes: Axes, style: Style, rows: list[Row]) -> None:
    counts = [count for row in rows for count in row["run_counts"] if count is not None]
    whole = all(isinstance(count, int) for count in counts)
    origin = min(counts) // 1000 * 1000 if whole and counts and min(counts) > 2**50 else 0
    for row in rows:
        look = style.look(row.mode())
        runs = list(enumerate(row["run_counts"], 1))
        axes.plot([run for run, count in runs if count is not None],
                  [count - origin for _, count in runs if count is not None], linestyle="none",
                  markersize=3, alpha=0.85, zorder=3 if row["mux"] == "off" else 2,
                  rasterized=len(counts) > MAX_VECTOR_POINTS, **look)
        missed = [run for run, count in runs if count is None]
        axes.plot(missed, [0] * len(missed), "x", color=look["color"], clip_on=False, zorder=4,
                  transform=axes.get_xaxis_transform(), scaley=False, in_layout=False)
    show_counts(axes.yaxis, whole, origin)
    if not counts:
        axes.set_yticks([])
    elif whole and min(counts) == max(counts):
        axes.set_ylim(counts[0] - origin - 1, counts[0] - origin + 1)
        axes.set_yticks([counts[0] - origin])
    axes.set_xlim(0, max(len(row["run_counts"]) for row in rows) + 1)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlabel("run")
    axes.set_ylabel(style.text(rows[0]["unit"] or "", 20))


def charts(rows: list[Row]) -> list[Chart]:
    panels = panels_of([row for row in rows if row["run_counts"]])
    for panel in panels:
        verdicts = [row["finding"] for row in panel.rows
                    if row["mux"] == "off" or row["status"] == "partial"]
        panel.verdict = " / ".join(verdicts if len(set(verdicts)) > 1 else verdicts[:1])
    if not panels:
        return []
    caption = "Each axis spans only its own counts. Verdicts come from the unmultiplexed runs."
    if any(row["uncounted"] for row in rows):
        caption += " A cross on the axis: the event got no turn."
    return [grid_chart("Counts, run by run", caption, panels, draw_panel)]
