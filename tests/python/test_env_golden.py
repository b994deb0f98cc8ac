"""Seeds, saved states and pickles mean the same on every CPU and in every release.

Running this file records the fixtures anew. That breaks the promise for any case already released.
"""

import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from playing import GAME_2048, PUYO, play, started

GAMES = Path(__file__).parent / "golden" / "games.json"
PICKLE = GAMES.with_name("envs.pickle")
CASES = {
    "2048": {"env_id": GAME_2048, "seed": 2048},
    "2048 batch": {"env_id": GAME_2048, "num_envs": 3},
    "2048 console": {"env_id": GAME_2048, "num_envs": 2, "rules": "console", "seed": [1, 2**80]},
    "2048 3x5": {"env_id": GAME_2048, "num_envs": 2, "rows": 3, "columns": 5},
    "puyo": {"env_id": PUYO, "seed": 2048},
    "puyo batch": {"env_id": PUYO, "num_envs": 3},
    "puyo 20x10": {"env_id": PUYO, "num_envs": 2, "rows": 20, "columns": 10, "colours": 7, "k": 3},
}


def summary(env, turns):
    """Play on, and return the total reward with a digest of all that was seen."""
    digest, total = hashlib.sha256(), 0.0
    for seen, reward, terminated, truncated, info in play(env, turns):
        boards = [seen["field"], seen["pairs"]] if isinstance(seen, dict) else [seen]
        for part in [*boards, reward, terminated, truncated, info["action_mask"], info["score"]]:
            digest.update(np.asarray(part).astype("<i8").tobytes())
        total += np.sum(reward)
    return f"reward {total:.0f}, digest {digest.hexdigest()[:16]}"


def golden(name):
    return json.loads(GAMES.read_text())[name]


@pytest.mark.parametrize("name", CASES)
def test_a_seed_gives_the_recorded_games(name):
    env = started(**CASES[name])
    assert [summary(env, 20), summary(env, 300)] == [golden(name)["opening"], golden(name)["rest"]]


@pytest.mark.parametrize("name", CASES)
def test_a_recorded_state_plays_on(name):
    env = started(**CASES[name])
    env.restore_state(bytes.fromhex(golden(name)["state"]), same_future=True)
    assert summary(env, 300) == golden(name)["rest"]


@pytest.mark.skipif(np.__version__.startswith("1."), reason="the pickle holds arrays of NumPy 2")
def test_a_recorded_pickle_plays_on():
    all_envs = pickle.loads(PICKLE.read_bytes())
    assert {name: summary(env, 300) for name, env in all_envs.items()} == {
        name: golden(name)["rest"] for name in CASES
    }


def record():
    all_envs = {name: started(**case) for name, case in CASES.items()}
    games = {name: {"opening": summary(env, 20)} for name, env in all_envs.items()}
    PICKLE.write_bytes(pickle.dumps(all_envs, protocol=4))
    for name, env in all_envs.items():
        games[name] |= {"state": env.save_state().hex(), "rest": summary(env, 300)}
    GAMES.write_text(json.dumps(games, indent=2) + "\n")


if __name__ == "__main__":
    record()
