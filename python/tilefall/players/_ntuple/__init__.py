"""The n-tuple `network`, its `tuples`, and the `file` that holds it."""

from .network import NTuple

__all__ = ["NTuple"]
