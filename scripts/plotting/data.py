"""The JSON that harness/report/plot_input.c writes, and the names that tell its rows apart."""
import sys
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Optional, TypeVar

Json = dict[str, Any]
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "m": 60.0,
           "h": 3600.0}


def visible(text: str) -> str:
    """With control characters spelt out, as in the text report."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def warn(text: str) -> None:
    print(f"detcount: warning: {visible(text)}", file=sys.stderr)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def joined(*parts: Optional[str]) -> str:
    return ", ".join(part for part in parts if part)


def amount(text: str) -> Optional[float]:
    """Where a parameter's value lies on an axis, if it is a number or a time."""
    for unit, size in [("", 1.0), *SECONDS.items()]:
        if text.endswith(unit):
            try:
                value = float(text[:len(text) - len(unit)]) * size
            except ValueError:
                continue
            return value if abs(value) < 1e100 else None
    return None


class Row:
    """A row of the summary. `source` is its file's label where there are several."""

    def __init__(self, fields: Json, source: str) -> None:
        self.fields = fields
        self.source = source
        self.has_namesake = False  # another row differs from it only in its rotation

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def event(self, copy: bool = True) -> str:
        suffix = {"user": ":u", "kernel": ":k", "all": ""}[self["privilege"]]
        number = f" #{self['copy'] + 1}" if copy and self["copy"] else ""
        place = f" on {self['place']}" if self["place"] else ""
        region = f" in {self['region']}" if self["region"] else ""
        thread = f" in thread {self['thread']}" if self["thread"] else ""
        return f"{self['event']}{suffix}{number}{place}{region}{thread}"

    def setting(self, without: str = "") -> str:
        """The point of the sweep and the event set, less the one called `without`."""
        pairs = list(self["parameters"].items())
        if self["set"] != "default":
            pairs.append(("set", self["set"]))
        return joined(*(f"{name}={value}" for name, value in pairs if name != without))

    def mode(self) -> str:
        """Who rotated, and what counted where it was not perf_event."""
        mode = "not multiplexed" if self["mux"] == "off" else str(self["mux"])
        if self["source"] in ("dbi", "step", "valgrind", "replay"):
            mode += f" ({self['source']})"
        if self.has_namesake:
            mode += f" {self.rotation()}"
        return f"{self.source}: {mode}" if self.source else mode

    def rotation(self) -> str:
        shape = self["counters"] and self["places"] and f"{self['counters']} of {self['places']}"
        if self["slowdown_asked"]:
            return joined(shape, f"paced for {self['slowdown_asked'] * 100:g}%")
        return joined(shape, self["slice"] and f"{self['slice'] * 1000:g}ms turns")


class Document:
    def __init__(self, fields: Json) -> None:
        self.title: Optional[str] = fields["title"]
        self.figures: list[str] = fields["figures"]
        self.sources: list[Json] = fields["rows"]
        self.rows = [Row(row, source["label"] if len(self.sources) > 1 else "")
                     for source in self.sources for row in source["rows"]]
        for alike in grouped(self.rows, lambda row: (row["workload"], row.setting(), row.event(),
                                                     row.mode())).values():
            for row in alike:
                row.has_namesake = len(alike) > 1

    def machines(self) -> list[str]:
        return [f"{source['label']}. {'. '.join(source['heading']) or 'Machine: not recorded'}"
                for source in self.sources]
