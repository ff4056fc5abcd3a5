"""The rules of one seat's work on an assignment. Nothing here writes to the store.

A mark is for the answer that its giver saw. A seat that has had the solutions earns no more points
for them, and one that can still earn points does not get them. No check lowers a grade.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from fnnlab_service.classroom import marking
from fnnlab_service.classroom.evidence import OwnRuns
from fnnlab_service.classroom.lesson_file import Question
from fnnlab_service.classroom.scales import grade_for
from fnnlab_service.classroom.variants import Variant
from fnnlab_service.store.answers import Answer, Answers, Mark, Standing
from fnnlab_service.store.assignments import StoredAssignment, Terms
from fnnlab_service.store.store import Store
from fnnlab_shared.errors import Conflict, Invalid, NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import Extension

State = Literal["upcoming", "open", "closed"]
KEPT_CHECKS = 10


def due_under(terms: Terms, own: Standing) -> datetime | None:
    """A seat's own date never closes it before its class."""
    if terms.was_released:
        return own.due or terms.due
    return terms.due and max(terms.due, own.due or terms.due)


def state_under(terms: Terms, own: Standing) -> State:
    now, due = datetime.now(UTC), due_under(terms, own)
    if terms.opens and now < terms.opens and not terms.archived:
        return "upcoming"
    is_over = terms.archived or own.has_solutions or (terms.was_released and not own.due)
    return "closed" if is_over or (due and due <= now) else "open"


class SeatWork:
    def __init__(
        self,
        store: Store,
        assignment: StoredAssignment,
        seat: str,
        answers: Answers,
        variants: Callable[[int], Variant],
    ) -> None:
        self.store, self.assignment, self.seat = store, assignment, seat
        self.answers, self.standing, self.variants = answers, answers.standing, variants
        self.lesson = self.variant.lesson
        self.state = state_under(assignment.terms, self.standing)
        self.regraded = False

    @property
    def variant(self) -> Variant:
        return self.variants(self.standing.draw)

    def variant_of(self, question: Question) -> Variant:
        draw = self.answers[question.id].draw
        return self.variant if draw is None else self.variants(draw)

    @property
    def questions(self) -> list[Question]:
        return [question for _step, question in self.lesson.questions.values()]

    def question(self, question_id: str) -> Question:
        if question_id not in self.lesson.questions:
            raise NotFound(_("There is no such question."), choices=list(self.lesson.questions))
        return self.lesson.questions[question_id][1]

    def most_attempts(self, question: Question) -> int | None:
        """With as many tries as options, a choice could not be got wrong."""
        if not (limit := self.assignment.terms.attempts):
            return None
        return min(limit, len(question.options) // 2 or limit) + self.standing.extra_attempts

    def is_out_of_attempts(self, question: Question) -> bool:
        limit = self.most_attempts(question)
        return bool(limit and len(self.answers[question.id].tried) >= limit)

    def can_answer(self, question: Question) -> bool:
        answer = self.answers[question.id]
        is_settled = answer.mark or answer.best_share == 1 or answer.draw is not None
        return self.state == "open" and not (is_settled or self.is_out_of_attempts(question))

    def points_for(self, question: Question) -> float | None:
        answer = self.answers[question.id]
        if answer.mark:
            return answer.mark.points
        return round(question.points * answer.best_share, 6) if answer.check else None

    @property
    def points(self) -> float:
        return round(sum(self.points_for(question) or 0 for question in self.questions), 6)

    @property
    def grade(self) -> str | None:
        """None while a text waits for its mark, as the grade would be too low."""
        texts = (self.answers[q.id] for q in self.questions if q.kind == "text" and q.points)
        if not self.answers.started or any(each.draft and not each.mark for each in texts):
            return None
        return grade_for(self.assignment.terms.scale, self.points, self.lesson.points)

    # What the seat does

    def read_variant(self) -> None:
        self.standing.unread = False

    def go_to(self, step: int) -> None:
        self._require_open()
        self.standing.step = min(step, len(self.lesson.steps) - 1)

    def save(self, question: Question, draft: Any, runs: Sequence[str], seen: int | None) -> None:
        self._require_open()
        answer = self.answers[question.id]
        if answer.mark:
            raise Conflict(_("Your teacher has marked this answer, so it cannot be changed."))
        if answer.draw is not None:
            raise Conflict(_("You have had this question's solution, so it stays as it is."))
        if (draft, list(runs)) == (answer.draft, answer.runs) or answer.best_share == 1:
            return
        if draft != answer.draft:
            if seen not in (None, answer.version):
                detail = _(
                    "This answer has been changed elsewhere, and yours was not saved.\n"
                    "Saved: {saved}\nYours: {yours}",
                    saved=str(answer.draft),
                    yours=str(draft),
                )
                raise Conflict(detail, field="version")
            answer.version += 1
        answer.draft, answer.runs, answer.unchecked = draft, list(runs), question.kind != "text"

    def check(self, question: Question, *, at_closing: bool = False) -> None:
        """Of the draft. One that has been tried before, or cannot be read, costs no attempt."""
        answer = self.answers[question.id]
        earlier = answer.check
        if earlier and earlier.correct:
            return
        runs = OwnRuns(self.store, self.variant, self.seat, answer.runs)
        result = marking.check(question, answer.draft, runs)
        is_repeated = result.gist in answer.tried or (
            earlier and (earlier.answer, earlier.expected) == (result.answer, result.expected)
        )
        if not is_repeated:
            if self.is_out_of_attempts(question):
                raise Conflict(_("There are no attempts left for this question."))
            answer.tried.append(result.gist)
            result.at_closing, self.regraded = at_closing, True
        self.regraded |= result.share > answer.best_share
        answer.version += not earlier or earlier.gist != result.gist
        if earlier and earlier.gist != result.gist:
            others = (each for each in answer.earlier if each.gist != result.gist)
            answer.earlier = [*others, earlier][-KEPT_CHECKS:]
        answer.check, answer.unchecked = result, False
        answer.best_share = max(answer.best_share, result.share)

    def take_solutions(self) -> None:
        """If they are released to this seat. That is stored before they are shown."""
        self.standing.has_solutions |= self.is_released

    @property
    def is_released(self) -> bool:
        return self.assignment.terms.released and self.state == "closed"

    def _require_open(self) -> None:
        if self.state == "upcoming":
            raise Conflict(_("This assignment has not opened yet."))
        if self.state == "closed":
            raise Conflict(_("This assignment is closed."))

    # What closing does

    @property
    def awaits_closing(self) -> bool:
        answers = self.answers.questions.values()
        return self.state == "closed" and any(a.unchecked and not a.mark for a in answers)

    def check_at_closing(self) -> None:
        """A marked answer waits in case the mark is undone, and a goal's run until it has ended."""
        for question in self.questions if self.awaits_closing else ():
            answer = self.answers[question.id]
            if not answer.unchecked or answer.mark:
                continue
            answer.unchecked = False
            try:
                if answer.draft not in (None, ""):
                    self.check(question, at_closing=True)
            except (Conflict, Invalid) as refusal:
                answer.unchecked = bool(question.goal) and refusal.field == "runs"

    # What the teacher does

    def mark(self, question: Question, mark: Mark | None, seen: int | None) -> None:
        answer = self.answers[question.id]
        if mark and mark.points > question.points:
            detail = _("This must be at most {limit:g}.", limit=question.points)
            raise Invalid(detail, field="points")
        if mark == answer.mark:
            return
        if seen not in (None, answer.version):
            detail = _(
                "This answer or its mark has changed since you read it, so your mark was not "
                "saved.\nIt now says: {saved}",
                saved=str(answer.draft),
            )
            raise Conflict(detail, field="version")
        answer.mark, self.regraded = mark, True
        answer.version += 1
        self.check_at_closing()

    def needs_fresh_variant(self, extension: Extension) -> bool:
        reopens = extension.due and extension.due > datetime.now(UTC)
        return bool(reopens and self.standing.has_solutions)

    def extend(self, extension: Extension) -> None:
        if self.needs_fresh_variant(extension):
            if not extension.fresh_variant:
                raise has_solutions([_("This seat")])
            self._start_afresh()
        for name in extension.model_fields_set & {"due", "extra_attempts"}:
            own, given = getattr(self.standing, name), getattr(extension, name)
            keeps_more = extension.seats is None and own and not (given and given > own)
            setattr(self.standing, name, own if keeps_more else given)

    def _start_afresh(self) -> None:
        seen = [self.variants(draw) for draw in range(self.standing.draw + 1)]
        fresh = self.variants(len(seen))
        for question in self.questions:
            answer = self.answers[question.id]
            is_new = not any(marking.solves_both(question, old, fresh) for old in seen)
            if is_new and answer.draw is None and not (answer.mark or answer.best_share):
                self.answers.questions[question.id] = Answer(version=answer.version + 1)
            elif answer.draw is None:
                answer.draw = self.standing.draw
        self.standing.draw, self.standing.has_solutions = len(seen), False
        self.standing.unread = True

    @property
    def can_redraw(self) -> bool:
        is_pinned = any(answer.draw is not None for answer in self.answers.questions.values())
        return not (self.answers.graded or self.standing.has_solutions or is_pinned)

    def redraw(self) -> None:
        """Numbers and ticks that were saved for the old variant go. Texts and weights stay."""
        if not self.can_redraw:
            return
        self.standing.draw += 1
        self.standing.unread = True
        for question in (each for each in self.questions if each.kind in ("number", "choice")):
            if (answer := self.answers[question.id]).draft is not None:
                self.answers.questions[question.id] = Answer(version=answer.version + 1)


def has_solutions(names: Sequence[str]) -> Conflict:
    detail = _(
        "{names}: the solutions have been read, so more time needs a fresh variant.",
        names=", ".join(names),
    )
    return Conflict(detail, field="fresh_variant")
