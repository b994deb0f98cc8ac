"""Boards to look at: as text, as SVG and as pixels."""

from .picture import Picture, draw

__all__ = ["Picture", "draw"]
