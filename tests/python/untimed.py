"""Hypothesis, set so that neither chance nor a slow machine can fail a test."""

from hypothesis import HealthCheck, settings

untimed = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
