"""Mends what bots use and the build lacks."""

import os
from typing import Any

import numpy


def fromfile(file: Any, dtype: Any = float, count: int = -1, sep: str = "", offset: int = 0) -> Any:
    """numpy's own needs to duplicate a file's descriptor, which WASI cannot."""
    if isinstance(file, (str, bytes, os.PathLike)):
        with open(file, "rb") as opened:
            return fromfile(opened, dtype, count, sep, offset)
    if sep:
        return numpy.fromstring(file.read(), dtype, count, sep=sep)
    size = numpy.dtype(dtype).itemsize
    file.seek(offset, os.SEEK_CUR)
    data = bytearray(file.read(count * size if count >= 0 else -1))
    return numpy.frombuffer(data, dtype, len(data) // size)


def install() -> None:
    numpy.fromfile = fromfile  # type: ignore[assignment]
