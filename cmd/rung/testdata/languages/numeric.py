"""Its orders hang on the last bits of its arithmetic, the order of a set, chance, the clock and its fuel."""

import math
import random
import time
import zlib

import numpy as np
import rung

state = np.random.default_rng().normal(size=(6, 6))


def act(view):
    global state
    state = np.tanh(np.linalg.solve(state + 4 * np.eye(6), np.exp(state) @ state.T)) * math.gamma(2 + random.random())
    state += np.random.random((6, 6)) + np.sin(state.astype(np.float32)).sum()
    words = {f"{row}:{col}" for row, col in view["mine"] + view["food"]} | set("a set of strings".split())
    with np.errstate(invalid="ignore"):
        nan = np.sqrt(-np.ones(1))
    mix = zlib.crc32(state.tobytes() + nan.tobytes() + repr((words, time.perf_counter(), rung.fuel_left())).encode())
    return np.full(len(view["mine"]), "NESW"[mix % 4])
