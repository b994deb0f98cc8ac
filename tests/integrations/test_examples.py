"""The examples, run briefly with the real trainers."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tilefall.envs import VectorEnv

EXAMPLES = Path(__file__).parents[2] / "examples"
LOOPBACK_ONLY = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-ec",
    'ip link set lo up; exec "$@"',
    "-",
]


def output(*command):
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True, timeout=900
    ).stdout


def test_maskable_ppo_learns_and_plays_legally():
    printed = output(sys.executable, EXAMPLES / "maskable_ppo.py", "--steps=250000")
    random, trained = map(int, re.findall(r"mean score (\d+), 0 illegal actions", printed))
    assert trained > 1.3 * random


def test_self_play_learns_to_beat_random_play():
    printed = output(sys.executable, EXAMPLES / "self_play.py", "--steps=300000")
    assert float(re.search(r"Win rate +([\d.]+)%", printed)[1]) > 60


def test_search_improves_on_a_torch_value_function():
    printed = output(sys.executable, EXAMPLES / "torch_value.py", "--steps=1500")
    shallow, deep = map(int, re.findall(r"mean score (\d+)", printed))
    assert 1500 < shallow < deep


@pytest.mark.skipif(sys.platform != "linux", reason="Ray runs only in a network namespace")
def test_rllib_doubles_the_random_score_on_two_native_runners():
    printed = output(*LOOPBACK_ONLY, sys.executable, EXAMPLES / "rllib_ppo.py", "--steps=65536")
    assert printed.count(str(VectorEnv)) == 2
    random, trained = map(int, re.findall(r"mean score (\d+)", printed))
    assert trained > 2 * random > 2000


def test_step_plays_at_random_inside_a_jax_scan():
    printed = output(sys.executable, EXAMPLES / "jax_scan.py")
    assert 1000 < int(printed.removeprefix("mean score ")) < 1200
