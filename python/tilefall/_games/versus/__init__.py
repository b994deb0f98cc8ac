"""Puyo for two: the `game` with its options and players, and a person's `session`."""
