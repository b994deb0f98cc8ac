"""Measuring a policy: `run` plays it, `report` sums it up, and `policies` has the built-in ones."""

from .policies import built_in, home_game
from .report import Evaluation
from .run import evaluate

__all__ = ["Evaluation", "built_in", "evaluate", "home_game"]
