"""A user's folder and the `FEEDSCRAPE_*` settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self


class Fatal(Exception):
    """The command cannot work at all. The message is for the user; the exit status is 2."""


class SettingValues(Protocol):
    def get(self, name: str, /) -> Any: ...


@dataclass(frozen=True, slots=True)
class Project:
    root: Path
    output: Path
    state: Path
    community_rules: Path
    base_url: str = ""  # where `output` is served, ending in a slash
    rules_repo: str = ""
    rules_refresh_hours: float = 0
    smtp_url: str = ""
    timeout: float = 20  # seconds

    @property
    def records(self) -> Path:
        return self.root / "records"

    def shown(self, path: Path) -> str:
        """A path as the user would write it."""
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    @classmethod
    def from_settings(cls, settings: SettingValues) -> Self:
        def text(name: str) -> str:
            return str(settings.get(f"FEEDSCRAPE_{name}") or "").strip()

        def number(name: str) -> float:
            try:
                return float(text(name) or 0)
            except ValueError:
                raise Fatal(f"FEEDSCRAPE_{name} must be a number, not {text(name)}") from None

        root = find_root(Path.cwd())
        state = root / Path(text("STATE_DIR")).expanduser()
        base_url = text("BASE_URL")
        if base_url and not base_url.startswith(("http://", "https://")):
            raise Fatal("FEEDSCRAPE_BASE_URL must begin with http:// or https://")
        if not (timeout := number("TIMEOUT")) > 0:
            raise Fatal("FEEDSCRAPE_TIMEOUT must be a number of seconds above 0")
        return cls(
            root=root,
            output=root / Path(text("OUTPUT_DIR")).expanduser(),
            state=state,
            community_rules=root / Path(text("RULES_DIR")).expanduser() if text("RULES_DIR") else state / "rules",
            base_url=base_url and base_url.rstrip("/") + "/",
            rules_repo=text("RULES_REPO"),
            rules_refresh_hours=number("RULES_REFRESH_HOURS"),
            smtp_url=text("SMTP_URL"),
            timeout=timeout,
        )


def find_root(start: Path) -> Path:
    """The nearest folder that holds `scrapy.cfg`, unless `start` itself holds `records/`."""
    if (start / "records").is_dir():
        return start
    return next((path for path in (start, *start.parents) if (path / "scrapy.cfg").exists()), start)
