"""Lesson files: the ones that are shipped, and a teacher's own."""

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.access import STAFF
from fnnlab_service.api.endpoint import Paging, as_download, endpoint
from fnnlab_service.authoring import bundle
from fnnlab_service.classroom import library
from fnnlab_service.classroom.checking import check_lesson
from fnnlab_service.http.lab import lab
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import LessonInfo, LessonSource
from fnnlab_shared.specs.limits import at_most
from fnnlab_shared.specs.replies import Page

ns = Namespace("lessons")
MOST_LESSONS = 200


def sources() -> dict[str, str]:
    return library.sources_of(lab().store, access.caller().id)


def source_of(lesson_id: str) -> str:
    known = sources()
    if lesson_id not in known:
        raise NotFound(_("There is no such lesson."), field="lesson", choices=list(known))
    return known[lesson_id]


def keep(lesson_id: str, source: str) -> LessonInfo:
    at_most(MOST_LESSONS, len({*sources(), lesson_id}), _("lessons"), "source")
    described = library.describe(source)
    lab().store.assignments.save_lesson(access.caller().id, lesson_id, source)
    return described


@ns.route("/lessons")
class Lessons(Resource):
    @endpoint(Page[LessonInfo], roles=STAFF)
    def get(self, query: Paging) -> Page[LessonInfo]:
        """List the lessons that you can assign, each with its teacher's guide."""
        every = list(sources().values())
        chosen, following = query.cut(every)
        items = list(map(library.describe, chosen))
        return Page[LessonInfo](items=items, total=len(every), next=following)

    @endpoint(LessonInfo, status=201, roles=STAFF)
    def post(self, body: LessonSource) -> LessonInfo:
        """Upload a lesson, or replace yours of the same id. Assignments keep the one they have."""
        lesson = check_lesson(body.source, lab().settings, access.usable_dataset)
        return keep(lesson.id, body.source)


@ns.route("/lesson-check")
class LessonCheck(Resource):
    @endpoint(LessonInfo, roles=STAFF)
    def post(self, body: LessonSource) -> LessonInfo:
        """Check a lesson file without training. Nothing is stored. A draft's check finds more."""
        check_lesson(body.source, lab().settings, access.usable_dataset)
        return library.describe(body.source)


@ns.route("/lessons/<lesson_id>")
class OneLesson(Resource):
    @endpoint(LessonInfo, roles=STAFF)
    def get(self, lesson_id: str) -> LessonInfo:
        """Get a lesson's facts and its guide."""
        return library.describe(source_of(lesson_id))

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, lesson_id: str) -> None:
        """Delete a lesson of yours."""
        if not lab().store.assignments.delete_lesson(access.caller().id, lesson_id):
            raise NotFound(_("There is no such lesson."))


@ns.route("/lessons/<lesson_id>.toml")
class LessonFile(Resource):
    @endpoint("application/toml", roles=STAFF)
    def get(self, lesson_id: str) -> Response:
        """Download a lesson's file, to edit."""
        return as_download(
            Response(source_of(lesson_id), mimetype="application/toml"), f"{lesson_id}.toml"
        )


@ns.route("/lessons/<lesson_id>.fnnlab")
class LessonBundle(Resource):
    @endpoint("application/zip", roles=STAFF)
    def get(self, lesson_id: str) -> Response:
        """Download a lesson with its tables and pictures, as one file for another server."""
        content = bundle.packed(lab().store, source_of(lesson_id), access.usable_dataset)
        return as_download(Response(content, mimetype="application/zip"), f"{lesson_id}.fnnlab")
