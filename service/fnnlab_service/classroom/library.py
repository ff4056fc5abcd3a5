"""The lessons that a teacher can assign, and the checks that a file has to pass."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from fnnlab_service.classroom import facts
from fnnlab_service.classroom.lesson_file import Lesson, Question, read_lesson
from fnnlab_service.classroom.rich_text import UNREADABLE, rich
from fnnlab_service.classroom.variants import PLACEHOLDER, Find, Variant
from fnnlab_service.store.store import Store
from fnnlab_service.studies.texts import in_language
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.planning.resolve import found_dataset
from fnnlab_shared.specs.base import located
from fnnlab_shared.specs.lessons import LessonInfo
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.study import setting_paths
from fnnlab_shared.specs.summary import PartSummary, Summary

SHIPPED = (
    "ce-vs-mse",
    "regions-by-hand",
    "digits",
    "penguins",
    "backprop",
    "overfitting",
    "dimensions",
)
TRIAL_DRAWS = 5


@cache
def shipped() -> dict[str, str]:
    folder = files("fnnlab_data") / "lessons"
    return {name: (folder / f"{name}.toml").read_text("utf-8") for name in SHIPPED}


def sources_of(store: Store, teacher: str) -> dict[str, str]:
    """A teacher's own lesson takes the place of a shipped one with the same id."""
    return shipped() | store.assignments.lessons_of(teacher)


def describe(source: str) -> LessonInfo:
    lesson = read_lesson(source)
    return LessonInfo(
        id=lesson.id,
        title=in_language(lesson.title),
        built_in=source == shipped().get(lesson.id),
        steps=len(lesson.steps),
        questions=len(lesson.questions),
        points=lesson.points,
        guide=rich(in_language(lesson.guide).strip()),
    )


def check_lesson(source: str, limits: Limits, find: Find) -> Lesson:
    """All that can be known without training. A rehearsal finds the rest."""
    lesson = read_lesson(source)
    ids = [question.id for step in lesson.steps for question in step.questions]
    for repeated in (each for each in ids if ids.count(each) > 1):
        raise Invalid(_("{name!r} is listed twice.", name=repeated), field="questions")
    _check_references(lesson)
    for name in lesson.datasets:
        found_dataset(name, find)
    for place, text in _texts(lesson.model_dump(), ""):
        names = [*lesson.variables, *["answer"] * (".solution" in place)]
        for unknown in (m[2] for m in PLACEHOLDER.finditer(text) if m[2] not in names):
            raise Invalid(
                _("There is no variable {name!r}.", name=unknown), field=place, choices=names
            )
        if UNREADABLE in rich(PLACEHOLDER.sub("1", text)).html:
            raise Invalid(_("A formula here cannot be read."), field=place)
    for draw in range(TRIAL_DRAWS):
        variant = Variant(lesson, str(draw), limits, find)
        for name in lesson.experiments:
            with located(f"experiments.{name}"):
                for run in (None, *variant.runs_of(name)):
                    variant.spec(name, run)
        if lesson.projector:
            with located("projector"):
                variant.plan(lesson.projector, 0)
        for _step, question in lesson.questions.values():
            with located(f"questions.{question.id}"):
                _check_question(variant, question)
    return lesson


def _check_references(lesson: Lesson) -> None:
    used = {"projector": lesson.projector}
    for at, step in enumerate(lesson.steps):
        needs_one = step.view in ("lab", "hand")
        used[f"steps.{at}.experiment"] = step.experiment or ("" if needs_one else None)
        for question in step.questions:
            owner = question.goal or question.value
            used[f"questions.{question.id}"] = owner.experiment if owner else None
    for place, name in used.items():
        if name is not None and name not in lesson.experiments:
            detail = _("There is no experiment {name!r}.", name=name)
            raise Invalid(detail, field=place, choices=list(lesson.experiments))
    for name, experiment in lesson.experiments.items():
        for path in (*experiment.free, *experiment.locked, *experiment.vary):
            if path not in setting_paths():
                detail = _("There is no setting {name!r}.", name=path)
                raise Invalid(detail, field=f"experiments.{name}", choices=setting_paths())


def _check_question(variant: Variant, question: Question) -> None:
    part = dict.fromkeys(PartSummary.model_fields)
    of_a_run: dict[str, Any] = dict.fromkeys([*Summary.model_fields, "units", "layers"])
    of_a_run |= dict.fromkeys(("train", "validation", "test"), part)
    if (source := question.value) and source.experiment:
        if source.run not in variant.runs_of(source.experiment):
            raise Invalid(_("This experiment has only one run."), field="run")
        facts.dig(
            dict.fromkeys(("outputs", "logits", "loss")) if source.row else of_a_run, source.read
        )
    elif source:
        facts.fixed_value(variant, source)
    if goal := question.goal:
        free = variant.lesson.experiments[goal.experiment].free
        for locked in (path for path in goal.example if path not in free):
            raise Invalid(
                _("A pupil cannot change {name!r}.", name=locked), field="example", choices=free
            )
        if variant.lesson.is_by_hand(question):
            variant.request(goal.experiment, None, goal.example)
            layers = goal.example.get("initial_weights") or []
            facts.shortfalls(goal, facts.hand_facts(variant, goal, layers))
        else:
            variant.example(question.id)
            facts.shortfalls(goal, of_a_run)


def _texts(node: Any, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, str):
        yield place.lstrip("."), node
    elif isinstance(node, dict | list):
        for key, inner in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _texts(inner, f"{place}.{key}")
