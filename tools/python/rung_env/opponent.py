"""One seat against an opponent, for Gymnasium."""

from typing import Any

import gymnasium

from rung_env.client import Path
from rung_env.match import Match, Observation


class OpponentEnv(gymnasium.Env[Observation, Any]):
    """The opponent, any seat that `rung play` takes, plays every seat but one, which is drawn at reset.

    An observation is the manifest's inputs. Other keywords are Client's, such as game and max_turns.
    """

    def __init__(self, manifest: Path, board: Path, opponent: Path, *, max_units: int = 256, **flags: Any) -> None:
        self._match = Match(manifest, board, max_units, opponent=opponent, **flags)
        self._seat = next(iter(self._match.seats))
        self.observation_space = self._match.observation_space()
        self.action_space = self._match.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._match.reset(int(self.np_random.integers(2**53)))
        self._seat = next(iter(self._match.seats))
        return self._match.observation(self._seat), self._match.info(self._seat)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        reward = self._match.step({self._seat: action})[self._seat]
        over = self._match.ending is not None
        return self._match.observation(self._seat), reward, over, False, self._match.info(self._seat)

    def close(self) -> None:
        self._match.close()
