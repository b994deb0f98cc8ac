"""tilefall's Python API beside the naive reference and other packages. See `make bench`."""
