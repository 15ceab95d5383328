"""Mistakes in config files, each with its file, line and likely fix."""

from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from feedscrape.config.origins import Key, Origins
from feedscrape.config.values import suggest

_FIELDS = ("title", "link", "summary", "content", "author", "published", "updated", "image", "categories")
_EXPECTED = {
    "bool_parsing": "must be true or false",
    "bool_type": "must be true or false",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number",
    "string_type": "must be one piece of text; put quotes around text that begins with [ or { or holds a colon",
    "model_type": "must be a map of keys, written `key: value` with a space after the colon",
    "dict_type": "must be a map of keys, written `key: value` with a space after the colon",
    "too_short": "must not be empty",
}


class ConfigError(Exception):
    """A file cannot be used. The message begins with FILE:LINE."""


def explain(error: ValidationError, model: type[BaseModel], data: object, origins: Origins) -> ConfigError:
    """Word pydantic's errors for the person who wrote the file. No value is repeated that could be a secret."""
    messages: dict[Key, str] = {}
    for detail in error.errors():
        path = _written_path(detail["loc"], data)
        last = detail["loc"][-1] if detail["loc"] else ""
        key = ".".join(part for part in path if isinstance(part, str))
        if detail["type"] == "extra_forbidden":
            message = _unknown_key(path, model)
        elif detail["type"] == "missing":
            message = f"`{key}` needs `{last}`"
        elif detail["type"] == "literal_error":
            choices = detail["ctx"]["expected"].replace("'", "")
            hint = suggest(str(detail["input"]), choices.replace(" or ", ", ").split(", "))
            message = f"`{key}`: expected {choices}{hint}"
        elif detail["type"] == "model_type" and key.startswith("filters."):
            message = f"`{key}` must say where to look, as in `{{text: sponsored}}` or `{{title: sponsored}}`"
        elif detail["type"] in _EXPECTED:
            message = f"`{key}` {_EXPECTED[detail['type']]}"
        else:
            message = f"`{key}`: {detail['msg'].removeprefix('Value error, ')}"
        messages.setdefault(path, f"{origins.where(*path)}: {message}")
    return ConfigError("\n".join(messages.values()))


def _written_path(location: Key, data: Any) -> Key:
    """Leave out the steps that pydantic adds for unions and for one value that stands for a list."""
    path = []
    for step in location:
        if (isinstance(data, dict) and step in data) or (isinstance(data, list) and isinstance(step, int)):
            path.append(step)
            data = data[step]  # type: ignore[index]
    return tuple(path)


def _unknown_key(path: Key, model: type[BaseModel]) -> str:
    *parents, key = (part for part in path if isinstance(part, str))
    section = model
    for name in parents:
        section = _sections(section).get(name, section)
    known = _keys(section)
    homes = [name for name, child in _sections(model).items() if key in _keys(child) and child is not section]
    if parents in (["records"], ["fulltext"]) and key in _FIELDS:
        hint = f"; a field's selector belongs under `{parents[0]}.fields`"
    elif parents and key in _keys(model):
        hint = "; it belongs at the top level, not indented"
    elif homes:
        hint = f"; it belongs under `{'` or `'.join(homes)}`"
    else:
        hint = suggest(key, known) or f"; the keys here are {', '.join(known)}"
    return f"unknown key `{key}`{hint}"


def _keys(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items() if not field.exclude]


def _sections(model: type[BaseModel]) -> dict[str, type[BaseModel]]:
    return {name: child for name, field in model.model_fields.items() if (child := _model_in(field.annotation))}


def _model_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
