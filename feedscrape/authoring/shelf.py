"""The records/ folder as `add` sees it: which addresses it has, and a place for one more."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from feedscrape.authoring import naming
from feedscrape.authoring.choosing import web_address
from feedscrape.authoring.finding import Found
from feedscrape.authoring.tokens import Guarded, guard
from feedscrape.authoring.writing import ADDED_FROM, config_text
from feedscrape.config.documents import read_document
from feedscrape.config.errors import ConfigError
from feedscrape.config.loader import Catalog
from feedscrape.config.schema import update_schema
from feedscrape.config.secrets import VARIABLE, redact
from feedscrape.markup.addresses import canonical
from feedscrape.markup.parsing import one_line
from feedscrape.project import Fatal


@dataclass(slots=True)
class Added:
    name: str
    url: Guarded
    problem: str | None  # why it is a draft


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        catalog = Catalog(folder)
        self._taken = {name.lower() for name in catalog.all_names}
        self._holders: dict[str, str] = {}
        self._ready = False
        for name in catalog.names:
            for key in chain.from_iterable(map(_keys_in, catalog.paths(name))):
                self._holders.setdefault(key, name)

    def holder(self, address: str) -> str | None:
        """The source that has this address, or was added from it."""
        return self._holders.get(_key(guard(address).text))

    def check_name(self, name: str) -> None:
        if objection := naming.objection(name):
            raise Fatal(f"A source cannot be named `{name}`: {objection}.")
        if name.lower() in self._taken:
            raise Fatal(f"records/{name}.yaml exists already, and is left as it is. Choose another --name.")

    def add(
        self,
        found: Found,
        origin: str,
        *,
        name: str | None = None,
        title: str | None = None,
        browser: str | None = None,
    ) -> Added:
        """Write the config of what was found at `origin`. `title` is the user's own."""
        url, given, page = guard(found.url), guard(origin), found.page
        secrets = given.secrets | url.secrets
        if page.problem:
            page = replace(page, problem=replace(page.problem, text=redact(page.problem.text, secrets)))
        title = title and one_line(VARIABLE.sub("", redact(title, secrets)))
        own_title = VARIABLE.sub("", redact(page.title or "", secrets))
        name = name or naming.free_name(_wishes(url.text, title, own_title), self._taken)
        text = config_text(
            url.text, page, origin=given.text, title=title if title != page.title else None, browser=browser
        )
        self._create(f"{name}.yaml", text)
        self._taken.add(name.lower())
        self._holders |= dict.fromkeys((_key(url.text), _key(given.text)), name)
        return Added(name, url, page.problem.text if page.problem else None)

    def _create(self, file: str, text: str) -> None:
        try:
            if not self._ready:
                self.folder.mkdir(exist_ok=True)
                update_schema(self.folder)
                self._ready = True
            with (self.folder / file).open("x", encoding="utf-8", newline="\n") as config:
                config.write(text)
        except OSError as error:
            raise Fatal(f"Cannot write records/{file}: {error.strerror}.") from None


def _wishes(address: str, title: str | None, own_title: str) -> Sequence[str]:
    by_address = naming.from_address(VARIABLE.sub("", address))
    headline = re.split(r" [|–—·»-] ", own_title)[0]
    return [title] if title and naming.slug(title) else by_address or [headline]


def _key(address: str) -> str:
    """`canonical` leaves the login out, but two people's feeds may differ in nothing else."""
    return " ".join([canonical(address), *VARIABLE.findall(address)])


def _keys_in(path: Path) -> Iterator[str]:
    """Read without the loader, since a config that lacks its variables still holds its address."""
    try:
        url = read_document(path, path.name).get("url")
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
    except (ConfigError, OSError):
        return
    written = [line.removeprefix(ADDED_FROM).strip() for line in lines if line.startswith(ADDED_FROM)]
    for text in (*(str(member.value) for member in (url.members() if url else ())), *written):
        yield _key(text)
        expanded = VARIABLE.sub(lambda variable: os.environ.get(variable[1], variable[0]), text)
        if address := web_address(expanded):
            yield _key(guard(address).text)
