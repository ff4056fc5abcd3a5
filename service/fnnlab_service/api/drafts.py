"""Drafts: beginning, saving and finishing one, and the pictures and texts in it."""

from datetime import UTC, datetime, timedelta

from flask import Response
from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access, lessons
from fnnlab_service.api.access import STAFF, visible_assignment
from fnnlab_service.api.endpoint import Paging, Query, endpoint
from fnnlab_service.api.uploads import UploadedFiles
from fnnlab_service.authoring import bundle, correction, drafts, trial
from fnnlab_service.classroom.checking import Problems, examine, shaped
from fnnlab_service.classroom.lesson_file import Lesson
from fnnlab_service.classroom.rich_text import rich
from fnnlab_service.classroom.variants import PLACEHOLDER
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_service.store.drafts import StoredDraft
from fnnlab_service.store.platforms import edition_of
from fnnlab_service.tables.pictures import as_webp, read_picture
from fnnlab_shared import lesson_text
from fnnlab_shared.errors import Conflict, Invalid, NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.drafts import (
    Correction,
    CorrectionRequest,
    Draft,
    DraftChanges,
    DraftInfo,
    DraftRequest,
    Picture,
    Publishing,
    RichRequest,
)
from fnnlab_shared.specs.lessons import LONGEST_SOURCE, LessonInfo, Rich
from fnnlab_shared.specs.limits import at_most
from fnnlab_shared.specs.replies import Page

ns = Namespace("lessons")
MOST_DRAFTS = 50


class Opening(Query):
    corrects: str | None = Field(None, description="An assignment whose lesson it is to replace.")


def own_draft(draft_id: str) -> StoredDraft:
    for draft in lab().store.drafts.get([draft_id]):
        if draft.owner == access.caller().id:
            return _as_it_stands(draft)
    raise NotFound(_("There is no such draft. It may have been saved as a lesson, or deleted."))


def _as_it_stands(draft: StoredDraft) -> StoredDraft:
    """The correction of an assignment that is gone can still become a lesson."""
    if draft.corrects and not lab().store.assignments.get([draft.corrects]):
        draft.corrects = None
    return draft


def examined(draft: StoredDraft) -> tuple[Lesson | None, Problems]:
    """The lesson lacks any faulty question, and is None if there is a fault elsewhere."""
    data, faults = drafts.data_of(draft), Problems()
    while True:
        lesson, found = examine(data, lab().settings, access.usable_dataset)
        rest = drafts.without_unfinished(data, found)
        faults.update(found)
        if rest == data:
            break
        data = rest
    if whole := shaped(drafts.data_of(draft))[0] or lesson:
        trial.add_gaps(whole, lab().store, faults, is_a_file=bool(draft.source))
    if draft.corrects and (whole := shaped(drafts.data_of(draft))[0]):
        assignment, classwork = visible_assignment(draft.corrects), lab().classwork
        if any(work.answers.started for _seat, work in classwork.members(assignment)):
            given = classwork.lesson(assignment)
            correction.add_what_must_stay(given, whole, lab().store.datasets.find, faults)
    return None if found else lesson, faults


def sound_lesson(draft: StoredDraft) -> Lesson:
    lesson, faults = examined(draft)
    faults.raise_first(draft.source)
    assert lesson is not None
    return lesson


def _save(draft: StoredDraft) -> Draft:
    lesson_text.check_depth(draft.lesson)
    at_most(2 * LONGEST_SOURCE, len(repr(draft.lesson)), _("characters"), "lesson")
    if not lab().store.drafts.save(draft):
        raise _changed_elsewhere()
    return drafts.describe(draft)


def _changed_elsewhere() -> Conflict:
    return Conflict(_("This draft has been changed in another window."), field="version")


def _listed() -> list[StoredDraft]:
    """An untouched draft stays for a day, as a window may still have it open."""
    store, long_ago = lab().store, datetime.now(UTC) - timedelta(days=1)
    every = store.drafts.of(access.caller().id)
    for draft in every:
        if draft.untouched and draft.changed and draft.changed < long_ago:
            drafts.discard(store, draft)
    return [draft for draft in every if not draft.untouched]


def _require_a_place() -> None:
    at_most(MOST_DRAFTS, len(_listed()) + 1, _("drafts"), "lesson")


@ns.route("/drafts")
class Drafts(Resource):
    @endpoint(Page[DraftInfo], roles=STAFF)
    def get(self, query: Paging) -> Page[DraftInfo]:
        """List your drafts, newest first. An edit or a correction is listed once it changes."""
        every = _listed()
        chosen, following = query.cut(every)
        items = [DraftInfo(**vars(drafts.describe(_as_it_stands(each)))) for each in chosen]
        return Page[DraftInfo](items=items, total=len(every), next=following)

    @endpoint(Draft, status=201, also={200: Draft}, roles=STAFF)
    def post(self, body: DraftRequest) -> Response:
        """Begin a new lesson, a copy, a change to one of yours, or an assignment's correction."""
        if len(body.model_dump(exclude_none=True)) > 1:
            raise Invalid("Give only one of lesson, copy_of, edits and corrects.")
        store, aim = lab().store, (body.edits, body.corrects)
        draft = StoredDraft(owner=access.caller().id, lesson=body.lesson or {})
        draft.edits, draft.corrects, draft.untouched = *aim, any(aim)
        if body.copy_of:
            draft.lesson = drafts.copied(lessons.source_of(body.copy_of))
        elif body.edits:
            draft.source = lessons.source_of(body.edits)
            draft.lesson, draft.base = lesson_text.loads(draft.source), edition_of(draft.source)
        elif body.corrects:
            source = store.assignments.source(visible_assignment(body.corrects).id)
            draft.lesson, draft.base = drafts.for_correction(source), edition_of(source)
        for earlier in store.drafts.of(draft.owner) if any(aim) else ():
            if (earlier.edits, earlier.corrects, earlier.base) == (*aim, draft.base):
                if earlier.untouched:
                    store.drafts.save(earlier)  # its day begins again
                return send_json(drafts.describe(earlier), 200, f"/drafts/{earlier.id}")
        _require_a_place()
        return send_json(_save(draft), 201, f"/drafts/{draft.id}")


@ns.route("/draft-files")
class DraftFiles(Resource):
    @endpoint(Draft, status=201, roles=STAFF)
    def post(self, file: UploadedFiles, query: Opening) -> Response:
        """Begin a draft from a .fnnlab file, or from a TOML file and the files that it names."""
        _require_a_place()
        store = lab().store
        given = query.corrects and store.assignments.source(visible_assignment(query.corrects).id)
        draft, notes = bundle.unpacked(store, access.as_owner(), file.read(), lab().settings)
        if given:
            draft.corrects, draft.base = query.corrects, edition_of(given)
        return send_json(
            _save(draft).model_copy(update={"notes": notes}), 201, f"/drafts/{draft.id}"
        )


@ns.route("/drafts/<draft_id>")
class OneDraft(Resource):
    @endpoint(Draft, roles=STAFF)
    def get(self, draft_id: str) -> Draft:
        """Get a draft, with its lesson's data."""
        return drafts.describe(own_draft(draft_id))

    @endpoint(Draft, roles=STAFF)
    def put(self, draft_id: str, body: DraftChanges) -> Draft:
        """Save a draft, however unfinished."""
        draft = own_draft(draft_id)
        if body.lesson == draft.lesson:
            return drafts.describe(draft)
        if body.version not in (None, draft.version) and not draft.untouched:
            raise _changed_elsewhere()
        draft.lesson, draft.source, draft.untouched = body.lesson, None, False
        return _save(draft)

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, draft_id: str) -> None:
        """Discard a draft, and any table that came with its file and is not in use."""
        drafts.discard(lab().store, own_draft(draft_id))


@ns.route("/drafts/<draft_id>/lesson")
class DraftAsLesson(Resource):
    @endpoint(LessonInfo, status=201, roles=STAFF)
    def post(self, draft_id: str, body: Publishing) -> LessonInfo:
        """Save a draft as a lesson, which can be assigned. The draft goes."""
        draft, store = own_draft(draft_id), lab().store
        lesson = sound_lesson(draft)
        lesson_id = lesson.id if body.replace else drafts.id_for(store, draft, lesson)
        saved = lessons.keep(lesson_id, drafts.source_of(draft, lesson_id))
        store.drafts.delete(draft.id)
        return saved


@ns.route("/drafts/<draft_id>/correction")
class DraftAsCorrection(Resource):
    @endpoint(Correction, roles=STAFF)
    def post(self, draft_id: str, body: CorrectionRequest) -> Correction:
        """See whose marks a draft would change in its assignment; then apply it."""
        draft, store = own_draft(draft_id), lab().store
        if not draft.corrects:
            raise Conflict(_("This draft corrects no assignment."))
        sound_lesson(draft)
        while True:
            assignment = visible_assignment(draft.corrects)
            lesson_id, given = assignment.terms.lesson, store.assignments.source(assignment.id)
            if edition_of(given) != draft.base:
                raise Conflict(_("The assignment has been corrected since this draft was begun."))
            source = drafts.source_of(draft, lesson_id)
            is_own = store.assignments.lessons_of(draft.owner).get(lesson_id) == given
            corrector = correction.Corrector(
                lab().classwork, assignment, source, keep_points=body.keep_points
            )
            preview = corrector.preview(updates_lesson=is_own)
            if body.apply is None:
                return preview
            if body.apply != preview.token:
                detail = _("Other marks would change than you were shown. Look at them again.")
                raise Conflict(detail, field="apply")
            if corrector.apply():
                break
        if is_own:
            lessons.keep(lesson_id, source)
        store.drafts.delete(draft.id)
        return preview.model_copy(update={"applied": True})


@ns.route("/rich-text")
class RichText(Resource):
    @endpoint(Rich, roles=STAFF)
    def post(self, body: RichRequest) -> Rich:
        """See a text as pupils will, with each variable's name in place of its number."""
        return rich(PLACEHOLDER.sub(r"\1⟨\2⟩", body.text))


@ns.route("/pictures")
class Pictures(Resource):
    @endpoint(Picture, status=201, roles=STAFF)
    def post(self, file: UploadedFiles) -> Picture:
        """Upload a picture for a lesson. It is drawn afresh, and goes once no lesson shows it."""
        content = next(iter(file.read().values()))
        return Picture(name=lab().store.pictures.add(as_webp(read_picture(content))))
