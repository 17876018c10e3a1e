#!/usr/bin/env python3
"""Regions in Python: detcount run --regions -- python3 regions.py"""
import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

# Unlike CDLL, this keeps the interpreter's lock, so a marker starts no other thread.
markers = ctypes.PyDLL("libdetcount.so.1")


@contextmanager
def region(name: str) -> Iterator[None]:
    encoded = name.encode()
    markers.detcount_begin(encoded)
    try:
        yield
    finally:
        markers.detcount_end(encoded)


with region("fill"):
    data = b"x" * (1 << 20)
for _ in range(3):
    with region("search"):
        data.find(b"y")
