"""All that can be known of a lesson without training. Each fault names its field."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from fnnlab_service.classroom import facts
from fnnlab_service.classroom.lesson_file import Lesson, Question, Reading, Step
from fnnlab_service.classroom.rich_text import UNREADABLE, rich
from fnnlab_service.classroom.variants import PLACEHOLDER, Find, Variant
from fnnlab_service.studies.bandits import plan_bandit
from fnnlab_service.studies.examples import changed
from fnnlab_shared import lesson_text
from fnnlab_shared.errors import Invalid, NotFound
from fnnlab_shared.expressions import Expression
from fnnlab_shared.i18n import _
from fnnlab_shared.planning.resolve import found_dataset
from fnnlab_shared.specs.bandits import BanditRequest, GameRequest
from fnnlab_shared.specs.base import cause_of, parse
from fnnlab_shared.specs.lessons import LessonProblem
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.softmax import SoftmaxRequest
from fnnlab_shared.specs.study import setting_paths
from fnnlab_shared.specs.summary import PartSummary, Summary

TRIAL_DRAWS = 5


class Problems(dict[str, LessonProblem]):
    """The first of each field."""

    def add(
        self, field: str, detail: str, choices: list[str] | None = None, *, blocks: bool = True
    ) -> None:
        if field not in self or blocks > self[field].blocks:
            self[field] = LessonProblem(field=field, detail=detail, choices=choices, blocks=blocks)

    @property
    def blocking(self) -> list[LessonProblem]:
        return [problem for problem in self.values() if problem.blocks]

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        try:
            yield
        except (Invalid, NotFound) as error:
            self.add(".".join(filter(None, (place, error.field))), error.detail, error.choices)

    def raise_first(self, source: str | None = None) -> None:
        for fault in self.blocking:
            line = source and lesson_text.line_of(source, fault.field)
            with_line = _("Line {line}: {cause}", line=str(line), cause=fault.detail)
            raise Invalid(
                with_line if line else fault.detail, field=fault.field, choices=fault.choices
            )


def check_lesson(source: str, limits: Limits, find: Find) -> Lesson:
    """Raises the first fault, with its line."""
    lesson, faults = examine(lesson_text.loads(source), limits, find)
    faults.raise_first(source)
    assert lesson is not None
    return lesson


def examine(data: dict[str, Any], limits: Limits, find: Find) -> tuple[Lesson | None, Problems]:
    lesson, faults = shaped(data)
    if lesson:
        _check_references(lesson, find, faults)
    for draw in range(TRIAL_DRAWS):
        if lesson and not faults:
            check_variant(Variant(lesson, str(draw), limits, find), faults)
    return lesson, faults


def shaped(data: dict[str, Any]) -> tuple[Lesson | None, Problems]:
    faults = Problems()
    try:
        return Lesson.model_validate(data), faults
    except ValidationError as failure:
        places = {place for place, _node in lesson_text.walk(data)}
        for error in failure.errors():
            # Pydantic also lists the members of a union, which are not keys of the lesson.
            path = ""
            for key in error["loc"]:
                path = longer if (longer := f"{path}.{key}".lstrip(".")) in places else path
            if error["type"] == "missing":
                faults.add(f"{path}.{error['loc'][-1]}".lstrip("."), _("This is still missing."))
            elif error["type"] == "extra_forbidden":
                faults.add(path, _("This key is not known."))
            else:
                faults.add(path, cause_of(error))
    return None, faults


def placed_questions(lesson: Lesson) -> Iterator[tuple[str, Question]]:
    for at, step in enumerate(lesson.steps):
        for position, question in enumerate(step.questions):
            yield f"steps.{at}.questions.{position}", question


def _check_references(lesson: Lesson, find: Find, faults: Problems) -> None:
    used, ids = {"projector": lesson.projector}, set()
    for at, step in enumerate(lesson.steps):
        needs_one = step.view in ("lab", "hand")
        used[f"steps.{at}.experiment"] = step.experiment or ("" if needs_one else None)
    for place, question in placed_questions(lesson):
        if question.id in ids:
            faults.add(f"{place}.id", _("{name!r} is listed twice.", name=question.id))
        ids.add(question.id)
        for need in question.needs:
            if need.experiment not in lesson.experiments:
                used[f"{place}.{'goal' if question.goal else 'value'}"] = need.experiment
    for place, name in used.items():
        if name is not None and name not in lesson.experiments:
            detail = _("There is no experiment {name!r}.", name=name)
            faults.add(place, detail, list(lesson.experiments))
    for name, experiment in lesson.experiments.items():
        for key in ("free", "locked", "vary"):
            for path in (path for path in getattr(experiment, key) if path not in setting_paths()):
                detail = _("There is no setting {name!r}.", name=path)
                faults.add(f"experiments.{name}.{key}", detail, setting_paths())
    data = lesson.model_dump(exclude_unset=True)
    for place, holder, key in lesson_text.table_places(data):
        with faults.at(place.removesuffix(".dataset")):
            found_dataset(holder[key], find)
    for place, text in lesson_text.walk(data):
        if isinstance(text, str):
            _check_text(place, text, lesson, faults)


def _check_text(place: str, text: str, lesson: Lesson, faults: Problems) -> None:
    names = [*lesson.variables, *["answer"] * (".solution" in place)]
    for unknown in (m[2] for m in PLACEHOLDER.finditer(text) if m[2] not in names):
        faults.add(place, _("There is no variable {name!r}.", name=unknown), names)
    if "$" in text and UNREADABLE in rich(PLACEHOLDER.sub("1", text)).html:
        faults.add(place, _("A formula here cannot be read."))


def check_variant(variant: Variant, faults: Problems) -> None:
    lesson = variant.lesson
    for name in lesson.experiments:
        with faults.at(f"experiments.{name}.spec"):
            for run in (None, *variant.runs_of(name)):
                variant.spec(name, run)
    for at, step in enumerate(lesson.steps):
        with faults.at(f"steps.{at}.start"):
            start = variant.data(step.start)
            if step.view == "game":
                parse(GameRequest, start)
            if step.view == "bandits":
                start.pop("free", None)
                plan_bandit(parse(BanditRequest, start), variant.limits)
    if faults:  # each question about the experiment would repeat it
        return
    if lesson.projector:
        with faults.at("projector"):
            variant.plan(lesson.projector, 0)
    for place, question in placed_questions(lesson):
        if source := question.value:
            for name, reading in source.readings.items():
                with faults.at(f"{place}.value" + f".using.{name}" * bool(name)):
                    _check_reading(variant, reading)
            if source.formula is not None:
                with faults.at(f"{place}.value.formula"):
                    Expression(source.formula, [*variant.values, *source.using])
                    if not (question.needs or faults):
                        facts.fixed_value(variant, source)
        if question.goal:
            with faults.at(f"{place}.goal"):
                _check_goal(variant, question)


def check_start(variant: Variant, step: Step) -> None:
    start = variant.data(step.start)
    if step.view == "topics" and "topic" in start:
        changed(str(start.pop("topic")), start, variant.limits, variant.find)
    if step.view == "softmax" and "logits" in start:
        parse(SoftmaxRequest, {"logits": start["logits"], "target": start.get("target", 0)})


def _facts_of_any_run() -> dict[str, Any]:
    facts: dict[str, Any] = dict.fromkeys([*Summary.model_fields, "units", "layers"])
    part = dict.fromkeys(PartSummary.model_fields)
    return facts | dict.fromkeys(("train", "validation", "test"), part)


def _check_reading(variant: Variant, reading: Reading) -> None:
    if not reading.experiment:
        facts.fixed_reading(variant, reading)
    elif reading.run not in variant.runs_of(reading.experiment):
        raise Invalid(_("This experiment has only one run."), field="run")
    elif reading.explain is not None:  # which values it has, only a run can tell
        parse(facts.Explained, variant.data(reading.explain))
    else:
        of_a_row = dict.fromkeys(facts.OF_A_ROW)
        facts.dig(of_a_row if reading.row else _facts_of_any_run(), reading.read)


def _check_goal(variant: Variant, question: Question) -> None:
    goal = question.goal
    assert goal is not None
    free = variant.lesson.experiments[goal.experiment].free
    for locked in (path for path in goal.example if path not in free):
        detail = _("A pupil cannot change {name!r}.", name=locked)
        raise Invalid(detail, field="example", choices=free)
    if variant.lesson.is_by_hand(question):
        variant.request(goal.experiment, None, goal.example)
        layers = goal.example.get("initial_weights") or []
        facts.shortfalls(goal, facts.hand_facts(variant, goal, layers))
    else:
        variant.example(question.id)
        facts.shortfalls(goal, _facts_of_any_run())
