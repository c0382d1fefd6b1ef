"""A bot that misbehaves as its view says. A view is a function's name, and then its numbers."""

import os
import random
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import rung

turns = 0
hoard = []


def act(view):
    global turns
    turns += 1
    name, *numbers = view.split()
    return globals()[name](*map(int, numbers))


def turn():
    return turns


def spin():
    while True:
        try:
            sum(range(100))
        except Exception:
            pass


def stubborn():
    while True:
        try:
            spin()
        except BaseException:
            pass


def think(ms):
    end = time.perf_counter() + ms / 1000
    while time.perf_counter() < end:
        pass
    hoard.append(ms)
    return "thought"


def prudent():
    while rung.time_left() > 0.001:
        pass
    return [rung.bank_left() // 2_000_000, 1_800_000 < rung.fuel_left() - rung.bank_left() < 2_000_000]


def kept():
    return len(hoard)


def sleep(ms):
    time.sleep(ms / 1000)
    return "rested"


def take(mib):
    return len(bytearray(mib << 20)) >> 20


def eat():
    while True:
        hoard.append(bytes(3000))


def free():
    hoard.clear()
    return "freed"


def flood():
    for _ in range(100):
        print("x" * 10_000)
    return "flooded"


def shout():
    return "x" * 100_000


def raw():
    os.write(1, b"1\n")
    return 2


def leave(status):
    sys.exit(status)


def abort():
    os.abort()


def close():
    sys.stdout.close()
    return "closed"


def recurse():
    recurse()


def interrupt():
    raise KeyboardInterrupt


def unprintable():
    class Odd(Exception):
        def __str__(self):
            raise ValueError

    raise Odd


def read():
    return input()


def host():
    return [os.path.exists(path) for path in ("/etc/passwd", "../../etc/passwd", "/proc", "/tmp")] + [os.listdir()]


def write():
    open("notes.txt", "w")


def connect():
    socket.socket()


def thread():
    threading.Thread(target=print).start()


def fork():
    subprocess.run(["ls"])


def throw():
    """numpy's FFT is C++, and throws across its frames when it cannot have memory."""
    size = 1_000_003
    np.fft.fft(np.zeros(size, complex), out=np.zeros(size, complex))


def dice():
    return [random.random(), np.random.rand(), np.random.default_rng().random(), os.urandom(8).hex()]


def fixed():
    return [list({"ant", "bee", "cat", "dog", "eel"}), hash("ant"), int(time.time()), id(object())]
