"""The decorator on every API method: it checks access and input, and documents both."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any, NoReturn, TypeVar

from flask import Response, abort, request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from fnnlab_service.api.access import EVERYONE, require
from fnnlab_service.http.replies import send_json
from fnnlab_service.tables.csv_export import Columns, Dialect, RowsOnDemand, csv_pieces
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.base import explained, parse
from fnnlab_shared.specs.run import LARGEST_INTEGER

Item = TypeVar("Item")
Index = Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]
Limit = Annotated[
    int,
    Field(ge=1, description="Honoured up to 1,000."),
    AfterValidator(lambda limit: min(limit, 1000)),
]
Seconds = Annotated[
    float,
    Field(ge=0, description="Seconds to wait, honoured up to 30."),
    AfterValidator(lambda seconds: min(seconds, 30)),
]


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Waiting(Query):
    wait: Seconds = 0


class SheetQuery(Query):
    dialect: Dialect = Field("standard", description="`german` opens correctly in German Excel.")


class Paging(Query):
    limit: Limit = 100
    cursor: Index | None = Field(None, description="The `next` of the page before.")

    def cut(self, items: list[Item]) -> tuple[list[Item], int | None]:
        """This page of a list that is all at hand, and the next cursor."""
        start = self.cursor or 0
        stop = start + self.limit
        return items[start:stop], stop if stop < len(items) else None


class Lookup(Paging):
    external_id: str | None = Field(None, description="Only the one with this id of an LMS's.")


@dataclass(frozen=True)
class Operation:
    roles: frozenset[str]
    body: type[BaseModel] | None
    query: type[Query]
    replies: Mapping[int, type[BaseModel] | str | None]  # a model, a media type, or no content
    idempotent: bool
    takes_file: type | None


def endpoint(
    reply: type[BaseModel] | str | None,
    *,
    status: int = 200,
    also: Mapping[int, type[BaseModel]] | None = None,
    roles: frozenset[str] = EVERYONE,
    idempotent: bool = False,
) -> Callable[[Callable[..., Any]], Callable[..., Response]]:
    """A method's parameters `body` and `query` are parsed as the models that annotate them.

    It returns a `Response`, or what is to be sent as JSON with `status`.
    """

    def decorate(method: Callable[..., Any]) -> Callable[..., Response]:
        hints = inspect.get_annotations(method)
        replies = {status: reply, **(also or {})}
        operation = Operation(
            roles,
            hints.get("body"),
            hints.get("query", Query),
            replies,
            idempotent,
            hints.get("file"),
        )

        @wraps(method)
        def handle(resource: Any, **arguments: Any) -> Response:
            require(roles)
            query = _parse_query(operation.query)
            if "query" in hints:
                arguments["query"] = query
            if operation.takes_file:
                arguments["file"] = hints["file"]()
            if operation.body:
                with explained(operation.body):
                    arguments["body"] = operation.body.model_validate_json(
                        request.get_data() or "{}"
                    )
            result = method(resource, **arguments)
            if isinstance(result, Response):
                return result
            return Response(status=status) if result is None else send_json(result, status)

        handle.operation = operation  # type: ignore[attr-defined]
        return handle

    return decorate


def _parse_query(model: type[Query]) -> Query:
    for name, values in request.args.lists():
        if len(values) > 1:
            raise Invalid(_("This is given more than once."), field=name)
    return parse(model, request.args.to_dict())


def ask_again(progress: BaseModel) -> NoReturn:
    """End the request with 202."""
    response = send_json(progress, 202)
    response.headers["Retry-After"] = "1"
    abort(response)


def as_download(response: Response, name: str) -> Response:
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def send_csv(columns: Columns | RowsOnDemand, query: SheetQuery, name: str) -> Response:
    response = Response(csv_pieces(columns, query.dialect), mimetype="text/csv")
    return as_download(response, f"{name}.csv")


def send_paper(html: str, name: str) -> Response:
    return as_download(Response(html, mimetype="text/html"), f"{name}.html")
