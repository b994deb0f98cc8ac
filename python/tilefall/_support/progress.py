"""Telling a notebook from a terminal, and showing progress in both."""

import shutil
import sys
from threading import RLock
from typing import Any


def notebook() -> Any:
    """Return the IPython shell if it runs a notebook, and else None."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return shell if hasattr(shell, "kernel") else None


def progress_bar(label: str, total: int, *, shown: bool = True) -> Any:
    """Make a tqdm bar that appears once the work has taken a moment, and only if someone looks."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        # With tqdm's own thread and its lock between processes, forking would be unsafe.
        monitor_interval = 0
        _lock = RLock()

    # A notebook paints standard error red.
    file = sys.stdout if notebook() else sys.stderr
    columns, rows = shutil.get_terminal_size()  # tqdm draws nothing if a terminal reports no size.
    return Bar(
        desc=label,
        total=total,
        file=file,
        disable=not (shown and (notebook() or (file and file.isatty()))),
        ncols=columns - 1,
        nrows=rows,
        delay=0.5,
        miniters=0,
        bar_format="{desc}: {percentage:3.0f}%|{bar:24}| {elapsed}{postfix}",
    )
