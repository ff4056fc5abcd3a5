"""What the shipped lessons tell a pupil about the wrong answers that pupils really give."""

import itertools
import re

import numpy as np
import pytest
from scipy.special import softmax

from fnnlab_service.classroom import facts, hints, marking
from fnnlab_service.classroom.evidence import Evidence
from fnnlab_service.classroom.lesson_file import read_lesson
from fnnlab_service.classroom.library import SHIPPED, shipped
from fnnlab_service.classroom.variants import Variant
from fnnlab_shared.datasets.catalogue import catalogue
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.i18n import translations
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.limits import Limits
from tests.training import record

RIGHT, GENERAL = "(right)", "(the question's general hint)"


def variant_of(lesson, seat="0", **values):
    variant = Variant(read_lesson(shipped()[lesson]), seat, Limits(), catalogue().get)
    variant.values |= values
    return variant


def every_variant(lesson, *names):
    variables = [read_lesson(shipped()[lesson]).variables[name] for name in names]
    for values in itertools.product(*(map(each.value, range(each.count)) for each in variables)):
        yield variant_of(lesson, **dict(zip(names, values, strict=True))), values


def told(variant, name, answer, places=3):
    question = variant.lesson.questions[name][1]
    typed = "; ".join(f"{each:.{places}f}" for each in np.ravel(answer))
    result = marking.check(question, typed, Evidence(None, variant))
    return RIGHT if result.correct else hints.specific_hint(question, result, variant) or GENERAL


def reaches(variant, name, settings):
    goal = variant.lesson.questions[name][1].goal
    plan = resolve(variant.request(goal.experiment, 0, settings), Limits())
    summary = record(Examples(plan.table, plan.spec))[0].ending.summary
    return not facts.shortfalls(goal, summary.model_dump() | facts.size_of(plan.spec))


def marked_questions(lesson):
    return [q for _, q in read_lesson(shipped()[lesson]).questions.values() if q.kind != "text"]


@pytest.mark.parametrize("lesson", SHIPPED)
def test_every_wrong_answer_gets_a_hint_in_both_languages(lesson):
    assert [q.id for q in marked_questions(lesson) if set(q.hint) != {"en", "de"}] == []


def test_a_hint_calls_a_control_what_the_page_calls_it():
    labels = translations("de", "api") | translations("de", "web")
    for question in itertools.chain(*map(marked_questions, SHIPPED)):
        for each in (question, *question.options, *question.mistakes):
            if each.hint:
                english, german = (re.findall(r"\*\*(.+?)\*\*", each.hint[c]) for c in ("en", "de"))
                assert [labels.get(name) for name in english] == german, question.id


def test_no_slip_in_a_loss_is_taken_for_the_right_value_or_for_another_slip():
    for variant, logits in every_variant("ce-vs-mse", "a", "b", "c"):
        p = softmax(logits).round(3)
        squares = (p - [0, 0, 1]) ** 2
        for name, answer, words in [
            ("cce", -np.log(p[2]), RIGHT),
            ("cce", np.log(p[2]), "sign"),
            ("cce", -np.log10(p[2]), "base 10"),
            ("cce", p[2], GENERAL),
            ("cce", 1 - p[2], GENERAL),
            ("cce", -np.log(p[1]), GENERAL),
            ("mse", squares.sum() / 2, RIGHT),
            ("mse", squares.sum(), "½"),
            ("mse", squares.mean(), "Do not divide"),
            ("mse", squares[2] / 2, GENERAL),
            ("mse", (p**2).sum() / 2, GENERAL),
        ]:
            assert words in told(variant, name, answer), (name, logits)


def test_a_loss_copied_from_the_explorers_example_is_named_as_that():
    for variant, _ in every_variant("ce-vs-mse", "a", "b", "c"):
        start = variant.lesson.steps[variant.lesson.questions["cce"][0]].start
        p, y = softmax(start["logits"]), np.eye(3)[start["target"]]
        assert "example" in told(variant, "cce", -np.log(p @ y))
        assert "example" in told(variant, "mse", ((p - y) ** 2).sum() / 2)


def test_a_slope_from_values_rounded_as_the_lesson_asks_is_right():
    for variant, (a, b, c) in every_variant("ce-vs-mse", "a", "b", "c"):
        p = np.array([softmax([a, b, c + step])[2] for step in (0.1, -0.1)])
        up, down = -np.log(p.round(3)).round(3)
        assert told(variant, "numerical", (up - down) / 0.2) == RIGHT
        assert "distance" in told(variant, "numerical", up - down)


def test_a_confident_error_is_told_from_the_other_figures_of_the_explorer():
    for variant, [z] in every_variant("ce-vs-mse", "wrong"):
        p = softmax([z, -z, -z])
        assert "class 1" in told(variant, "wrong-cce", -np.log(p[0]))
        assert "squared" in told(variant, "wrong-cce", ((p - [0, 1, 0]) ** 2).sum() / 2)


def test_backpropagation_blames_the_half_or_the_sign_only_where_it_is_at_fault():
    for variant, (a, c) in every_variant("backprop", "a", "c"):
        error = c * (a + 3) - 3
        assert "½" in told(variant, "row-error", error**2)
        assert told(variant, "row-error", (error + 2) ** 2 / 2) == GENERAL
        assert "sign" in told(variant, "hidden-signals", [-c * error, 0])
        assert told(variant, "hidden-signals", [error, 0]) == GENERAL


@pytest.mark.parametrize("places", [1, 2, 3])
def test_a_covariance_divided_by_n_minus_1_is_recognised(places):
    variant, matrix = variant_of("dimensions"), np.cov([[3, -3, 1, -1], [3, -3, -1, 1]])
    assert "n - 1" in told(variant, "covariance", matrix[0], places)
    assert "n - 1" in told(variant, "eigenvalues", np.linalg.eigvalsh(matrix)[::-1], places)


@pytest.mark.parametrize(
    ("lesson", "name", "tries"),
    [
        ("digits", "small-reader", [{"architecture.hidden": [16], "training.learning_rate": 0.01}]),
        ("penguins", "tune", [{"training.l2": each} for each in (0.05, 0.005)]),
        ("overfitting", "tame", [{"training.l2": each} for each in (0.1, 0.01, 0.001)]),
        ("overfitting", "one-weight", [{"training.l1": each} for each in (0.1, 0.2, 0.3)]),
        ("ce-vs-mse", "few-units", [{"architecture.hidden": [20], "training.epochs": 3000}]),
    ],
)
def test_the_settings_that_a_hint_suggests_reach_the_goal(lesson, name, tries):
    for seat in "12":
        assert any(reaches(variant_of(lesson, seat), name, settings) for settings in tries)


def test_a_test_accuracy_that_the_page_shows_as_95_percent_reaches_that_goal():
    goal = variant_of("digits").lesson.questions["small-reader"][1].goal
    for right in range(335, 345):
        share = right / 359
        missed = facts.shortfalls(goal, {"test": {"accuracy": share}, "units": 16, "layers": 1})
        assert bool(missed) == (round(100 * share, 1) < 95)
