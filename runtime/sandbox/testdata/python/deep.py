"""A bot that recurses by the way that its view names, and answers with the depth at which Python stopped it."""

import copy
import functools
import json
import pickle
import sys

import numpy as np

depth = 0


def act(view):
    global depth
    if isinstance(view, int):
        return sys.setrecursionlimit(view)
    depth = 0
    try:
        globals()[view]()
    except RecursionError:
        return depth
    return "done"


def deeper():
    global depth
    depth += 1
    return depth


def plain():
    deeper()
    plain()


@functools.cache
def cached(n=0):
    cached(deeper())


@functools.lru_cache(100)
def mapped(n=0):
    max(map(mapped, [deeper()]))


def generated():
    def walk():
        deeper()
        yield from walk()

    list(walk())


def keyed(n=0):
    sorted([deeper()], key=keyed)


class Built:
    def __init__(self, n=0):
        Built(n=deeper())


class Shown:
    def __repr__(self):
        return f"{deeper()} {[self]!r}"


def shown():
    repr(Shown())


def vectorised(n=0):
    np.frompyfunc(vectorised, 1, 1)(deeper())


def nest(wrap=lambda inner: [inner]):
    inner = None
    for _ in range(40_000):
        inner = wrap(inner)
    return inner


class Node:
    def __init__(self, parent):
        self.parent = parent


def freed():
    for wrap in Node, lambda inner: (inner,), lambda inner: {"parent": inner}, lambda inner: lambda: inner:
        nest(wrap)


def printed():
    repr(nest())


def compared():
    return nest() == nest()


def dumped():
    json.dumps(nest())


def parsed():
    json.loads("[" * 200_000)


def evaluated():
    eval("1+" * 50_000 + "1")


def pickled():
    pickle.dumps(nest())


def copied():
    copy.deepcopy(nest())


def chained():
    """CPython does not check its stack here or in hashed, and crashes on any machine."""
    inner = iter([1])
    for _ in range(100_000):
        inner = map(abs, inner)
    next(inner)


def hashed():
    inner = ()
    for _ in range(100_000):
        inner = (inner,)
    hash(inner)
