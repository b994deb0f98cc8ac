"""One game of Puyo for two, whose chains are drawn as far as they have run."""

from collections.abc import Iterator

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
    """What captions call the seats."""

    @property
    def is_busy(self) -> bool:
        return bool(self.now.observation["status"][0, BUSY])

    def opponent_action(self, policy: Policy | None) -> ArrayLike:
        """Ask a policy, or with None the engine's random player."""
        if policy is None:
            return self._batch.random_actions()
        return ask_opponent(policy, self._batch, plain=True)

    def panel(self, index: int) -> Panel:
        """Draw one of `steps`. The caption says how far each side's chain has run, if any is."""
        panel = self.game.picture(self.steps[index].observation, "")._frame()
        assert panel.rival is not None
        own = self._with_chain(panel, index, seat=0)
        rival = self._with_chain(panel.rival, index, seat=1)
        sides = zip(self.names, (own, rival), strict=True)
        news = "; ".join(f"{name}: {side.caption}" for name, side in sides if side.caption)
        return own._replace(rival=rival, caption=news)

    def frame(self, index: int, usual_caption: str) -> Picture:
        panel = self.panel(index)
        return Picture((panel,), "")._captioned(panel.caption or usual_caption)

    def _frames(self) -> Iterator[Picture]:
        for index, step in enumerate(self.steps):
            yield self.frame(index, step.caption)

    def _with_chain(self, panel: Panel, index: int, seat: int) -> Panel:
        """An observation shows a field as its chain will leave it. This goes back to the chain."""
        if not self._is_chaining(index, seat):
            return panel
        fired = index
        while self._is_chaining(fired - 1, seat):
            fired -= 1
        before = self.game.side(self.steps[fired - 1].observation, seat)
        action = self.steps[fired].actions[seat]
        legal = legal_placements(before.field, k=self.game.k, colours=self.game.colours)
        if not legal[action]:  # The first legal action was played in its place.
            action = int(legal.argmax())
        links = self.game.trace(before, action)

        number = 2 * (index - fired) // self.game.link_steps
        frame = links._frames()[number]  # The landing, then two for each link.
        caption = f"link {(number + 1) // 2} of {len(links)}" if number else ""
        return panel._replace(cells=frame.cells, vanishing=frame.vanishing, caption=caption)

    def _is_chaining(self, index: int, seat: int) -> bool:
        return bool(self.steps[index].observation["status"][seat, UNPAID])
