"""Events by workloads, a cell for each: the verdicts, and each mode's error."""
from collections.abc import Callable
from dataclasses import dataclass

from .chart import Chart, limited
from .data import Row, grouped, joined
from .style import Axes, Figure, Style

MAX_DOWN, MAX_ACROSS = 60, 24
MAX_LABEL = 34
CELL_WIDTH, CELL_HEIGHT, LETTER_WIDTH = 0.5, 0.19, 0.058  # inches
NARROWEST = 3.4  # one column of a two-column page
GREY, RED = "#eeeeee", "#e8837a"
# Ordered by lightness, so that they also print in grey.
VERDICTS = {"deterministic": "#5ab4d6", "near-deterministic": "#bfe3f0", "variable": "#fdeccf"}
ERRORS = [(0.01, "#f7f4fa"), (0.1, "#d9cfe8"), (float("inf"), "#b39ddb")]
SHORT = {"deterministic": "exact", "zero": "zero", "unknown": "?", "not multiplexed": "whole",
         "error not detectable": "noise", "invalid truth": "invalid", "invalid": "invalid",
         "partial": "partial"}
Cell = tuple[str, str]  # its text and colour


@dataclass
class Grid:
    down: list[str]
    across: list[str]
    cells: dict[tuple[str, str], Cell]


def share(value: float) -> str:
    percent = 100 * value
    if 0 < percent < 0.001:
        return "<.001%"
    return f"{percent:.0f}%" if percent >= 10 else f"{percent:.{2 if percent >= 0.1 else 1}g}%"


def worded(row: Row) -> Cell:
    text = SHORT.get(row["finding"], "n/a")
    return text, RED if text == "invalid" else VERDICTS.get(row["finding"], GREY)


def verdict_cell(row: Row) -> Cell:
    if row["finding"] in ("variable", "near-deterministic"):
        return "varies" if row["cv"] is None else share(row["cv"]), VERDICTS[row["finding"]]
    return worded(row)


def error_cell(row: Row) -> Cell:
    if row["remark"] or not row["error"]:
        return worded(row) if row["remark"] or row["finding"] == "zero" else ("?", GREY)
    error = row["error"]["mean_abs"]
    mark = "*" if row["disturbed"] or row["uncounted"] else ""
    return share(error) + mark, next(colour for most, colour in ERRORS if error <= most)


def grid_of(title: str, rows: list[Row], cell: Callable[[Row], Cell]) -> tuple[Grid, str]:
    """The longer side goes downwards. Also gives a sentence about what was left out."""
    several = len({row["workload"] for row in rows}) > 1
    cells = {(row.event(), joined(row.source, row["workload"] if several or not row.setting()
                                  else "", row.setting())): cell(row) for row in rows}
    down, across = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
    if len(across) > 2 * len(down):
        down, across = across, down
        cells = {(second, first): value for (first, second), value in cells.items()}
    down, remark = limited(down, MAX_DOWN, title)
    across, second_remark = limited(across, MAX_ACROSS, title)
    return Grid(down, across, cells), remark + second_remark


def label_length(labels: list[str]) -> float:
    return LETTER_WIDTH * min(max(map(len, labels)), MAX_LABEL)


def draw_grid(axes: Axes, style: Style, grid: Grid, slanted: bool) -> None:
    for y, line in enumerate(grid.down):
        for x, column in enumerate(grid.across):
            if (line, column) in grid.cells:
                text, colour = grid.cells[line, column]
                axes.fill([x, x + 1, x + 1, x], [y, y, y + 1, y + 1], facecolor=colour,
                          edgecolor="white")
                axes.text(x + 0.5, y + 0.55, text, size=7, ha="center", va="center")
    axes.set(xlim=(0, len(grid.across)), ylim=(len(grid.down), 0))
    axes.xaxis.tick_top()
    axes.set_xticks([x + 0.5 for x in range(len(grid.across))])
    axes.set_yticks([y + 0.5 for y in range(len(grid.down))])
    look = {"rotation": 45, "ha": "left", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticklabels([style.text(name, MAX_LABEL) for name in grid.across], **look)
    axes.set_yticklabels([style.text(name, MAX_LABEL) for name in grid.down])
    axes.tick_params(length=0, labelsize=7.5)
    for spine in axes.spines.values():
        spine.set_visible(False)


def chart(title: str, caption: str, rows: list[Row], cell: Callable[[Row], Cell]) -> Chart:
    grid, remark = grid_of(title, rows, cell)
    slanted = label_length(grid.across) > CELL_WIDTH
    top = 0.75 * label_length(grid.across) if slanted else 0.1

    def draw(figure: Figure, style: Style) -> None:
        draw_grid(figure.add_subplot(), style, grid, slanted)

    width = label_length(grid.down) + CELL_WIDTH * len(grid.across) + top / 2 + 0.3
    return Chart(title, caption + remark, CELL_HEIGHT * len(grid.down) + top + 0.2, [], draw,
                 max(width, NARROWEST))


def charts(rows: list[Row]) -> list[Chart]:
    """Rows of one event that were rotated in different ways each get a grid of their own."""
    found: list[Chart] = []
    for mode, members in grouped(rows, lambda row: joined(
            row["mux"], row.rotation() if row.has_namesake else "")).items():
        if mode == "off":
            found.insert(0, chart("Does the count repeat?",
                                  "Blue: deterministic. Pale blue: near-deterministic. Orange: "
                                  "variable. Figures are standard deviation over mean.",
                                  members, verdict_cell))
        else:
            found.append(chart(f"Mean error: {mode}",
                               "Darker past 1% and past 10%. *: some runs got no turn, or the "
                               "true count moved too.", members, error_cell))
    return found
