"""The JSON Schema of a source file, for editors."""

import json
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from feedscrape.config.models import Source

FILE = "_schema.json"
EDITOR_LINE = f"# yaml-language-server: $schema={FILE}"

_FROM_ENVIRONMENT = {"type": "string", "pattern": r"\$\{\w+\}"}


class _AsTheLoaderReads(GenerateJsonSchema):
    """An editor types YAML's scalars, where the loader reads each as text."""

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def source_schema() -> dict[str, Any]:
    schema = Source.model_json_schema(schema_generator=_AsTheLoaderReads)
    for section in ("Http", "HostOptions"):
        for key in ("delay", "robots"):
            schema["$defs"][section]["properties"][key]["anyOf"].append(_FROM_ENVIRONMENT)
    # A section whose lines are all commented out is simply absent.
    for key in ("filters", "overrides", "output", "http", "notify"):
        schema["properties"][key] = {"anyOf": [schema["properties"][key], {"type": "null"}]}
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema, "title": "feedscrape source"}


def update_schema(records: Path) -> None:
    """Keep the folder's copy in step with this version. Raises OSError."""
    path, data = records / FILE, (json.dumps(source_schema(), indent=2) + "\n").encode()
    if not path.is_file() or path.read_bytes() != data:
        path.write_bytes(data)
