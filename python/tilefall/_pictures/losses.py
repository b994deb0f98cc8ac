"""The picture of a review."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import palette, svg
from .layout import MARGIN, Card, arrange, paragraph
from .picture import Picture
from .shapes import Box

_HEIGHT = 90
_LEAST_PITCH = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Losses(Picture):
    """Some boards and, except in text, a bar for each move. Moves too close together share one."""

    _losses: NDArray[np.float64]
    _axis: str

    def _repr_html_(self) -> str:
        return svg.image(self._card(), self._title)

    def _card(self) -> Card:
        card = arrange(self._panels, self._title, batch=True)
        if not self._losses.any():
            return card
        well = Box(MARGIN, card.height, card.width - 2 * MARGIN, _HEIGHT, 8, palette.WELL)
        room = card.width - 4 * MARGIN
        stretches = np.array_split(self._losses, min(len(self._losses), room // _LEAST_PITCH))
        pitch = room / len(stretches)
        scale = (_HEIGHT - 2 * MARGIN) / self._losses.max()
        floor = card.height + _HEIGHT - MARGIN
        shapes = [well]
        for place, stretch in enumerate(stretches):
            size = max(1, round(stretch.max() * scale))
            colour = palette.colour(1) if stretch.any() else palette.EDGE
            shapes.append(Box(2 * MARGIN + pitch * place, floor - size, pitch - 1, size, 0, colour))
        top = card.height + _HEIGHT + 4
        axis, bottom = paragraph(self._axis, card.width / 2, top, room, palette.MUTED)
        return card._replace(height=bottom + 6, lines=[*card.lines, *axis], shapes=shapes)
