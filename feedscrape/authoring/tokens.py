"""Moving the logins and tokens in an address out to environment variables."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from feedscrape.config.secrets import Secrets, looks_like_token
from feedscrape.digests import digest
from feedscrape.fetching import google_news
from feedscrape.markup.addresses import host_of

_SECRET_KEY = re.compile(r"(?:token|key|secret|auth|sig|signature|pass|password|passwd|pwd|jwt)$|^(?:pw|k)$", re.I)
# These name something public, however random they look.
_PUBLIC_KEY = re.compile(r"q|query|search\w*|s|tags?|category|list|(?:channel|playlist)_id|utm_\w+|ceid|url", re.I)
_PUBLIC_PATH = re.compile(r"/(?:channel|playlist)/$|/public/")
_SECRET_PATH = re.compile(r"/(?:token|key|secret|private|auth)/$", re.I)
_PASSWORD = re.compile(r"(?<![^&;])[^&;=]*(?:pass|pw)[^&;=]*=[^&;]+", re.I)
_SHORTEST_IN_PATH = 8  # characters; `/private/feed.xml` holds no token
_WORDS = re.compile(r"[a-z]*(?:[A-Z][a-z]{2,})+\d{0,4}")
_PATH_PART = re.compile(r"[^/.;]+")
_QUERY_PART = re.compile(r"(?:([^&;=]*)=)?([^&;]+)")


@dataclass(slots=True)
class Guarded:
    """An address as a config holds it."""

    text: str  # with ${NAME} in place of each secret
    variables: dict[str, str] = field(default_factory=dict)  # name: value

    @property
    def secrets(self) -> Secrets:
        secrets = {value: f"${{{name}}}" for name, value in self.variables.items()}
        return secrets | {value.partition(":")[2]: "***" for value in secrets if value.partition(":")[2]}


def guard(address: str) -> Guarded:
    """The same address always gives the same text, and feeds of one host that share a token share its variable."""
    address = address.replace("${", "%24{")
    parts, host, guarded = urlsplit(address), host_of(address), Guarded("")
    # A password may be guessable, so its variable is named by what it opens instead.
    account = f"{parts.username} {parts.path} {_PASSWORD.sub('', parts.query)}"

    def variable(kind: str, value: str, identity: str) -> str:
        site = re.sub(r"[^A-Z\d]+", "_", host.removeprefix("www.").upper()).strip("_")
        # Four digits tell two tokens apart, and give no usable part of either away.
        name = (
            f"{site if site[:1].isalpha() else 'FEED'}_{kind}_{digest(parts.netloc.rpartition('@')[2], identity)[:4]}"
        )
        while guarded.variables.setdefault(name := name.upper(), value) != value:
            name += "_2"
        return f"${{{name}}}"

    def in_path(match: re.Match[str]) -> str:
        before = parts.path[: match.start()]
        announced = _SECRET_PATH.search(before) and len(match[0]) >= _SHORTEST_IN_PATH
        secret = announced or (_is_random(match[0]) and not _PUBLIC_PATH.search(before))
        return variable("TOKEN", match[0], match[0]) if secret else match[0]

    def in_query(match: re.Match[str]) -> str:
        key, value = match[1] or "", match[2]
        if not (_SECRET_KEY.search(key) or (_is_random(value) and not _PUBLIC_KEY.fullmatch(key))):
            return match[0]
        identity = account if _PASSWORD.fullmatch(match[0]) else value
        return match[0].removesuffix(value) + variable("TOKEN", value, identity)

    if host != google_news.HOST:
        login, _, server = parts.netloc.rpartition("@")
        netloc = f"{variable('LOGIN', login, account)}@{server}" if login else server
        path, query = _PATH_PART.sub(in_path, parts.path), _QUERY_PART.sub(in_query, parts.query)
        address = parts._replace(netloc=netloc, path=path, query=query).geturl()
    guarded.text = address
    return guarded


def _is_random(part: str) -> bool:
    text = re.sub(r"%[\dA-Fa-f]{2}", "-", part)
    return looks_like_token(text) and not _WORDS.fullmatch(text)
