"""Playing seeded games to their ends."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from tilefall._seeds import seed_bits
from tilefall.envs import VectorEnv
from tilefall.envs._observations import row

from .policies import Policy, built_in, home_game, policy_name
from .report import Evaluation

PAIRS = 60
"""The length of a Puyo game unless told otherwise. A good player never dies."""


def evaluate(
    policy: str | Policy,
    game: str | None = None,
    *,
    games: int = 100,
    seed: int | None = 0,
    depth: int | None = None,
    width: int | None = None,
    threads: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Evaluation:
    """Play seeded games with a policy, each to its end, and report how it did.

    Args:
        policy: "expectimax", "beam", "random", or a function. That is called with the
            observations and bool action masks of the games still running, and returns an action
            for each.
        game: "2048" or "puyo". By default Puyo for "beam", and otherwise 2048.
        games: The number of games. They are played side by side, as one batch.
        seed: Chooses the games, and the built-in players' random choices.
        depth: A setting of "expectimax" and "beam".
        width: A setting of "beam".
        threads: The most threads to use. Results never depend on it.
        progress: Whether to draw a progress bar, when standard error is a terminal.
        options: Options of the environment. For Puyo, `max_episode_steps` is 60 unless given.

    >>> def first_legal(boards, masks):
    ...     return masks.argmax(axis=1)
    >>> result = evaluate(first_legal, games=50, rows=3, columns=3)
    >>> len(result.scores), result.interval[0] < result.mean < result.interval[1]
    (50, True)
    """
    game, seed = home_game(policy) if game is None else game, seed_bits(seed)
    if not isinstance(games, int | np.integer):
        raise TypeError(f"games is {games!r}, but must be an integer")
    if games < 1:
        raise ValueError(f"games is {games}, but must be at least 1")
    chains = {"reward": "chains"} if game == "puyo" else {}
    if game == "puyo":
        options.setdefault("max_episode_steps", PAIRS)
    envs = VectorEnv(game, games, autoreset_mode="NextStep", threads=threads, **options | chains)

    given = {"depth": depth, "width": width}
    settings = {setting: value for setting, value in given.items() if value is not None}
    if isinstance(policy, str):
        name, policy = policy, built_in(policy, game, options, seed, threads, **settings)
    elif not callable(policy):
        raise TypeError(f"policy is {policy!r}, but must be a function or the name of a player")
    elif settings:
        raise ValueError(f"{next(iter(settings))} is a setting of the built-in players only")
    else:
        name = policy_name(policy)

    match = _Match(envs, game, policy)
    _watch(match.play(seed), games, envs._options["max_episode_steps"], progress)
    return Evaluation(
        name,
        game,
        match.scores,
        match.largest,
        match.steps,
        match.illegal,
        match.truncated,
        match.seconds,
    )


class _Match:
    """The first game of each slot. Counting later ones would favour short games."""

    def __init__(self, envs: VectorEnv, game: str, policy: Policy) -> None:
        self._envs, self._game, self._policy = envs, game, policy
        self.scores, self.largest, self.steps, self.illegal = (
            np.zeros(envs.num_envs, np.int64) for _ in range(4)
        )
        self.truncated = np.zeros(envs.num_envs, np.bool_)
        self.seconds = 0.0

    def play(self, seed: int) -> Iterator[int]:
        """Step until every game is over, and after each step yield how many are not."""
        envs = self._envs
        running: Any = np.arange(envs.num_envs)
        observations, info = envs.reset(seed=seed)
        while len(running):
            masks = info["action_mask"].view(np.bool_)
            chosen = self._ask(row(observations, running), masks[running])
            # The other slots must move too. The environment checks the values.
            actions = masks.argmax(axis=1).astype(chosen.dtype)
            actions[running] = chosen
            observations, rewards, terminated, truncated, info = envs.step(actions)

            self.steps[running] += 1
            self.illegal[running] += ~masks[running, chosen.astype(np.intp)]
            over = (terminated | truncated)[running]
            ended = running[over]
            self.scores[ended] = info["score"][ended]
            self.truncated[ended] = ~terminated[ended]
            if self._game == "puyo":
                self.largest[running] = np.maximum(self.largest[running], rewards[running])
            elif len(ended):
                exponents = envs._batch.boards()[ended].max(axis=(1, 2))
                self.largest[ended] = 1 << exponents.astype(np.int64)
            running = running[~over]
            yield len(running)

    def _ask(self, observations: Any, masks: NDArray[np.bool_]) -> NDArray[Any]:
        start = time.perf_counter()
        actions = np.asarray(self._policy(observations, masks))
        self.seconds += time.perf_counter() - start
        if actions.shape != (len(masks),):
            raise ValueError(
                f"the policy returned shape {actions.shape}, but must return shape "
                f"({len(masks)},): an action for each game that it is shown"
            )
        return actions


def _watch(steps: Iterator[int], games: int, limit: int | None, shown: bool) -> None:
    """Run a match under a progress bar. With a limit on steps, running games count in part."""
    length = limit or 1
    notes: Iterable[str] = ()  # Only tells the type of the bar's items.
    with click.progressbar(
        notes,
        length=games * length,
        label="Playing",
        hidden=not (shown and sys.stderr and sys.stderr.isatty()),
        show_eta=False,
        show_percent=True,
        item_show_func=lambda note: note,
        width=24,
        file=sys.stderr,
        update_min_steps=0,
    ) as bar:
        for step, running in enumerate(steps, 1):
            done = (games - running) * length + running * (step if limit else 0)
            bar.update(done - bar.pos, f"step {step:,}, {running:,} still running")
