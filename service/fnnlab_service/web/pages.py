"""Serving the page and its files."""

import gzip
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, abort, make_response, render_template, request

from fnnlab_service.http.framing import protect
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_zipped
from fnnlab_service.studies.settings import description
from fnnlab_shared.i18n import LANGUAGES, language, translations
from fnnlab_shared.plots import palette
from fnnlab_shared.store.connection import Unreachable

pages = Blueprint("web", __name__, static_folder=None, template_folder="templates")

MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@pages.get("/")
def index() -> Response:
    # The cookie is set only by the page's own switch. A frame may have none.
    chosen = request.args.get("language") or request.cookies.get("language")
    code = chosen if chosen in LANGUAGES else language.get()
    language.set(code)
    setup = {
        "messages": translations(code, "web"),
        **description(),
        "colours": palette.COLOURS,
        "markers": palette.MARKERS,
        "valueColours": palette.VALUE_COLOURS,
        "regionStrength": palette.REGION_STRENGTH,
        "sureStrength": palette.SURE_STRENGTH,
    }
    # Named in the page, so that the browser fetches them together and not import by import.
    modules = [name for name in _files() if name.endswith(".js") and name != "lti.js"]
    response = make_response(render_template("index.html", code=code, setup=setup, modules=modules))
    response.vary.update(("Accept-Language", "Cookie"))
    try:
        return protect(response, lab().store.platforms.origins())
    except Unreachable:  # the page itself says so, and waits
        return protect(response, [])


@pages.get("/static/<path:filename>")
def static(filename: str) -> Response:
    if filename not in _files():
        abort(404)
    response = send_zipped(_files()[filename], MEDIA_TYPES[Path(filename).suffix])
    response.cache_control.no_cache = True
    response.add_etag()
    response.make_conditional(request)
    return response


@cache
def _files() -> dict[str, bytes]:
    folder = Path(__file__).with_name("static")
    return {
        file.relative_to(folder).as_posix(): gzip.compress(file.read_bytes(), mtime=0)
        for file in sorted(folder.rglob("*"))
        if file.suffix in MEDIA_TYPES
    }
