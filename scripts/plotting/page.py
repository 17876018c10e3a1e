"""One HTML page that needs no other file and runs no script."""
import base64
import html
from collections import Counter
from collections.abc import Iterable

from . import sheet
from .chart import Chart
from .data import Document, Json, visible
from .style import Style

HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd }
h3, h4 { margin: 1.4rem 0 .3rem }
img { width: 100%; display: block; margin: 1rem 0 }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: left; white-space: nowrap }
th { border-bottom: 1px solid #888 }
tr:nth-child(odd) td { background: #f5f5f5 }
.number { text-align: right }
.deterministic { color: #00714f; font-weight: 600 }
.near-deterministic { color: #0066a0 }
.variable, .warning { color: #b04a00 }
.invalid { color: #b00020 }
</style>
"""
VERDICTS = ("deterministic", "near-deterministic", "variable")
MAX_NAMED = 12


def element(tag: str, text: str, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return f"<{tag}{attribute}>{html.escape(visible(text))}</{tag}>"


def bullets(lines: Iterable[str]) -> str:
    return "<ul>" + "\n".join(element("li", line) for line in lines) + "</ul>"


def finding(fields: Json) -> str:
    severity = fields["severity"]
    mark = "" if severity == "info" else element("b", f"{severity}: ", severity)
    words = " ".join(filter(None, (fields["text"], fields["remedy"])))
    code = html.escape(visible(fields["code"]))
    return f'<li data-code="{code}">{mark}{element("span", words)}</li>'


def table(titles: list[str], numeric: list[bool], lines: list[list[str]]) -> str:
    def row(tag: str, texts: list[str]) -> str:
        kinds = ["number" if right else text if title == "verdict" and text in VERDICTS else ""
                 for text, title, right in zip(texts, titles, numeric)]
        return "<tr>" + "".join(map(element, [tag] * len(texts), texts, kinds)) + "</tr>"

    rows = [row("th", titles), *(row("td", line) for line in lines)]
    return '<div class="wide"><table>\n' + "\n".join(rows) + "\n</table></div>"


def verdicts(document: Document) -> str:
    """Which events had which verdict when not multiplexed, and on how many of their rows."""
    rows = [row for row in document.rows if row["mux"] == "off"]
    if not rows:
        return element("p", "Every run was multiplexed, so none shows whether a count repeats.")
    totals = Counter((row.source, row.event(copy=False)) for row in rows)
    found = Counter((row.source, row["finding"], row.event(copy=False)) for row in rows)
    named: dict[tuple[str, str], list[str]] = {}
    for (source, verdict, event), count in found.items():
        total = totals[source, event]
        named.setdefault((source, verdict), []).append(
            event if count == total else f"{event} ({count} of {total} rows)")
    items = []
    sources = list(dict.fromkeys(row.source for row in rows))
    for source, verdict in sorted(named, key=lambda pair: (sources.index(pair[0]), pair[1])):
        events = named[source, verdict]
        more = f" and {len(events) - MAX_NAMED} more" if len(events) > MAX_NAMED else ""
        items.append("<li>" + (element("span", f"{source}: ") if source else "")
                     + element("b", verdict, verdict if verdict in VERDICTS else "")
                     + element("span", f": {', '.join(events[:MAX_NAMED])}{more}") + "</li>")
    return "<ul>" + "\n".join(items) + "</ul>"


def image(chart: Chart, style: Style) -> str:
    svg = base64.b64encode(sheet.save(sheet.compose([chart], style, None, []), "svg")).decode()
    words = html.escape(visible(f"{chart.title}. {chart.caption}"))
    return (f'<img alt="{words}" style="max-width: {6.4 * chart.width:.0f}rem" '
            f'src="data:image/svg+xml;base64,{svg}">')


def report(source: Json) -> list[str]:
    parts = [element("h2", f"Tables: {source['label']}")]
    for section in source["sections"]:
        parts += [element("h3", section["title"] or ""),
                  table(section["titles"], section["numeric"], section["lines"])]
    if source["findings"]:
        parts += [element("h3", "Notes"), "<ul>", *map(finding, source["findings"]), "</ul>"]
    if source["commands"]:
        parts += [element("h3", "Commands"), bullets(source["commands"])]
    return parts


def machines(sources: list[Json]) -> str:
    facts = dict.fromkeys(fact for source in sources for fact in source["machine"])
    if not facts:
        return element("p", "The files don't record their machine.")
    return table(["", *(source["label"] for source in sources)], [False] * (len(sources) + 1),
                 [[fact, *(source["machine"].get(fact, "-") for source in sources)]
                  for fact in facts])


def write(document: Document, charts: list[Chart]) -> bytes:
    style = Style((row.mode() for row in document.rows), "svg")
    title = document.title or "detcount: " + ", ".join(s["label"] for s in document.sources)
    parts = [HEAD + element("title", title), element("h1", title),
             *(element("p", line) for line in document.machines()),
             element("h2", "Verdicts"), verdicts(document)]
    if charts:
        parts += [element("h2", "Figures"), *(image(chart, style) for chart in charts)]
    for source in document.sources:
        parts += report(source)
    parts += [element("h2", "Machine"), machines(document.sources), "</html>\n"]
    return "\n".join(parts).encode()
