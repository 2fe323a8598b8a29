"""Summarizes the OpenAPI document for a documentation page that needs no script and no network."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Route:
    """What the documentation page shows about one route."""

    method: str
    path: str
    description: str
    needs_token: bool
    query: dict[str, str]
    response: str


def describe(document: Json) -> tuple[list[Route], dict[str, dict[str, str]]]:
    """Returns the routes, and the field types of each schema."""
    routes = [
        Route(
            method=method.upper(),
            path=path,
            description=operation["description"],
            needs_token="security" in operation,
            query={
                parameter["name"]: parameter["description"]
                for parameter in operation.get("parameters", ())
                if parameter["in"] == "query"
            },
            response=_describe_response(operation["responses"]),
        )
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    ]
    schemas = {
        name: {field: _type_name(schema) for field, schema in model["properties"].items()}
        for name, model in document["components"]["schemas"].items()
    }
    return routes, schemas


def _describe_response(responses: Json) -> str:
    status = min(responses)
    schema = responses[status].get("content", {}).get("application/json", {}).get("schema")
    return f"{status}, {_type_name(schema) if schema else 'a file'}"


def _type_name(schema: Json) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if "anyOf" in schema:
        return " or ".join(map(_type_name, schema["anyOf"]))
    return f"list of {_type_name(schema['items'])}" if "items" in schema else str(schema["type"])
