"""Every seat of a match, for PettingZoo."""

from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces

from rung_env.client import Path
from rung_env.match import Match, Observation

Infos = dict[str, dict[str, Any]]


class ParallelEnv(pettingzoo.ParallelEnv):  # type: ignore[misc]
    """The agents are seat_0, seat_1 and so on. All stay until the match ends.

    An observation is the manifest's inputs. Other keywords are Client's, such as game and max_turns.
    """

    metadata = {"name": "rung_v0", "render_modes": []}  # noqa: RUF012
    render_mode = None

    def __init__(self, manifest: Path, board: Path, *, max_units: int = 256, **flags: Any) -> None:
        self._match = Match(manifest, board, max_units, **flags)
        self._random = np.random.default_rng()
        self._seats = {f"seat_{seat}": seat for seat in range(self._match.players)}
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._match.observation_space() for agent in self._seats}
        self.action_spaces = {agent: self._match.action_space() for agent in self._seats}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._match.reset(int(self._random.integers(2**53)))
        self.agents = list(self._seats)
        return self._observe()

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        rewards = self._match.step({self._seats[agent]: action for agent, action in actions.items()})
        over = self._match.ending is not None
        if over:
            self.agents = []
        observations, infos = self._observe()
        return (
            observations,
            dict(zip(self._seats, rewards, strict=True)),
            dict.fromkeys(self._seats, over),
            dict.fromkeys(self._seats, False),
            infos,
        )

    def close(self) -> None:
        self._match.close()

    def _observe(self) -> tuple[dict[str, Observation], Infos]:
        observations = {agent: self._match.observation(seat) for agent, seat in self._seats.items()}
        return observations, {agent: self._match.info(seat) for agent, seat in self._seats.items()}
