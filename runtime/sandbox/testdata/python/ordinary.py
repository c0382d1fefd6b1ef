"""What bots ordinarily ask of Python and numpy. It is a bot, and run by itself it prints every answer."""

import bisect
import collections
import copy
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import gzip
import hashlib
import heapq
import io
import itertools
import json
import math
import pickle
import random
import re
import statistics
import struct
import sys

import numpy as np

SAMPLES = {}


def sample(function):
    SAMPLES[function.__name__] = function
    return function


def act(view):
    return list(SAMPLES) if view is None else SAMPLES[view]()


def near(values):
    """Another machine's library may differ in the last digits."""
    return [f"{value + 0.0:.9f}" for value in np.round(np.ravel(values).astype(float), 9).tolist()]


@sample
def texts():
    data = {"é": [1, 2.5, -1e-7, 1e22, None, True], "big": 2**80, "face": "\U0001f41c"}
    return [json.dumps(data, sort_keys=True, indent=1), json.loads('{"a":[1e2,"\\u00e9"]}'), f"{1234.5678:>12,.2f}"]


@sample
def patterns():
    text = "ant 12,7 -> N; Ånt 3,40 -> sw"
    moves = re.findall(r"(?i)(\w+) (\d+),(\d+) -> ([nsew]+)", text)
    return [moves, re.sub(r"\d+", lambda match: str(int(match[0]) * 2), text), re.split(r"\W+", text), text.upper()]


@sample
def shortest_paths():
    dice = random.Random(7)
    cost = {(row, column): dice.randint(1, 9) for row in range(20) for column in range(20)}
    best, frontier = {}, [(0, (0, 0))]
    while frontier:
        distance, (row, column) = heapq.heappop(frontier)
        if best.setdefault((row, column), distance) == distance:
            for cell in (row + 1, column), (row, column + 1), (row - 1, column), (row, column - 1):
                if cell in cost and cell not in best:
                    heapq.heappush(frontier, (distance + cost[cell], cell))
    return [list(best.values()), heapq.nlargest(3, best, key=best.get), bisect.bisect(sorted(best.values()), 50)]


class Way(enum.Enum):
    NORTH = "N"
    SOUTH = "S"


@dataclasses.dataclass(order=True, frozen=True, slots=True)
class Ant:
    row: int
    column: int = 0
    way: Way = dataclasses.field(default=Way.NORTH, compare=False)


@sample
def classes():
    ants = sorted({Ant(2), Ant(1, 5, Way("S")), dataclasses.replace(Ant(1), column=3), Ant(2)})
    match ants[1]:
        case Ant(row, way=Way.SOUTH):
            return [repr(ants), row, pickle.loads(pickle.dumps(ants)) == copy.deepcopy(ants)]


@sample
def iterators():
    counts = collections.Counter("abracadabra")
    return [
        list(itertools.permutations(range(4), 2)),
        list(itertools.product("ab", repeat=3)),
        [(key, len(list(run))) for key, run in itertools.groupby("aabccc")],
        list(itertools.accumulate(range(1, 25), lambda a, b: a * b)),
        counts.most_common(),
        list(collections.deque(range(10), maxlen=3)),
    ]


@sample
def recursion():
    @functools.cache
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    def down(n):
        return n and 1 + down(n - 1)

    try:
        beyond = down(1000)
    except RecursionError as error:
        beyond = type(error).__name__
    return [str(fibonacci(450)), fibonacci.cache_info(), down(990), beyond, sys.getrecursionlimit()]


@sample
def numbers():
    exact = [-7 // 2, -7 % 3, round(2.5), round(2.675, 2), 0.1 + 0.2, math.sqrt(2), math.fsum([0.1] * 10)]
    whole = [pow(3, 1000, 2**61 - 1), math.isqrt(10**40), math.comb(60, 30), (1 << 70) >> 3, (2**64 - 1).bit_count()]
    others = [fractions.Fraction(3, 8) + 1, decimal.Decimal(1) / 7, datetime.date(2024, 2, 28) + datetime.timedelta(2)]
    rounded = near([math.sin(1), math.exp(2.5), math.log(10), math.atan2(1, 3), statistics.stdev([1, 2, 4, 8])])
    return [exact, whole, list(map(str, others)), rounded]


@sample
def seeded():
    dice, cards = random.Random(1), list(range(20))
    dice.shuffle(cards)
    old, new = np.random.RandomState(2), np.random.default_rng(3)
    plain = [cards, dice.random(), dice.getrandbits(100), dice.sample(cards, 3), dice.choices("abc", [1, 2, 3], k=9)]
    return [
        plain,
        old.rand(3),
        old.randint(0, 99, 5),
        new.integers(0, 99, 5),
        new.permutation(9),
        near(new.normal(size=4)),
    ]


@sample
def stored():
    file = io.BytesIO()
    np.savez_compressed(file, weights=np.arange(6, dtype=np.float32).reshape(2, 3))
    file.seek(0)
    packed = struct.pack("<hqd", -2, 2**40, 0.1)
    return [np.load(file)["weights"], gzip.decompress(gzip.compress(packed)).hex(), hashlib.sha256(packed).hexdigest()]


@sample
def raw_files():
    with open(__file__, "rb") as file:
        parts = [np.fromfile(file, "<u2", 3), np.fromfile(file, "S2", 2, offset=1).astype(str), file.tell()]
    return [*parts, np.fromfile(__file__, ">u4").sum(dtype=np.uint64)]


@sample
def arrays():
    grid = np.arange(30).reshape(5, 6) * 7 % 11
    spread = sum(np.roll(grid, step, axis) for step in (1, -1) for axis in (0, 1)) / 4
    best = np.unravel_index(spread.argmax(), grid.shape)
    found = [np.argwhere(grid > 8), np.argsort(grid, axis=None, kind="stable"), np.unique(grid, return_counts=True)]
    return [spread, best, found, np.pad(grid, 1, "wrap").cumsum(0), np.where(grid % 2, "N", "S"), str(spread)]


@sample
def linear_algebra():
    a = np.random.default_rng(5).random((8, 8)) + np.eye(8)
    b = np.arange(8.0)
    hidden = np.tanh(a @ b / 10)
    solved = [np.linalg.solve(a, b), np.linalg.inv(a), np.linalg.det(a), np.linalg.lstsq(a[:, :3], b)[0]]
    parts = [np.linalg.eigvalsh(a + a.T), np.linalg.svd(a)[1], np.linalg.cholesky(a @ a.T), abs(np.fft.fft(b))]
    return [near(value) for value in [*solved, *parts, np.einsum("ij,jk", a, a), np.exp(hidden) / np.exp(hidden).sum()]]


if __name__ == "__main__":
    for name in SAMPLES:
        print(json.dumps(act(name), separators=(",", ":"), default=lambda value: value.tolist()))
