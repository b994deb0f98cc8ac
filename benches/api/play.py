"""Endless random legal play in each environment, with autoreset, and a clock on its steps.

Each function yields a `Play` for each batch size. A peer's virtual environment holds only that
peer, so each imports what it needs.
"""

import importlib
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Tally(NamedTuple):
    """Some play: the time inside the environment, and what happened."""

    seconds: float
    steps: int
    points: float
    games: int


Play = Iterator[Tally]


def choose(masks: NDArray[Any], rng: np.random.Generator) -> NDArray[np.intp]:
    """Pick a legal action in each game, uniformly."""
    return (masks + rng.random(masks.shape, np.float32)).argmax(-1)


def tilefall(game: str, batches: Sequence[int], **options: Any) -> Iterator[Play]:
    """Play through Gymnasium's `make_vec`."""
    import gymnasium

    for batch in batches:
        envs = gymnasium.make_vec(f"tilefall:tilefall/{game}-v0", batch, threads=1, **options)
        yield _stepped(envs, envs.reset(seed=0)[1], lambda info: info["action_mask"])


def numba(game: str, batches: Sequence[int], **options: Any) -> Iterator[Play]:
    """Play in the module `game` of `loops`."""
    loop = importlib.import_module(f"{__package__}.loops.{game}")
    for batch in batches:
        games = loop.Games(batch, **options)
        info = games.step(np.zeros(batch, np.intp))[-1]
        yield _stepped(games, info, lambda info: info["action_mask"])


def envpool(batches: Sequence[int]) -> Iterator[Play]:
    """Play the faster of EnvPool's two versions of 2048; the other is `Game2048-v1`."""
    import envpool

    for batch in batches:
        envs = envpool.make_gymnasium("Play2048-v1", num_envs=batch, num_threads=1, seed=0)
        yield _stepped(envs, envs.reset()[1], lambda info: info["legal_action_mask"])


def gymnasium_2048(batches: Sequence[int]) -> Iterator[Play]:
    """Play unwrapped environments in a `SyncVectorEnv`. They give no mask, so we try each move."""
    from gymnasium.vector import SyncVectorEnv
    from gymnasium_2048.envs import TwentyFortyEightEnv as Env

    def masks(info: dict[str, Any]) -> NDArray[np.bool_]:
        return np.array([[Env.apply_action(b, a)[2] for a in range(4)] for b in info["board"]])

    for batch in batches:
        envs = SyncVectorEnv([Env] * batch, copy=False)
        yield _stepped(envs, envs.reset(seed=0)[1], masks)


def pgx(batches: Sequence[int]) -> Iterator[Play]:
    """Play under Pgx's own `auto_reset`."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("2048")
    advance = jax.vmap(auto_reset(env.step, env.init))

    def step(state: Any, noise: Any, key: Any) -> tuple[Any, Any, Any]:
        actions = (state.legal_action_mask + noise).argmax(-1)
        state = advance(state, actions, jax.random.split(key, len(actions)))
        return state, state.rewards, state.terminated

    return (_scanned(step, state, batch) for batch, state in _starts(env.init, batches))


def jumanji(batches: Sequence[int]) -> Iterator[Play]:
    """Play under Jumanji's own `AutoResetWrapper`."""
    import jax
    from jumanji.environments import Game2048
    from jumanji.wrappers import AutoResetWrapper

    env = AutoResetWrapper(Game2048())

    def step(state: Any, noise: Any, _: Any) -> tuple[Any, Any, Any]:
        state, timestep = jax.vmap(env.step)(state, (state.action_mask + noise).argmax(-1))
        return state, timestep.reward, timestep.last()

    starts = _starts(lambda key: env.reset(key)[0], batches)
    return (_scanned(step, state, batch) for batch, state in starts)


def _stepped(envs: Any, info: dict[str, Any], masks: Callable[..., Any]) -> Play:
    """Call `step` once a turn. Choosing the actions is off the clock."""
    rng = np.random.default_rng(0)
    while True:
        actions = choose(masks(info), rng)
        start = time.perf_counter()
        _, rewards, terminated, _, info = envs.step(actions)
        seconds = time.perf_counter() - start
        yield Tally(seconds, len(actions), float(rewards.sum()), int(terminated.sum()))


def _starts(reset: Callable[..., Any], batches: Sequence[int]) -> Iterator[tuple[int, Any]]:
    """Cut every batch's first state from the largest, so that `reset` compiles only once."""
    import jax

    keys = jax.random.split(jax.random.PRNGKey(0), max(batches))
    leaves, tree = jax.tree.flatten(jax.device_get(jax.jit(jax.vmap(reset))(keys)))
    for batch in batches:
        yield batch, jax.device_put(tree.unflatten([leaf[:batch] for leaf in leaves]))


def _scanned(step: Callable[..., Any], state: Any, batch: int) -> Play:
    """Compile many turns into one call, as JAX trainers do. Drawing the noise is off the clock."""
    import jax

    def turn(state: Any, chance: Any) -> tuple[Any, Any]:
        state, rewards, terminated = step(state, *chance)
        return state, (rewards.sum(), terminated.sum())

    run = jax.jit(partial(jax.lax.scan, turn))
    rng, turns = np.random.default_rng(0), int(np.clip(16384 // batch, 1, 128))
    while True:
        noise = rng.random((turns, batch, 4), np.float32)
        keys = rng.integers(2**32, size=(turns, 2), dtype=np.uint32)
        chances = jax.block_until_ready(jax.device_put((noise, keys)))
        start = time.perf_counter()
        state, sums = jax.block_until_ready(run(state, chances))
        seconds = time.perf_counter() - start
        points, games = np.sum(sums, axis=1)
        yield Tally(seconds, turns * batch, float(points), int(games))
