"""A fast, exact engine for falling-tile and sliding-tile puzzles."""
