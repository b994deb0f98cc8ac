"""Importing one module whenever another is imported."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType


def import_after(leader: str, follower: str) -> None:
    """Import `follower` as soon as the program has imported `leader`, which may be now.

    wrapt has such a hook, but takes longer to import than Gymnasium does.
    """
    if leader in sys.modules:
        import_module(follower)
    else:
        sys.meta_path.insert(0, _Hook(leader, follower))


class _Hook:
    """Lets the other finders find the leader, and adds a step to its loading."""

    def __init__(self, leader: str, follower: str) -> None:
        self._leader = leader
        self._follower = follower

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self._leader:
            return None
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in others)
        spec = next(filter(None, specs), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_follow(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == self._leader:  # One loader may serve a whole archive.
                import_module(self._follower)

        spec.loader.exec_module = execute_and_follow  # type: ignore[method-assign]
        return spec
