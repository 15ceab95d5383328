"""A YAML file as a tree that remembers where each value was written.

Every scalar stays text, and the models convert it: YAML's own guesses turn `language: no` into false
and `1:30` into 90.
"""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from feedscrape.config.errors import ConfigError
from feedscrape.config.origins import Key, Origins

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_ADDED_UP = frozenset({"keep", "drop", "exclude", "include", "transforms"})
# With their entries commented out, these are simply absent.
_CONTAINERS = _ADDED_UP | {"records", "fields", "filters", "overrides", "output", "http", "headers", "hosts", "notify"}
_TAKE_SELECTORS = frozenset({"records", "fulltext", "fields", "exclude", "include", "transforms"})
_ID_AS_COMMENT = re.compile(r"\s*(#[A-Za-z_][\w-]*)")
_CURLY_QUOTED = re.compile(r"[“„”]([^“”„]*)[”“]|[‘’]([^‘’]*)’")
_PASTED_SPACE = re.compile(r"^[ \xa0]*(?:-[ \xa0]+)?(?:[\w-]+:[ \xa0]+)?", re.MULTILINE)
_HINTS = {
    "escape": "Put text with backslashes in single quotes.",
    "cannot start any token": "Indent with spaces, not tabs, and put quotes around a value that begins with @, % or `.",
    "tab character": "Indent with spaces, not tabs.",
    "mapping values": "Check the indentation, and put quotes around a value that holds a colon and a space.",
    "alias": "Put quotes around a value that begins with *.",
    "expected ','": "Close the bracket, or put quotes around a value that holds , [ ] { } or ${NAME}.",
    "end of stream": "Close the quotation mark.",
    "another document": "Keep one source in one file.",
}


@dataclass(frozen=True, slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node]"
    file: str
    line: int

    def error(self, message: str) -> ConfigError:
        return ConfigError(f"{self.file}:{self.line}: {message}")

    def get(self, *keys: str) -> "Node | None":
        child = self.value.get(keys[0]) if isinstance(self.value, dict) else None
        return child.get(*keys[1:]) if child and keys[1:] else child

    def members(self) -> "list[Node]":
        return self.value if isinstance(self.value, list) else [self]

    def updated(self, **children: "Node") -> "Node":
        assert isinstance(self.value, dict)
        return replace(self, value=self.value | children)


def read_document(path: Path, shown_as: str) -> Node:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise ConfigError(f"{shown_as}:1: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{shown_as}:{line}: the file is not UTF-8; save it with that encoding") from None
    if "\xa0" in text:  # as copied from a web page
        text = _PASTED_SPACE.sub(lambda match: match[0].replace("\xa0", " "), text)
    try:
        root = yaml.compose(text, _Loader)
        node = _Converter(shown_as, text.splitlines()).convert(root, (), 1) if root else Node({}, shown_as, 1)
    except yaml.YAMLError as error:
        raise _syntax_error(error, shown_as) from None
    except RecursionError:
        raise ConfigError(f"{shown_as}:1: an alias refers to itself") from None
    if not isinstance(node.value, dict):
        raise node.error("expected lines of `key: value`, with a space after the colon, such as `url: https://…`")
    return node


def _syntax_error(error: yaml.YAMLError, file: str) -> ConfigError:
    problem = str(getattr(error, "problem", None) or getattr(error, "reason", "unreadable"))
    # An unclosed quote or bracket is noticed lines after the mistake.
    opened = any(words in problem for words in ("end of stream", "expected ','", "expected ':'"))
    mark = getattr(error, "context_mark" if opened else "problem_mark", None)
    default = "Check the indentation, and put quotes around a value that begins with a symbol."
    hint = next((hint for words, hint in _HINTS.items() if words in problem), default)
    return ConfigError(f"{file}:{mark.line + 1 if mark else 1}: not valid YAML: {problem}. {hint}")


@dataclass
class _Converter:
    file: str
    lines: list[str]

    def convert(self, node: yaml.Node, path: tuple[str, ...], line: int) -> Node:
        if isinstance(node, yaml.MappingNode):
            return Node(self._mapping(node, path), self.file, line)
        if isinstance(node, yaml.SequenceNode):
            return Node([self.convert(child, path, child.start_mark.line + 1) for child in node.value], self.file, line)
        assert isinstance(node, yaml.ScalarNode)
        if node.style in ("|", ">"):
            return Node(node.value, self.file, node.start_mark.line + 2)
        return Node(node.value if node.style else self._unquoted(node, path), self.file, line)

    def _mapping(self, node: yaml.MappingNode, path: tuple[str, ...]) -> dict[str, Node]:
        inherited: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key_node, value_node in node.value:
            key, line = str(key_node.value), key_node.start_mark.line + 1
            child = self.convert(value_node, (*path, key), line)
            if key in own:
                raise child.error(f"`{key}` is already set on line {own[key].line}; keep one of them")
            if key == "<<":
                for base in child.members():
                    inherited = (base.value if isinstance(base.value, dict) else {}) | inherited
            elif child.value != "" or key not in _CONTAINERS:
                own[key] = child
        return inherited | own

    def _unquoted(self, node: yaml.ScalarNode, path: tuple[str, ...]) -> str:
        text: str = "" if node.value in ("~", "null") else node.value
        end = node.end_mark
        may_be_selector = path and path[0] in _TAKE_SELECTORS and text not in ("true", "false") and not text.isdigit()
        if may_be_selector and (lost := _ID_AS_COMMENT.match("".join(self.lines[end.line : end.line + 1]), end.column)):
            selector = f"{text} {lost[1]}".strip()
            raise ConfigError(
                f"{self.file}:{end.line + 1}: YAML reads `{lost[1]}` as a comment; put the selector in quotes, "
                f'"{selector}", or a space after the # of a comment'
            )
        quoted = _CURLY_QUOTED.fullmatch(text)
        return quoted[quoted.lastindex or 0] if quoted else text


def merge(base: Node, over: Node, key: str = "") -> Node:
    """Maps merge key by key; filters and transforms add up; anything else is replaced."""
    if key in _ADDED_UP:
        return replace(over, value=base.members() + over.members())
    if not (isinstance(base.value, dict) and isinstance(over.value, dict)):
        return over
    merged = dict(base.value)
    for name, child in over.value.items():
        merged[name] = merge(merged[name], child, name) if name in merged else child
    return replace(over, value=merged)


def flatten(node: Node, origins: Origins, path: Key = ()) -> Any:
    """The tree as plain values, with the place of each noted in `origins`."""
    origins[path] = (node.file, node.line)
    if isinstance(node.value, dict):
        return {key: flatten(child, origins, (*path, key)) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [flatten(child, origins, (*path, index)) for index, child in enumerate(node.value)]
    return node.value
