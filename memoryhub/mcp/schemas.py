"""JSON Schemas that are short, and that every client can read."""

from typing import Any

from pydantic import BaseModel


def schema_of(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema()
    return _plain({"$ref": model.__name__}, {model.__name__: schema, **schema.pop("$defs", {})})


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Without references, which some clients cannot follow, and without our classes' names and docstrings."""
    if reference := schema.get("$ref"):
        definition = definitions[reference.rpartition("/")[2]]
        schema = {key: value for key, value in definition.items() if key != "description"} | schema
    plain = {key: value for key, value in schema.items() if key not in ("$ref", "title")}
    if "properties" in plain:
        plain["properties"] = {name: _plain(field, definitions) for name, field in plain["properties"].items()}
    if "anyOf" in plain:
        plain["anyOf"] = [_plain(choice, definitions) for choice in plain["anyOf"]]
    if "items" in plain:
        plain["items"] = _plain(plain["items"], definitions)
    return plain
