"""How figures look, and users' text made safe for matplotlib."""
import textwrap
from collections.abc import Iterable
from typing import Any

import matplotlib
from matplotlib import font_manager, ticker
from matplotlib.lines import Line2D

from .data import visible

# matplotlib has no type annotations before 3.8.
Axes = Any
Figure = Any

WIDTH = 10.0  # inches
FAINT = "#666666"
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
MARKERS = "os^Dv<>P"
# These look the same from one plot to the next.
USUAL_MODES = ["not multiplexed", "emulated", "shuffled", "kernel", "emulated-packed",
               "kernel-packed"]


class Style:
    """Gives each mode of each file one colour and marker in all figures."""

    def __init__(self, modes: Iterable[str], kind: str) -> None:
        names = list(dict.fromkeys(modes))
        self.order = {mode: i for i, mode in
                      enumerate(USUAL_MODES if set(names) <= set(USUAL_MODES) else names)}
        matplotlib.rcdefaults()  # a user's text.usetex would run names through LaTeX
        matplotlib.rcParams.update({
            "font.size": 9, "axes.titlesize": 9, "axes.titlelocation": "left",
            "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
            "grid.color": "#e6e6e6", "legend.frameon": False, "lines.markersize": 4,
            "svg.fonttype": "none", "svg.hashsalt": "detcount", "pdf.fonttype": 42,
        })
        # An SVG's text is drawn by its viewer, which has fonts for more scripts.
        path = font_manager.findfont("DejaVu Sans")
        self.font = None if kind == "svg" else font_manager.get_font(path)

    def look(self, mode: str) -> dict[str, str]:
        index = self.order[mode]
        return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}

    def text(self, raw: str, width: int = 1000, lines: int = 1) -> str:
        """Wrapped, and cut in the middle if need be, since names often differ at their end."""
        text = "".join(c if not self.font or self.font.get_char_index(ord(c))
                       else f"[U+{ord(c):04X}]" for c in visible(raw))
        half = width * lines // 2
        if len(text) > width * lines:
            text = f"{text[:half - 1]}…{text[-half:]}"
        if lines > 1:
            text = textwrap.fill(text, width)
        return text.replace("$", r"\$")

    def legend_columns(self, modes: list[str]) -> int:
        return max(1, 120 // (max(len(self.text(mode, 60)) for mode in modes) + 8))

    def legend_lines(self, modes: list[str]) -> int:
        return -(-len(set(modes)) // self.legend_columns(modes)) if modes else 0

    def legend(self, axes: Axes, modes: list[str]) -> None:
        modes = sorted(set(modes), key=self.order.__getitem__)
        handles = [Line2D([], [], linestyle="none", **self.look(mode)) for mode in modes]
        # matplotlib hides a label that starts with an underscore.
        labels = [" " + self.text(mode, 60) for mode in modes]
        axes.legend(handles, labels, loc="lower left", ncol=self.legend_columns(modes),
                    handletextpad=0, borderpad=0, borderaxespad=0).set_in_layout(False)


def show_counts(axis: Any, whole: bool, origin: int = 0) -> None:
    """Ticks with every digit. What is drawn is less `origin`, as a float holds only 53 bits."""
    axis.set_major_locator(ticker.MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(ticker.FuncFormatter(
        lambda value, _: f"{origin + round(value):,}" if whole else f"{value:,.12g}"))


def show_shares(axis: Any, signed: bool = False) -> None:
    axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(ticker.FuncFormatter(
        lambda value, _: f"{'+' if signed and value > 0 else ''}{round(100 * value, 12):,g}%"))
