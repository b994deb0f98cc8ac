"""Puyo for two."""
