"""Measuring a policy: `run` plays it, `report` sums it up, and `policies` has the built-in ones."""

from .policies import Policy, built_in, home_game, policy_name
from .report import Evaluation
from .run import evaluate

__all__ = ["Evaluation", "Policy", "built_in", "evaluate", "home_game", "policy_name"]
