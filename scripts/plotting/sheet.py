"""Charts as an image, one under another, or as a PDF with a page for each."""
import io
import warnings
from typing import Optional

from matplotlib import figure as figures
from matplotlib.backends.backend_pdf import PdfPages

from .chart import Chart
from .data import Document
from .style import FAINT, Axes, Figure, Style

LINE_HEIGHT = 0.17  # inches
LETTERS_PER_INCH = 15
DOTS_PER_INCH = 130
MAX_DOTS = 30000
# Without dates, the same runs give the same file.
METADATA = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}


def bare_axes(figure: Figure) -> Axes:
    axes = figure.add_subplot()
    axes.axis("off")
    return axes


def write_lines(axes: Axes, text: str, skip: float, **look: object) -> None:
    axes.annotate(text, (0, 1), (0, -72 * skip), "axes fraction", "offset points",
                  verticalalignment="top", annotation_clip=False, **look).set_in_layout(False)


def height_of(text: str) -> float:
    return LINE_HEIGHT * (text.count("\n") + 1)


def compose(charts: list[Chart], style: Style, title: Optional[str], footer: list[str]) -> Figure:
    """From the top: the title, each chart under its own heading and legend, and the footer."""
    width = max(chart.width for chart in charts)
    letters = int(width * LETTERS_PER_INCH)
    captions = [style.text(chart.caption, letters, lines=600 // letters + 1) for chart in charts]
    ending = "\n".join(style.text(line, letters, lines=300 // letters + 1) for line in footer)
    heights = [0.45] if title else []
    for chart, caption in zip(charts, captions):
        legend = style.legend_lines(chart.modes) * LINE_HEIGHT * 1.2
        heights += [0.4 + height_of(caption) + legend, chart.height]
    heights += [0.1 + height_of(ending)] if footer else []
    figure = figures.Figure((width, sum(heights)), constrained_layout=True)
    figure.set_constrained_layout_pads(hspace=0, w_pad=0.12)
    parts = iter(figure.subfigures(len(heights), height_ratios=heights))
    if title:
        write_lines(bare_axes(next(parts)), style.text(title, letters * 8 // 15), 0, size=14,
                    weight="bold")
    for chart, caption in zip(charts, captions):
        head = bare_axes(next(parts))
        write_lines(head, style.text(chart.title, letters * 2 // 3), 0.05, size=11, weight="bold")
        write_lines(head, caption, 0.27, size=8, color=FAINT)
        if chart.modes:
            style.legend(head, chart.modes)
        chart.draw(next(parts), style)
    if footer:
        write_lines(bare_axes(next(parts)), ending, 0.03, size=8, color=FAINT)
    return figure


def save(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    dots = min(DOTS_PER_INCH, MAX_DOTS / figure.get_figheight())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the viewer has more
        figure.savefig(file, format=kind, dpi=dots, metadata=METADATA[kind])
    return file.getvalue()


def write(document: Document, charts: list[Chart], kind: str) -> bytes:
    style = Style((row.mode() for row in document.rows), kind)
    if kind != "pdf":
        return save(compose(charts, style, document.title, document.machines()), kind)
    file = io.BytesIO()
    with PdfPages(file, metadata=METADATA[kind]) as pages:
        for chart in charts:
            pages.savefig(compose([chart], style, document.title, document.machines()),
                          dpi=DOTS_PER_INCH)
    return file.getvalue()
