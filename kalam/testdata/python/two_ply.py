"""Reversi as a beginner writes it: lists of lists, deep copies, and a search of two plies with no pruning."""

import copy

DIRECTIONS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def flips(board, row, col, player):
    found = []
    if board[row][col] == 0:
        for down, right in DIRECTIONS:
            r, c, line = row + down, col + right, []
            while 0 <= r < 8 and 0 <= c < 8 and board[r][c] == -player:
                line.append((r, c))
                r, c = r + down, c + right
            if 0 <= r < 8 and 0 <= c < 8 and board[r][c] == player:
                found += line
    return found


def moves(board, player):
    return [(row, col) for row in range(8) for col in range(8) if flips(board, row, col, player)]


def after(board, move, player):
    played = copy.deepcopy(board)
    for row, col in [move, *flips(board, *move, player)]:
        played[row][col] = player
    return played


def worth(board, player, depth):
    if depth == 0:
        return player * (sum(map(sum, board)) + 5 * (len(moves(board, 1)) - len(moves(board, -1))))
    boards = [after(board, move, player) for move in moves(board, player)] or [board]
    return max(-worth(played, -player, depth - 1) for played in boards)


def act(view):
    board = [[0] * 8 for _ in range(8)]
    for side, player in ("mine", 1), ("theirs", -1):
        for row, col in view[side]:
            board[row][col] = player
    return max(view["legal"], key=lambda move: -worth(after(board, (move["row"], move["col"]), 1), -1, 1))
