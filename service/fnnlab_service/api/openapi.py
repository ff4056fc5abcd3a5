"""The OpenAPI document, from the same declarations and models that check each request."""

import inspect
import re
from collections.abc import Iterator
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from flask_restx import Api
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from fnnlab_service.api.access import EVERYONE
from fnnlab_service.api.endpoint import Operation
from fnnlab_service.api.uploads import UploadedFile
from fnnlab_service.delivery.messages import MESSAGES
from fnnlab_service.http.problems import PROBLEM_JSON
from fnnlab_service.http.replies import JSON, PREFIX
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.replies import Problem

Schema = dict[str, Any]
References = dict[Any, Schema]

PATH_PARAMETER = re.compile(r"<(\w+)>")
PATH_EXAMPLES = {
    "dataset_id": "penguins",
    "epoch": "last",
    "lesson_id": "ce-vs-mse",
    "topic_id": "lasso",
}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Sending the same request with the same key again gives the first reply.",
    "schema": {"type": "string"},
}


def document(api: Api) -> Schema:
    methods = list(_methods(api))
    used: dict[tuple[type[BaseModel], JsonSchemaMode], None] = dict.fromkeys(
        (model, "serialization") for model in (Problem, *MESSAGES)
    )
    for *_, method in methods:
        operation: Operation = method.operation
        replies = [reply for reply in operation.replies.values() if isinstance(reply, type)]
        used |= dict.fromkeys((reply, "serialization") for reply in replies)
        if operation.body:
            used[operation.body, "validation"] = None
    references, models = models_json_schema(list(used), ref_template="#/components/schemas/{model}")

    paths: dict[str, Schema] = {}
    for tag, url, verb, method in methods:
        described = _describe(url, method, references) | {"tags": [tag]}
        paths.setdefault(PREFIX + PATH_PARAMETER.sub(r"{\1}", url), {})[verb] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": api.title, "version": version("fnnlab")},
        "security": [{"bearer": []}],
        "paths": paths,
        "webhooks": {
            message.model_fields["type"].default: {"post": _describe_message(message, references)}
            for message in MESSAGES
        },
        "components": {
            "schemas": models["$defs"],
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _methods(api: Api) -> Iterator[tuple[str, str, str, Any]]:
    for namespace in api.namespaces:
        for route in namespace.resources:
            for verb in sorted(map(str.lower, route.resource.methods)):
                yield namespace.name, route.urls[0], verb, getattr(route.resource, verb)


def _describe(url: str, method: Any, references: References) -> Schema:
    operation: Operation = method.operation
    summary, _, description = inspect.cleandoc(method.__doc__).partition("\n\n")
    if operation.roles and operation.roles != EVERYONE:
        description += f"\n\nFor {', '.join(sorted(operation.roles))}."
    parameters: list[Schema] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        | ({"example": PATH_EXAMPLES[name]} if name in PATH_EXAMPLES else {})
        for name in PATH_PARAMETER.findall(url)
    ]
    for name, schema in operation.query.model_json_schema()["properties"].items():
        schema = _without_null(schema)
        about = schema.pop("description", "")
        parameters.append({"name": name, "in": "query", "description": about, "schema": schema})

    problem = {PROBLEM_JSON: {"schema": references[Problem, "serialization"]}}
    responses: Schema = {"default": {"description": "An error", "content": problem}}
    for status, reply in operation.replies.items():
        responses[str(status)] = response = {"description": HTTPStatus(status).phrase}
        if isinstance(reply, str):
            responses[str(status)] = response | {"content": {reply: {}}}
        elif reply:
            content = {JSON: {"schema": references[reply, "serialization"]}}
            responses[str(status)] = response | {"content": content}
    described = {
        "operationId": method.__qualname__.replace(".", "_"),
        "summary": summary,
        "description": description.strip(),
        "parameters": parameters + [IDEMPOTENCY_KEY] * operation.idempotent,
        "responses": responses,
    }
    if operation.body:
        content = {JSON: {"schema": references[operation.body, "validation"]}}
        needed = any(field.is_required() for field in operation.body.model_fields.values())
        described["requestBody"] = {"required": needed, "content": content}
    if operation.takes_file:
        is_table = operation.takes_file is UploadedFile
        fields = ReadingOptions.model_json_schema()["properties"] if is_table else {}
        file = {"file": {"type": "string", "format": "binary"}}
        fields = file | {name: _without_null(schema) for name, schema in fields.items()}
        form = {"type": "object", "properties": fields, "required": ["file"]}
        content = {"multipart/form-data": {"schema": form}}
        described["requestBody"] = {"required": True, "content": content}
    return described


def _describe_message(message: type[BaseModel], references: References) -> Schema:
    content = {JSON: {"schema": references[message, "serialization"]}}
    return {
        "summary": message.__doc__,
        "security": [],
        "parameters": [
            {"name": name, "in": "header", "required": True, "schema": {"type": "string"}}
            for name in ("webhook-id", "webhook-timestamp", "webhook-signature")
        ],
        "requestBody": {"required": True, "content": content},
        "responses": {"2XX": {"description": "Delivered. After any other reply it is sent again."}},
    }


def _without_null(schema: Schema) -> Schema:
    """A query or a form has no way to say null: the field is left out."""
    first: Schema = schema.pop("anyOf", [{}])[0]
    return first | {name: value for name, value in schema.items() if value is not None}


def as_version_3_0(node: Any) -> Any:
    """Spell null, constants, exclusive bounds and examples the older way."""
    if isinstance(node, list):
        return [as_version_3_0(item) for item in node]
    if not isinstance(node, dict):
        return node
    older = {name: as_version_3_0(value) for name, value in node.items()}
    if "openapi" in older:
        older["openapi"] = "3.0.3"
        del older["webhooks"]
    if {"type": "null"} in older.get("anyOf", ()):
        older["anyOf"].remove({"type": "null"})
        older["nullable"] = True
    older.pop("propertyNames", None)  # 3.0 has no way to say it
    if older.get("required") == []:
        del older["required"]
    if "const" in older:
        older["enum"] = [older.pop("const")]
    if "exclusiveMinimum" in older:
        older |= {"minimum": older["exclusiveMinimum"], "exclusiveMinimum": True}
    if "examples" in older:
        older["example"] = older.pop("examples")[0]
    return older
