"""Extension points, through which a lower layer uses what the game plugins above it provide."""

from collections.abc import Callable, Iterator, Mapping

type Loader[T] = Callable[[], T]
"""Written `lambda: name`, where name is a `lazy import`. The first call imports its module."""


class Registry[T](Mapping[str, T]):
    """Values by key, in order of registration. Only reading a value calls its loader."""

    def __init__(self) -> None:
        self._loaders: dict[str, Loader[T]] = {}

    def register_loader(self, key: str, loader: Loader[T]) -> None:
        if key in self._loaders:
            raise ValueError(f"The key {key!r} is already registered.")
        self._loaders[key] = loader

    def __getitem__(self, key: str) -> T:
        return self._loaders[key]()

    def __contains__(self, key: object) -> bool:
        return key in self._loaders

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaders)

    def __len__(self) -> int:
        return len(self._loaders)
