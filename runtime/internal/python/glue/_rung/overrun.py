"""Deals with a turn that has run out of fuel.

The host sends a signal each time that it lets such a turn go on with the next one's
fuel. The first only logs where the bot is, so that work which is done once, such as
a table of distances, can finish. The second stops act, which may be in an endless loop.
"""

import signal
from types import FrameType

from _rung import host

_MOST_FRAMES = 8

# How often the present call of act has run out, or None outside act.
count: int | None = None


class OutOfFuel(BaseException):
    """Passes through `except Exception`."""

    __module__ = "builtins"  # A traceback then gives the bare name.


def install() -> None:
    signal.signal(signal.SIGINT, _notice)


def _notice(_number: int, frame: FrameType | None) -> None:
    global count
    places = []
    while frame is not None:
        if name := host.own_name(frame.f_code.co_filename):
            places.append(f"{name}:{frame.f_lineno} in {frame.f_code.co_name}")
        frame = frame.f_back
    if not places:
        return
    if count:
        raise OutOfFuel("act was stopped, since it had used the fuel of two turns")
    if count is not None:
        count += 1
    # sandbox/console.go knows this note by its first words.
    host.log(f"ran out of fuel at {', called from '.join(places[:_MOST_FRAMES])}\n")
