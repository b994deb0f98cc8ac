"""What traces and replays share: frames that play in a page and save to a file."""

from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path

import numpy as np

from tilefall._support.files import write_whole

from . import page
from .layout import layout
from .panel import Panel
from .picture import Picture, some_of

_MAX_TILES = 1_000_000
"""The most that a page holds, which keeps it to a few megabytes."""
_MAX_PIXELS = 200_000_000
"""The most that a GIF holds. Pillow keeps them all in memory."""


class Film(ABC):
    """Frames of one size, and the speed to play them at."""

    _fps: float

    @abstractmethod
    def _frames(self) -> list[Panel]: ...

    def save(self, path: str | PathLike[str]) -> None:
        """Write a self-contained `.html` page, or a `.gif`.

        If there are too many frames for the file, it gets evenly spaced ones with their numbers.
        """
        suffix = Path(path).suffix.lower()
        if suffix not in (".html", ".htm", ".gif"):
            raise ValueError(f"path is {str(path)!r}, but must end in .html or .gif")
        frames = self._frames()
        if not frames:
            raise ValueError("the replay has no frames to save")
        if suffix == ".gif":
            from . import raster

            plan = layout(frames)
            most = _MAX_PIXELS // ((plan.width + 100) * (plan.height + 100))
            write_whole(path, raster.animation(_spread(frames, most), self._fps))
        else:
            write_whole(path, page.page(self._player(frames)).encode())

    def _player(self, frames: list[Panel]) -> str:
        most = _MAX_TILES // len(layout(frames).slots)
        return page.player(_spread(frames, most), self._fps)

    def _repr_html_(self) -> str | None:
        frames = self._frames()
        return self._player(frames) if frames else None

    def _picture(self) -> Picture:
        """A few frames side by side, for where nothing can play."""
        frames = self._frames()
        most = 8 if frames and frames[0].cells.size <= 250 else 2
        shown = _spread(frames, most)
        note = some_of(len(shown), len(frames), "frame")
        picked = tuple(number - 1 for number in shown)
        return Picture(tuple(shown.values()), note, _count=len(frames), _picked=picked)

    def __repr__(self) -> str:
        return self._picture().text()


def _spread(frames: list[Panel], most: int) -> dict[int, Panel]:
    """Number the frames from 1, and keep evenly spaced ones, the first and last among them."""
    kept = np.linspace(0, len(frames) - 1, min(most, len(frames))).round().astype(int)
    return {index + 1: frames[index] for index in kept.tolist()}
