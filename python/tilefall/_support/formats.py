"""What keeps stored things readable: numbered formats, and names that stay."""

import copyreg
import sys
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple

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

    def check(self, version: object) -> int:
        """Refuse a version that this release cannot read."""
        if not isinstance(version, int) or not 1 <= version <= self.version:
            raise ValueError(
                f"the {self.name} has format {version!r}, but tilefall {_core.VERSION} reads up to "
                f"{self.version}: it is damaged, or from a newer release (then upgrade tilefall)"
            )
        return version

    def current(self, version: object, data: Any) -> Any:
        """Bring data of any earlier version up to date."""
        for upgrade in self.upgrades[self.check(version) - 1 :]:
            data = upgrade(data)
        return data


class Versioned:
    """Pickles as its attributes and the version of `_format`. A pickle with none has version 1."""

    _format: ClassVar[Format]

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "format": self._format.version}

    def __setstate__(self, state: dict[str, object]) -> None:
        version = state.pop("format", 1)
        vars(self).update(self._format.current(version, state))


def publish(module: str, *exports: object) -> None:
    """Have exports pickle under their names in `module`, so that their code may move.

    By default they are all that it has loaded of its `__all__`. A class keeps its own `__module__`,
    which is how `inspect` finds its source.
    """
    loaded = vars(sys.modules[module])
    for export in exports or map(loaded.get, loaded["__all__"]):
        if isinstance(export, type):
            copyreg.pickle(export, partial(_reduce, f"{module}:{export.__name__}"))
        elif callable(export):
            export.__module__ = module


def _reduce(public_name: str, instance: object) -> str | tuple[Any, ...]:
    """Pickle an instance in the default way, but with a name in place of its class."""
    reduced = instance.__reduce_ex__(2)
    if isinstance(reduced, str) or reduced[0].__name__ != "__newobj__":
        return reduced  # The class has a way of its own.
    _, (_, *arguments), *state = reduced
    return new_instance, (public_name, *arguments), *state


def new_instance(public_name: str, *arguments: object) -> object:
    """Start to unpickle an instance. Pickles name this function, so it must stay here."""
    kind = resolve_name(public_name)
    return kind.__new__(kind, *arguments)
