"""Measuring a policy: `run` plays it, and `report` sums it up."""

from .report import Evaluation
from .run import evaluate, policy_name

__all__ = ["Evaluation", "evaluate", "policy_name"]
