"""What keeps stored things readable: numbered formats, and names that stay."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from tilefall import _core


class Format(NamedTuple):
    """A kind of stored data. To change its layout, append the step from the last one.

    >>> Format("list", (sorted, tuple)).current(1, [2, 1])
    (1, 2)
    """

    name: str
    upgrades: tuple[Callable[[Any], Any], ...] = ()
    """The first takes data of version 1 to version 2, and so on."""

    @property
    def version(self) -> int:
        """The version that is written."""
        return len(self.upgrades) + 1

    def current(self, version: object, data: Any) -> Any:
        """Bring data of any earlier version up to date."""
        if not isinstance(version, int) or not 1 <= version <= self.version:
            raise ValueError(
                f"the {self.name} has format {version!r}, but tilefall {_core.VERSION} reads up to "
                f"{self.version}: it is damaged, or from a newer release (then upgrade tilefall)"
            )
        for upgrade in self.upgrades[version - 1 :]:
            data = upgrade(data)
        return data


def publish(module: str) -> None:
    """Have a module's exports pickle under their names there, so that their code may move."""
    names = vars(sys.modules[module])
    for thing in filter(callable, map(names.__getitem__, names["__all__"])):
        thing.__module__ = module
