"""Play 2048 inside `jax.lax.scan`. `step` is a pure function of its seeds, as JAX requires.

Needs `pip install jax`.
"""

import jax
import jax.numpy as jnp
import numpy as np

import tilefall

GAMES, TURNS = 1024, 300


def host_step(boards: np.ndarray, actions: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, ...]:
    board, reward, _, mask = tilefall.step(boards, actions, seed=seeds, exponents=True)
    return board, reward.astype(np.float32), mask  # By default JAX has no 64-bit numbers.


def turn(state: tuple[jax.Array, jax.Array], key: jax.Array) -> tuple[object, jax.Array]:
    (boards, masks), (choice, chance) = state, jax.random.split(key)
    # A lost game has no legal action, so it takes any, which changes nothing.
    allowed = masks | ~masks.any(axis=1, keepdims=True)
    actions = jax.random.categorical(choice, jnp.where(allowed, 0.0, -jnp.inf))
    like = boards, jnp.zeros(GAMES, jnp.float32), masks
    seeds = jax.random.bits(chance, (GAMES,))
    boards, rewards, masks = jax.pure_callback(host_step, like, boards, actions, seeds)
    return (boards, masks), rewards


def main() -> None:
    boards = np.zeros((GAMES, 4, 4), np.uint8)
    for seed in range(2):
        boards = tilefall.spawn(boards, seed=seed, exponents=True)
    start = boards, tilefall.legal_moves(boards, exponents=True)
    _, rewards = jax.lax.scan(turn, start, jax.random.split(jax.random.key(0), TURNS))
    print(f"mean score {rewards.sum(axis=0).mean():.0f}")


if __name__ == "__main__":
    main()
