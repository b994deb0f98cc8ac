"""Puyo for one, and what Puyo for two shares with it."""
