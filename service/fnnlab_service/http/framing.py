"""Who may frame a page of ours, and the address that an LMS's frame is sent to."""

from collections.abc import Iterable

from flask import Response

# Nothing is loaded from, or sent to, any other server.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action {forms}; frame-ancestors {framed_by}"
)


def ancestors(origins: Iterable[str]) -> str:
    """As a policy lists who may frame a page."""
    return " ".join(sorted(origins)) or "'none'"


def protect(response: Response, framed_by: Iterable[str], forms: str = "'none'") -> Response:
    policy = POLICY.format(forms=forms, framed_by=ancestors(framed_by))
    response.headers.update({"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"})
    return response


def page_address(ticket: str, view: str, code: str | None) -> str:
    """For a visit: the ticket signs one tab in, and the page then opens `view`."""
    return f"{f'?language={code}' if code else ''}#visit={ticket}{view}"
