"""Mistakes that involve more than one key or file."""

from collections.abc import Mapping

from feedscrape.config.documents import Node
from feedscrape.config.errors import ConfigError
from feedscrape.config.models import Condition, Source
from feedscrape.config.secrets import is_harmless
from feedscrape.config.values import suggest


def check_defaults(node: Node) -> None:
    for key in ("url", "merge", "extends"):
        if found := node.get(key):
            raise found.error(f"`{key}` cannot be a default; put it in a source's own file")
    headers = node.get("http", "headers")
    for name, header in headers.value.items() if headers and isinstance(headers.value, dict) else ():
        if not is_harmless(name):
            raise header.error(f"`{name}` would be sent to every site; put it under `http.hosts.HOST.headers`")


def check_source(source: Source) -> None:
    if not source.url and not source.merge:
        raise ConfigError(f"{source.where()}: a source needs `url` or `merge`; begin the name of other files with _")
    if source.url and source.merge:
        raise ConfigError(f"{source.where('merge')}: use either `url` or `merge`, not both")
    for verdict, conditions in source.filters:
        for index, condition in enumerate(conditions):
            for key in condition.model_extra:
                _check_extra_field(source, key, ("filters", verdict, index, key))


def _check_extra_field(source: Source, key: str, path: tuple[str | int, ...]) -> None:
    """A misspelt filter key would be taken for an extra field, and match nothing in silence."""
    extra = ["contributors", *(source.records.fields if source.records else ())]
    if key in extra:
        return
    known = [*Condition.model_fields, *extra]
    hint = suggest(key, known)
    file, _ = source.origins.locate(*path)
    # A shared file or a merge may name a field that only other sources have.
    if hint or not (source.merge or "/_" in file):
        raise ConfigError(f"{source.where(*path)}: unknown filter key `{key}`{hint or '; use ' + ', '.join(known)}")


def check_merge(source: Source, names: list[str], merges: Mapping[str, Source]) -> None:
    for index, member in enumerate(source.merge):
        where = source.where("merge", index)
        if member not in names:
            raise ConfigError(f"{where}: there is no source named `{member}`{suggest(member, names)}")
        if member in merges:
            raise ConfigError(f"{where}: `{member}` is itself a merge; list its members here")
