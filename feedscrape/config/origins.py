"""Where each key of a config was written."""

Key = tuple[str | int, ...]


class Origins(dict[Key, tuple[str, int]]):
    """File and line by key path. For a block of text (`rules: |`), the line is that of the text's first line."""

    def locate(self, *path: str | int) -> tuple[str, int]:
        """The place of a key or, if it was not written out, of the nearest key above it."""
        while path and path not in self:
            path = path[:-1]
        return self.get(path, ("config", 1))

    def where(self, *path: str | int) -> str:
        file, line = self.locate(*path)
        return f"{file}:{line}"
