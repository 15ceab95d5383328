"""Whether a folder's `scrapy.cfg` names settings for feedscrape, or those of another Scrapy project."""

import configparser
import os
import re
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path

from scrapy.utils.conf import closest_scrapy_cfg, get_config, init_env

from feedscrape.project import Fatal

_TAKES_ALL_OF = re.compile(r"^\s*from\s+([\w.]+)\s+import\s+\*", re.M)


def own_settings() -> str | None:
    """The module that `scrapy.cfg` names, if it builds on ours. It is read, not run, since it may be a stranger's."""
    if not ((cfg := closest_scrapy_cfg()) and Path(cfg).with_name("records").is_dir()):
        return None
    project = os.environ.get("SCRAPY_PROJECT", "default")
    try:
        init_env(project)  # puts the project's folder on the path
    except (configparser.Error, UnicodeDecodeError) as error:
        raise Fatal(f"{cfg} cannot be read: {error}") from None
    if not (name := get_config().get("settings", project, fallback=None)):
        if project != "default":
            raise Fatal(f"SCRAPY_PROJECT is {project}, but {cfg} has no such key under [settings].")
        return None
    if not (spec := _find(name)):
        raise Fatal(
            f"{cfg} names the settings module {name}, which cannot be found. "
            "If it is another project's, set SCRAPY_SETTINGS_MODULE=feedscrape.settings."
        )
    return name if _builds_on_ours(spec, set()) else None


def _find(name: str, package: str | None = None) -> ModuleSpec | None:
    try:
        return find_spec(name, package)
    except ImportError:
        return None


def _builds_on_ours(spec: ModuleSpec | None, seen: set[str]) -> bool:
    if not (spec and spec.origin and spec.has_location) or spec.name in seen:
        return False
    seen.add(spec.name)
    code = Path(spec.origin).read_text("utf-8-sig", "replace")
    bases = (_find(name, spec.parent) for name in _TAKES_ALL_OF.findall(code))
    return "feedscrape" in code or any(_builds_on_ours(base, seen) for base in bases)
