"""Turns what act returns into a line of JSON."""

import json
import math
from types import CoroutineType
from typing import Any

import numpy


class NotJSON(Exception):
    """Says which part of an action cannot be sent."""


def _from_numpy(value: Any) -> Any:
    if isinstance(value, (numpy.ndarray, numpy.generic)):
        return value.tolist()
    raise TypeError


_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_from_numpy).encode


def encode(action: Any) -> bytes:
    try:
        text = _encode(action)
    except (TypeError, ValueError, RecursionError):
        text = None
    if text is None:
        text = _encode(_plain(action, "", ()))
    return text.encode() + b"\n"


def _plain(value: Any, place: str, outer: tuple[int, ...]) -> Any:
    """The slow way, which also takes numpy's values as keys, and names what is wrong."""
    if id(value) in outer:
        raise _refusal(f"a {type(value).__name__} that contains itself", place)
    outer += (id(value),)
    if isinstance(value, numpy.floating):
        value = float(value)
    elif isinstance(value, (numpy.ndarray, numpy.generic)):
        value = value.tolist()

    if isinstance(value, dict):
        return {_key(key, place): _plain(item, f"{place}[{key!r}]", outer) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item, f"{place}[{i}]", outer) for i, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        raise _refusal(f"the number {value}", place)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, CoroutineType):
        value.close()
        raise _refusal("a coroutine", place, "define act with `def`, not `async def`")
    advice = "use lists, dicts, strings, numbers, True, False and None"
    if hasattr(value, "__iter__") and not isinstance(value, (bytes, bytearray, type)):
        advice = "make a list of it with list() or sorted()"
    raise _refusal(f"a value of type {type(value).__name__}", place, advice)


def _key(key: Any, place: str) -> Any:
    if isinstance(key, numpy.generic):
        key = key.item()
    if key is None or isinstance(key, (str, int)) or isinstance(key, float) and math.isfinite(key):
        return key
    raise _refusal(f"a dict with the key {key!r}", place, "use strings as keys")


def _refusal(what: str, place: str, advice: str = "") -> NotJSON:
    where = f" at action{place}" if place else ""
    return NotJSON(f"act returned {what}{where}, which JSON cannot hold" + (advice and f"; {advice}"))
