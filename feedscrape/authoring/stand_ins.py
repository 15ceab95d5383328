"""Harmless values for `${NAME}`, so that configs load and snapshots replay where the secrets are absent."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from feedscrape.config.documents import Node, read_document
from feedscrape.config.errors import ConfigError
from feedscrape.config.loader import READ_ENVIRONMENT, Catalog
from feedscrape.config.models import Source
from feedscrape.config.secrets import VARIABLE, Secrets, combined

_ADDRESS_KEYS = ("url", "proxy", "webhook", "failures")
_SETTINGS = {"delay": "0", "robots": "true", "encoding": "utf-8"}  # no page repeats these as a secret
_SHORTEST_PART = 6  # characters; a shorter piece of a secret turns up by chance
_VALUE_IN_SECRET = re.compile(r"(?:=|^(?:Bearer|Basic|Token) )([^&;#\s]+)", re.IGNORECASE)


def stand_ins(records: Path) -> dict[str, str]:
    """For each variable that the configs read, a value of the kind that its place needs."""
    values: dict[str, str] = {}
    catalog = Catalog(records)
    for path in (path for name in catalog.all_names for path in catalog.paths(name)):
        with suppress(ConfigError, OSError):  # the loader reports it
            document = read_document(path, path.name) if b"$" in path.read_bytes() else Node({}, "", 1)
            for section in READ_ENVIRONMENT:
                for key, text in _scalars(section, document.get(section)):
                    for match in VARIABLE.finditer(text):
                        values.setdefault(match[1], _fitting(match[1], key, text[: match.start()], text[match.end() :]))
    return values


def _scalars(key: str, node: Node | None) -> Iterator[tuple[str, str]]:
    if node is None:
        return
    if isinstance(node.value, str):
        yield key, node.value
    elif isinstance(node.value, list):
        for member in node.value:
            yield from _scalars(key, member)
    else:
        for name, child in node.value.items():
            yield from _scalars(name, child)


def _word(name: str) -> str:
    return "stand-in-" + name.lower().replace("_", "-").strip("-")[:50]


def _fitting(name: str, key: str, before: str, after: str) -> str:
    if key in _ADDRESS_KEYS and not before:
        return f"https://{_word(name)}.invalid" + "/" * (after[:1] not in ("/", ":"))
    if key == "email" and "@" not in before + after:
        return f"{_word(name)}@example.invalid"
    if re.search(r"://[^/]*:$", before) and "@" not in after:
        return "8080"
    return _SETTINGS.get(key, _word(name))


def disguise(
    sources: Sequence[Source], real: Mapping[str, str], usual: Mapping[str, str]
) -> tuple[dict[str, str], Secrets]:
    """The variables under which these sources are replayed, and what to swap in their pages to match.

    `usual` is from `stand_ins`. An address keeps its site, so that the site's rules still apply.
    """
    environment: dict[str, str] = {}
    swaps: Secrets = {}
    secrets = combined(source.secrets for source in sources)
    urls = [url for source in sources for url in source.url]
    for name in sorted({name for placeholder in secrets.values() for name in VARIABLE.findall(placeholder)}):
        value, word = real[name].strip(), _word(name)
        environment[name] = usual.get(name, word)
        if environment[name] in _SETTINGS.values():
            continue
        parts = [secret for secret, placeholder in secrets.items() if placeholder == f"${{{name}}}"]
        parts += [part for part in _VALUE_IN_SECRET.findall(value) if len(part) >= _SHORTEST_PART]
        swaps |= {part: f"{word}-{number}" for number, part in enumerate(dict.fromkeys(parts))}
        if "://" in value and any(url.startswith(value) for url in urls) and urlsplit(value)[2:4] > ("/", ""):
            environment[name], paths = _on_same_site(value, word)
            swaps |= paths
        swaps[value] = environment[name]
    return environment, dict.fromkeys((text for text, mark in secrets.items() if mark == "***"), "stand-in") | swaps


def _on_same_site(address: str, word: str) -> tuple[str, Secrets]:
    """The folder is swapped too, so that relative links lead to the pages that were saved for them."""
    parts = urlsplit(address)
    folder, _, file = parts.path.rpartition("/")
    swaps = {f"{folder}/": f"/{word}/"} if len(folder) >= _SHORTEST_PART else {}
    path = swaps.get(f"{folder}/", f"{folder}/") + word * bool(file or parts.query)
    if len(own := parts.path + "?" * bool(parts.query) + parts.query) >= _SHORTEST_PART:
        swaps[own] = path
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}", swaps
