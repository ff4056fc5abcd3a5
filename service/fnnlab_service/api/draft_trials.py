"""Trying a draft: its check, the numbers in its results, and any seat's variant."""

from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.access import STAFF, visible_assignment
from fnnlab_service.api.drafts import examined, own_draft
from fnnlab_service.api.endpoint import Query, Waiting, endpoint
from fnnlab_service.api.overviews import await_rehearsal
from fnnlab_service.authoring import drafts, numbers
from fnnlab_service.authoring.trial import Trial, seat_variant
from fnnlab_service.classroom.checking import examine, shaped
from fnnlab_service.classroom.rehearsal import Rehearser
from fnnlab_service.classroom.seat_work import SeatWork
from fnnlab_service.classroom.sheets import Sheets
from fnnlab_service.classroom.variants import Variant
from fnnlab_service.http.lab import lab
from fnnlab_service.store.drafts import StoredDraft
from fnnlab_shared import lesson_text
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.drafts import CheckRequest, DraftCheck, Numbers, NumbersRequest
from fnnlab_shared.specs.lessons import AnswerRequest, QuestionState, Sheet

ns = Namespace("lessons")
MOST_PROBLEMS = 30


class Sample(Query):
    seat: int = Field(1, ge=1, le=1000, description="Its number. In a correction, the real seat.")


@ns.route("/drafts/<draft_id>/check")
class DraftChecking(Resource):
    @endpoint(DraftCheck, roles=STAFF)
    def post(self, draft_id: str, body: CheckRequest, query: Waiting) -> DraftCheck:
        """Rehearse a draft, and get every problem with its field. Ask again while it is running."""
        draft, store = own_draft(draft_id), lab().store
        lesson, faults = examined(draft)
        result = DraftCheck(status="finished", problems=list(faults.values()))
        if lesson:
            trial = Trial(lesson, Rehearser(store, draft.id), lab().settings, access.usable_dataset)
            if body.rehearse:
                trial.start(access.as_owner())
                await_rehearsal(draft.id, query.wait)
                trial.rehearser = Rehearser(store, draft.id)
            result = trial.report(rehearsed=body.rehearse)
            result.problems[:0] = faults.values()
        result.well_formed = bool(shaped(drafts.data_of(draft))[0])
        del result.problems[MOST_PROBLEMS:]
        for problem in result.problems if draft.source else ():
            problem.line = lesson_text.line_of(draft.source or "", problem.field)
        return result


@ns.route("/drafts/<draft_id>/numbers")
class DraftNumbers(Resource):
    @endpoint(Numbers, roles=STAFF)
    def post(self, draft_id: str, body: NumbersRequest, query: Waiting) -> Numbers:
        """Get the numbers in a step's results for seat 1. Ask again while it is running."""
        draft, store = own_draft(draft_id), lab().store
        data = drafts.one_step(draft, body.step, body.experiment)
        lesson, faults = examine(data, lab().settings, access.usable_dataset)
        faults.raise_first()
        assert lesson is not None
        variant, [step] = (
            seat_variant(lesson, 1, lab().settings, access.usable_dataset),
            lesson.steps,
        )
        if not (name := step.experiment):
            return Numbers(status="finished", tables=list(numbers.without_a_run(variant, step)))
        if "initial_weights" in lesson.experiments[name].free:
            tables = numbers.by_hand(variant, name, body.example or {})
            return Numbers(status="finished", tables=list(tables))
        sides = variant.runs_of(name) if body.example is None else [0]
        requests = (variant.request(name, side, body.example or {}) for side in sides)
        plans = [resolve(request, variant.limits, variant.find) for request in requests]
        ids = [store.submit.hidden(access.as_owner(), draft.id, each.key, each) for each in plans]
        await_rehearsal(draft.id, query.wait)
        runs = store.runs.get(ids)
        if not all(run.state.ended for run in runs):
            return Numbers(status="running", tables=[])
        tables = numbers.of_runs(store, variant, name, runs, body)
        return Numbers(status="finished", tables=list(tables))


def _sample(draft: StoredDraft, seat: int) -> SeatWork:
    lesson, faults = examine(drafts.data_of(draft), lab().settings, access.usable_dataset)
    faults.raise_first(draft.source)
    assert lesson is not None
    variant = seat_variant(lesson, seat, lab().settings, access.usable_dataset)
    if draft.corrects:
        members = lab().classwork.members(visible_assignment(draft.corrects))
        works = [work for each, work in members if each.pseudonym.split()[-1] == str(seat)]
        if members and not works:
            raise NotFound(_("There is no such seat."))
        seed = works[0].variant.seed if works else variant.seed
        variant = Variant(lesson, seed, variant.limits, variant.find)
    return drafts.sample_work(lab().store, draft, variant)


@ns.route("/drafts/<draft_id>/preview")
class DraftPreview(Resource):
    @endpoint(Sheet, roles=STAFF)
    def get(self, draft_id: str, query: Sample) -> Sheet:
        """Get a draft as one seat would have it, with the solutions."""
        work = _sample(own_draft(draft_id), query.seat)
        return Sheets(lab().classwork, work.assignment, "teacher").sheet(work, access.caller().id)


@ns.route("/drafts/<draft_id>/preview/<question_id>")
class TrialAnswer(Resource):
    @endpoint(QuestionState, roles=STAFF)
    def post(
        self, draft_id: str, question_id: str, body: AnswerRequest, query: Sample
    ) -> QuestionState:
        """Try an answer, on your own runs. Nothing is stored."""
        work = _sample(own_draft(draft_id), query.seat)
        work.seat, question = access.caller().id, work.question(question_id)
        work.save(question, body.model_dump()["answer"], body.runs, None)
        work.check(question)
        state = Sheets(lab().classwork, work.assignment, "teacher").state(work, question)
        return state.model_copy(update={"open": True})
