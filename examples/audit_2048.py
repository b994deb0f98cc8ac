"""Audit another library's 2048 from a log of random play. Needs `pip install gymnasium-2048`."""

import click
import gymnasium

from tilefall.testing import check_transitions


@click.command(help=__doc__)
@click.option("--steps", default=50_000, show_default=True)
def main(steps: int) -> None:
    env = gymnasium.make("gymnasium_2048:gymnasium_2048/TwentyFortyEight-v0")
    env.action_space.seed(0)
    observation, _ = env.reset(seed=0)
    log = []
    for _ in range(steps):
        before = observation.argmax(axis=-1)  # Each cell is a one-hot exponent.
        action = env.action_space.sample()
        observation, reward, terminated, _, _ = env.step(action)
        log.append((before, action, observation.argmax(axis=-1), reward, terminated))
        if terminated:
            observation, _ = env.reset()

    before, actions, after, rewards, ends = zip(*log, strict=True)
    check_transitions(before, actions, after, rewards=rewards, terminated=ends, exponents=True)
    print(f"No fault in {steps:,} steps and {sum(ends):,} finished games.")


if __name__ == "__main__":
    main()
