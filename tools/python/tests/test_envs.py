"""Run by TestInteropPython, which sets $RUNG."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test
from rung_env import Client, OpponentEnv, ParallelEnv, RungError

ROOT = Path(__file__).resolve().parents[3]
GAMES = ROOT / "cartridge/games"
ANTS = GAMES / "ants/manifests/seven-planes.json"
SETUPS = {
    "ants": (ANTS, "random"),
    "cycles": (GAMES / "cycles/baselines/hugger/manifest.json", "hugger"),
    "reversi": (GAMES / "reversi/baselines/quiet/manifest.json", "quiet"),
}


def smallest_board(game):
    with Client(game=game) as env:
        return min(env.hello["maps"], key=lambda board: board["rows"] * board["cols"])["id"]


@pytest.mark.parametrize("game", SETUPS)
def test_pettingzoo_api(game):
    board = smallest_board(game)
    env = ParallelEnv(SETUPS[game][0], board, game=game, max_turns=40)
    parallel_api_test(env, num_cycles=100)
    env.close()
    parallel_seed_test(lambda: ParallelEnv(SETUPS[game][0], board, game=game, max_turns=40))


@pytest.mark.parametrize("game", SETUPS)
def test_gymnasium_api(game):
    manifest, opponent = SETUPS[game]
    with OpponentEnv(manifest, smallest_board(game), opponent, game=game, max_turns=40) as env:
        check_env(env, skip_render_check=True)


def test_an_order_on_an_ants_cell_moves_it():
    env = ParallelEnv(ANTS, "basic-tiny-2p")
    observations, infos = env.reset(seed=1)
    [[row, col]] = infos["seat_0"]["view"]["mine"]
    assert np.argwhere(observations["seat_0"]["board"][0, 0]).tolist() == [[row, col]]
    orders = np.full((24, 24), 4)
    orders[row, col] = 1
    *_, after = env.step({"seat_0": orders, "seat_1": orders})
    assert after["seat_0"]["view"]["mine"] == [[row, col + 1]]
    assert after["seat_1"]["view"]["mine"] == infos["seat_1"]["view"]["mine"]
    env.close()


def test_the_reward_of_a_lost_hill():
    with OpponentEnv(ANTS, "basic-tiny-2p", "marshal") as env:
        env.reset(seed=1)
        total, over = 0.0, False
        while not over:
            _, reward, over, _, info = env.step(np.full((24, 24), 4))
            total += reward
        assert info["ranks"][info["seat"]] == 2
        assert total == -1 - 2 - 1  # its hill, the rival's raze, and the result
        with pytest.raises(RungError, match="call reset"):
            env.step(np.full((24, 24), 4))


def test_refusals_say_why(tmp_path):
    with pytest.raises(RungError, match="no board"):
        ParallelEnv(ANTS, "nowhere")
    with pytest.raises(RungError, match="PATH"):
        Client(rung=tmp_path / "rung")
    with Client(waves=1, matches_per_wave=1) as env, pytest.raises(RungError, match="one action for each"):
        env.reset()
        env.step([])

    manifest = json.loads(ANTS.read_text())
    manifest["inputs"] = [
        {"name": "x", "dtype": "i8", "shape": ["N"], "adapter": {"zeros": [{"length": {"var": "food"}}, "i8"]}}
    ]
    (tmp_path / "a, b.json").write_text(json.dumps(manifest))
    shutil.copy(ROOT / "boards/ants/basic-tiny-2p.json", tmp_path / 'my "board", 2.json')
    env = ParallelEnv(tmp_path / "a, b.json", tmp_path / 'my "board", 2.json')
    env.reset(seed=1)
    with pytest.raises(RungError, match="changes shape"):
        while env.agents:
            env.step({})
    env.close()


@pytest.mark.parametrize("example", re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S))
def test_the_manuals_examples(example, tmp_path, monkeypatch):
    shutil.copy(ANTS, tmp_path / "manifest.json")
    monkeypatch.chdir(tmp_path)
    exec(example, {})
