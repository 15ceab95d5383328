"""Whether a folder's `scrapy.cfg` names settings for feedscrape, or those of another Scrapy project."""

import configparser
import re
from importlib.util import find_spec
from pathlib import Path

from scrapy.utils.conf import closest_scrapy_cfg, get_config, init_env

from feedscrape.project import Fatal

_TAKES_ALL_OF = re.compile(r"^\s*from\s+([\w.]+)\s+import\s+\*", re.M)


def own_settings() -> str | None:
    """The module that `scrapy.cfg` names, if it builds on ours. It is read, not run, since it may be a stranger's."""
    if not ((cfg := closest_scrapy_cfg()) and Path(cfg).with_name("records").is_dir()):
        return None
    try:
        init_env()  # puts the project's folder on the path
    except (configparser.Error, UnicodeDecodeError) as error:
        raise Fatal(f"{cfg} cannot be read: {error}") from None
    name = get_config().get("settings", "default", fallback=None)
    return name if name and _builds_on_ours(name, None, set()) else None


def _builds_on_ours(name: str, package: str | None, seen: set[str]) -> bool:
    try:
        spec = find_spec(name, package)
    except ImportError:
        return False
    if not (spec and spec.origin and spec.has_location) or spec.name in seen:
        return False
    seen.add(spec.name)
    code = Path(spec.origin).read_text("utf-8-sig", "replace")
    return "feedscrape" in code or any(_builds_on_ours(base, spec.parent, seen) for base in _TAKES_ALL_OF.findall(code))
