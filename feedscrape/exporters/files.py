"""The output folder: file names, and writing so that a reader never sees half a file."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

SUFFIXES = {"rss": ".xml", "json": ".json", "atom": ".atom"}
_PRIVATE = re.compile(r"(.+)-([0-9a-f]{32})\.(?:xml|json|atom)")


def file_name(source: str, format_: str, token: str | None = None) -> str:
    return f"{source}-{token}{SUFFIXES[format_]}" if token else source + SUFFIXES[format_]


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def size(self, name: str) -> int | None:
        status = self._status(name)
        return status.st_size if status else None

    def stamp(self, name: str) -> int | None:
        """It changes when the file does. The size alone would not, for a feed of readings that are all alike."""
        status = self._status(name)
        return status.st_size + status.st_mtime_ns if status else None

    def intact(self, stamps: Mapping[str, int | None]) -> bool:
        """Whether these files look as they did when written."""
        return all(self.stamp(name) == stamp for name, stamp in stamps.items())

    def _status(self, name: str) -> os.stat_result | None:
        try:
            return os.stat(f"{self.path}/{name}")  # noqa: PTH116 (called for every file on every run)
        except OSError:
            return None

    def token_of(self, source: str) -> str | None:
        """The unguessable part of a private source's files, so that its address outlives the store."""
        return self._tokens.get(source)

    @cached_property
    def _tokens(self) -> dict[str, str]:
        matches = (_PRIVATE.fullmatch(path.name) for path in sorted(self.path.glob("*-*")))
        return {match[1]: match[2] for match in matches if match}

    def write(self, files: Mapping[str, bytes], remove: Iterable[str] = ()) -> None:
        """A file that holds its bytes already is left alone."""
        for name, data in files.items():
            self._replace(name, data)
        for name in remove:
            (self.path / name).unlink(missing_ok=True)

    def _replace(self, name: str, data: bytes) -> None:
        path, size = self.path / name, self.size(name)
        if size == len(data) and path.read_bytes() == data:
            return
        draft = self.path / f".{name}.tmp"
        try:
            with draft.open("wb") as file:
                file.write(data)
                if size is not None:  # a power cut must not leave less than there was
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(path)
        except OSError:
            draft.unlink(missing_ok=True)
            raise
