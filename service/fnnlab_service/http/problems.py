"""Every error as application/problem+json (RFC 9457)."""

from http import HTTPStatus

import redis
from flask import Response, g
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from fnnlab_service.http.lab import lab
from fnnlab_shared.errors import LabError, StorageFull, Unavailable
from fnnlab_shared.i18n import _
from fnnlab_shared.logs import log
from fnnlab_shared.specs.replies import Problem
from fnnlab_shared.store.connection import Unreachable

PROBLEM_JSON = "application/problem+json"


def problem_response(error: Exception) -> Response:
    if isinstance(error, HTTPException) and isinstance(error.response, Response):
        return error.response  # not an error: a handler has ended early with this reply
    problem = explain(error)
    status = problem.status
    response = Response(problem.model_dump_json(), status, content_type=PROBLEM_JSON)
    if wait := 1 if isinstance(error, Unreachable) else getattr(error, "retry_after", None):
        response.headers["Retry-After"] = str(wait)
    if status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        response.headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
    return response


def explain(error: Exception) -> Problem:
    known = _as_lab_error(error)
    status = error.code or 500 if isinstance(error, HTTPException) else known.status
    return Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        detail=known.detail,
        field=known.field,
        choices=known.choices,
        request_id=g.get("request_id"),
    )


def _as_lab_error(error: Exception) -> LabError:
    if isinstance(error, LabError):
        return error
    if isinstance(error, HTTPException):
        wording = {
            404: "There is nothing at this address. /docs lists what there is.",
            413: lab().settings.body_limit_text(),
        }
        return LabError(wording.get(error.code or 500) or error.description or error.name)
    if isinstance(error, Unreachable) and lab().store.capacity.is_disk_full():
        return Unavailable(_("The server's disk is full. Whoever runs it must make room."))
    if isinstance(error, Unreachable):
        detail = _("The store cannot be reached just now. Accepted work is safe; try again.")
        return Unavailable(detail)
    if isinstance(error, redis.ResponseError) and (
        isinstance(error, redis.OutOfMemoryError) or "MISCONF" in str(error)
    ):
        return StorageFull(_("The server is out of memory or disk space. Delete old runs."))
    log.error("request failed", exc_info=error)
    return LabError(_("Something went wrong on the server. Its log has the details."))
