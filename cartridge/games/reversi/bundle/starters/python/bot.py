"""A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.

To make it better: look at what your rival could answer, and leave it few moves.
What you print goes to your log.
"""

import json
import sys
from typing import Any

Square = tuple[int, int]  # (row, col)


def turned(square: Square, mine: set[Square], theirs: set[Square]) -> int:
    """How many discs a move turns."""
    count = 0
    for down in (-1, 0, 1):
        for right in (-1, 0, 1):
            row, col, line = square[0] + down, square[1] + right, 0
            while (row, col) in theirs:
                row, col, line = row + down, col + right, line + 1
            if (row, col) in mine:
                count += line
    return count


def place_worth(row: int, col: int) -> int:
    """A corner can never be turned. A disc beside one lets the rival take it."""
    from_corner = max(min(row, 7 - row), min(col, 7 - col))
    if from_corner == 0:
        return 100
    return -100 if from_corner == 1 else 0


def act(view: dict[str, Any]) -> dict[str, int]:
    """Returns one of view["legal"]."""
    mine = {(row, col) for row, col in view["mine"]}
    theirs = {(row, col) for row, col in view["theirs"]}

    def worth(move: dict[str, int]) -> int:
        row, col = move["row"], move["col"]
        return place_worth(row, col) + turned((row, col), mine, theirs)

    return max(view["legal"], key=worth)


if __name__ == "__main__":  # This lets your own Python run the bot too: rung play "exec:python3 bot.py" ...
    for line in sys.stdin:
        print(json.dumps(act(json.loads(line))), flush=True)
