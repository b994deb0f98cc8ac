"""Playing seeded games to their ends."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefall import _core
from tilefall._games import Game, Options, Policy, built_in, find, home_game
from tilefall._games.observations import row
from tilefall._progress import progress_bar
from tilefall._seeds import seed_bits

from .report import Evaluation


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
        progress: Whether to draw a progress bar, in a notebook or a terminal.
        options: Options of the environment. For Puyo, `max_episode_steps` is 60 unless given.

    >>> def first_legal(boards, masks):
    ...     return masks.argmax(axis=1)
    >>> result = evaluate(first_legal, games=50, rows=3, columns=3)
    >>> len(result.scores), result.interval[0] < result.mean < result.interval[1]
    (50, True)
    """
    played, seed = home_game(policy) if game is None else find(game), seed_bits(seed)
    if not isinstance(games, int | np.integer):
        raise TypeError(f"games is {games!r}, but must be an integer")
    if games < 1:
        raise ValueError(f"games is {games}, but must be at least 1")
    usual = {"max_episode_steps": played.evaluation_steps, "threads": threads}
    options = played.options(usual | options | played.evaluation_options)
    match = _Match(played, options, games)

    given = {"depth": depth, "width": width}
    settings = {setting: value for setting, value in given.items() if value is not None}
    if isinstance(policy, str):
        name, policy = policy, built_in(policy, played, options, seed, **settings)
    elif not callable(policy):
        raise TypeError(f"policy is {policy!r}, but must be a function or the name of a player")
    elif settings:
        raise ValueError(f"{next(iter(settings))} is a setting of the built-in players only")
    else:
        name = policy_name(policy)

    _watch(match.play(policy, seed), games, options["max_episode_steps"], progress)
    return Evaluation(
        name,
        played.name,
        match.scores,
        match.largest,
        match.steps,
        match.illegal,
        match.truncated,
        match.seconds,
    )


def policy_name(policy: Policy) -> str:
    """Name a function, or the class of another callable."""
    return getattr(policy, "__name__", type(policy).__name__)


class _Match:
    """The first game of each slot. Counting later ones would favour short games."""

    def __init__(self, game: Game, options: Options, games: int) -> None:
        self._game, self._batch = game, game.batch(options, games, "NextStep")
        self.scores, self.largest, self.steps, self.illegal = (
            np.zeros(games, np.int64) for _ in range(4)
        )
        self.truncated = np.zeros(games, np.bool_)
        self.seconds = 0.0

    def play(self, policy: Policy, seed: int) -> Iterator[int]:
        """Step until every game is over, and after each step yield how many are not."""
        running: Any = np.arange(len(self.scores))
        best_rewards = np.zeros(len(running))
        observations, info = self._batch.reset(seed, None, None)
        while len(running):
            masks = info["action_mask"].view(np.bool_)
            chosen = self._ask(policy, row(observations, running), masks[running])
            # The other slots must move too. The engine checks the values.
            actions = masks.argmax(axis=1).astype(chosen.dtype)
            actions[running] = chosen
            observations, rewards, terminated, truncated, info = self._batch.step(actions)

            self.steps[running] += 1
            self.illegal[running] += ~masks[running, chosen.astype(np.intp)]
            best_rewards = np.maximum(best_rewards, rewards)
            over = (terminated | truncated)[running]
            if len(ended := running[over]):
                self.scores[ended] = info["score"][ended]
                self.truncated[ended] = ~terminated[ended]
                last = row(self._batch.boards(), ended)
                self.largest[ended] = self._game.figure(last, best_rewards[ended])
            running = running[~over]
            yield len(running)

    def _ask(self, policy: Policy, observations: Any, masks: NDArray[np.bool_]) -> NDArray[Any]:
        start = time.perf_counter()
        actions = _core.array_of(policy(observations, masks), "actions")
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
    with progress_bar("Playing", games * length, shown=shown) as bar:
        for step, running in enumerate(steps, 1):
            bar.set_postfix_str(f"step {step:,}, {running:,} still running", refresh=False)
            bar.update((games - running) * length + running * (step if limit else 0) - bar.n)
