"""The lessons that a teacher can assign."""

from functools import cache
from importlib.resources import files

from fnnlab_service.classroom.lesson_file import read_lesson
from fnnlab_service.classroom.rich_text import rich
from fnnlab_service.store.store import Store
from fnnlab_service.studies.texts import in_language
from fnnlab_shared.specs.lessons import LessonInfo

SHIPPED = (
    "ce-vs-mse",
    "regions-by-hand",
    "digits",
    "handwriting",
    "penguins",
    "backprop",
    "overfitting",
    "dimensions",
    "perceptron",
    "neighbours-and-trees",
    "judging",
    "bandits",
)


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
