"""The n-tuple `network`, its `tuples`, the `file` that holds it, and a `downgrade` for search."""

from .network import NTuple

__all__ = ["NTuple"]
