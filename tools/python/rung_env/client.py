"""The JSON Lines protocol of `rung env`."""

import base64
import contextlib
import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Path = str | os.PathLike[str]


class RungError(RuntimeError):
    """`rung env` refused a request, or stopped."""


@dataclass(frozen=True)
class Seat:
    """One seat of one match, on one turn."""

    episode: int
    seat: int
    turn: int
    to_move: bool
    view: Any
    tensors: dict[str, NDArray[Any]]
    """What the manifest's adapters make of the view, by input name."""
    units: int
    """How many choices make an action."""
    legal: list[int]
    cells: list[list[int]]
    """Each unit's row and column, if units stand on a board."""
    fault: str | None = None
    """Why the game did not play this seat's action of the turn before as it was written."""


@dataclass(frozen=True)
class Reply:
    """The seats of the live matches, their scores, and the matches that just ended."""

    seats: list[Seat]
    scores: dict[int, list[int]]
    """By episode."""
    ended: list[dict[str, Any]]


class Client:
    """A running `rung env`. Each keyword is the flag of that name.

    The command is `rung`, else $RUNG, else the one on the PATH.
    """

    def __init__(
        self,
        *,
        game: Path | None = None,
        maps: Sequence[Path] = (),
        manifest: Path | None = None,
        opponent: Path | None = None,
        waves: int = 4,
        matches_per_wave: int = 16,
        max_turns: int | None = None,
        seed: int = 1,
        scores: str = "every",
        options: bool = True,
        rung: Path | None = None,
    ) -> None:
        flags: list[tuple[str, object]] = [
            ("game", game),
            ("manifest", manifest),
            ("opponent", opponent),
            ("waves", waves),
            ("matches-per-wave", matches_per_wave),
            ("max-turns", max_turns),
            ("seed", seed),
            ("scores", scores),
            ("options", options),
        ]
        # --maps is read as a line of CSV.
        flags += [("maps", '"' + os.fspath(board).replace('"', '""') + '"') for board in maps]
        command = [os.fspath(rung or os.environ.get("RUNG", "rung")), "env"]
        command += [f"--{name}={value}" for name, value in flags if value is not None]
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except FileNotFoundError as error:
            raise RungError(f"there is no {command[0]}; put rung on the PATH, or set $RUNG") from error
        self.hello: dict[str, Any] = self._read()["hello"]
        """The game, its boards, its limits and its head."""

    def reset(self, seed: int | None = None) -> Reply:
        """Open new matches, whose seeds count up from seed."""
        return self._ask({"op": "reset", "seed": seed})

    def step(self, picks: Sequence[Sequence[int] | None]) -> Reply:
        """Play a turn: for each seat of the last reply, its units' indices in the head's choices."""
        return self._ask({"op": "step", "picks": [None if p is None else [int(i) for i in p] for p in picks]})

    def step_actions(self, actions: Sequence[Any]) -> Reply:
        """Play a turn: for each seat of the last reply, its action as the game reads it."""
        return self._ask({"op": "step", "actions": list(actions)})

    def close(self) -> None:
        """End the process. Closing twice does no harm."""
        if self._process.returncode is None:
            self._process.communicate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: dict[str, Any]) -> Reply:
        if self._process.stdin is None or self._process.returncode is not None:
            raise RungError("the environment is closed")
        with contextlib.suppress(BrokenPipeError):  # Its last line says why.
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        reply = self._read()
        return Reply(
            seats=[_seat(row) for row in reply["seats"]],
            scores={row["ep"]: row["scores"] for row in reply["scores"]},
            ended=reply["ended"],
        )

    def _read(self) -> dict[str, Any]:
        line = self._process.stdout.readline() if self._process.stdout else b""
        reply: dict[str, Any] = json.loads(line or "{}")
        if not reply.get("ok"):
            self.close()
            raise RungError(reply.get("error", f"rung env ended with status {self._process.returncode}"))
        return reply


def _seat(row: dict[str, Any]) -> Seat:
    return Seat(
        episode=row["ep"],
        seat=row["seat"],
        turn=row["turn"],
        to_move=row["to_move"],
        view=row["obs"],
        tensors={tensor["name"]: _array(tensor) for tensor in row.get("tensors", ())},
        units=row.get("units", 0),
        legal=row.get("legal") or [],
        cells=row.get("cells", []),
        fault=row.get("fault"),
    )


def _array(tensor: dict[str, Any]) -> NDArray[Any]:
    name = tensor["dtype"]
    dtype = "?" if name == "bool" else f"<{name[0]}{int(name[1:]) // 8}"
    return np.frombuffer(bytearray(base64.b64decode(tensor["data"])), dtype).reshape(tensor["shape"])
