"""Answers a line such as {"loop": 1000, "search": 2} by doing that much of each work."""

import json
import sys
from collections import deque

SIDE = 128


def loop(steps: int) -> int:
    """Does the simplest useful work: a multiplication, an addition and a remainder."""
    total = 0
    for i in range(steps):
        total = (total * 3 + i) % 1000003
    return total


def search() -> int:
    """Searches a wrapping grid with walls breadth first, and sums the distances."""
    distance = {(0, 1): 0}
    queue = deque(distance)
    while queue:
        row, col = here = queue.popleft()
        for down, right in ((-1, 0), (0, 1), (1, 0), (0, -1)):
            there = (row + down) % SIDE, (col + right) % SIDE
            if there not in distance and (there[0] * 7 + there[1] * 3) % 11:
                distance[there] = distance[here] + 1
                queue.append(there)
    return sum(distance.values())


for line in sys.stdin:
    asked = json.loads(line)
    print(loop(asked["loop"]) + sum(search() for _ in range(asked["search"])), flush=True)
