"""Serving the page and its files."""

import gzip
import posixpath
import re
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request
from flask.blueprints import BlueprintSetupState

from fnnlab_service.authoring import blanks
from fnnlab_service.http.framing import protect
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_zipped
from fnnlab_service.studies import bandits
from fnnlab_service.studies.settings import description
from fnnlab_shared.i18n import LANGUAGES, language, translations
from fnnlab_shared.plots import palette
from fnnlab_shared.store.connection import Unreachable

pages = Blueprint("web", __name__, static_folder=None, template_folder="templates")

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@pages.record_once
def _keep_order(state: BlueprintSetupState) -> None:
    """The page lists settings and choices in the order in which they are described."""
    state.app.jinja_env.policies["json.dumps_kwargs"] = {"sort_keys": False, "ensure_ascii": False}


@pages.get("/")
def index() -> Response:
    # The cookie is set only by the page's own switch. A frame may have none.
    chosen = request.args.get("language") or request.cookies.get("language")
    code = chosen if chosen in LANGUAGES else language.get()
    language.set(code)
    setup = {
        "messages": translations(code, "web"),
        **description(),
        "bandits": bandits.description(),
        "editor": blanks.description(),
        "colours": palette.COLOURS,
        "markers": palette.MARKERS,
        "valueColours": palette.VALUE_COLOURS,
        "regionStrength": palette.REGION_STRENGTH,
        "sureStrength": palette.SURE_STRENGTH,
    }
    styles = [name for name in _files() if name.endswith(".css") and name != "lti.css"]
    page = render_template("index.html", code=code, setup=setup, styles=styles, modules=_first())
    response = send_zipped(gzip.compress(page.encode(), 3), "text/html; charset=utf-8")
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


@pages.get("/pictures/<path:name>")
def picture(name: str) -> Response:
    """An `<img>` sends no token. Only whoever has been shown a lesson's text knows the name."""
    response = Response(lab().store.pictures.get(name) or abort(404), mimetype="image/webp")
    response.headers["Cache-Control"] = "private, max-age=86400, immutable"
    return response


@cache
def _files() -> dict[str, bytes]:
    return {
        file.relative_to(STATIC).as_posix(): gzip.compress(file.read_bytes(), mtime=0)
        for file in sorted(STATIC.rglob("*"), key=lambda file: (len(file.parts), file))
        if file.suffix in MEDIA_TYPES
    }


@cache
def _first() -> list[str]:
    """The modules of the first screens. The page names them, so that they load all at once."""
    modules = ["main.js"]
    for module in modules:
        for path in re.findall(r'from "(.+)";', (STATIC / module).read_text("utf-8")):
            imported = posixpath.normpath(f"{module}/../{path}")
            modules += [imported] * (imported not in modules)
    return modules
