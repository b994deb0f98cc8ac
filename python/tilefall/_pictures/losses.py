"""The picture of a review."""

from .charts import Losses

__all__ = ["Losses"]
