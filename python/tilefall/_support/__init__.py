"""Plumbing that knows nothing of any game."""
