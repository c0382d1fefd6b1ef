"""One match at a time, in fixed spaces: what both environments share."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rung_env.client import Client, Path, Reply, RungError, Seat

Observation = dict[str, NDArray[Any]]


class Match:
    """The seats that the trainer plays, in a match on one board."""

    def __init__(self, manifest: Path, board: Path, max_units: int, **flags: Any) -> None:
        self._client = Client(manifest=manifest, maps=[board], waves=1, matches_per_wave=1, **flags)
        self._board = self._client.hello["maps"][0]
        self._head = self._client.hello["head"]
        self._max_units = max_units
        self.players: int = self._board["players"]
        self.seats: dict[int, Seat] = {}
        self.ending: dict[str, Any] | None = None
        self._scores: list[int] = []
        if self._head["kind"] == "program":
            self.close()
            raise RungError("the game's head is a program, which has no action space; use Client.step_actions")
        self.reset(0)
        self._tensors = next(iter(self.seats.values())).tensors

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Dict({name: _box(tensor) for name, tensor in self._tensors.items()})

    def action_space(self) -> spaces.Space[Any]:
        choices = len(self._head["choices"])
        if self._head["kind"] == "choice":
            return spaces.Discrete(choices)
        shape = (self._board["rows"], self._board["cols"]) if "size" in self._head else (self._max_units,)
        return spaces.MultiDiscrete(np.full(shape, choices))

    def reset(self, seed: int) -> None:
        reply = self._client.reset(seed)
        self.ending, self._scores = None, reply.scores[0]
        self._take(reply)

    def step(self, actions: dict[int, Any]) -> list[float]:
        """Play a turn, and return every seat's reward. After the last, seats keep their last views."""
        if self.ending is not None:
            raise RungError("the match is over; call reset")
        reply = self._client.step([self._picks(seat, actions.get(number)) for number, seat in self.seats.items()])
        if reply.ended:
            self.ending = reply.ended[0]
        else:
            self._take(reply)
        before, self._scores = self._scores, self.ending["scores"] if self.ending else reply.scores[0]
        gains = np.subtract(self._scores, before, dtype=float)
        rivals = max(self.players - 1, 1)
        rewards = gains - (gains.sum() - gains) / rivals
        if self.ending:
            ranks = np.array(self.ending["ranks"])
            rewards += np.sign(ranks[None, :] - ranks[:, None]).sum(axis=1) / rivals
        return [float(reward) for reward in rewards]

    def observation(self, seat: int) -> Observation:
        tensors = self.seats[seat].tensors
        for name, tensor in tensors.items():
            if tensor.shape != self._tensors[name].shape:
                raise RungError(f"the input {name!r} changes shape from turn to turn, so it has no space; use Client")
        return {name: tensor.copy() for name, tensor in tensors.items()}

    def info(self, number: int) -> dict[str, Any]:
        seat = self.seats[number]
        info = {"seat": number, "to_move": seat.to_move, "view": seat.view, "scores": list(self._scores)}
        if self._head["kind"] == "choice":
            info["action_mask"] = np.isin(np.arange(len(self._head["choices"])), seat.legal).astype(np.int8)
        if seat.fault and not self.ending:
            info["fault"] = seat.fault
        if self.ending:
            info |= {"ranks": self.ending["ranks"], "reason": self.ending["reason"]}
        return info

    def close(self) -> None:
        self._client.close()

    def _take(self, reply: Reply) -> None:
        self.seats = {seat.seat: seat for seat in reply.seats}

    def _picks(self, seat: Seat, action: Any) -> list[int] | None:
        if action is None or not seat.to_move:
            return None
        if self._head["kind"] == "choice":
            return [int(action)]
        if "size" in self._head:
            return [action[row][col] for row, col in seat.cells]
        return list(action[: seat.units])


def _box(tensor: NDArray[Any]) -> spaces.Box:
    if tensor.dtype.kind == "b":
        return spaces.Box(0, 1, tensor.shape, tensor.dtype.type)
    if tensor.dtype.kind == "f":
        return spaces.Box(-np.inf, np.inf, tensor.shape, tensor.dtype.type)
    limits = np.iinfo(tensor.dtype)
    return spaces.Box(limits.min, limits.max, tensor.shape, tensor.dtype.type)
