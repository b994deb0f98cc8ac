"""Measuring a policy: `run` sets up its `games`, and a `report` or a `match` sums them up."""

from .match import Match
from .report import Evaluation
from .run import evaluate, game_for, policy_name

__all__ = ["Evaluation", "Match", "evaluate", "game_for", "policy_name"]
