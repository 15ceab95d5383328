"""`${NAME}` values and passwords: reading them, and keeping them out of what we write."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from html import escape
from typing import Any
from urllib.parse import unquote, urlsplit

from feedscrape.config.documents import Node

Secrets = dict[str, str]  # a secret: what to write in its place

VARIABLE = re.compile(r"\$\{(\w+)\}")
_PASSWORD = re.compile(r"://[^/@:\s]*:([^/\s]+)@")
_USERINFO = re.compile(r"(?<=://)[^/?#\s<>]+@")
_HOST = re.compile(r"(?:https?://)?(?:localhost|(?:[a-z\d-]+\.)+(?:[a-z]{2,12}|\d{1,3}))(?::\d+)?/?")
_SHORTEST_TOKEN = 6  # characters; shorter values turn up by chance
_LONGEST_WORD = 11  # letters; a value this short may be an ordinary word of an article


def expand(node: Node, environment: Mapping[str, str], secrets: Secrets) -> Node:
    """Put in the value of each `${NAME}` below `node`, and note it in `secrets`."""
    if isinstance(node.value, dict):
        return replace(node, value={key: expand(child, environment, secrets) for key, child in node.value.items()})
    if isinstance(node.value, list):
        return replace(node, value=[expand(child, environment, secrets) for child in node.value])

    def value_of(match: re.Match[str]) -> str:
        if not (value := environment.get(match[1], "").strip()):
            raise node.error(f"the environment variable {match[1]} is not set; set it where the job runs")
        secrets.update(dict.fromkeys([value, *_tokens_in(value)], match[0]))
        return value

    text = VARIABLE.sub(value_of, node.value)
    for password in _PASSWORD.findall(text):
        secrets.setdefault(password, "***")
    return replace(node, value=text)


def _tokens_in(value: str) -> Iterator[str]:
    """When a variable holds a whole address or cookie, the secret is a part that may turn up alone."""
    if "://" in value or "=" in value or " " in value:
        after_host = re.sub(r"^\w+://[^/?]*", "", value)
        yield from filter(looks_like_token, re.split(r"[/?&=;#.\s]", after_host))
        yield from (part for part in re.findall(r"(?i)(?:token|key|secret|auth|sig\w*)=([^&;#\s]+)", after_host))


def looks_like_token(part: str) -> bool:
    """Whether a piece of an address is random-looking, as a slug or a number is not."""
    runs = re.findall(r"[A-Za-z]+|\d+", part)
    longest = max(map(len, re.split(r"[-_+%]", part)))
    mixed = sum(run.isdigit() for run in runs) >= 2 or len(re.findall(r"[a-z][A-Z]", part)) >= 3
    return len(part) >= 10 and longest >= 8 and mixed


def combined(each: Iterable[Secrets]) -> Secrets:
    return {secret: name for secrets in each for secret, name in secrets.items()}


@cache
def _pattern(secret: str, *, whole: bool) -> re.Pattern[str]:
    """A secret in any spelling, since each program escapes its own choice of characters.

    With `whole`, only as a whole part of an address.
    """
    spellings = "|".join("".join(map(_ways_to_write, text)) for text in dict.fromkeys((secret, unquote(secret))))
    return re.compile(rf"(?<=[=/])(?:{spellings})(?![\w-])" if whole else spellings)


def _ways_to_write(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    escaped = "".join(f"%{byte:02x}" for byte in character.encode(errors="surrogateescape"))
    ways = dict.fromkeys((escaped.upper(), escaped, escape(character), character.replace(" ", "+"), character))
    return f"(?:{'|'.join(map(re.escape, ways))})"


def redact(text: str, secrets: Secrets) -> str:
    return _USERINFO.sub("", replace_secrets(text, secrets))


def replace_secrets(text: str, secrets: Secrets) -> str:
    """`redact` for a whole document, in which what looks like a login may be code or data."""
    for secret in sorted(secrets, key=len, reverse=True):
        pattern = _pattern(secret, whole=len(secret) < _SHORTEST_TOKEN)
        text = secrets[secret].join(pattern.split(text))
    return text


def cleaned(value: Any, clean: Callable[[str], str]) -> Any:
    """A JSON value with `clean` applied to all its text."""
    if isinstance(value, dict):
        return {clean(key): cleaned(inner, clean) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [cleaned(inner, clean) for inner in value]
    return clean(value) if isinstance(value, str) else value


def public_address(address: str | None, secrets: Secrets) -> str | None:
    """An address that we may publish: without its password, and cut back to the site if it holds a token."""
    if address is None or not secrets:
        return address
    address = _USERINFO.sub("", address)
    tokens = {secret: name for secret, name in secrets.items() if not _HOST.fullmatch(secret)}
    if redact(address, tokens) == address:
        return address
    parts = urlsplit(address)
    site = f"{parts.scheme}://{parts.netloc}/"
    return site if redact(site, tokens) == site else None


def repeated_in(documents: Collection[bytes], secrets: Secrets) -> Secrets:
    """The secrets that finished feeds would give away."""
    return {secret: name for secret, name in secrets.items() if any(_repeats(data, secret) for data in documents)}


def _repeats(document: bytes, secret: str) -> bool:
    if len(secret) < _SHORTEST_TOKEN or _HOST.fullmatch(secret):
        return False
    # A value that could be a word counts only as a whole part of an address.
    word = secret.isalpha() and len(secret) <= _LONGEST_WORD
    return re.search(_pattern(secret, whole=word).pattern.encode(errors="surrogateescape"), document) is not None


def is_harmless(header: str) -> bool:
    """Whether a header may go to any host."""
    return header.lower() in ("user-agent", "referer") or header.lower().startswith("accept")
