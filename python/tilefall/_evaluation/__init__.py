"""Measuring a policy: `run` sets up its `games`, and a `report` or a `match` sums them up."""

from tilefall._support.formats import publish

from .match import Match
from .report import Evaluation
from .run import evaluate, game_for, policy_name

__all__ = ["Evaluation", "Match", "evaluate", "game_for", "policy_name"]


publish("tilefall", Evaluation, Match, evaluate)
