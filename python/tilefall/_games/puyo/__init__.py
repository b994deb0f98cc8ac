"""Puyo for one: the `game` with its options and players, and a person's `session`."""
