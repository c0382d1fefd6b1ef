"""An Ants bot. Each ant walks to the nearest food, rival hill or square that we have not seen.

To make it better: send only one ant to each food, and stay out of fights that you would lose (view["foes"]).
What you print goes to your log.
"""

import json
import sys
from collections import deque
from typing import Any

Square = tuple[int, int]  # (row, col)
STEPS = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1)}

# The bot lasts the whole match, so it can remember.
seen: set[Square] = set()


def read_squares(rle: list[int], cols: int) -> set[Square]:
    """The squares that are 1 in [value, run, value, run, ...], which covers the board row by row."""
    squares: set[Square] = set()
    at = 0
    for i in range(0, len(rle), 2):
        value, run = rle[i], rle[i + 1]
        if value == 1:
            squares.update(divmod(n, cols) for n in range(at, at + run))
        at += run
    return squares


def distances(goals: set[Square], water: set[Square], rows: int, cols: int) -> dict[Square, int]:
    """How many steps each square is from the nearest goal. This is a breadth-first search."""
    distance = dict.fromkeys(goals, 0)
    queue = deque(goals)
    while queue:
        row, col = queue.popleft()
        for down, right in STEPS.values():
            near = ((row + down) % rows, (col + right) % cols)  # The board wraps at its edges.
            if near not in distance and near not in water:
                distance[near] = distance[row, col] + 1
                queue.append(near)
    return distance


def act(view: dict[str, Any]) -> list[str]:
    """Returns an order for each ant of view["mine"]."""
    rows, cols = view["size"]
    water = read_squares(view["water"]["rle"], cols)
    food = {(row, col) for row, col in view["food"]}
    rival_hills = {(row, col) for row, col, owner in view["hills"] if owner != 0}
    ants = [(row, col) for row, col in view["mine"]]

    if len(seen) == rows * cols:
        seen.clear()  # Explore it all again.
    seen.update(read_squares(view["vis"]["rle"], cols), water)
    unseen = {(row, col) for row in range(rows) for col in range(cols)} - seen
    distance = distances(food | rival_hills | unseen, water, rows, cols)

    orders = []
    taken = food | set(ants)  # Food is in the way, and two ants on one square both die.
    for row, col in ants:
        order, target, best = "-", (row, col), rows * cols
        for direction, (down, right) in STEPS.items():
            near = ((row + down) % rows, (col + right) % cols)
            if near in distance and near not in taken and distance[near] < best:
                order, target, best = direction, near, distance[near]
        taken.discard((row, col))
        taken.add(target)
        orders.append(order)
    return orders


if __name__ == "__main__":  # This lets your own Python run the bot too: rung play "exec:python3 bot.py" ...
    for line in sys.stdin:
        print(json.dumps(act(json.loads(line))), flush=True)
