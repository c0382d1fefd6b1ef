"""A Light Cycles bot. It turns toward the most room, and rides straight on if it can.

To make it better: keep off the squares that a rival may take next (view["foes"]), and try to cut rivals off.
What you print goes to your log.
"""

import json
import sys
from typing import Any

Square = tuple[int, int]  # (row, col)
STEPS = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1)}


def free_squares(view: dict[str, Any]) -> set[Square]:
    """Reads view["blocked"], whose [value, run, value, run, ...] covers the arena row by row."""
    rle, cols = view["blocked"]["rle"], view["size"][1]
    free: set[Square] = set()
    at = 0
    for i in range(0, len(rle), 2):
        value, run = rle[i], rle[i + 1]
        if value == 0:
            free.update(divmod(n, cols) for n in range(at, at + run))
        at += run
    return free


def room(start: Square, free: set[Square]) -> int:
    """How many free squares can be reached by riding to start. This is a flood fill."""
    left = set(free)
    stack = [start]
    while stack:
        row, col = stack.pop()
        if (row, col) in left:
            left.remove((row, col))
            stack += [(row + down, col + right) for down, right in STEPS.values()]
    return len(free) - len(left)


def act(view: dict[str, Any]) -> list[str]:
    """Returns a list with one order."""
    free = free_squares(view)
    row, col = view["mine"][0]
    order, best = "-", 0
    for direction, (down, right) in STEPS.items():
        worth = 2 * room((row + down, col + right), free)
        if direction == view["heading"]:
            worth += 1  # This only breaks a tie.
        if worth > best:
            order, best = direction, worth
    return [order]


if __name__ == "__main__":  # This lets your own Python run the bot too: rung play "exec:python3 bot.py" ...
    for line in sys.stdin:
        print(json.dumps(act(json.loads(line))), flush=True)
