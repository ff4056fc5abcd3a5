"""From points to a school's grade."""

from fnnlab_shared.i18n import marked, translated
from fnnlab_shared.specs.lessons import GradeScale, Threshold

READY = {
    "1-6": (marked("Grades 1 to 6"), range(1, 7), (85, 70, 55, 40, 20, 0)),
    "0-15": (marked("Points 0 to 15"), range(15, -1, -1), (*range(95, 39, -5), 33, 27, 20, 0)),
}


def ready_scale(name: str) -> GradeScale:
    title, grades, shares = READY[name]
    steps = [Threshold(grade=str(g), percent=p) for g, p in zip(grades, shares, strict=True)]
    return GradeScale(id=name, title=translated(title), scale=steps)


def grade_for(scale: list[Threshold] | None, points: float, most: float) -> str | None:
    if not (scale and most):
        return None
    return next(step.grade for step in scale if round(100 * points / most, 6) >= step.percent)
