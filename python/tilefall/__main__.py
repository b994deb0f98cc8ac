"""`python -m tilefall` is the `tilefall` command."""

from ._cli import main

if __name__ == "__main__":
    main()
