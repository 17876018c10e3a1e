"""Multiplexing error by event and mode."""
import math

from .chart import Chart, limited
from .data import Row, grouped, joined
from .style import FAINT, Axes, Figure, Style, show_shares

MAX_LINES = 48
# A larger one would flatten the other marks, so it is only written beside them.
MAX_DRAWN_DISTURBANCE = 1


def draw_size(axes: Axes, row: Row, height: float, look: dict[str, str]) -> None:
    error = row["error"]
    axes.plot([error["mean_abs"], error["max_abs"]], [height] * 2, color=look["color"], linewidth=1)
    axes.plot(error["mean_abs"], height, clip_on=False, zorder=3, **look)
    if error["noise_floor"]:
        axes.plot(error["noise_floor"], height, "|", color="black", markersize=7, zorder=4)


def draw_bias(axes: Axes, row: Row, height: float, look: dict[str, str]) -> None:
    error = row["error"]
    if error["bias_low"] is not None:
        axes.plot([error["bias_low"], error["bias_high"]], [height] * 2, color=look["color"],
                  linewidth=1)
    axes.plot(error["bias"], height, **look)
    if row["disturbed"] and abs(error["disturbance"] or math.inf) <= MAX_DRAWN_DISTURBANCE:
        axes.plot(error["disturbance"], height, "x", color="black", markersize=4, zorder=4)


def remarks(row: Row) -> str:
    runs = row["uncounted"] + row["runs"]
    return joined(row["uncounted"] and f"no turn in {row['uncounted']} of {runs} runs",
                  row["disturbed"] and f"disturbed {row['disturbed']}")


def draw_lines(figure: Figure, style: Style, lines: list[tuple[str, list[Row]]]) -> None:
    size, bias = figure.subplots(1, 2, sharey=True)
    for index, (_, rows) in enumerate(lines):
        for place, row in enumerate(rows):
            height = index + 0.8 * ((place + 0.5) / len(rows) - 0.5)
            look = style.look(row.mode())
            if row["error"]:
                draw_size(size, row, height, look)
                draw_bias(bias, row, height, look)
            if remarks(row):
                bias.text(1.01, height, remarks(row), color=look["color"], size=7,
                          verticalalignment="center", transform=bias.get_yaxis_transform())
    size.set_yticks(range(len(lines)))
    size.set_yticklabels([style.text(name, 60) for name, _ in lines])
    size.set_ylim(len(lines) - 0.5, -0.5)
    size.set_xlim(left=0)
    size.set_xlabel("mean absolute error, and on to the worst run")
    bias.set_xlabel("bias, with its 95% interval")
    bias.axvline(0, color=FAINT, linewidth=0.8)
    for axes in (size, bias):
        show_shares(axes.xaxis, signed=axes is bias)
        axes.grid(axis="x")
        axes.tick_params(axis="y", length=0, pad=7)
        for index in range(1, len(lines), 2):
            axes.axhspan(index - 0.5, index + 0.5, color="#f5f5f5", linewidth=0, zorder=0)


def charts(rows: list[Row]) -> list[Chart]:
    if not any(row["error"] for row in rows):
        return []
    rows = [row for row in rows if row["error"] or row["uncounted"]]
    workloads = list(grouped(rows, lambda row: str(row["workload"])))
    title = "Multiplexing error" + (f": {workloads[0]}" if len(workloads) == 1 else "")
    groups = grouped(rows, lambda row: joined(row["workload"] if len(workloads) > 1 else "",
                                              row.setting(), row.event()))
    lines, remark = limited(list(groups.items()), MAX_LINES, title)
    errors = [row["error"] for row in rows if row["error"]]
    caption = f"Truth: {joined(*dict.fromkeys(error['truth'] for error in errors))}."
    if any(error["noise_floor"] for error in errors):
        caption += " An error up to the black tick is within the workload's own noise."
    if any(row["disturbed"] for row in rows):
        caption += (" Disturbed (black cross): multiplexing moved the true count this far from "
                    "that of unmultiplexed runs, which comes on top of the error.")
    rotations = set(row.rotation() for row in rows)
    if len(rotations) == 1 and rows[0].rotation():
        caption += f" Rotation: {rows[0].rotation()}."
    height = 0.7 + sum(max(0.24, 0.13 * len(members)) for _, members in lines)
    modes = [row.mode() for _, members in lines for row in members]
    return [Chart(title, caption + remark, height, modes,
                  lambda figure, style: draw_lines(figure, style, lines))]
