"""A seat's work as its pupil or its teacher reads it."""

from contextlib import suppress
from typing import Literal

from fnnlab_service.classroom import hints, marking
from fnnlab_service.classroom.classwork import Classwork, describe
from fnnlab_service.classroom.evidence import Evidence, OwnRuns
from fnnlab_service.classroom.lesson_file import Question, Step
from fnnlab_service.classroom.rehearsal import Rehearser
from fnnlab_service.classroom.rich_text import rich
from fnnlab_service.classroom.seat_work import SeatWork, due_under
from fnnlab_service.classroom.variants import Variant, answer_text
from fnnlab_service.store.answers import Value
from fnnlab_service.store.assignments import StoredAssignment
from fnnlab_service.studies.texts import in_language
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import Experiment, LessonStep, OwnTerms, QuestionState, Sheet
from fnnlab_shared.specs.run import merged, nested

# A pupil gets the solutions once they are released, and a worksheet never has them. A key has the
# values of the presets, where the others have those of the seat's own runs.
Reader = Literal["pupil", "worksheet", "teacher", "key"]


class Sheets:
    """`on_paper` leaves out the steps' experiments, which take most of the time to work out."""

    def __init__(
        self,
        classwork: Classwork,
        assignment: StoredAssignment,
        reader: Reader,
        *,
        on_paper: bool = False,
    ) -> None:
        self.classwork, self.assignment, self.reader = classwork, assignment, reader
        self.on_paper = on_paper
        self.rehearser = Rehearser(classwork.store, assignment.id)

    def of(
        self, seat: str, *, trains_as: str | None = None, early: bool = False, unseen: bool = False
    ) -> Sheet:
        """`trains_as` owns the runs of a teacher's sample. With `early`, also before it opens."""
        [work] = self.classwork.work(self.assignment, [seat])
        is_own = self.reader == "pupil" and not early
        if self.reader == "pupil" and self.assignment.terms.released:
            work = self.classwork.edit(self.assignment, seat, SeatWork.take_solutions)
        if is_own and work.standing.unread and work.state == "open" and not unseen:
            work = self.classwork.edit(self.assignment, seat, SeatWork.read_variant)
        return self.sheet(work, trains_as or seat, is_shown=early or work.state != "upcoming")

    def sheet(self, work: SeatWork, owner: str, *, is_shown: bool = True) -> Sheet:
        return Sheet(
            **vars(describe(work.assignment, work.lesson)) | own_terms(work),
            grade=work.grade if self.reader != "pupil" or work.state == "closed" else None,
            seat_id=work.seat or None,
            started=work.answers.started,
            extension=extension_of(work),
            variant=work.standing.draw,
            step=work.standing.step or 0,
            points=work.points,
            steps=[
                _step(work, step, owner, self.on_paper) for step in work.lesson.steps if is_shown
            ],
            questions=[self.state(work, each, owner) for each in work.questions if is_shown],
        )

    def state(self, work: SeatWork, question: Question, owner: str = "") -> QuestionState:
        variant, answer = work.variant_of(question), work.answers[question.id]
        result, mark = answer.check, answer.mark
        hint = hints.hint_for(question, result, variant) if result else ""
        is_due = self.reader == "pupil" and work.is_released and work.standing.has_solutions
        solution = None
        if is_due or self.reader in ("teacher", "key"):
            solution = rich(_solution(question, variant, self._value(work, question, owner)))
        return QuestionState(
            id=question.id,
            step=work.lesson.questions[question.id][0],
            kind=question.kind,
            prompt=rich(variant.text(question.prompt)),
            options=[
                rich(variant.text(question.options[at].text)) for at in variant.order(question)
            ],
            multiple=question.is_multiple,
            rule=marking.rule(question),
            by_hand=work.lesson.is_by_hand(question),
            most_points=question.points,
            answer=answer.draft,
            checked=result.answer if result else None,
            earlier=[each.answer for each in answer.earlier],
            given=given(work, question),
            version=answer.version,
            open=work.can_answer(question),
            checked_at_closing=bool(result and result.at_closing),
            attempts=len(answer.tried),
            most_attempts=work.most_attempts(question),
            correct=result.correct if result else None,
            points=work.points_for(question),
            marked=bool(mark),
            comment=mark.comment if mark else "",
            hint=rich(hint) if hint else None,
            solution=solution,
        )

    def _value(self, work: SeatWork, question: Question, owner: str) -> Value | None:
        if not question.value:
            return None
        variant, result = work.variant_of(question), work.answers[question.id].check
        checked = result.expected if result else None
        if checked is not None and self.reader != "key":
            return checked
        own = OwnRuns(work.store, variant, owner or work.seat)
        sources: list[Evidence] = [own, self.rehearser.evidence(variant)]
        for evidence in sources[::-1] if self.reader == "key" else sources:
            with suppress(Conflict, Invalid):
                return evidence.expected(question).value
        return checked


def own_terms(work: SeatWork) -> dict[str, object]:
    """What a seat's assignment says in place of its class's."""
    terms = work.assignment.terms
    released = terms.released and work.state != "open"
    return {"state": work.state, "due": due_under(terms, work.standing), "released": released}


def extension_of(work: SeatWork) -> OwnTerms | None:
    due, extra = work.standing.due, work.standing.extra_attempts
    return OwnTerms(due=due, extra_attempts=extra) if due or extra else None


def given(work: SeatWork, question: Question) -> str:
    """The answer that was checked, or else the draft, in words."""
    answer, variant = work.answers[question.id], work.variant_of(question)
    result = answer.check
    said = result.answer if result else answer.draft
    if said is None:
        return ""
    if question.options:
        with suppress(Invalid):
            ticked = marking.ticked(question, said, variant)
            return " / ".join(variant.text(question.options[at].text) for at in ticked)
    if not question.goal:
        return str(said)
    if work.lesson.is_by_hand(question):
        outcome = hints.run_in_words(result) if result else ""
        return _("Weights set by hand") + f" → {outcome}" * bool(outcome)
    if not (result and result.results):
        with suppress(Conflict, Invalid):
            result = marking.check(question, said, OwnRuns(work.store, variant, work.seat))
    return (result and hints.run_in_words(result)) or _("A run that has no results.")


def _step(work: SeatWork, step: Step, owner: str, on_paper: bool) -> LessonStep:
    variant, experiment, runs = work.variant, None, []
    if step.experiment and not on_paper:
        with suppress(Invalid):  # its table is deleted; the answers must stay within reach
            experiment = _experiment(variant, step.experiment)
            if step.view == "lab":
                runs = OwnRuns(work.store, variant, owner).latest(step.experiment)
    game = variant.game if step.view == "game" else None
    return LessonStep(
        title=variant.text(step.title),
        text=rich(variant.text(step.text)),
        view=step.view if experiment or not step.experiment else None,
        experiment=experiment,
        start=game.model_dump() if game else variant.data(step.start),
        free=step.free,
        runs=[run.state.id for run in runs],
    )


def _experiment(variant: Variant, name: str) -> Experiment:
    preset = variant.lesson.experiments[name]
    # Defaults are spelt out so that they cannot follow a free setting. In a comparison they do
    # follow the varied one, as a learning rate follows its optimiser.
    complete = variant.spec(name, None).model_dump()
    for path in preset.left_open:
        section, _dot, setting = path.rpartition(".")
        complete.get(section, complete).pop(setting, None)
    spec = variant.data(preset.base) if preset.vary else complete
    if "loss" in preset.vary:  # or the study would choose an optimiser of its own
        spec = merged(nested("training.optimizer", variant.spec(name, 0).training.optimizer), spec)
    return Experiment(
        spec=spec, vary=variant.data(preset.vary), free=preset.free, locked=preset.locked
    )


def _solution(question: Question, variant: Variant, value: Value | None) -> str:
    answer = _("(no value yet: it comes from a run)") if value is None else value
    if value is not None and question.percent:
        answer = answer_text(question, value)
    right = " / ".join(variant.text(each.text) for each in question.options if each.right)
    worked = in_language(question.solution)
    if question.value and "{{answer}}" not in worked:
        worked = "**{{answer}}**\n\n" + worked
    return f"{right}\n\n{variant.text(worked, answer=answer)}".strip()
