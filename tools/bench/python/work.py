"""The kinds of work that bots do. A view names one. Run by itself, it times the one that its argument names."""

import heapq
import json
import random
import sys
import time
from collections import deque
from dataclasses import dataclass, field

import numpy as np

SIDE = 96
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def neighbours(row: int, col: int) -> list[tuple[int, int]]:
    around = [((row + 1) % SIDE, col), ((row - 1) % SIDE, col), (row, (col + 1) % SIDE), (row, (col - 1) % SIDE)]
    return [(r, c) for r, c in around if (r * 7 + c * 3) % 11]


def breadth_first() -> int:
    total = 0
    for start in range(30):
        distance = {(0, start): 0}
        queue = deque(distance)
        while queue:
            here = queue.popleft()
            for there in neighbours(*here):
                if there not in distance:
                    distance[there] = distance[here] + 1
                    queue.append(there)
        total += sum(distance.values())
    return total


def cheapest_paths() -> int:
    total = 0
    for start in range(12):
        best: dict[tuple[int, int], int] = {}
        frontier = [(0, (0, start))]
        while frontier:
            cost, here = heapq.heappop(frontier)
            if here not in best:
                best[here] = cost
                for there in neighbours(*here):
                    heapq.heappush(frontier, (cost + 1 + there[0] * there[1] % 5, there))
        total += sum(best.values())
    return total


def won(board: list[int], player: int) -> bool:
    return any(board[a] == board[b] == board[c] == player for a, b, c in LINES)


def minimax() -> int:
    def value(board: list[int], player: int) -> int:
        if won(board, -player):
            return -1
        best = None
        for square in range(9):
            if not board[square]:
                board[square] = player
                score = -value(board, -player)
                board[square] = 0
                best = score if best is None else max(best, score)
        return best or 0

    return sum(value([1 if square == first else 0 for square in range(9)], -1) for first in range(4))


@dataclass
class Node:
    visits: int = 0
    reward: float = 0
    children: list["Node"] = field(default_factory=list)

    def promise(self, total: int) -> float:
        return self.reward / (self.visits + 1) + (total / (self.visits + 1)) ** 0.5 / 10


def tree_search() -> int:
    dice, root = random.Random(1), Node()
    for _ in range(20_000):
        path = [root]
        while (node := path[-1]).children:
            path.append(max(node.children, key=lambda child: child.promise(node.visits)))
        node.children = [Node() for _ in range(5)]
        reward = dice.random()
        for node in path:
            node.visits += 1
            node.reward += reward
    return max(child.visits for child in root.children)


def numpy_diffusion() -> int:
    scent = np.zeros((SIDE, SIDE))
    for _ in range(3000):
        scent[3, 4] = 1000
        scent = (np.roll(scent, 1, 0) + np.roll(scent, -1, 0) + np.roll(scent, 1, 1) + np.roll(scent, -1, 1)) / 4
    return int(scent.sum())


def numpy_network() -> int:
    dice = np.random.default_rng(1)
    layer, weights = dice.random((64, 256), np.float32), dice.random((256, 256), np.float32) / 128
    for _ in range(50):
        layer = np.maximum(layer @ weights, 0)
    return int(layer.sum(0).argmax())


def act(view: str) -> int:
    return globals()[view]() if view else 0


if __name__ == "__main__":
    began = time.process_time_ns()
    answer = act(sys.argv[1])
    print(json.dumps({"answer": answer, "spent": time.process_time_ns() - began}))
