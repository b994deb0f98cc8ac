"""Puyo for two, and its opponents."""

import os
from collections.abc import Mapping, Sequence
from threading import RLock
from typing import Any, ClassVar

import click
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tilefall import _core
from tilefall._pictures import Picture
from tilefall._pictures.panel import Panel
from tilefall._pictures.picture import draw_rivals
from tilefall._seeds import seed_bits
from tilefall.puyo import afterstates

from ..game import DEFAULT_FORM, Caption, Game, Options, Player, Policy
from ..puyo.game import TSU, Puyo, chain

HELD, RELEASED, CARRY, ALL_CLEAR, BUSY, UNPAID = range(6)
"""The columns of a status."""

_MAX_GARBAGE = 1_000_000


def side(seen: Any, which: int) -> dict[str, Any]:
    """Pick the player's own side of default observations, or with 1 the other, as a solo game."""
    return {part: seen[part][..., which, :, :] for part in ("field", "pairs")}


def _beam(
    seen: Any,
    options: Options,
    seed: int,
    width: int = 8,
    depth: int = 5,
    threads: int | None = None,
) -> Any:
    statuses, clocks = seen["status"].reshape(-1, 2, 6).tolist(), seen["clock"].ravel().tolist()
    field, pairs = side(seen, 0).values()
    standings = list(zip(statuses, clocks, strict=True))
    return _core.beam(field, pairs, width, depth, seed, threads, standings)[0]


def _greedy(seen: Any, options: Options, seed: int, threads: int | None = None) -> Any:
    field, pairs = side(seen, 0).values()
    return _core.greedy(field, pairs[..., 0, :], (options["k"], options["colours"]), seed, threads)


def _garbage(given: Any) -> Any:
    if given is None:
        return None
    counts = _core.array_of(given, "garbage")
    if counts.ndim > 2 or counts.shape[-1:] != (2,):
        raise ValueError(f"garbage has shape {counts.shape}, but must have (2,) or (games, 2)")
    for at, count in np.ndenumerate(counts.astype(object)):
        if not (isinstance(count, int | float) and 0 <= count <= _MAX_GARBAGE and count % 1 == 0):
            raise ValueError(
                f"garbage{list(at)} is {count!r}, but must be a whole number from 0 to "
                f"{_MAX_GARBAGE}"
            )
    return counts.reshape(-1, 2).astype(int).tolist()


class _Opposed(_core.Batch):
    """Games whose second seats are played by a policy, or with none at random.

    The policy chooses outside the engine's lock, where it can run Python code and hear Ctrl-C. So
    all that changes the games takes turns under a second lock, and a choice is never out of date.
    """

    policy: Policy | None
    plain: bool
    """Whether the policy takes default observations, whatever form the user's have."""
    locks: dict[int, RLock]
    """One for each process: a forked child must not wait for a thread that it does not have."""

    def _turn(self) -> RLock:
        return self.locks.setdefault(os.getpid(), RLock())

    def set_policy(self, policy: Policy | None, *, plain: bool) -> None:
        with self._turn():
            self.policy = policy
            self.plain = plain

    def step(self, actions: ArrayLike, theirs: ArrayLike | None = None) -> Any:
        if self.policy is None:  # The engine chooses, under its own lock.
            return super().step(actions)
        with self._turn():
            return super().step(actions, self._choose())

    def _choose(self) -> ArrayLike | None:
        if self.policy is None:  # Another thread has just taken it away.
            return None
        seen, masks = self.other_side(self.plain)
        masks[:, 0] |= ~masks.any(axis=1)  # A policy need not cope with a lost game.
        return _core.array_of(self.policy(seen, masks.view(np.bool_)), "opponent")

    def reset(self, *arguments: Any, **keywords: Any) -> tuple[Any, dict[str, Any]]:
        with self._turn():
            return super().reset(*arguments, **keywords)

    def restore(self, *arguments: Any, **keywords: Any) -> None:
        with self._turn():
            super().restore(*arguments, **keywords)


class Versus(Game):
    name, id, headline = "versus", "tilefall/PuyoVersus-v0", Puyo.headline
    players: ClassVar[Mapping[str, Player]] = {
        "beam": Player(_beam, ("depth", "width"), (*TSU,)),
        "greedy": Player(_greedy, ()),
    }
    flags = (
        *Puyo.flags,
        click.option(
            "--opponent", metavar="POLICY", help="Versus: whom to play.  [default: greedy]"
        ),
        click.option(
            "--link-steps",
            type=int,
            metavar="COUNT",
            help="Versus: how long each link of a chain takes.  [default: 2]",
        ),
    )
    start_options: ClassVar = {**Puyo.start_options, "garbage": _garbage}
    evaluation_steps = 500  # Two good players could answer each other for ever.
    evaluation_options: ClassVar[Options] = {"illegal_penalty": 0.0}

    def defaults(self, given: Options) -> Options:
        opponent, names = given.get("opponent", "greedy"), [*self.players, "random", "self"]
        if not (opponent in names if isinstance(opponent, str) else callable(opponent)):
            raise ValueError(f"opponent is {opponent!r}, but must be a function or one of {names}")
        return TSU | {"opponent": opponent, "link_steps": 2}

    def batch(self, options: Options, num_envs: int, autoreset: str | None) -> _core.Batch:
        opponent = options["opponent"]
        if opponent == "self":
            if autoreset is None:
                raise ValueError("opponent is 'self', but a single game must have another player")
            return super().batch(options, num_envs, autoreset)
        sizes = {"num_envs": num_envs, "autoreset_mode": autoreset, "opposed": True}
        batch = _Opposed(self.name, options | sizes, seed_bits(None))
        batch.locks = {}
        self.update(batch, options)
        return batch

    def update(self, batch: _core.Batch, options: Options) -> None:
        opponent = options["opponent"]
        if isinstance(batch, _Opposed) == (opponent == "self"):
            raise ValueError(
                "opponent cannot change to or from 'self': that would change the number of games"
            )
        if not isinstance(batch, _Opposed):
            return
        if callable(opponent):
            batch.set_policy(opponent, plain=False)
        elif opponent == "random":
            batch.set_policy(None, plain=False)
        else:
            batch.set_policy(self.player(opponent, options | DEFAULT_FORM, 0), plain=True)

    def picture(self, observations: Any, channels: int, caption: Caption) -> Picture:
        waiting = observations["status"][..., [HELD, RELEASED]].sum(axis=-1)
        fields, pairs = observations["field"], observations["pairs"]
        return draw_rivals(fields, pairs, waiting, caption=caption, garbage=channels - 1)

    def figure(self, observations: Any, longest_chains: NDArray[np.int64]) -> NDArray[Any]:
        return longest_chains

    def hint(self, observation: Any, mask: NDArray[np.bool_], options: Options) -> int:
        choose = _beam if TSU.items() <= options.items() else _greedy
        return int(choose(observation, options, 1)) if mask[1:].any() else 0  # 0 is the opponent's.

    def frame(self, history: Sequence[Any], options: Options, channels: int) -> Panel:
        """Draw the last of one seat's observations, with any chain as far as it has run."""
        panel = self.picture(history[-1], channels, "")._frame()
        assert panel.rival is not None
        rival = _under_way(panel.rival, history, 1, options)
        return _under_way(panel, history, 0, options)._replace(rival=rival)


def chain_news(frame: Panel, own: str, other: str) -> str:
    """Say how far each side's chain has run, given their names."""
    captions = (own, frame.caption), (other, frame.rival.caption if frame.rival else "")
    return "; ".join(f"{name}: {caption}" for name, caption in captions if caption)


def _under_way(panel: Panel, history: Sequence[Any], which: int, options: Options) -> Panel:
    """An observation shows a field as its chain will leave it. This goes back to the chain."""
    status = history[-1]["status"][which]
    if not status[UNPAID]:
        return panel
    steps = next(n for n, seen in enumerate(history[-2::-1]) if not seen["status"][which, UNPAID])
    before, points = side(history[-2 - steps], which), history[-1 - steps]["status"][which, UNPAID]
    rules = {name: options[name] for name in ("k", "colours")}
    tried = afterstates(before["field"], before["pairs"][0], **rules)
    action = (
        (tried.field == history[-1]["field"][which]).all(axis=(1, 2)) & (tried.score == points)
    ).argmax()
    links = chain(before, int(action), options)
    number = 2 * steps // options["link_steps"]
    _, cells, vanishing, *_ = links._frames()[number]  # The landing, then two for each link.
    caption = f"link {(number + 1) // 2} of {len(links)}" if number else ""
    return panel._replace(cells=cells, vanishing=vanishing, caption=caption)
