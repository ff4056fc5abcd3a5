"""Calls from pages of other sites. Only registered platforms' pages may read the replies."""

from flask import Flask, Response, request

from fnnlab_service.http.lab import lab
from fnnlab_shared.store.connection import Unreachable

PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Idempotency-Key",
    "Access-Control-Max-Age": "600",
}


def allow_registered_origins(app: Flask) -> None:
    app.before_request(_answer_preflight)
    app.after_request(_add_headers)


def _is_foreign() -> bool:
    origin = request.origin or f"//{request.host}"
    return origin.partition("//")[2] != request.host and request.path.startswith("/api/")


def _answer_preflight() -> Response | None:
    """A browser sends it without the token."""
    asks = request.method == "OPTIONS" and request.access_control_request_method
    return Response(status=204, headers=PREFLIGHT) if asks and _is_foreign() else None


def _add_headers(response: Response) -> Response:
    try:
        if _is_foreign() and request.origin in lab().store.platforms.origins():
            response.access_control_allow_origin = request.origin
            response.headers["Access-Control-Expose-Headers"] = (
                "Location, Retry-After, X-Request-Id"
            )
            response.vary.add("Origin")
    except Unreachable:
        pass  # the reply says so already
    return response
