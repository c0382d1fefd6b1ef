"""Rung's games for trainers. docs/python.md is the manual.

Client is the `rung env` protocol, with many matches at once. ParallelEnv and
OpponentEnv are one match at a time, for PettingZoo and for Gymnasium.
"""

from rung_env.client import Client, Reply, RungError, Seat
from rung_env.opponent import OpponentEnv
from rung_env.parallel import ParallelEnv

__all__ = ["Client", "OpponentEnv", "ParallelEnv", "Reply", "RungError", "Seat"]
