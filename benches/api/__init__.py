"""tilefall's Python API beside the reference, numba and other packages. See `make bench`."""
