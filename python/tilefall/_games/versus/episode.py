"""One game of Puyo for two, whose chains are drawn as far as they have run."""

import numpy as np
from numpy.typing import ArrayLike

from tilefall._pictures import Picture
from tilefall._pictures.panel import Panel
from tilefall.puyo import legal_placements

from ..game import Policy
from ..puyo.episode import DealtEpisode
from .game import BUSY, UNPAID, Versus
from .opponent import ask_opponent


class VersusEpisode(DealtEpisode):
    game: Versus
    names = "You", "Opponent"
    """What pictures call the seats."""

    @property
    def is_busy(self) -> bool:
        return self._has(BUSY, -1, seat=0)

    @property
    def outcome(self) -> int:
        """Once the game is over, 1 if the first seat has won, -1 if it has lost, and else 0."""
        return int(np.sign(self.now.reward)) if self.now.moves else -1

    def opponent_action(self, policy: Policy | None) -> ArrayLike:
        """Ask a policy, or with None the engine's random player."""
        if policy is None:
            return self._batch.random_actions()
        return ask_opponent(policy, self._batch, plain=True)

    def panel(self, index: int) -> Panel:
        return self.panels(index)[-1]

    def panels(self, index: int) -> list[Panel]:
        """Draw one of `steps`, last of all, after any frames of a chain that it has passed over.

        A caption says how far each side's chain has run, if any is running.
        """
        index %= len(self.steps)
        panel = super().panel(index)
        assert panel.rival is not None
        own = self._chain(panel, index, seat=0)
        rival = self._chain(panel.rival, index, seat=1)
        panels = []
        for moment in range(max(len(own), len(rival))):
            sides = [frames[min(moment, len(frames) - 1)] for frames in (own, rival)]
            named = zip(self.names, sides, strict=True)
            news = "; ".join(f"{name}: {side.caption}" for name, side in named if side.caption)
            panels.append(sides[0]._replace(rival=sides[1], caption=news, names=self.names))
        return panels

    def frames(self, title: str = "") -> list[Picture]:
        """A frame with no news has the title, or else the score. The last has the result."""
        frames = [
            Picture((panel,), "")._captioned(panel.caption or title or step.caption)
            for index, step in enumerate(self.steps)
            for panel in self.panels(index)
        ]
        if self.now.over:
            own, other = ("You win" if name == "You" else f"{name} wins" for name in self.names)
            frames[-1] = frames[-1]._captioned({1: own, 0: "a draw", -1: other}[self.outcome])
        return frames

    def _chain(self, panel: Panel, index: int, seat: int) -> list[Panel]:
        """An observation shows a field as its chain will leave it. This goes back to the chain."""
        fired = index
        while fired and self._has(UNPAID, fired - 1, seat):
            fired -= 1
        if fired == 0 or self._has(BUSY, fired - 1, seat):
            return [panel]
        before = self.game.side(self.steps[fired - 1].observation, seat)
        action = self.steps[fired].actions[seat]
        legal = legal_placements(before.field, k=self.game.k, colours=self.game.colours)
        if not legal[action]:
            if self.game.illegal_action == "end" or not legal.any():
                return [panel]
            action = int(legal.argmax())  # The first legal action was played in its place.
        links = self.game.trace(before, action)
        if not len(links):
            return [panel]

        frames = []
        for number, link in enumerate(links._frames()[:-1]):  # The landing, then two for each link.
            news = f"link {(number + 1) // 2} of {len(links)}" if number else ""
            frames.append(panel._replace(cells=link.cells, vanishing=link.vanishing, caption=news))
        frames.append(panel)
        if self.game.link_steps == 0:
            return frames
        reached = 2 * (index - fired) // self.game.link_steps
        earlier = 2 * (index - fired - 1) // self.game.link_steps
        return frames[max(0, min(earlier + 1, reached)) : reached + 1]

    def _has(self, status: int, index: int, seat: int) -> bool:
        return bool(self.steps[index].observation["status"][seat, status])
