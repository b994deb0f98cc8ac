"""2048: the `game` with its options and players, and the `session` in which a person plays."""
