"""What all charts share."""
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from .data import Row, grouped, joined, warn
from .style import WIDTH, Axes, Figure, Style

MAX_PANELS = 18
PANEL_HEIGHT = 2.2  # inches
Item = TypeVar("Item")


@dataclass
class Chart:
    title: str
    caption: str
    height: float  # inches
    modes: list[str]  # for the legend
    draw: Callable[[Figure, Style], None]
    width: float = WIDTH


@dataclass
class Panel:
    title: str
    subtitle: str
    rows: list[Row]
    verdict: str = ""


def limited(items: list[Item], most: int, title: str) -> tuple[list[Item], str]:
    """The items that fit, and a sentence about the others."""
    if len(items) <= most:
        return items, ""
    remark = f"Only {most} of {len(items)} are drawn; --events chooses others."
    warn(f"{title}: {remark}")
    return items[:most], " " + remark


def panels_of(rows: list[Row], copies: bool = True, without: str = "") -> list[Panel]:
    """One for each event of each workload. Of too many, those that never happened go last."""
    groups = grouped(rows, lambda row: (row.event(copies),
                                        joined(row["workload"], row.setting(without))))
    panels = [Panel(*titles, members) for titles, members in groups.items()]
    if len(panels) <= MAX_PANELS:
        return panels
    return sorted(panels, key=lambda panel: not any(row["max"] or row["min"] for row in panel.rows))


def grid_chart(title: str, caption: str, panels: list[Panel],
               draw_panel: Callable[[Axes, Style, list[Row]], None]) -> Chart:
    shown, remark = limited(panels, MAX_PANELS, title)
    events = len({panel.title for panel in shown})  # where they fit, each gets a column
    columns = 2 if 4 in (len(shown), events) or events == 2 else min(len(shown), 3)
    lines = -(-len(shown) // columns)

    def draw(figure: Figure, style: Style) -> None:
        grid = figure.add_gridspec(lines, columns)
        width = 108 // columns
        for index, panel in enumerate(shown):
            axes = figure.add_subplot(grid[index])
            heading = f"{panel.title}: {panel.verdict}" if panel.verdict else panel.title
            axes.set_title(f"{style.text(heading, width, lines=2)}\n"
                           f"{style.text(panel.subtitle, width, lines=2)}")
            axes.grid(axis="y")
            draw_panel(axes, style, panel.rows)

    modes = [row.mode() for panel in shown for row in panel.rows]
    return Chart(title, caption + remark, max(lines * PANEL_HEIGHT, 3), modes, draw)
