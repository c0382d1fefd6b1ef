"""A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.

To make it better: look at what your rival could answer, and leave it few moves.
What you print goes to your log.
"""

import json
import sys
from typing import Any

Board = dict[tuple[int, int], str]  # "mine", "theirs" or "empty", by (row, col). Holes are left out.
LINES = [(0, 1), (1, 0), (1, 1), (1, -1)]
DIRECTIONS = LINES + [(-down, -right) for down, right in LINES]


def read_board(view: dict[str, Any]) -> Board:
    board = {(row, col): "empty" for row in range(8) for col in range(8) if [row, col] not in view["holes"]}
    for side in ("mine", "theirs"):
        for row, col in view[side]:
            board[row, col] = side
    return board


def is_corner(board: Board, row: int, col: int) -> bool:
    """A disc on a corner can never be turned, since each line through it meets a wall. Holes make corners too."""
    return all(
        (row + down, col + right) not in board or (row - down, col - right) not in board for down, right in LINES
    )


def worth(board: Board, row: int, col: int) -> int:
    """What we think of a move. A disc beside an empty corner lets the rival take it."""
    turned, opens_corner = 0, False
    for down, right in DIRECTIONS:
        if board.get((row + down, col + right)) == "empty" and is_corner(board, row + down, col + right):
            opens_corner = True
        steps = 1
        while board.get((row + steps * down, col + steps * right)) == "theirs":
            steps += 1
        if board.get((row + steps * down, col + steps * right)) == "mine":
            turned += steps - 1
    if is_corner(board, row, col):
        return turned + 100
    return turned - 100 if opens_corner else turned


def act(view: dict[str, Any]) -> dict[str, int]:
    """Returns one of view["legal"]."""
    board = read_board(view)
    return max(view["legal"], key=lambda move: worth(board, move["row"], move["col"]))


if __name__ == "__main__":  # This lets your own Python run the bot too: rung play "exec:python3 bot.py" ...
    for line in sys.stdin:
        print(json.dumps(act(json.loads(line))), flush=True)
