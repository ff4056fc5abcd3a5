"""The app factory."""

from functools import cached_property
from typing import Any

from flask import Flask, Response, request
from flask_restx import Api
from werkzeug.routing import BaseConverter

from fnnlab_service.api import (
    access,
    assignments,
    bandits,
    captions,
    classes,
    collections,
    datasets,
    draft_trials,
    drafts,
    embeds,
    explanations,
    frames,
    keys,
    lessons,
    metrics,
    models,
    networks,
    openapi,
    operations,
    overviews,
    pictures,
    platforms,
    predictions,
    projections,
    runs,
    seats,
    sessions,
    softmax,
    studies,
    topics,
    webhooks,
)
from fnnlab_service.api.observing import observe
from fnnlab_service.api.origins import allow_registered_origins
from fnnlab_service.http.lab import Lab
from fnnlab_service.http.problems import problem_response
from fnnlab_service.http.replies import PREFIX, send_json
from fnnlab_service.lti.routes import lti
from fnnlab_service.web.pages import pages
from fnnlab_shared.i18n import LANGUAGES, language
from fnnlab_shared.specs.limits import MEGABYTE

RESOURCES = (
    runs, metrics, frames, models, predictions, captions, studies, softmax, networks, datasets,
    lessons, assignments, overviews, classes, seats, keys, sessions, platforms, webhooks, embeds,
    explanations, projections, bandits, topics, operations,
    collections, pictures,
    drafts, draft_trials,
)  # fmt: skip


class LabApi(Api):  # type: ignore[misc]
    """restx routes the requests and serves Swagger UI. Schemas and errors are our own."""

    def handle_error(self, error: Exception) -> Response:
        return problem_response(error)

    @cached_property
    def __schema__(self) -> Any:
        return openapi.as_version_3_0(openapi.document(self))  # the bundled UI cannot read 3.1


class WithoutSuffix(BaseConverter):
    """Keeps /datasets/x.csv from also being the dataset "x.csv"."""

    regex = "[^/.]+"


def create_app(lab: Lab) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["fnnlab"] = lab
    app.config["MAX_CONTENT_LENGTH"] = int(lab.settings.max_body_mb * MEGABYTE)
    app.url_map.merge_slashes = False
    app.url_map.converters["default"] = WithoutSuffix
    for blueprint in (pages, lti, embeds.embeds, operations.probes):
        app.register_blueprint(blueprint)
    observe(app)
    app.before_request(_choose_language)
    allow_registered_origins(app)
    app.before_request(access.authenticate)
    app.after_request(access.tell_of_pause)
    app.register_error_handler(Exception, problem_response)

    api = LabApi(app, title="fnnlab API", doc="/docs")
    for resource in RESOURCES:
        api.add_namespace(resource.ns, path=PREFIX)
    app.add_url_rule("/openapi.json", "openapi", lambda: send_json(openapi.document(api)))
    return app


def _choose_language() -> None:
    language.set(request.accept_languages.best_match(LANGUAGES, default=LANGUAGES[0]))
