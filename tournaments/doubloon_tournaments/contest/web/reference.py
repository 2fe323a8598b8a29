"""An OpenAPI document, made ready for a page that needs no script and no network."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    description: str
    needs_token: bool
    query: dict[str, str]
    answer: str


def describe(document: Json) -> tuple[list[Route], dict[str, dict[str, str]]]:
    """The routes; and for each kind of object, the types of its fields."""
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
            answer=_answer(operation["responses"]),
        )
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    ]
    shapes = {
        name: {field: _type(schema) for field, schema in shape["properties"].items()}
        for name, shape in document["components"]["schemas"].items()
    }
    return routes, shapes


def _answer(responses: Json) -> str:
    status = min(responses)
    schema = responses[status].get("content", {}).get("application/json", {}).get("schema")
    return f"{status}, {_type(schema) if schema else 'a file'}"


def _type(schema: Json) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    return f"list of {_type(schema['items'])}" if "items" in schema else str(schema["type"])
