"""Values that many jobs are given."""

import pickle
import secrets
from functools import lru_cache
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Parcel(Generic[T]):
    """Pickled once, and unpickled once by each worker, which so keeps whatever the value caches."""

    def __init__(self, value: T) -> None:
        # The token keeps an equal value of another run from finding those caches.
        self._data = pickle.dumps((value, secrets.token_bytes(8)), pickle.HIGHEST_PROTOCOL)

    def open(self) -> T:
        value: T = _unpickled(self._data)
        return value


@lru_cache(maxsize=256)  # more than the sources whose articles are in flight
def _unpickled(data: bytes) -> Any:
    return pickle.loads(data)[0]
