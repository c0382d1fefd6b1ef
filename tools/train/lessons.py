"""Training data: patches around ants, and what marshal thinks of their moves."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from network import MOVES, PLANES, REACH, penalties
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from rung_env import Client, Seat

ROOT = Path(__file__).resolve().parents[2]
MANIFEST = Path(__file__).with_name("manifest.json")
TEACHER = ["go", "run", "./cartridge/games/ants/baselines/internal/teacher"]
# The largest board is left out, and shows whether what is learnt carries over.
BOARDS = ["basic-tiny-2p", "basic-small-3p", "basic-medium-4p", "basic-large-6p"]
SIDE = 2 * REACH + 1
PER_VIEW = 16  # so that large colonies do not drown out the opening
NOISE = 3.0  # in the teacher's own play, so that it shows how to recover


@dataclass(frozen=True)
class Lessons:
    patches: NDArray[np.uint16]
    """A bit for each plane, in each cell."""
    worths: NDArray[np.float32]
    penalties: NDArray[np.float32]


def collect(count: int, seed: int) -> Lessons:
    """Let the teacher play itself, and a random mover in every fourth seat."""
    random = np.random.default_rng(seed)
    lessons = Lessons(
        np.empty((count, SIDE, SIDE), np.uint16),
        np.empty((count, MOVES), np.float32),
        np.empty((count, MOVES), np.float32),
    )
    kept = 0
    with (
        Client(
            maps=BOARDS, manifest=MANIFEST, waves=8, matches_per_wave=1, max_turns=250, seed=seed, scores="end"
        ) as env,
        subprocess.Popen(TEACHER, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as teacher,
    ):
        reply = env.reset()
        while kept < count:
            picks = []
            for seat in reply.seats:
                if seat.units == 0 or (seat.episode // len(BOARDS) + seat.seat) % 4 == 0:
                    picks.append(random.integers(MOVES - 1, size=seat.units).tolist())
                    continue
                patches, worths = _patches(seat), _ask(teacher, seat.view)
                ruled_out = penalties(patches)
                picks.append((worths + 10 * ruled_out + random.gumbel(0, NOISE, worths.shape)).argmax(1).tolist())

                chosen = random.permutation(seat.units)[: min(PER_VIEW, count - kept)]
                rows = slice(kept, kept + len(chosen))
                lessons.patches[rows] = np.einsum(
                    "nprc,p->nrc", patches[chosen], 1 << np.arange(PLANES, dtype=np.int16)
                )
                lessons.worths[rows], lessons.penalties[rows] = worths[chosen], ruled_out[chosen]
                kept = rows.stop
            reply = env.step(picks)
    return lessons


def _patches(seat: Seat) -> NDArray[np.int8]:
    board = np.pad(seat.tensors["board"][0], ((0, 0), (REACH, REACH), (REACH, REACH)), mode="wrap")
    rows, cols = np.transpose(seat.cells)
    patches: NDArray[np.int8] = sliding_window_view(board, (PLANES, SIDE, SIDE))[0, rows, cols]
    return patches


def _ask(teacher: subprocess.Popen[str], view: Any) -> NDArray[np.float32]:
    assert teacher.stdin and teacher.stdout
    print(json.dumps(view, separators=(",", ":")), file=teacher.stdin, flush=True)
    return np.array(json.loads(teacher.stdout.readline()), np.float32)
