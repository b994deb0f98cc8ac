"""What a skilled user would write in numba instead: plain loops, each tuned for its one job."""
